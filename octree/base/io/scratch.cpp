#include "octree/base/io/scratch.h"

#include <sys/mman.h>

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <cstring>

namespace octavo {

void ScratchSpace::write(const Place& place, const u8* bytes) const {
  if (place.ram != nullptr) {
    std::memcpy(place.ram, bytes, place.size);
  } else {
    file_->write(place.file_position, {bytes, place.size});
  }
}

// RAM comes in huge pages, since faults on small ones would take a quarter of a large sort. Each
// list gets room for all of its extents, so that giving one back in a destructor cannot fail.
void ScratchSpace::add_extents() {
  constexpr u64 kSlabBytes = 2 * kMiB;
  if (const u64 total = (slabs_.size() + 1) * kSlabBytes; total <= ram_bytes_) {
    free_ram_.reserve(std::bit_ceil(total / kExtentBytes));
    std::unique_ptr<u8, void (*)(void*)> slab(
        static_cast<u8*>(std::aligned_alloc(kSlabBytes, kSlabBytes)), std::free);
    if (!slab) throw std::bad_alloc();
    madvise(slab.get(), kSlabBytes, MADV_HUGEPAGE);
    u8* start = slabs_.emplace_back(std::move(slab)).get();
    for (u64 at = 0; at < kSlabBytes; at += kExtentBytes) free_ram_.push_back({start + at, 0});
  } else if (free_on_disk_.empty()) {
    if (!file_) file_.emplace(File::temporary(directory_));
    free_on_disk_.reserve(std::bit_ceil(file_bytes_ / kExtentBytes + 1));
    free_on_disk_.push_back({nullptr, file_bytes_});
    file_bytes_ += kExtentBytes;
  }
}

ScratchSpace::Extent ScratchSpace::take() {
  const std::lock_guard lock(mutex_);
  if (free_ram_.empty()) add_extents();
  std::vector<Extent>& free = free_ram_.empty() ? free_on_disk_ : free_ram_;
  const Extent extent = free.back();
  free.pop_back();
  return extent;
}

void ScratchSpace::give_back(Extent extent) {
  const std::lock_guard lock(mutex_);
  (extent.ram != nullptr ? free_ram_ : free_on_disk_).push_back(extent);
}

Scratch::~Scratch() {
  for (const auto& extent : extents_) space_->give_back(extent);
}

void Scratch::grow_to(u64 size) {
  while (extents_.size() * ScratchSpace::kExtentBytes < size) {
    extents_.push_back(space_->take());
    is_in_ram_ = is_in_ram_ && extents_.back().ram != nullptr;
  }
  size_ = std::max(size_, size);
}

template <typename Visit>
void Scratch::for_each_place(u64 position, u64 size, const Visit& visit) const {
  constexpr u64 kExtentBytes = ScratchSpace::kExtentBytes;
  assert(position + size <= size_);
  for (u64 done = 0; done < size;) {
    const auto& [ram, file_position] = extents_[(position + done) / kExtentBytes];
    const u64 offset = (position + done) % kExtentBytes;
    const ScratchSpace::Place place{ram != nullptr ? ram + offset : nullptr, file_position + offset,
                                    std::min(size - done, kExtentBytes - offset)};
    visit(place, done);
    done += place.size;
  }
}

void Scratch::write(u64 position, std::span<const u8> bytes) {
  grow_to(position + bytes.size());
  overwrite(position, bytes);
}

void Scratch::overwrite(u64 position, std::span<const u8> bytes) const {
  for_each_place(position, bytes.size(),
                 [&](const auto& place, u64 done) { space_->write(place, &bytes[done]); });
}

void Scratch::read(u64 position, std::span<u8> bytes) const {
  for_each_place(position, bytes.size(), [&](const auto& place, u64 done) {
    if (place.ram != nullptr) {
      std::memcpy(&bytes[done], place.ram, place.size);
    } else {
      space_->file_->read(place.file_position, bytes.subspan(done, place.size));
    }
  });
}

Scratch::Room Scratch::append_room(u64 size) {
  Room room;
  room.space_ = space_;
  grow_to(size_ + size);
  for_each_place(size_ - size, size,
                 [&](const auto& place, u64) { room.places_.push_back(place); });
  return room;
}

void Scratch::Room::fill(std::span<const u8> bytes) const {
  for (const ScratchSpace::Place& place : places_) {
    space_->write(place, bytes.data());
    bytes = bytes.subspan(place.size);
  }
}

}  // namespace octavo
