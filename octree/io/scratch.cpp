#include "octree/io/scratch.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace octavo {

void ScratchSpace::write(const Place& place, const u8* bytes) const {
  if (place.ram != nullptr) {
    std::memcpy(place.ram, bytes, place.size);
  } else {
    file_->write(place.file_position, {bytes, place.size});
  }
}

ScratchSpace::Extent ScratchSpace::take() {
  const std::lock_guard lock(mutex_);
  if (spare_ram_bytes_ >= kExtentBytes) {
    spare_ram_bytes_ -= kExtentBytes;
    return {std::make_unique_for_overwrite<std::array<u8, kExtentBytes>>(), 0};
  }
  if (!file_) file_.emplace(File::temporary(directory_));
  if (free_file_positions_.empty()) {
    // With room for all, giving one back in a destructor cannot fail.
    free_file_positions_.reserve(std::bit_ceil(file_bytes_ / kExtentBytes + 1));
    free_file_positions_.push_back(file_bytes_);
    file_bytes_ += kExtentBytes;
  }
  const u64 position = free_file_positions_.back();
  free_file_positions_.pop_back();
  return {nullptr, position};
}

void ScratchSpace::give_back(Extent extent) {
  const std::lock_guard lock(mutex_);
  if (extent.ram) {
    spare_ram_bytes_ += kExtentBytes;
  } else {
    free_file_positions_.push_back(extent.file_position);
  }
}

Scratch::~Scratch() {
  for (auto& extent : extents_) space_->give_back(std::move(extent));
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
    const ScratchSpace::Place place{ram ? ram->data() + offset : nullptr, file_position + offset,
                                    std::min(size - done, kExtentBytes - offset)};
    visit(place, done);
    done += place.size;
  }
}

void Scratch::write(u64 position, std::span<const u8> bytes) {
  grow_to(position + bytes.size());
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
