#include "renderer/jobs/jobs.h"

#include "renderer/api/bridge.h"
#include "renderer/device/discovery.h"
#include "scenes/cameras/camera_file.h"
#include "scenes/settings/scene_file.h"

namespace octavo::v1 {
namespace {

// As from a scene file, which may have both a camera and the cameras of a batch.
Scene scene_of(const SceneDescription& given) {
  octavo::SceneDescription own{{}, values_of(given.settings), {}};
  for (const SceneInput& input : given.inputs) own.inputs.push_back(input_of(input));
  return own.scene();
}

std::string run(decltype(&render_job) work, const SceneDescription& scene, const Path& output,
                const JobOptions& options) try {
  ListenerReporter reporter(options.listener, options.stop);
  const Job job{output, {}, options.stop, Shard::parse(options.shard), options.overwrites};
  return json_text(work(scene_of(scene), job, reporter));
} catch (...) {
  throw_as_public();
}

SettingValue value_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  return value.is_array() ? SettingValue(value.get<std::vector<double>>())
                          : value.get<std::string>();
}

}  // namespace

SceneDescription SceneDescription::load(const Path& scene_file) try {
  const Scene scene = read_scene_file(scene_file).scene();
  SceneDescription result;
  for (const auto& [name, placement] : scene.build.inputs) {
    result.inputs.push_back({name, from_glm(placement.translation),
                             from_glm(placement.rotation_degrees), from_glm(placement.scale)});
    if (placement.up_axis) result.inputs.back().up = static_cast<Axis>(*placement.up_axis);
  }
  for (const std::string& name : scene.given)
    result.settings[name] = value_of(find_setting(name).field.get(scene));
  return result;
} catch (...) {
  throw_as_public();
}

std::vector<Camera> load_cameras(const Path& path, const Settings& settings) try {
  const Scene scene = scene_of({{}, settings});
  const CameraList list = scene.read_camera_file(path, 1).cameras;
  std::vector<Camera> cameras(list.count);
  for (size_t index = 0; index < list.count; ++index)
    cameras[index] = public_camera(list.at(index));
  return cameras;
} catch (...) {
  throw_as_public();
}

std::vector<DeviceDescription> find_devices() try {
  std::vector<DeviceDescription> devices;
  for (const DeviceInfo& device : list_devices())
    devices.push_back({device.index, device.name, device.kind_name(), device.memory_bytes});
  return devices;
} catch (...) {
  throw_as_public();
}

Octree build_scene(const SceneDescription& scene, const Path& output,
                   const JobOptions& options) try {
  ListenerReporter reporter(options.listener, options.stop);
  build_file(scene_of(scene).build, output, reporter);
  return Octree(output);
} catch (...) {
  throw_as_public();
}

std::string render_scene(const SceneDescription& scene, const Path& image,
                         const JobOptions& options) {
  return run(render_job, scene, image, options);
}

std::string batch_scene(const SceneDescription& scene, const Path& folder,
                        const JobOptions& options) {
  return run(batch_job, scene, folder, options);
}

}  // namespace octavo::v1
