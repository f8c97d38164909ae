#include "scenes/settings/table.h"

#include <fmt/format.h>

#include <glm/trigonometric.hpp>

#include "octree/base/text/nearest_word.h"
#include "octree/base/text/words.h"
#include "scenes/importers/point_text/point_columns.h"
#include "scenes/settings/kinds.h"

namespace octavo {
namespace {

using enum Setting::Group;
using Effect = Setting::Effect;

template <typename Value>
Json written(const Kind<Value>& kind, const std::type_identity_t<std::optional<Value>>& value) {
  return value ? kind.write(*value) : Json();
}

template <typename Member, typename Value>
Setting::Field field_of(Member member, const Kind<Value>& kind) {
  return {
      kind.form,
      [member, read = kind.read](Scene& scene, const Json& value) { member(scene) = read(value); },
      [member, kind](const Scene& scene) { return written(kind, member(scene)); }};
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member
#define FIELD(member, ...) \
  field_of(                \
      [](auto& scene) -> auto& { return scene.member; }, __VA_ARGS__)

Names<Format> image_formats() {
  return {{"png", Format::kPng},
          {"jpg", Format::kJpeg},
          {"jpeg", Format::kJpeg},
          {"exr", Format::kExr}};
}

Kind<Box> box() {
  return {"X0,Y0,Z0,X1,Y1,Z1",
          [](const Json& value) {
            const std::vector<double> n = numbers_in(value, 6);
            const Box found{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
            expect_bounds(found);
            return found;
          },
          [](const Box& at) {
            return Json{at.low.x, at.low.y, at.low.z, at.high.x, at.high.y, at.high.z};
          }};
}

Kind<std::string> columns() {
  return {"x,y,z,...",
          [](const Json& value) {
            std::string names = fmt::to_string(fmt::join(words_in(value), ","));
            (void)PointColumns::listed(names);
            return names;
          },
          [](const std::string& names) { return names; }};
}

Kind<glm::uvec2> image_size() {
  return {"WxH",
          [](const Json& value) {
            const std::vector<double> sides = numbers_in(value, 2, 'x');
            return glm::uvec2(whole_in_range(sides[0], {1, kMaxImageSide}),
                              whole_in_range(sides[1], {1, kMaxImageSide}));
          },
          [](const glm::uvec2& size) {
            return Json{size.x, size.y};
          }};
}

Kind<Background> background() {
  return {"sky|transparent|COLOR",
          [](const Json& value) -> Background {
            const std::string word = value.is_string() ? lower_case(text_in(value)) : "";
            if (word == "sky") return {};
            if (word == "transparent") return {Background::Kind::kTransparent, {}};
            return {Background::Kind::kColor, color().read(value)};
          },
          [](const Background& value) -> Json {
            if (value.kind == Background::Kind::kColor) return color().write(value.color);
            return value.kind == Background::Kind::kSky ? "sky" : "transparent";
          }};
}

Kind<std::string> device() {
  return {"gpu|cpu|INDEX|all",
          [](const Json& value) {
            std::string word = value.is_number()
                                   ? std::to_string(whole_number({0, 1e6}).read(value))
                                   : lower_case(text_in(value));
            const bool is_index =
                !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
            if (word != "gpu" && word != "cpu" && word != "all" && !is_index)
              throw Error("{} is not gpu, cpu, all or an index", shown(value));
            return word;
          },
          [](const std::string& word) { return word.empty() ? Json() : Json(word); }};
}

Kind<std::string> camera_source() {
  return {
      "PATH",
      [](const Json& value) { return value.is_object() ? json_text(value, -1) : text_in(value); },
      [](const std::string& source) { return source; }};
}

Kind<glm::dvec2> named_view() {
  const double diagonal = glm::degrees(std::atan(std::sqrt(0.5)));
  return choice<glm::dvec2>({{"top", {0, 90}},
                             {"bottom", {0, -90}},
                             {"front", {0, 0}},
                             {"back", {180, 0}},
                             {"left", {-90, 0}},
                             {"right", {90, 0}},
                             {"iso", {45, diagonal}}});
}

std::vector<Setting> declare_settings() {
  constexpr Range kFrames{1, kMaxFrames};
  constexpr Range kStrength{0, 1e6};
  constexpr Range kTurn{-360, 360};
  const ImageSettings usual;
  // clang-format off
  return {
    {"orbit", kBatch, Effect::kCamera, FIELD(batch.orbit_count, whole_number(kFrames)),
     "Cameras on a circle about the model"},
    {"sphere", kBatch, Effect::kCamera, FIELD(batch.sphere_count, whole_number(kFrames)),
     "Cameras on all sides of it", {"orbit"}},
    {"cameras", kBatch, Effect::kCamera, FIELD(batch.cameras, camera_source()),
     "Keyframes, a transforms.json or a COLMAP model", {"orbit", "sphere"}, Setting::kIsPath},
    {"format", kBatch, Effect::kFiles, FIELD(outputs.format, choice(image_formats())),
     "Of the images (default png)"},
    {"layout", kBatch, Effect::kFiles,
     FIELD(batch.layouts, several<Layout>({{"blender", Layout::kBlender},
                                           {"colmap", Layout::kColmap}})),
     "Also describe the cameras in these ways"},

    {"view", kCamera, Effect::kCamera, FIELD(camera.view, named_view()),
     "The side to look from (default: front right, a little above)"},
    {"azimuth", kCamera, Effect::kCamera, FIELD(camera.azimuth, number("DEG", kTurn)),
     "The angle round the model: 0 is its front, and 90 the right"},
    {"elevation", kCamera, Effect::kCamera, FIELD(camera.elevation, number("DEG", {-90, 90})),
     "The angle above the horizon"},
    {"zoom", kCamera, Effect::kCamera, FIELD(camera.zoom, number("F", {1e-3, 1e6})),
     "Magnifies the middle of the image (default 1)"},
    {"eye", kCamera, Effect::kCamera, FIELD(camera.eye, vector3()),
     "Where the camera is (default: where the model fills the image)",
     {"view", "azimuth", "elevation"}},
    {"target", kCamera, Effect::kCamera, FIELD(camera.target, vector3()),
     "What it looks at (default: the model's centre)"},
    {"camera-up", kCamera, Effect::kCamera, FIELD(camera.up, vector3()),
     "Up in the image (default: the model's up axis)"},
    {"fov", kCamera, Effect::kCamera,
     FIELD(camera.camera.fov_degrees, number("DEG", Camera::kFovDegrees)),
     fmt::format("The vertical field of view (default {})", Camera::kDefaultFovDegrees)},
    {"ortho", kCamera, Effect::kCamera, FIELD(camera.camera.ortho_height, positive_number("HEIGHT")),
     "An orthographic view this high, in the input's units", {"fov"}},

    {"size", kImage, Effect::kCamera, FIELD(image.size, image_size()),
     fmt::format("The image in pixels (default {}x{})", usual.size.x, usual.size.y)},
    {"shading", kImage, Effect::kPixels,
     FIELD(image.shading, choice<Shading>({{"flat", Shading::kFlat}, {"lit", Shading::kLit},
                                           {"path", Shading::kPath}, {"none", Shading::kNone}})),
     "The voxels' own colours; sun and sky (the default); light that bounces; or depth alone"},
    {"samples", kImage, Effect::kPixels, FIELD(image.samples, whole_number({1, kMaxSamples})),
     "Camera rays for each pixel (default: 1 flat, 16 lit, 64 path)"},
    {"seed", kImage, Effect::kPixels, FIELD(image.seed, whole_number({0, ~0U})),
     "Picks the noise (default 0)"},
    {"lod", kImage, Effect::kPixels, FIELD(image.lod_pixels, number("PIXELS", {0, kMaxImageSide})),
     "Stop at cells smaller than this; 0 is full detail (default: 0 to 1, by the file's size)"},
    {"cubes", kImage, Effect::kPixels, FIELD(image.draws_cubes, flag()),
     "Draw voxels as cubes, not the surface inside them"},
    {"aov", kImage, Effect::kFiles,
     FIELD(outputs.aovs, several<Aov>({{"depth", Aov::kDepth}, {"normal", Aov::kNormal},
                                       {"mask", Aov::kMask}, {"albedo", Aov::kAlbedo}})),
     "Extra outputs, of the ray through each pixel's centre"},
    {"aov-format", kImage, Effect::kFiles,
     FIELD(outputs.aov_format, choice<Format>({{"npy", Format::kNpy}, {"exr", Format::kExr},
                                               {"png", Format::kPng}})),
     "Their format (default npy)"},
    {"depth-scale", kImage, Effect::kFiles, FIELD(outputs.depth_scale, positive_number("S")),
     "The steps of a depth PNG in one unit (default 1000)"},

    {"sun", kLight, Effect::kPixels, FIELD(image.lighting.sun, vector3()),
     "The direction towards the sun (default: high, from the right)"},
    {"sun-strength", kLight, Effect::kPixels,
     FIELD(image.lighting.sun_strength, number("S", kStrength)),
     "0 turns it off (default 1, or 0 with an environment map and no --sun)"},
    {"sun-size", kLight, Effect::kPixels, FIELD(image.lighting.sun_degrees, number("DEG", {0, 90})),
     "A larger sun has softer shadows (default 2)"},
    {"sky", kLight, Effect::kPixels, FIELD(image.lighting.sky, color()),
     "The same light from all sides (default: daylight)"},
    {"environment", kLight, Effect::kPixels, FIELD(image.lighting.environment, path("FILE")),
     "An equirectangular .hdr or .exr map, as the sky", {"sky"}, Setting::kIsPath},
    {"environment-turn", kLight, Effect::kPixels,
     FIELD(image.lighting.environment_degrees, number("DEG", kTurn)),
     "Turns the map about the up axis (default 0)"},
    {"sky-strength", kLight, Effect::kPixels,
     FIELD(image.lighting.sky_strength, number("S", kStrength)),
     "Multiplies the sky or the map (default 1)"},
    {"occlusion-radius", kLight, Effect::kPixels,
     FIELD(image.lighting.occlusion_radius, positive_number("R")),
     "How far surfaces hide the sky, with lit (default: 1/12 of the model)"},
    {"bounces", kLight, Effect::kPixels, FIELD(image.lighting.bounces, whole_number({1, 255})),
     "The surfaces on a path (default 6)"},
    {"exposure", kLight, Effect::kPixels, FIELD(image.exposure_stops, number("STOPS", {-30, 30})),
     "Each doubles the light (default 0)"},
    {"tone-map", kLight, Effect::kPixels,
     FIELD(image.has_tone_map, choice<bool>({{"neutral", true}, {"none", false}})),
     "Whether highlights roll off or clip (default neutral)"},
    {"background", kLight, Effect::kPixels, FIELD(image.background, background()),
     "What is behind the model (default: the sky, or black with flat)"},

    {"device", kResources, Effect::kWork, FIELD(device, device()),
     "See `octavo devices` (default: the best GPU, else the CPU)"},
    {"device-memory", kResources, Effect::kWork,
     FIELD(limits.device_bytes, byte_count(RenderLimits::kMinDeviceBytes)),
     "A cap on all buffers on the device (default: nearly all of it)"},
    {"chunk-size", kResources, Effect::kWork,
     FIELD(limits.chunk_bytes, byte_count(RenderLimits::kMinChunkBytes)),
     "A cap on each buffer of the pool (default: the device's own)"},

    {"resolution", kBuilding, Effect::kOctree,
     FIELD(build.options.resolution, whole_number({1, kMaxResolution})),
     fmt::format("Voxels along the longest side (default: {} for meshes, or what suits the picture; "
                 "points and voxels choose)",
                 kDefaultResolution)},
    {"voxel-size", kBuilding, Effect::kOctree, FIELD(build.options.voxel_size, positive_number("S")),
     "The side of a voxel, in the input's units", {"resolution"}},
    {"bounds", kBuilding, Effect::kOctree, FIELD(build.options.bounds, box()),
     "The grid's box; geometry outside it is left out"},
    {"columns", kBuilding, Effect::kOctree, FIELD(build.columns, columns()),
     "What a text file of points has in each: x, y, z, r, g, b, nx, ny, nz, intensity, class or "
     "skip"},
    {"attributes", kBuilding, Effect::kOctree,
     FIELD(build.options.attributes,
           choice<Attributes>({{"none", Attributes::kNone}, {"color", Attributes::kColor},
                               {"color,normal", Attributes::kColorAndNormal}})),
     "What each voxel stores; without normals it is a cube (default color,normal)"},
    {"up", kBuilding, Effect::kPixels, FIELD(build.options.up_axis, axis()),
     "The axis that the default camera and the sky treat as up (default: the format's usual one)"},
    {"memory", kBuilding, Effect::kWork,
     FIELD(build.memory_bytes, byte_count(RenderLimits::kMinHostBytes)),
     "A cap on the process, apart from the OpenCL driver and the pool (default: half of the "
     "machine's)"},
    {"temp-dir", kBuilding, Effect::kWork, FIELD(build.temp_directory, path("DIR")),
     "Where temporary files go (default: beside the output)", {}, Setting::kNotInFiles},
    {"threads", kBuilding, Effect::kWork, FIELD(build.threads, whole_number(MemoryPlan::kThreads)),
     "Threads that build (default: one for each core)"}};
  // clang-format on
}

}  // namespace

bool Setting::excludes(const Setting& other) const {
  return std::count(rivals.begin(), rivals.end(), other.name) +
             std::count(other.rivals.begin(), other.rivals.end(), name) >
         0;
}

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = declare_settings();
  return settings;
}

const Setting& find_setting(std::string_view name) {
  std::string wanted = lower_case(name);
  std::replace(wanted.begin(), wanted.end(), '_', '-');
  for (const Setting& setting : all_settings()) {
    if (setting.name == wanted) return setting;
  }
  std::vector<std::string> names;
  for (const Setting& setting : all_settings()) names.push_back(setting.name);
  const std::optional<std::string> meant = nearest_word(wanted, names);
  throw Error("there is no setting {}{}", quoted_text(name),
              meant ? fmt::format("; did you mean \"{}\"?", *meant)
                    : ": settings have the names of the command line's options");
}

Format image_format_of(const Path& image) {
  for (const auto& [name, format] : image_formats()) {
    if (extension_of(image) == "." + name) return format;
  }
  throw UsageError("--output: the name must end in .png, .jpg or .exr");
}

}  // namespace octavo
