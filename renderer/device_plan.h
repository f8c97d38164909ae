#pragma once

#include <optional>

#include "octree/units.h"
#include "renderer/device.h"
#include "renderer/view.h"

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

/// What a program is specialised for. kernels/prelude.cl explains the parts.
struct Variant {
  bool is_paged = false;
  u32 shading = SHADING_NONE;
  bool has_lod = false;
};

/// How a renderer divides the device's memory and the host's.
struct DevicePlan {
  DevicePlan(const DeviceInfo& device, const RenderLimits& limits, const ImageSettings& settings,
             u64 page_count);

  [[nodiscard]] u64 pool_bytes() const { return pool_pages * PAGE_BYTES; }
  [[nodiscard]] u64 chunk_count() const { return divide_up(pool_bytes(), chunk_bytes); }
  [[nodiscard]] u64 tile_pixels() const { return u64{tile_size.x} * tile_size.y; }
  /// The sum of all buffers on the device.
  [[nodiscard]] u64 device_bytes() const;

  [[nodiscard]] Variant variant() const { return {is_paged, shading, has_lod}; }

  bool is_paged = true;
  u32 shading = SHADING_NONE;
  bool has_lod = false;
  u64 chunk_bytes = 0;
  u64 pool_pages = 0;
  u64 table_entries = 0;  // a power of two
  u32 queue_paths = 0;    // in each of the two queues
  u32 tile_slots = 0;
  glm::uvec2 tile_size{0};  // whole blocks
  u64 bytes_per_pixel = 0;
  u32 staging_pages = 0;  // on the host
  u32 upload_pages = 0;   // on the device: the most that one round brings
  u32 loader_threads = 0;
  u32 first_launch_blocks = 0;

 private:
  void plan_paged_work(u64 work_bytes, u64 host_bytes, const DeviceInfo& device, glm::uvec2 image);
  void plan_tile(u64 most_pixels, glm::uvec2 image);
};

}  // namespace octavo
