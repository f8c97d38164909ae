#pragma once

#include "renderer/device/buffers.h"
#include "renderer/session/tiles.h"
#include "renderer/streaming/pool_plan.h"
#include "scenes/render_limits.h"

namespace octavo {

/// What is left beside the pool and the lighting, for frames and waiting rays.
struct WorkBudget {
  u64 device_bytes = 0;
  u64 host_bytes = 0;
};

/// The tiles, queues and launches for one set of settings.
struct FramePlan {
  FramePlan() = default;
  FramePlan(const DeviceInfo& device, bool is_paged, const WorkBudget& budget,
            const ImageSettings& settings, u64 expected_frames);

  [[nodiscard]] u64 tile_pixels() const { return u64{tile_size.x} * tile_size.y; }
  [[nodiscard]] u32 blocks_per_slot() const {
    return static_cast<u32>(tile_pixels() / BLOCK_PIXELS);
  }
  [[nodiscard]] u32 most_launch_blocks() const { return slots_per_transfer * blocks_per_slot(); }
  /// Those of a slot that are read back.
  [[nodiscard]] u64 slot_words() const {
    return tile_pixels() * std::accumulate(plane_words.begin(), plane_words.end(), 0U);
  }
  [[nodiscard]] u64 frame_buffer_bytes() const {
    return tile_slots * (slot_words() + 2 * tile_pixels() * sum_words) * sizeof(u32);
  }
  [[nodiscard]] u64 device_bytes() const;
  [[nodiscard]] u64 pinned_bytes() const {
    return tile_slots * sizeof(Tile) + slots_per_transfer * slot_words() * sizeof(u32);
  }

  u32 queue_paths = 0;  // in each of the two queues
  u32 tile_slots = 0;
  glm::uvec2 tile_size{0};  // whole blocks
  u32 slots_per_transfer = 1;
  std::array<u32, kPlaneCount> plane_words{};  // of a pixel
  u32 sum_words = 0;
  bool blends_occlusion = false;
  u32 first_launch_blocks = 0;
  u32 render_groups_per_unit = 0;

 private:
  void plan_tiles(u32 transfers, u64 most_bytes, u64 host_bytes, const ImageSettings& settings,
                  u64 frames);
};

/// How a session divides the device's memory and the host's. The pool is sized beside the first
/// settings, and later ones make do with the rest, so that no change of them costs a page.
class DevicePlan {
 public:
  DevicePlan(const DeviceInfo& device, const RenderLimits& limits, const ImageSettings& settings,
             u64 page_count, u64 lighting_bytes);

  /// Plans the frames again. Returns false, and changes nothing, if the lighting needs a smaller
  /// pool.
  bool adapt(const DeviceInfo& device, const ImageSettings& settings, u64 lighting_bytes);

  /// The sum of all buffers on the device.
  [[nodiscard]] u64 device_bytes() const {
    return pool.device_bytes() + frames.device_bytes() + lighting_bytes_;
  }
  [[nodiscard]] u64 lighting_bytes() const { return lighting_bytes_; }
  [[nodiscard]] WorkBudget work_budget() const;
  /// What the pool may hold, with buffers that are left from an earlier file.
  [[nodiscard]] WorkBudget pool_budget() const { return {pool_share_, host_bytes_ / 4}; }

  PoolPlan pool;
  FramePlan frames;

 private:
  u64 budget_;
  u64 host_bytes_;
  u64 expected_frames_;
  u64 lighting_bytes_;
  u64 most_work_bytes_ = 0;
  u64 least_work_bytes_ = 0;
  u64 pool_share_ = 0;
};

}  // namespace octavo
