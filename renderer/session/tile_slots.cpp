#include "renderer/session/tile_slots.h"

#include <algorithm>
#include <utility>

namespace octavo {
namespace {

constexpr size_t kBlendGroupSize = 256;

}  // namespace

TileSlots::TileSlots(const Queue& queue, BufferStore& buffers, const FramePlan& plan,
                     const cl::Program& program, const cl::Buffer& lighting_buffer)
    : queue_(queue),
      plan_(plan),
      tile_buffer_(buffers.take(plan.tile_slots * sizeof(Tile))),
      frame_buffer_(buffers.take(plan.frame_buffer_bytes())),
      tiles_(buffers.take_pinned<Tile>(plan.tile_slots)),
      pixels_(buffers.take_pinned<u32>(plan.slots_per_transfer * plan.slot_words())),
      slots_(plan.tile_slots) {
  std::fill(tiles_.begin(), tiles_.end(), Tile{});
  if (!plan.blends_occlusion) return;
  blend_kernel_ = {cl::Kernel(program, "blend_occlusion"), 0};
  blend_kernel_.set("tiles", tile_buffer_);
  blend_kernel_.set("lighting", lighting_buffer);
  blend_kernel_.set("frames", frame_buffer_);
  blend_kernel_.set("pixels_per_slot", static_cast<u32>(plan.tile_pixels()));
}

bool TileSlots::has_ended_pass(size_t slot) const {
  return slots_[slot].is_open && slots_[slot].blocks_to_start == 0 && !slots_[slot].is_waiting;
}

bool TileSlots::is_finished(size_t slot) const {
  const Tile& tile = tiles_[slot];
  return has_ended_pass(slot) && tile.end_sample == tile.samples;
}

TileSlots::Readback TileSlots::read_finished() {
  size_t first = slots_.size();
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (is_finished(slot) && (first == slots_.size() || slots_[slot].age < slots_[first].age))
      first = slot;
  }
  Readback readback;
  const u32* words = pixels_.data();
  for (size_t slot = first;
       slot < std::min(slots_.size(), first + plan_.slots_per_transfer) && is_finished(slot);
       ++slot) {
    slots_[slot].is_open = false;
    TilePixels& tile = readback.tiles.emplace_back(slots_[slot].pixels);
    for (size_t plane = 0; plane < kPlaneCount; ++plane) {
      tile.planes[plane] = words;
      words += plan_.tile_pixels() * plan_.plane_words[plane];
    }
  }
  if (readback.tiles.empty()) return readback;
  if (plan_.blends_occlusion) {
    blend_kernel_.set("first_slot", static_cast<u32>(first));
    blend_kernel_.set("slot_count", static_cast<u32>(readback.tiles.size()));
    readback.kernels.push_back(
        queue_.launch(blend_kernel_, readback.tiles.size() * plan_.tile_pixels(), kBlendGroupSize));
    queue_.flush();
  }
  const u64 slot_bytes = plan_.slot_words() * sizeof(u32);
  queue_.readbacks.enqueueReadBuffer(frame_buffer_, CL_FALSE, first * slot_bytes,
                                     readback.tiles.size() * slot_bytes, pixels_.data(),
                                     &readback.kernels, &readback.done.emplace_back());
  queue_.readbacks.flush();
  return readback;
}

// The frame buffer has the planes that are read back, slot by slot. Then each slot has two planes
// of sums, which passes read in turn.
u32 TileSlots::sums_plane(u32 slot, u32 first_sample) const {
  const u32 side = first_sample / ImageSettings::kSamplesPerPass % 2;
  return static_cast<u32>(plan_.tile_slots * plan_.slot_words() +
                          (2 * slot + side) * plan_.tile_pixels() * plan_.sum_words);
}

