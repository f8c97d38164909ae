#include "renderer/batch/batch.h"
#include "renderer/jobs/drawing.h"
#include "renderer/jobs/jobs.h"
#include "scenes/settings/values.h"

namespace octavo {
namespace {

CameraList cameras_of(const Scene& scene, const OctreeFile& file) {
  const BatchSettings& batch = scene.batch;
  if (batch.cameras) return scene.read_camera_file(*batch.cameras, file.header().up_axis).cameras;
  const Rig rig = scene.rig(file);
  return batch.orbit_count ? rig.orbit(*batch.orbit_count)
                           : rig.sphere(batch.sphere_count.value_or(1));
}

// The batch's folder is made only once there is a scene, so temporary files go where it will be.
Path nearest_folder(const Path& directory) {
  Path folder = std::filesystem::absolute(directory);
  for (std::error_code absent;
       !std::filesystem::exists(folder, absent) && folder.has_relative_path();)
    folder = folder.parent_path();
  if (!std::filesystem::is_directory(folder))
    throw Error("cannot write in {}: it is not a folder", folder.string());
  return folder;
}

// Keyframes place their cameras, and other files give them lenses too. A scene file may have both
// a camera and cameras, so this is for what was given directly.
void refuse_unused(const Scene& scene, const CameraFile& file) {
  for (const std::string& name : scene.given_directly) {
    const bool is_default_of_keyframes = name == "camera-up" || name == "fov" || name == "ortho";
    if (find_setting(name).group == Setting::Group::kCamera &&
        (!is_default_of_keyframes || file.cameras.at(0).lens))
      throw UsageError("--{}: the cameras of --cameras have their own", name);
  }
}

// A fault in the cameras, or a cap without room for the frames, should not wait for a long build.
BatchRequest checked_request(const Scene& scene, const Job& job,
                             const std::vector<AovFile>& outputs) {
  const BatchSettings& batch = scene.batch;
  BatchRequest request;
  CameraList cameras(batch.orbit_count.value_or(batch.sphere_count.value_or(0)),
                     [](size_t) { return Camera(); });
  if (batch.cameras) {
    CameraFile file = scene.read_camera_file(*batch.cameras, 1);
    refuse_unused(scene, file);
    request.inputs = file.files;
    cameras = std::move(file.cameras);
  }
  if (cameras.count == 0) throw UsageError("One of --orbit, --sphere and --cameras is required");
  request.devices = choose_devices(list_devices(), scene.device, job.shard.index_on_machine);
  const Dataset dataset(std::move(cameras), outputs, scene.image.size);
  ImageSettings settings = scene.image;
  dataset.prepare(settings);
  expect_memory(scene, settings, least_batch_cap(dataset, settings, request.devices.size()));

  request.directory = job.output;
  request.settings = scene.image;
  request.limits = scene.limits;
  request.limits.host_bytes = scene.memory_bytes();
  request.shard = job.shard;
  request.layouts = batch.layouts;
  request.pixel_settings = pixel_settings(scene);
  request.overwrites = job.overwrites;
  request.stop = job.stop;
  return request;
}

}  // namespace

Json batch_job(const Scene& scene, const Job& job, Reporter& reporter) {
  const Stopwatch stopwatch;
  std::vector<AovFile> outputs = aov_files_of(scene, scene.outputs.format);
  BatchRequest request = checked_request(scene, job, outputs);
  const auto note_inputs = [&](std::span<const Path> inputs) {
    request.inputs.insert(request.inputs.end(), inputs.begin(), inputs.end());
  };
  const OctreeFile file(open_octree(scene, nearest_folder(job.output), note_inputs, reporter));
  const Dataset dataset(cameras_of(scene, file), std::move(outputs), scene.image.size);
  std::optional<OutputFile> stats_file;
  if (job.stats_file) {
    std::error_code reported_later;
    std::filesystem::create_directories(job.output, reported_later);
    check_stats_file(stats_file.emplace(*job.stats_file), request.inputs);
    request.other_output = stats_file->path();
  }
  for (const DeviceInfo& device : request.devices) reporter.note("device: " + device.name);
  const BatchResult result = run_batch(file, dataset, request, reporter);

  Json stats = stats_json(request.devices, result.stats, file);
  for (const RenderStats& one : result.stats) stats["rays_by_device"].push_back(one.rays);
  stats.update({{"frames", dataset.frame_count()},
                {"frames_drawn", result.frames_drawn},
                {"frames_kept", result.frames_kept},
                {"drawing_seconds", result.seconds},
                {"total_seconds", stopwatch.seconds()}});
  if (stats_file) {
    check_stats_file(*stats_file, {});  // a frame may have taken its name
    stats_file->append(json_text(stats));
    stats_file->commit();
  }
  return stats;
}

}  // namespace octavo
