#include <cstring>
#include <glm/gtc/packing.hpp>
#include <map>

#include "octree/format/overview.h"
#include "renderer/api/bridge.h"
#include "renderer/jobs/drawing.h"
#include "renderer/output/frame_files.h"
#include "renderer/session/film.h"

namespace octavo::v1 {
namespace {

// The options, in the forms that the session takes.
struct Setup {
  explicit Setup(const RenderOptions& options) : values(values_of(options)) {
    values.apply_to(scene);
    if (options.has_depth) scene.outputs.aovs.insert(Aov::kDepth);
    if (options.has_normals) scene.outputs.aovs.insert(Aov::kNormal);
    scene.limits.host_bytes = scene.build.memory_bytes;
    scene.limits.expected_frames = options.expected_frames.value_or(1);
    // The formats whose rows are the members of an Image.
    arrays = aov_files_of(scene, options.is_linear ? Format::kExr : Format::kPng);
    for (AovFile& array : arrays) {
      if (array.aov == Aov::kColor) array.has_alpha = true;
      if (array.aov > Aov::kColor)
        array.format = array.aov > Aov::kNormal ? Format::kPng : Format::kNpy;
    }
  }

  [[nodiscard]] ImageSettings settings_for(std::span<const octavo::Camera> cameras,
                                           std::span<const AovFile> outputs) const {
    ImageSettings settings = scene.image;
    prepare_for(outputs, settings);
    if (!cameras.empty()) settings.size = {};
    for (const octavo::Camera& camera : cameras) {
      const Lens lens = camera.lens_for(scene.image.size);
      settings.size = glm::max(settings.size, lens.size);
      settings.has_distortion = settings.has_distortion || lens.distorts();
    }
    return settings;
  }

  SettingValues values;
  Scene scene;
  std::vector<AovFile> arrays;
};

Lens lens_of(const CameraLens& given) {
  Lens lens = checked_lens({given.width, given.height}, {given.focal[0], given.focal[1]},
                           {given.centre[0], given.centre[1]});
  lens.radial = given.radial;
  lens.tangential = given.tangential;
  return lens;
}

Image image_of(const octavo::Image& planes, std::span<const AovFile> arrays, u32 samples,
               const octavo::Camera& camera) {
  Image image{planes.size.x, planes.size.y, {}, {}, {}};
  image.samples = samples;
  image.camera = public_camera(camera);
  std::vector<u8> buffer;
  for (const AovFile& array : arrays) {
    const std::span<const u8> bytes = array.rows_of(planes, buffer);
    if (array.format == Format::kExr) {
      image.linear.resize(bytes.size() / 2);
      for (size_t at = 0; at < image.linear.size(); ++at)
        image.linear[at] =
            glm::unpackHalf1x16(static_cast<u16>(bytes[2 * at] | bytes[2 * at + 1] << 8));
    } else if (array.format == Format::kNpy) {
      std::vector<float>& values = array.aov == Aov::kDepth ? image.depth : image.normals;
      values.resize(bytes.size() / sizeof(float));
      std::memcpy(values.data(), bytes.data(), bytes.size());
    } else {
      std::vector<u8>& extra = array.aov == Aov::kMask ? image.mask : image.albedo;
      (array.aov == Aov::kColor ? image.rgba : extra).assign(bytes.begin(), bytes.end());
    }
  }
  return image;
}

std::optional<RayHit> public_hit(const WorldRay& ray, const std::optional<octavo::RayHit>& hit) {
  if (!hit) return std::nullopt;
  glm::dvec3 face(0);
  face[hit->face_axis] = ray.direction[hit->face_axis] > 0 ? -1 : 1;
  return RayHit{hit->distance * glm::length(ray.direction),
                from_glm(ray.origin + ray.direction * hit->distance),
                {hit->voxel.x, hit->voxel.y, hit->voxel.z},
                from_glm(face)};
}

}  // namespace

struct Renderer::State {
  State(std::shared_ptr<const Octree::State> source, const RenderOptions& options,
        const Listener& listener)
      : octree(std::move(source)),
        reporter(listener),
        setup(options),
        session(open_session(setup)) {}

  std::unique_ptr<Session> open_session(const Setup& with) {
    return std::make_unique<Session>(octree->file, choose_device(list_devices(), with.scene.device),
                                     with.settings_for({}, with.arrays), with.scene.limits,
                                     reporter);
  }

  // Throws unless it has an image.
  octavo::Camera place(const Camera& camera) {
    SettingValues values = setup.values;
    values.overlay(values_of(camera));
    Scene scene;
    values.apply_to(scene);
    if (camera.lens) scene.camera.camera.lens = lens_of(*camera.lens);
    if (!scene.camera.eye && boxes.empty()) boxes = coarse_boxes(octree->file);
    const octavo::Camera placed =
        Rig(scene.camera, octree->file, scene.image.up_axis, scene.image.size, boxes).single();
    describe_frame(octree->file.header(), placed, setup.settings_for({&placed, 1}, setup.arrays));
    return placed;
  }

  void begin_phase(size_t frames, const ImageSettings& settings, u32 samples) {
    reporter.begin_phase("rendering", frames * settings.pixel_count() * samples, "samples");
  }

  std::shared_ptr<const Octree::State> octree;
  std::vector<Box> boxes;  // of the octree, once a camera has been framed
  ListenerReporter reporter;
  Setup setup;
  std::unique_ptr<Session> session;
  Film film;
  octavo::Image spare;  // fresh memory would cost as much as the copy
};

Renderer::Renderer(const Octree& octree, const RenderOptions& options, const Listener& listener) try
    : state_(std::make_unique<State>(octree.state_, options, listener)) {
} catch (...) {
  throw_as_public();
}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->session->device().name; }

