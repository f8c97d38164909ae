#include "renderer/session/tile_slots.h"

#include <algorithm>
#include <utility>

namespace octavo {
namespace {

constexpr size_t kBlendGroupSize = 256;

}  // namespace

TileSlots::TileSlots(const Context& context, const DevicePlan& plan, const cl::Program& program,
                     const cl::Buffer& lighting_buffer)
    : context_(context),
      plan_(plan),
      tile_buffer_(context.allocate(plan.tile_slots * sizeof(Tile))),
      frame_buffer_(context.allocate(plan.frame_buffer_bytes())),
      tiles_(context, plan.tile_slots * sizeof(Tile)),
      pixels_(context, plan.slots_per_transfer * plan.slot_words() * sizeof(u32)),
      readback_queue_(context),
      slots_(plan.tile_slots) {
  std::fill_n(tiles_.as<Tile>().begin(), plan.tile_slots, Tile{});
  if (!plan.blends_occlusion) return;
  blend_kernel_ = cl::Kernel(program, "blend_occlusion");
  blend_kernel_.setArg(0, tile_buffer_);
  blend_kernel_.setArg(1, lighting_buffer);
  blend_kernel_.setArg(2, frame_buffer_);
  blend_kernel_.setArg(5, static_cast<u32>(plan.tile_pixels()));
}

bool TileSlots::has_ended_pass(size_t slot) const {
  return slots_[slot].is_open && slots_[slot].blocks_to_start == 0 && !slots_[slot].is_waiting;
}

bool TileSlots::is_finished(size_t slot) const {
  const Tile& tile = tiles_.as<Tile>()[slot];
  return has_ended_pass(slot) && tile.end_sample == tile.samples;
}

TileSlots::Readback TileSlots::read_finished() {
  size_t first = slots_.size();
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (is_finished(slot) && (first == slots_.size() || slots_[slot].age < slots_[first].age))
      first = slot;
  }
  Readback readback;
  const u32* words = pixels_.as<u32>().data();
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
    blend_kernel_.setArg(3, static_cast<u32>(first));
    blend_kernel_.setArg(4, static_cast<u32>(readback.tiles.size()));
    readback.kernels.push_back(context_.launch(
        blend_kernel_, readback.tiles.size() * plan_.tile_pixels(), kBlendGroupSize));
    context_.queue.flush();
  }
  const u64 slot_bytes = plan_.slot_words() * sizeof(u32);
  readback_queue_.enqueueReadBuffer(frame_buffer_, CL_FALSE, first * slot_bytes,
                                    readback.tiles.size() * slot_bytes, pixels_.as<u32>().data(),
                                    &readback.kernels, &readback.done.emplace_back());
  readback_queue_.flush();
  return readback;
}

// The frame buffer has the planes that are read back, slot by slot, and then the sums.
void TileSlots::begin_pass(u32 slot) {
  Tile& tile = tiles_.as<Tile>()[slot];
  u64 at = slot * plan_.slot_words();
  const auto place = [&](Plane plane) {
    const u64 words = plan_.tile_pixels() * plan_.plane_words[plane];
    return words > 0 ? static_cast<u32>(std::exchange(at, at + words)) : NO_PLANE;
  };
  tile.color_plane = place(kColorPlane);
  tile.depth_plane = place(kDepthPlane);
  tile.gbuffer_plane = place(kGbufferPlane);
  tile.first_sample = tile.end_sample;
  tile.end_sample = std::min(tile.first_sample + ImageSettings::kSamplesPerPass, tile.samples);
  const u32 parity = tile.first_sample / ImageSettings::kSamplesPerPass % 2;
  const auto sums = [&](u32 side) {
    return static_cast<u32>(plan_.tile_slots * plan_.slot_words() +
                            (2 * slot + side) * plan_.tile_pixels() * plan_.sum_words);
  };
  tile.sums_plane = sums(parity);
  tile.earlier_sums_plane = sums(1 - parity);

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
    tiles_.as<Tile>()[slot] = next->tile;
    slots_[slot] = {next->pixels, tiles_opened_++, 0, true, false};
    changed.push_back(slot);
  }
  if (changed.empty()) return;
  for (const u32 slot : changed) begin_pass(slot);
  context_.queue.enqueueWriteBuffer(tile_buffer_, CL_FALSE, changed[0] * sizeof(Tile),
                                    (changed.back() - changed[0] + 1) * sizeof(Tile),
                                    &tiles_.as<Tile>()[changed[0]]);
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
    const Tile& tile = tiles_.as<Tile>()[slot];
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
