#include "renderer/api/bridge.h"

#include <cstring>

#include "scenes/settings/scene_file.h"

namespace octavo::v1 {
namespace {

template <typename Value>
void add_if_set(SettingValues& values, std::string_view name, const std::optional<Value>& value) {
  if (value) values.add(name, *value);
}

template <typename Enum>
void add_if_set(SettingValues& values, std::string_view name, const std::optional<Enum>& value,
                const std::array<const char*, 3>& names) {
  if (value) values.add(name, names.at(static_cast<size_t>(*value)));
}

SettingValues over(const Settings& settings, const SettingValues& own) {
  SettingValues all = values_of(settings);
  all.overlay(own);
  return all;
}

// The rows need not be aligned.
template <typename Number>
glm::dvec3 row_as(const ArrayView& view, size_t row) {
  const char* first =
      static_cast<const char*>(view.data) + static_cast<std::ptrdiff_t>(row) * view.row_stride;
  glm::dvec3 values;
  for (int column = 0; column < 3; ++column) {
    Number number;
    std::memcpy(&number, first + column * view.column_stride, sizeof number);
    values[column] = static_cast<double>(number);
  }
  return values;
}

}  // namespace

void throw_as_public() {
  try {
    throw;
  } catch (const Error& cause) {
    throw InputError(cause.what());
  } catch (const SystemFailure& cause) {
    throw MachineError(cause.what());
  } catch (const Cancellation& cause) {
    throw Cancelled(cause.what());
  } catch (const std::bad_alloc&) {
    throw MachineError("out of memory: try a lower cap on it");
  } catch (const std::system_error& cause) {
    if (cause.code() != std::errc::resource_unavailable_try_again) throw;
    throw MachineError("cannot start a thread: raise the limit on processes or on memory");
  }
}

SettingValues values_of(const Settings& settings) {
  SettingValues values;
  for (const auto& [name, value] : settings) {
    const SettingValue::variant& plain = value;
    values.add(name, std::visit([](const auto& held) { return Json(held); }, plain));
  }
  return values;
}

SettingValues values_of(const BuildOptions& options) {
  SettingValues own;
  if (!options.voxel_size) add_if_set(own, "resolution", options.resolution);
  add_if_set(own, "voxel-size", options.voxel_size);
  if (options.bounds) {
    const auto& [low, high] = *options.bounds;
    own.add("bounds", {low[0], low[1], low[2], high[0], high[1], high[2]});
  }
  add_if_set(own, "up", options.up, {"x", "y", "z"});
  add_if_set(own, "attributes", options.attributes, {"none", "color", "color,normal"});
  add_if_set(own, "memory", options.memory_bytes);
  add_if_set(own, "threads", options.threads);
  if (options.temp_directory) own.add("temp-dir", options.temp_directory->string());
  return over(options.settings, own);
}

SettingValues values_of(const RenderOptions& options) {
  SettingValues all = values_of(options.settings);
  Scene named;
  all.apply_to(named);
  SettingValues own;
  if (options.width || options.height) {
    own.add("size", {options.width.value_or(named.image.size.x),
                     options.height.value_or(named.image.size.y)});
  }
  add_if_set(own, "shading", options.shading, {"flat", "lit", "path"});
  add_if_set(own, "samples", options.samples);
  add_if_set(own, "seed", options.seed);
  add_if_set(own, "lod", options.lod_pixels);
  add_if_set(own, "sun", options.sun);
  add_if_set(own, "sun-strength", options.sun_strength);
  add_if_set(own, "sky-strength", options.sky_strength);
  if (options.environment) own.add("environment", options.environment->string());
  add_if_set(own, "exposure", options.exposure_stops);
  if (options.is_transparent) own.add("background", "transparent");
  if (!options.is_transparent) add_if_set(own, "background", options.background);
  if (options.device != "") add_if_set(own, "device", options.device);
  add_if_set(own, "device-memory", options.device_memory_bytes);
  add_if_set(own, "memory", options.memory_bytes);
  all.overlay(own);
  return all;
}

SettingValues values_of(const Camera& camera) {
  for (const auto& [name, value] : camera.settings) {
    if (find_setting(name).group != Setting::Group::kCamera)
      throw Error("\"{}\" is a setting of the renderer, not of a camera", name);
  }
  SettingValues own;
  add_if_set(own, "eye", camera.eye);
  add_if_set(own, "target", camera.target);
  add_if_set(own, "camera-up", camera.up);
  if (!camera.ortho_height) add_if_set(own, "fov", camera.fov_degrees);
  add_if_set(own, "ortho", camera.ortho_height);
  return over(camera.settings, own);
}

Input input_of(const SceneInput& input) {
  Placement placement{to_glm(input.translate), to_glm(input.rotate), to_glm(input.scale), {}};
  if (input.up) placement.up_axis = static_cast<u32>(*input.up);
  check_placement(placement);
  return {input.path.string(), placement};
}

Camera public_camera(const octavo::Camera& camera) {
  Camera result{from_glm(camera.eye), from_glm(camera.target), from_glm(camera.up),
                camera.fov_degrees, camera.ortho_height};
  if (const std::optional<Lens>& lens = camera.lens) {
    result.lens = {lens->size.x,
                   lens->size.y,
                   {lens->focal.x, lens->focal.y},
                   {lens->centre.x, lens->centre.y},
                   lens->radial,
                   lens->tangential};
  }
  result.settings["zoom"] = 1;
  return result;
}

void check_view(const ArrayView& view, std::string_view name) {
  if (view.rows > 0 && view.data == nullptr)
    throw Error("{} has {} rows, and no data", name, view.rows);
}

glm::dvec3 row_of(const ArrayView& view, size_t row) {
  constexpr std::array kReaders = {row_as<u8>,    row_as<u16>,          row_as<std::int32_t>,
                                   row_as<u32>,   row_as<std::int64_t>, row_as<u64>,
                                   row_as<float>, row_as<double>};
  return kReaders.at(static_cast<size_t>(view.type))(view, row);
}

}  // namespace octavo::v1