void Renderer::set_options(const RenderOptions& options) try {
  State& state = *state_;
  Setup setup(options);
  if (setup.scene.device == state.setup.scene.device &&
      setup.scene.limits == state.setup.scene.limits) {
    state.session->configure(setup.settings_for({}, setup.arrays));
  } else {
    // Or both pools would be on the device at once.
    state.session->release_buffers();
    state.session = state.open_session(setup);
  }
  state.setup = std::move(setup);
} catch (...) {
  throw_as_public();
}

void Renderer::open(const Octree& octree) try {
  state_->session->open(octree.state_->file);
  state_->octree = octree.state_;
  state_->boxes.clear();
  state_->film.clear();
} catch (...) {
  throw_as_public();
}

Image Renderer::render(const Camera& camera, const std::stop_token& stop) {
  Image result;
  render(
      {&camera, 1}, [&](size_t, Image image) { result = std::move(image); }, stop);
  return result;
}

void Renderer::render(std::span<const Camera> cameras,
                      const std::function<void(size_t, Image)>& sink,
                      const std::stop_token& stop) try {
  State& state = *state_;
  std::vector<octavo::Camera> placed;
  for (const Camera& camera : cameras) {
    try {
      placed.push_back(state.place(camera));
    } catch (const Error& cause) {
      throw Error("camera {}: {}", placed.size(), cause.what());
    }
  }
  const ImageSettings settings = state.setup.settings_for(placed, state.setup.arrays);
  // Beside a larger lens, a camera without one keeps the renderer's size.
  std::vector<octavo::Camera> sized = placed;
  for (octavo::Camera& camera : sized) camera.lens = camera.lens_for(state.setup.scene.image.size);
  state.session->configure(settings);
  state.begin_phase(placed.size(), settings, settings.samples);
  std::map<size_t, octavo::Image> unfinished;
  const auto take = [&](const TilePixels& tile) {
    unfinished.try_emplace(tile.region, std::move(state.spare)).first->second.paste(tile);
    if (!tile.is_last) return;
    state.spare = std::move(unfinished.extract(tile.region).mapped());
    sink(tile.region,
         image_of(state.spare, state.setup.arrays, settings.samples, placed[tile.region]));
  };
  state.session->render(sized, take, stop);
} catch (...) {
  throw_as_public();
}

void Renderer::save(const Path& image, const Camera& camera, const std::stop_token& stop) try {
  State& state = *state_;
  const Scene& scene = state.setup.scene;
  const octavo::Camera placed = state.place(camera);
  const std::vector<AovFile> aov_files = aov_files_of(scene, image_format_of(image));
  const ImageSettings settings = state.setup.settings_for({&placed, 1}, aov_files);
  const FrameMemory memory(settings, aov_files, scene.memory_bytes());
  FrameFiles files(aov_files, paths_of(image, aov_files), settings.size);
  for (OutputFile& output : files.outputs()) {
    output.refuse_to_replace(
        std::array{Path(state.octree->file.name()), settings.lighting.environment.value_or("")});
    output.claim();
  }
  state.session->configure(settings);
  state.begin_phase(1, settings, settings.samples);
  files.draw(*state.session, placed, memory, stop);
  files.commit(true);
} catch (...) {
  throw_as_public();
}

Image Renderer::refine(const Camera& camera, u32 samples, const std::stop_token& stop) try {
  State& state = *state_;
  const octavo::Camera placed = state.place(camera);
  const ImageSettings settings = state.setup.settings_for({&placed, 1}, state.setup.arrays);
  state.begin_phase(1, settings, samples);
  state.film.refine(*state.session, settings, placed, samples, stop);
  return image_of(state.film.image(), state.setup.arrays, state.film.samples(), placed);
} catch (...) {
  throw_as_public();
}

std::vector<std::optional<RayHit>> Renderer::cast(const ArrayView& origins,
                                                  const ArrayView& directions,
                                                  const std::stop_token& stop) try {
  constexpr size_t kRaysAtOnce = size_t{1} << 18;
  check_view(origins, "origins");
  check_view(directions, "directions");
  if (origins.rows != directions.rows)
    throw Error("there are {} directions for {} origins", directions.rows, origins.rows);
  const Grid grid = state_->octree->file.header().grid();
  const auto ray_at = [&](size_t row) {
    return WorldRay{row_of(origins, row), row_of(directions, row)};
  };
  std::vector<std::optional<RayHit>> hits(origins.rows);
  std::vector<RebasedRay> rays;
  std::vector<RayQuery> queries;
  for (size_t first = 0; first < hits.size(); first += rays.size()) {
    rays.resize(std::min(kRaysAtOnce, hits.size() - first));
    queries.resize(rays.size());
    for (size_t at = 0; at < rays.size(); ++at) {
      try {
        rays[at] = rebase(grid, ray_at(first + at));
      } catch (const Error& cause) {
        throw Error("ray {}: {}", first + at, cause.what());
      }
      queries[at] = rays[at].query;
    }
    const std::vector<RayAnswer> answers = state_->session->trace(queries, stop);
    for (size_t at = 0; at < rays.size(); ++at)
      hits[first + at] = public_hit(ray_at(first + at), rays[at].hit_of(answers[at]));
  }
  return hits;
} catch (...) {
  throw_as_public();
}

std::optional<RayHit> Renderer::pick(const Camera& camera, double x, double y) try {
  const WorldRay ray = camera_ray(state_->place(camera), {x, y}, state_->setup.scene.image.size);
  const Vector origin = from_glm(ray.origin);
  const Vector direction = from_glm(ray.direction);
  return cast({origin.data(), 1}, {direction.data(), 1})[0];
} catch (...) {
  throw_as_public();
}

}  // namespace octavo::v1
