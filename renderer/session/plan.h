#pragma once

#include <optional>

#include "octree/base/units.h"
#include "renderer/device/discovery.h"
#include "renderer/session/tiles.h"

namespace octavo {

/// What a renderer may use. No part of it affects a pixel.
struct RenderLimits {
  static constexpr u64 kMinDeviceBytes = 2 * kMiB;
  static constexpr u64 kMinChunkBytes = 256 * kKiB;
  static constexpr u64 kMinHostBytes = 16 * kMiB;
  /// kResident fails if the file does not fit. The last two are for tests and benchmarks.
  enum class Mapping { kAutomatic, kResident, kPaged };

  std::optional<u64> device_bytes;
  std::optional<u64> chunk_bytes;  // rounded down to a power of two
  std::optional<u64> host_bytes;
  u64 expected_frames = 1;  // many frames repay loading a large file whole
  Mapping mapping = Mapping::kAutomatic;
  u64 most_pool_pages = ~u64{0};  // when paged, for tests and benchmarks
};

/// What a program is specialised for. kernels/traverse/prelude.cl explains the parts.
struct Variant {
  bool is_paged = false;
  u32 shading = SHADING_NONE;
  bool has_lod = false;
  bool has_lights = false;
  bool has_lens = false;
};

/// How a renderer divides the device's memory and the host's.
struct DevicePlan {
  DevicePlan(const DeviceInfo& device, const RenderLimits& limits, const ImageSettings& settings,
             u64 page_count, u64 lighting_bytes = 0);

  [[nodiscard]] u64 pool_bytes() const { return pool_pages * PAGE_BYTES; }
  [[nodiscard]] u64 chunk_count() const { return divide_up(pool_bytes(), chunk_bytes); }
  [[nodiscard]] u64 tile_pixels() const { return u64{tile_size.x} * tile_size.y; }
  [[nodiscard]] u32 blocks_per_slot() const {
    return static_cast<u32>(tile_pixels() / BLOCK_PIXELS);
  }
  [[nodiscard]] u32 most_launch_blocks() const { return slots_per_transfer * blocks_per_slot(); }
  /// Those of a slot that are read back.
  [[nodiscard]] u64 slot_words() const {
    return tile_pixels() * (plane_words[0] + plane_words[1] + plane_words[2]);
  }
  [[nodiscard]] u64 frame_buffer_bytes() const {
    return tile_slots * (slot_words() + 2 * tile_pixels() * sum_words) * sizeof(u32);
  }
  /// The sum of all buffers on the device.
  [[nodiscard]] u64 device_bytes() const;

  bool is_paged = true;
  u64 chunk_bytes = 0;
  u64 pool_pages = 0;
  u64 table_entries = 0;  // a power of two
  u32 queue_paths = 0;    // in each of the two queues
  u32 tile_slots = 0;
  glm::uvec2 tile_size{0};  // whole blocks
  u32 slots_per_transfer = 1;
  std::array<u32, kPlaneCount> plane_words{};  // of a pixel
  u32 sum_words = 0;
  bool blends_occlusion = false;
  u64 lighting_bytes_on_device = 0;
  u32 staging_pages = 0;  // on the host
  u32 upload_pages = 0;   // on the device: the most that one round brings
  u32 loader_threads = 0;
  u32 first_launch_blocks = 0;
  u32 render_groups_per_unit = 0;

 private:
  void plan_tiles(u64 most_bytes, u64 host_bytes, const ImageSettings& settings, u64 frames);
  void plan_queues(u64 work_bytes, u64 cap);
};

}  // namespace octavo
