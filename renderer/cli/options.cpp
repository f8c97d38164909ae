#include "renderer/cli/options.h"

namespace octavo {
namespace {

Box parse_box(const std::string& text) {
  const auto n = parse_numbers(text, 6);
  const Box box{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
  expect_bounds(box);
  return box;
}

Background parse_background(const std::string& text) {
  if (lower_case(text) == "sky") return {};
  if (lower_case(text) == "transparent") return {Background::Kind::kTransparent, {}};
  return {Background::Kind::kColor, parse_color(text)};
}

}  // namespace

std::vector<CLI::Option*> add_build_options(CLI::App& command, BuildRequest& request) {
  BuildOptions& options = request.options;
  CLI::Option* resolution = add_option(
      command, "--resolution", "N",
      fmt::format(
          "Voxels along the longest side (default: {} for meshes; points and voxels choose)",
          kDefaultResolution),
      whole_number(options.resolution, {1, kMaxResolution}));
  std::vector shaping = {
      resolution,
      add_option(command, "--voxel-size", "S", "The side of a voxel, in the input's units",
                 positive_number(options.voxel_size))
          ->excludes(resolution),
      add_option(command, "--bounds", "X0,Y0,Z0,X1,Y1,Z1",
                 "The grid's box; geometry outside it is left out",
                 [&options](const std::string& text) { options.bounds = parse_box(text); }),
      add_option(
          command, "--columns", "x,y,z,...",
          "What a text file of points has in each: x, y, z, r, g, b, nx, ny, nz, intensity, class "
          "or skip",
          [&request](const std::string& text) { request.columns = PointColumns::listed(text); }),
      add_choice<Attributes>(command, "--attributes",
                             "What each voxel stores (default color,normal)", options.attributes,
                             {{"none", Attributes::kNone},
                              {"color", Attributes::kColor},
                              {"color,normal", Attributes::kColorAndNormal}})};
  add_choice<u32>(
      command, "--up",
      "The axis that the default camera and the sky treat as up (default: the format's usual one)",
      options.up_axis, {{"x", 0}, {"y", 1}, {"z", 2}});
  add_option(command, "--temp-dir", "DIR", "Where temporary files go (default: beside the output)",
             [&request](const std::string& text) { request.temp_directory = text; });
  add_option(command, "--threads", "N", "Threads that build (default: one for each core)",
             whole_number(request.threads, MemoryPlan::kThreads));
  return shaping;
}

void add_camera_options(CLI::App& command, CameraOptions& options) {
  add_option(command, "--eye", "X,Y,Z",
             "Where the camera is (default: where the model fills the image)", point(options.eye));
  add_option(command, "--target", "X,Y,Z", "What it looks at (default: the model's centre)",
             point(options.target));
  add_option(command, "--camera-up", "X,Y,Z", "Up in the image (default: the model's up axis)",
             point(options.up));
  CLI::Option* fov =
      add_option(command, "--fov", "DEG",
                 fmt::format("The vertical field of view (default {})", Camera::kDefaultFovDegrees),
                 number(options.camera.fov_degrees, Camera::kFovDegrees));
  add_option(command, "--ortho", "HEIGHT", "An orthographic view this high, in the input's units",
             positive_number(options.camera.ortho_height))
      ->excludes(fov);
}

void add_image_options(CLI::App& command, ImageSettings& settings) {
  add_option(command, "--size", "WxH",
             fmt::format("The image in pixels (default {}x{})", settings.size.x, settings.size.y),
             [&settings](const std::string& text) {
               const auto sides = parse_numbers(lower_case(text), 2, 'x');
               settings.size = {whole_in_range(sides[0], ImageSettings::kSide),
                                whole_in_range(sides[1], ImageSettings::kSide)};
             });
  add_choice<Shading>(
      command, "--shading",
      "The voxels' own colours; sun and sky (the default); light that bounces; or depth alone",
      settings.shading,
      {{"flat", Shading::kFlat},
       {"lit", Shading::kLit},
       {"path", Shading::kPath},
       {"none", Shading::kNone}});
  add_option(command, "--samples", "N",
             "Camera rays for each pixel (default: 1 flat, 16 lit, 64 path)",
             whole_number(settings.samples, ImageSettings::kSamples));
  add_option(command, "--seed", "N", "Picks the noise (default 0)",
             whole_number(settings.seed, {0, ~0U}));
  add_option(command, "--lod", "PIXELS",
             "Stop at cells smaller than this; 0 is full detail (default 1)",
             number(settings.lod_pixels, ImageSettings::kLodPixels));
}

void add_light_options(CLI::App& command, ImageSettings& settings) {
  Lighting& lighting = settings.lighting;
  add_option(command, "--sun", "X,Y,Z",
             "The direction towards the sun (default: high, from the right)", point(lighting.sun));
  add_option(command, "--sun-strength", "S",
             "0 turns it off (default 1, or 0 with an environment map and no --sun)",
             number(lighting.sun_strength, Lighting::kStrength));
  add_option(command, "--sun-size", "DEG", "A larger sun has softer shadows (default 2)",
             number(lighting.sun_degrees, Lighting::kSunDegrees));
  CLI::Option* sky =
      add_option(command, "--sky", "COLOR", "The same light from all sides (default: daylight)",
                 [&lighting](const std::string& text) { lighting.sky = parse_color(text); });
  add_option(command, "--environment", "FILE", "An equirectangular .hdr or .exr map, as the sky",
             [&lighting](const std::string& text) { lighting.environment = text; })
      ->excludes(sky);
  add_option(command, "--environment-turn", "DEG", "Turns the map about the up axis (default 0)",
             number(lighting.environment_degrees, Lighting::kEnvironmentDegrees));
  add_option(command, "--sky-strength", "S", "Multiplies the sky or the map (default 1)",
             number(lighting.sky_strength, Lighting::kStrength));
  add_option(command, "--occlusion-radius", "R",
             "How far surfaces hide the sky, with lit (default: 1/12 of the model)",
             positive_number(lighting.occlusion_radius));
  add_option(command, "--bounces", "N", "The surfaces on a path (default 6)",
             whole_number(lighting.bounces, Lighting::kBounces));
  add_option(command, "--exposure", "STOPS", "Each doubles the light (default 0)",
             number(settings.exposure_stops, ImageSettings::kExposureStops));
  add_choice<bool>(command, "--tone-map", "Whether highlights roll off or clip (default neutral)",
                   settings.has_tone_map, {{"neutral", true}, {"none", false}});
  add_option(
      command, "--background", "sky|transparent|COLOR",
      "What is behind the model (default: the sky, or black with flat)",
      [&settings](const std::string& text) { settings.background = parse_background(text); });
}

void add_device_options(CLI::App& command, std::string& device, RenderLimits& limits) {
  add_option(command, "--device", "gpu|cpu|INDEX|all",
             "See `octavo devices` (default: the best GPU, else the CPU)",
             [&device](const std::string& text) {
               device = lower_case(text);
               const bool is_index =
                   !device.empty() && device.find_first_not_of("0123456789") == std::string::npos;
               if (device != "gpu" && device != "cpu" && device != "all" && !is_index)
                 throw Error("{} is not gpu, cpu, all or an index", quoted_text(text));
             });
  add_size_option(command, "--device-memory", limits.device_bytes, RenderLimits::kMinDeviceBytes,
                  "A cap on all buffers on the device (default: nearly all of it)");
  add_size_option(command, "--chunk-size", limits.chunk_bytes, RenderLimits::kMinChunkBytes,
                  "A cap on each buffer of the pool (default: the device's own)");
}

}  // namespace octavo
