#include "renderer/cli/options.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <regex>

#include "octree/error.h"
#include "octree/io/output_file.h"
#include "scenes/text_blocks.h"

namespace octavo {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

using Setter = std::function<void(const std::string&)>;

// An Error from `set` is wrong usage of the option.
CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& description, const Setter& set) {
  const auto checked = [name, set](const std::string& text) {
    try {
      set(text);
    } catch (const Error& cause) {
      throw CLI::ValidationError(name, cause.what());
    }
  };
  return command.add_option_function<std::string>(name, checked, description)->type_name(form);
}

std::vector<double> parse_numbers(std::string text, size_t count, char separator = ',') {
  const std::string shown = quoted_text(text);
  std::replace(text.begin(), text.end(), separator, ' ');
  std::vector<double> numbers;
  for (std::string_view rest = text; const auto number = take_number(rest);)
    numbers.push_back(*number);
  if (numbers.size() == count) return numbers;
  if (count == 1) throw Error("{} is not a number", shown);
  throw Error("{} is not {} numbers with '{}' between them", shown, count, separator);
}

double in_range(double value, double least, double most) {
  if (value < least || value > most) throw Error("{} is not from {} to {}", value, least, most);
  return value;
}

u32 whole_in_range(double value, u32 least, u32 most) {
  if (value != std::floor(value)) throw Error("{} is not a whole number", value);
  return static_cast<u32>(in_range(value, least, most));
}

double parse_positive(const std::string& text) {
  const double value = parse_numbers(text, 1)[0];
  if (value <= 0) throw Error("{} is not above 0", value);
  return value;
}

template <typename Target>
Setter whole_number(Target& target, u32 least, u32 most) {
  return [&target, least, most](const std::string& text) {
    target = whole_in_range(parse_numbers(text, 1)[0], least, most);
  };
}

Setter point(std::optional<glm::dvec3>& target) {
  return [&target](const std::string& text) {
    const auto numbers = parse_numbers(text, 3);
    target = {numbers[0], numbers[1], numbers[2]};
  };
}

template <typename Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::string& description,
                        Value& target, const std::vector<std::pair<std::string, Value>>& choices) {
  std::string form;
  for (const auto& choice : choices) form += (form.empty() ? "" : "|") + choice.first;
  return add_option(
      command, name, form, description, [&target, choices, form](const std::string& text) {
        const auto found = std::find_if(choices.begin(), choices.end(), [&](const auto& choice) {
          return choice.first == lower_case(text);
        });
        if (found == choices.end()) throw Error("{} is not one of {}", quoted_text(text), form);
        target = found->second;
      });
}

Box parse_box(const std::string& text) {
  const auto n = parse_numbers(text, 6);
  const Box box{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
  if (glm::any(glm::lessThan(box.high, box.low)) || box.high == box.low) {
    throw Error("the low corner comes first, and the box must have a size");
  }
  return box;
}

void end_as_signalled(int signal_number) {
  OutputFile::remove_unfinished();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void handle_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, end_as_signalled) == SIG_IGN)
      std::signal(signal_number, SIG_IGN);
  }
  // A file size limit then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

Camera CameraWish::resolve(const Header& header, const ImageSettings& settings) const {
  Camera resolved = camera;
  const u32 up_axis = settings.up_axis.value_or(header.up_axis);
  resolved.up = up.value_or(from_y_up({0, 1, 0}, up_axis));
  resolved.frame(header.grid().box(), up_axis,
                 static_cast<double>(settings.size.x) / settings.size.y);
  resolved.eye = eye.value_or(resolved.eye);
  resolved.target = target.value_or(resolved.target);
  return resolved;
}

void add_size_option(CLI::App& command, const std::string& name, std::optional<u64>& bytes,
                     u64 least, const std::string& description) {
  add_option(command, name, "SIZE", description, [&bytes, least](const std::string& text) {
    static const std::regex kSize(R"((\d{1,18}(?:\.\d+)?) ?(?:([kmgt])(?:i?b)?)?)",
                                  std::regex::icase);
    std::smatch parts;
    if (!std::regex_match(text, parts, kSize))
      throw Error("{} is not a size such as 512K, 256M or 2G", quoted_text(text));
    const size_t power =
        parts[2].matched ? std::string_view("kmgt").find(lower_case(parts.str(2))) + 1 : 0;
    const double value = std::ldexp(parse_numbers(parts[1], 1)[0], 10 * static_cast<int>(power));
    if (value < static_cast<double>(least))
      throw Error("{} is less than the least, {}", text, format_bytes(least));
    bytes = static_cast<u64>(std::min(value, 0x1p60));
  });
}

