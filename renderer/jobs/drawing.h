// What the jobs that draw have in common.
#pragma once

#include "octree/base/text/json.h"
#include "renderer/output/aov_file.h"
#include "renderer/session/session.h"
#include "scenes/scene.h"

namespace octavo {

/// The colours, in `format`, and the extra outputs. Throws for those that cannot go together.
std::vector<AovFile> aov_files_of(const Scene& scene, Format format);
/// Of a single frame, whose colours go to `image`.
std::vector<Path> paths_of(const Path& image, std::span<const AovFile> aov_files);

/// Throws unless the cap has `least_bytes` for drawing `frames`, and room for a build if there is
/// one. The cap that it names is enough for both.
void expect_memory(const Scene& scene, const ImageSettings& frames, u64 least_bytes);

/// The input if it is an octree file, and otherwise one that is built from the inputs.
File open_octree(const Scene& scene, const Path& output_directory, const InputCheck& check_inputs,
                 Reporter& reporter);

/// Throws if the file of --stats would replace any but an earlier one.
void check_stats_file(const OutputFile& file, std::span<const Path> inputs);
/// The sums over the devices.
Json stats_json(std::span<const DeviceInfo> devices, std::span<const RenderStats> stats,
                const OctreeFile& file);
/// The settings that give this camera again.
Json camera_json(const Camera& camera);

}  // namespace octavo
