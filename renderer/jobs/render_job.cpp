#include "renderer/jobs/drawing.h"
#include "renderer/jobs/jobs.h"
#include "renderer/output/frame_files.h"
#include "scenes/settings/table.h"

namespace octavo {

Json render_job(const Scene& scene, const Job& job, Reporter& reporter) {
  const Stopwatch stopwatch;
  ImageSettings settings = scene.image;
  const std::vector<AovFile> aov_files = aov_files_of(scene, image_format_of(job.output));
  prepare_for(aov_files, settings);
  expect_memory(scene, settings, FrameMemory::least_cap(settings, aov_files));
  const FrameMemory memory(settings, aov_files, scene.memory_bytes());
  RenderLimits limits = scene.limits;
  limits.host_bytes = scene.memory_bytes() - memory.image_bytes - memory.encoding_bytes;

  FrameFiles files(aov_files, paths_of(job.output, aov_files), settings.size);
  std::deque<OutputFile>& outputs = files.outputs();
  OutputFile* stats_file = job.stats_file ? &outputs.emplace_back(*job.stats_file) : nullptr;
  for (const OutputFile& output : outputs) {
    if (stats_file != nullptr && &output != stats_file && output.path() == stats_file->path())
      throw Error("two outputs are both {}", stats_file->file().name());
  }
  for (OutputFile& output : outputs) output.claim();
  const DeviceInfo device = choose_device(list_devices(), scene.device);
  const auto check_inputs = [&](std::span<const Path> inputs) {
    for (const OutputFile& output : outputs) output.refuse_to_replace(inputs);
    if (stats_file != nullptr) check_stats_file(*stats_file, inputs);
  };
  const OctreeFile file(
      open_octree(scene, outputs[0].path().parent_path(), check_inputs, reporter));
  const Camera camera = scene.rig(file).single();

  reporter.note("device: " + device.name);
  Session session(file, device, settings, limits, reporter);
  reporter.begin_phase("rendering", settings.pixel_count() * settings.samples, "samples");
  files.draw(session, camera, memory, job.stop);
  Json stats = stats_json(std::array{device}, std::array{session.stats()}, file);
  stats["total_seconds"] = stopwatch.seconds();
  stats["camera"] = camera_json(camera);
  if (stats_file != nullptr) stats_file->append(json_text(stats));
  files.commit(true);
  return stats;
}

}  // namespace octavo
