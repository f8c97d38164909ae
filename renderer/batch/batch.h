#pragma once

#include "octree/base/text/json.h"
#include "renderer/batch/dataset.h"
#include "renderer/batch/shard.h"
#include "renderer/session/session.h"

namespace octavo {

struct BatchRequest {
  Path directory;
  ImageSettings settings;
  RenderLimits limits;  // for each device; the host's share is of all of them, and of the images
  std::vector<DeviceInfo> devices;
  Shard shard;
  std::set<Layout> layouts;
  Json pixel_settings = Json::object();  // frames of a run with others are not kept
  bool overwrites = false;
  std::vector<Path> inputs;          // which no output may replace
  std::optional<Path> other_output;  // of the caller's, in its canonical form
  std::stop_token stop;
};

struct BatchResult {
  u64 frames_drawn = 0;
  u64 frames_kept = 0;             // of this shard, from an earlier run
  double seconds = 0;              // from the first frame's start to the last file
  std::vector<RenderStats> stats;  // for each device, if anything was drawn
};

/// The least memory cap for those frames, whose settings the dataset has prepared.
u64 least_batch_cap(const Dataset& dataset, const ImageSettings& settings, size_t device_count);

/// Draws the frames of the shard that the folder lacks, and writes the files that describe all.
BatchResult run_batch(const OctreeFile& file, const Dataset& dataset, BatchRequest request,
                      Reporter& reporter);

}  // namespace octavo
