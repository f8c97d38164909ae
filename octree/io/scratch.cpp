#include "octree/io/scratch.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace octavo {
namespace {

constexpr u64 kExtentBytes = ScratchSpace::kExtentBytes;

// Calls visit(extent, offset in the extent, the part of `bytes` that lies there).
template <typename Byte, typename Visit>
void for_each_piece(u64 position, std::span<Byte> bytes, const Visit& visit) {
  while (!bytes.empty()) {
    const u64 offset = position % kExtentBytes;
    const size_t count = std::min<u64>(bytes.size(), kExtentBytes - offset);
    visit(position / kExtentBytes, offset, bytes.first(count));
    position += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace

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

void Scratch::write(u64 position, std::span<const u8> bytes) {
  size_ = std::max(size_, position + bytes.size());
  while (extents_.size() * kExtentBytes < size_) {
    extents_.push_back(space_->take());
    is_in_ram_ = is_in_ram_ && extents_.back().ram != nullptr;
  }
  for_each_piece(position, bytes, [&](u64 index, u64 offset, std::span<const u8> piece) {
    const auto& extent = extents_[index];
    if (extent.ram) {
      std::memcpy(extent.ram->data() + offset, piece.data(), piece.size());
    } else {
      space_->file_->write(extent.file_position + offset, piece);
    }
  });
}

void Scratch::read(u64 position, std::span<u8> bytes) const {
  assert(position + bytes.size() <= size_);
  for_each_piece(position, bytes, [&](u64 index, u64 offset, std::span<u8> piece) {
    const auto& extent = extents_[index];
    if (extent.ram) {
      std::memcpy(piece.data(), extent.ram->data() + offset, piece.size());
    } else {
      space_->file_->read(extent.file_position + offset, piece);
    }
  });
}

}  // namespace octavo