std::vector<CLI::Option*> add_build_options(CLI::App& command, BuildRequest& request) {
  BuildOptions& options = request.options;
  CLI::Option* resolution =
      add_option(command, "--resolution", "N",
                 fmt::format("Voxels along the longest side (default {})", kDefaultResolution),
                 whole_number(options.resolution, 1, kMaxResolution));
  std::vector shaping = {
      resolution,
      add_option(command, "--voxel-size", "S", "The side of a voxel, in the input's units",
                 [&options](const std::string& text) { options.voxel_size = parse_positive(text); })
          ->excludes(resolution),
      add_option(command, "--bounds", "X0,Y0,Z0,X1,Y1,Z1",
                 "The grid's box; geometry outside it is left out",
                 [&options](const std::string& text) { options.bounds = parse_box(text); }),
      add_choice<Attributes>(command, "--attributes",
                             "What each voxel stores (default color,normal)", options.attributes,
                             {{"none", Attributes::kNone},
                              {"color", Attributes::kColor},
                              {"color,normal", Attributes::kColorAndNormal}})};
  add_choice<u32>(command, "--up",
                  "The axis that the default camera and the sky treat as up (default y)",
                  options.up_axis, {{"x", 0}, {"y", 1}, {"z", 2}});
  add_option(command, "--temp-dir", "DIR", "Where temporary files go (default: beside the output)",
             [&request](const std::string& text) { request.temp_directory = text; });
  add_option(command, "--threads", "N", "Threads that build (default: one for each core)",
             whole_number(request.threads, 1, 1024));
  return shaping;
}

void add_camera_options(CLI::App& command, CameraWish& wish) {
  add_option(command, "--eye", "X,Y,Z",
             "Where the camera is (default: where the model fills the image)", point(wish.eye));
  add_option(command, "--target", "X,Y,Z", "What it looks at (default: the model's centre)",
             point(wish.target));
  add_option(command, "--camera-up", "X,Y,Z", "Up in the image (default: the model's up axis)",
             point(wish.up));
  CLI::Option* fov =
      add_option(command, "--fov", "DEG",
                 fmt::format("The vertical field of view (default {})", Camera::kDefaultFovDegrees),
                 [&wish](const std::string& text) {
                   wish.camera.fov_degrees = in_range(parse_numbers(text, 1)[0], 1e-9, 179);
                 });
  add_option(command, "--ortho", "HEIGHT", "An orthographic view this high, in the input's units",
             [&wish](const std::string& text) { wish.camera.ortho_height = parse_positive(text); })
      ->excludes(fov);
}

void add_size_in_pixels_option(CLI::App& command, ImageSettings& settings) {
  add_option(command, "--size", "WxH",
             fmt::format("The image in pixels (default {}x{})", settings.size.x, settings.size.y),
             [&settings](const std::string& text) {
               const auto sides = parse_numbers(lower_case(text), 2, 'x');
               settings.size = {whole_in_range(sides[0], 1, ImageSettings::kMaxSide),
                                whole_in_range(sides[1], 1, ImageSettings::kMaxSide)};
             });
}

void add_image_options(CLI::App& command, ImageSettings& settings) {
  add_size_in_pixels_option(command, settings);
  add_choice<Shading>(command, "--shading", "The voxels' own colours, or sun and sky (default lit)",
                      settings.shading, {{"flat", Shading::kFlat}, {"lit", Shading::kLit}});
  add_option(command, "--samples", "N", "Rays for each pixel (default 1)",
             whole_number(settings.samples, 1, ImageSettings::kMaxSamples));
  add_option(command, "--seed", "N", "Picks the places of the samples (default 0)",
             whole_number(settings.seed, 0, ~0U));
  add_option(
      command, "--lod", "PIXELS", "Stop at cells smaller than this; 0 is full detail (default 1)",
      [&settings](const std::string& text) {
        settings.lod_pixels = in_range(parse_numbers(text, 1)[0], 0, ImageSettings::kMaxSide);
      });
}

void add_device_options(CLI::App& command, std::string& device, RenderLimits& limits) {
  add_option(command, "--device", "gpu|cpu|INDEX",
             "See `octavo devices` (default: the best GPU, else the CPU)",
             [&device](const std::string& text) {
               device = lower_case(text);
               const bool is_index =
                   !device.empty() && device.find_first_not_of("0123456789") == std::string::npos;
               if (device != "gpu" && device != "cpu" && !is_index)
                 throw Error("{} is not gpu, cpu or an index", quoted_text(text));
             });
  add_size_option(command, "--device-memory", limits.device_bytes, RenderLimits::kMinDeviceBytes,
                  "A cap on all buffers on the device (default: nearly all of it)");
  add_size_option(command, "--chunk-size", limits.chunk_bytes, RenderLimits::kMinChunkBytes,
                  "A cap on each buffer of the pool (default: the device's own)");
}

int run_command_line(CLI::App& app, int argc, char** argv) {
  handle_signals();
  const auto fail = [&](int code, std::string_view message) {
    std::fputs(fmt::format("{}: error: {}\n", app.get_name(), message).c_str(), stderr);
    return code;
  };
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
    if (std::fflush(stdout) != 0) throw_system_error("write", "the standard output");
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& usage) {
    return fail(kWrongUsage, fmt::format("{} (see --help)", usage.what()));
  } catch (const std::bad_alloc&) {
    return fail(kFailed, "out of memory: try a lower --memory");
  } catch (const std::exception& failure) {
    return fail(kFailed, failure.what());
  }
}

}  // namespace octavo