void TileSlots::upload_sums(u32 slot, std::span<const u32> sums) {
  const Tile& tile = tiles_[slot];
  const size_t pixel_bytes = plan_.sum_words * sizeof(u32);
  const size_t row_bytes = tile.size[0] * pixel_bytes;
  const size_t start = sums_plane(slot, tile.end_sample) * sizeof(u32);
  // Two queues may not use one buffer at once if either writes.
  queue_.readbacks.finish();
  using Triple = std::array<size_t, 3>;
  queue_.enqueueWriteBufferRect(frame_buffer_, CL_TRUE, Triple{start, 0, 0},
                                Triple{tile.corner[0] * pixel_bytes, tile.corner[1], 0},
                                Triple{row_bytes, tile.size[1], 1}, row_bytes, 0,
                                slots_[slot].pixels.region_size.x * pixel_bytes, 0, sums.data());
}

void TileSlots::begin_pass(u32 slot) {
  Tile& tile = tiles_[slot];
  u64 at = slot * plan_.slot_words();
  const auto place = [&](Plane plane) {
    const u64 words = plan_.tile_pixels() * plan_.plane_words[plane];
    return words > 0 ? static_cast<u32>(std::exchange(at, at + words)) : NO_PLANE;
  };
  tile.color_plane = place(kColorPlane);
  tile.depth_plane = place(kDepthPlane);
  tile.gbuffer_plane = place(kGbufferPlane);
  tile.film_plane = place(kFilmPlane);
  tile.first_sample = tile.end_sample;
  tile.end_sample = std::min(tile.first_sample + ImageSettings::kSamplesPerPass, tile.samples);
  tile.earlier_sums_plane = sums_plane(slot, tile.first_sample);
  tile.sums_plane = sums_plane(slot, tile.first_sample + ImageSettings::kSamplesPerPass);

  const Blocks blocks{slot * plan_.blocks_per_slot(), plan_.blocks_per_slot()};
  slots_[slot].blocks_to_start = blocks.count;
  if (!unstarted_.empty() && unstarted_.back().first + unstarted_.back().count == blocks.first) {
    unstarted_.back().count += blocks.count;
  } else {
    unstarted_.push_back(blocks);
  }
}

void TileSlots::open(const TileSource& next_tile) {
  std::vector<u32> changed;
  for (u32 slot = 0; slot < slots_.size(); ++slot) {
    if (has_ended_pass(slot) && !is_finished(slot)) changed.push_back(slot);
  }
  const bool is_idle = unstarted_.empty() && changed.empty();
  for (u32 slot = 0; is_idle && slot < slots_.size() && changed.size() < plan_.slots_per_transfer;
       ++slot) {
    if (slots_[slot].is_open) continue;
    const std::optional<ScheduledTile> next = next_tile();
    if (!next) break;
    tiles_[slot] = next->tile;
    slots_[slot] = {next->pixels, tiles_opened_++, 0, true, false};
    if (next->earlier.count > 0) upload_sums(slot, next->earlier.sums);
    changed.push_back(slot);
  }
  if (changed.empty()) return;
  for (const u32 slot : changed) begin_pass(slot);
  queue_.enqueueWriteBuffer(tile_buffer_, CL_FALSE, changed[0] * sizeof(Tile),
                            (changed.back() - changed[0] + 1) * sizeof(Tile), &tiles_[changed[0]]);
}

Blocks TileSlots::take(u32 most_blocks) {
  if (unstarted_.empty()) return {};
  Blocks& next = unstarted_.front();
  const Blocks taken{next.first, std::min(most_blocks, next.count)};
  next.first += taken.count;
  next.count -= taken.count;
  if (next.count == 0) unstarted_.pop_front();
  return taken;
}

u64 TileSlots::start(const Blocks& blocks) {
  u64 samples = 0;
  for (u32 at = blocks.first; at < blocks.first + blocks.count;) {
    const u32 slot = at / plan_.blocks_per_slot();
    const u32 count =
        std::min((slot + 1) * plan_.blocks_per_slot(), blocks.first + blocks.count) - at;
    const Tile& tile = tiles_[slot];
    slots_[slot].blocks_to_start -= count;
    samples += u64{count} * BLOCK_PIXELS * (tile.end_sample - tile.first_sample);
    at += count;
  }
  return samples;
}

void TileSlots::note_waiting(const Feedback& feedback) {
  for (size_t slot = 0; slot < slots_.size(); ++slot)
    slots_[slot].is_waiting = feedback.is_tile_waiting[slot] != 0;
}

}  // namespace octavo
