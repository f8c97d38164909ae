#include "renderer/session/plan.h"

#include <algorithm>

#include "octree/base/error.h"
#include "octree/base/io/machine.h"

namespace octavo {
namespace {

// An offset into a chunk is 32 bits of words.
constexpr u64 kMaxChunkBytes = 16 * kGiB;
constexpr u64 kMaxTilePixels = u64{1} << 23;
// Loading this much takes about as long as the rounds that streaming a frame does.
constexpr u64 kResidentBytesPerFrame = 32 * kMiB;
// A slot's entries in the table, their mirror on the host, and its times of use.
constexpr u64 kBookkeepingBytesPerSlot = 192;
constexpr u64 kBytesPerLoaderThread = 512 * kKiB;

// Small frames share a launch and a transfer of about this many pixels.
constexpr u64 kSharedPixels = u64{1} << 21;
// While some wait for pages, the others keep the device busy.
constexpr u32 kPagedTransfers = 8;

// For each pixel, in units of what lit shading takes for a sample.
u32 rays_per_pass(const ImageSettings& settings) {
  return std::min(settings.samples, ImageSettings::kSamplesPerPass) *
         (settings.shading == Shading::kPath ? 4 : 1);
}

bool has_sums(const ImageSettings& settings) {
  return settings.samples > ImageSettings::kSamplesPerPass || settings.blends_occlusion() ||
         settings.keeps_sums;
}

bool is_paged(const RenderLimits& limits, u64 page_count, bool fits) {
  if (limits.mapping != RenderLimits::Mapping::kAutomatic)
    return limits.mapping == RenderLimits::Mapping::kPaged;
  return !fits || page_count * PAGE_BYTES / kResidentBytesPerFrame >= limits.expected_frames;
}

void expect_at_least(u64 given, u64 least, std::string_view option) {
  if (given < least) throw Error("rendering needs a {} of {} or more", option, format_bytes(least));
}

// Drivers and displays need some of a device. A shared one must leave RAM for the file's cache.
u64 default_budget(const DeviceInfo& device) {
  const u64 most = device.memory_bytes - device.memory_bytes / 16;
  return device.shares_host_memory ? std::min(most, usable_memory_bytes() / 2) : most;
}

}  // namespace

FramePlan::FramePlan(const DeviceInfo& device, bool is_paged, const WorkBudget& budget,
                     const ImageSettings& settings, u64 expected_frames)
    : plane_words(settings.plane_words()),
      sum_words(has_sums(settings) ? 4 : 0),
      blends_occlusion(settings.blends_occlusion()),
      // Pixels with several rays drift out of step in a group that lives long.
      render_groups_per_unit(settings.shading >= Shading::kLit ? 256 : 64) {
  const bool is_gpu = device.kind == DeviceInfo::Kind::kGpu;
  first_launch_blocks =
      std::max(device.compute_units * (is_gpu ? 512 : 256) / rays_per_pass(settings), 1U);
  plan_tiles(is_paged ? kPagedTransfers : 1,
             std::min(budget.device_bytes / 2, device.max_allocation_bytes), budget.host_bytes,
             settings, expected_frames);
  if (!is_paged) return;
  const u64 queue_bytes =
      std::min((budget.device_bytes - device_bytes()) / 2, device.max_allocation_bytes);
  // Resumed paths share a launch with new ones, so they are bounded as a launch is.
  const u64 most_paths = std::min(u64{first_launch_blocks} * BLOCK_PIXELS * 2, u64{1} << 20);
  queue_paths = static_cast<u32>(std::min(
      {queue_bytes / sizeof(SavedPath), most_paths, 2 * tile_pixels() * slots_per_transfer}));
  queue_paths -= queue_paths % BLOCK_PIXELS;
}

// Tiles are squarish, because the rays of a compact one need fewer pages.
void FramePlan::plan_tiles(u32 transfers, u64 most_bytes, u64 host_bytes,
                           const ImageSettings& settings, u64 frames) {
  const u64 bytes_per_pixel = settings.bytes_per_pixel() + 2 * sizeof(u32) * sum_words;
  const u64 most_pixels = std::min({most_bytes / transfers / bytes_per_pixel,
                                    host_bytes / settings.bytes_per_pixel(), kMaxTilePixels});
  const glm::uvec2 all_blocks = (settings.size + BLOCK_SIDE - 1U) / BLOCK_SIDE;
  glm::uvec2 cuts(1);
  tile_size = all_blocks * BLOCK_SIDE;
  while (tile_pixels() > most_pixels || std::max(tile_size.x, tile_size.y) > MAX_TILE_SIDE) {
    ++cuts[tile_size.x > tile_size.y ? 0 : 1];
    tile_size = (all_blocks + cuts - 1U) / cuts * BLOCK_SIDE;
  }
  const u64 slots_with_room =
      most_bytes / transfers / (tile_pixels() * bytes_per_pixel + sizeof(Tile));
  slots_per_transfer = static_cast<u32>(std::clamp<u64>(
      std::min({std::min(most_pixels, kSharedPixels) / tile_pixels(), slots_with_room, frames}), 1,
      MAX_TILE_SLOTS / 4));
  tile_slots = std::min(slots_per_transfer * transfers, MAX_TILE_SLOTS);
}

u64 FramePlan::device_bytes() const {
  return frame_buffer_bytes() + tile_slots * sizeof(Tile) +
         most_launch_blocks() * sizeof(BlockStart) + sizeof(BlockCounts) +
         u64{2} * queue_paths * sizeof(SavedPath);
}

DevicePlan::DevicePlan(const DeviceInfo& device, const RenderLimits& limits,
                       const ImageSettings& settings, u64 page_count, u64 lighting_bytes)
    : budget_(std::min(limits.device_bytes.value_or(default_budget(device)), device.memory_bytes)),
      host_bytes_(limits.host_bytes.value_or(usable_memory_bytes() / 2)),
      expected_frames_(limits.expected_frames),
      lighting_bytes_(lighting_bytes) {
  pool.chunk_bytes = std::bit_floor(std::min(
      {limits.chunk_bytes.value_or(kMaxChunkBytes), device.max_allocation_bytes, kMaxChunkBytes}));
  expect_at_least(budget_, RenderLimits::kMinDeviceBytes, "--device-memory");
  expect_at_least(pool.chunk_bytes, RenderLimits::kMinChunkBytes, "--chunk-size");
  expect_at_least(host_bytes_, RenderLimits::kMinHostBytes, "--memory");
  if (lighting_bytes > std::min(budget_ / 4, device.max_allocation_bytes)) {
    throw Error(
        "the environment map takes {} on the device: use --device-memory {} or more, or a smaller "
        "map",
        format_bytes(lighting_bytes), format_size_option(4 * lighting_bytes));
  }
  pool.loader_threads = static_cast<u32>(
      std::min<u64>(std::max(usable_core_count(), 4U), host_bytes_ / 8 / kBytesPerLoaderThread));
  pool.staging_pages = static_cast<u32>(
      std::min({u64{96} * pool.loader_threads,
                std::min({host_bytes_ / 8, budget_, device.max_allocation_bytes}) / PAGE_BYTES,
                page_count}));

  // Frames and waiting rays get a quarter, or less if that lets the whole file in.
  const u64 whole_file = page_count * (PAGE_BYTES + kBookkeepingBytesPerSlot) + lighting_bytes;
  u64 work_bytes = budget_ / 4;
  if (whole_file + budget_ / 16 + sizeof(Feedback) <= budget_)
    work_bytes = std::min(work_bytes, budget_ - whole_file - sizeof(Feedback));
  if (device.shares_host_memory) work_bytes = std::min(work_bytes, host_bytes_ / 4);

  const u64 reachable_pages = MAX_CHUNKS * (pool.chunk_bytes / PAGE_BYTES);
  const bool fits = page_count <= reachable_pages &&
                    page_count * PAGE_BYTES + work_bytes + lighting_bytes <= budget_;
  pool.is_paged = is_paged(limits, page_count, fits);
  if (!pool.is_paged && !fits) {
    throw Error("{} do not fit {} chunks of {} in {}", format_bytes(page_count * PAGE_BYTES),
                MAX_CHUNKS, format_bytes(pool.chunk_bytes), format_bytes(budget_));
  }
  if (pool.is_paged) {
    pool.upload_pages = static_cast<u32>(
        std::clamp<u64>(work_bytes / 8 / PAGE_BYTES, 1, divide_up(pool.staging_pages, 4)));
    work_bytes -= u64{pool.upload_pages} * (PAGE_BYTES + sizeof(u32));
  }
  most_work_bytes_ = work_bytes;
  least_work_bytes_ = std::min(work_bytes, std::max(work_bytes / 8, kMiB));
  frames =
      FramePlan(device, pool.is_paged, {work_bytes, host_bytes_ / 4}, settings, expected_frames_);
  const u64 beside_pool = std::max(frames.device_bytes(), least_work_bytes_) + lighting_bytes;
  if (pool.is_paged) {
    pool.pool_pages = std::min(
        {page_count, reachable_pages, limits.most_pool_pages,
         device.max_allocation_bytes / kBookkeepingBytesPerSlot,
         host_bytes_ / 4 / kBookkeepingBytesPerSlot,
         (budget_ - beside_pool - pool.device_bytes()) / (PAGE_BYTES + kBookkeepingBytesPerSlot)});
    // At most a quarter full, or else with an entry of its own for each page.
    pool.table_entries = std::bit_ceil(std::min(page_count + 1, 4 * pool.pool_pages));
  } else {
    pool.pool_pages = page_count;
  }
  // Half is kept clear of old buffers, for the largest work and the largest lighting.
  pool_share_ = std::max(pool.device_bytes(), budget_ / 2);
}

WorkBudget DevicePlan::work_budget() const {
  return {std::min(most_work_bytes_, budget_ - pool_share_ - lighting_bytes_), host_bytes_ / 4};
}

bool DevicePlan::adapt(const DeviceInfo& device, const ImageSettings& settings,
                       u64 lighting_bytes) {
  if (pool_share_ + least_work_bytes_ + lighting_bytes > budget_ ||
      lighting_bytes > std::min(budget_ / 4, device.max_allocation_bytes))
    return false;
  lighting_bytes_ = lighting_bytes;
  frames = FramePlan(device, pool.is_paged, work_budget(), settings, expected_frames_);
  return true;
}

}  // namespace octavo
