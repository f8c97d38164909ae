#pragma once

#include <span>

#include "renderer/device/queue.h"

namespace octavo {

/// Host memory that transfers reach at full speed.
class PinnedMemory {
 public:
  PinnedMemory(const Queue& queue, size_t bytes);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  [[nodiscard]] void* data() const { return data_; }

 private:
  const Queue& queue_;
  cl::Buffer buffer_;
  void* data_;
};

/// How much an owner of buffers will ask for, and how much it may hold.
struct Allowance {
  u64 needed_bytes = 0;
  u64 most_bytes = 0;
};

/// Allocations that outlive their owners, since making one takes longer than a frame does. An
/// owner's nth request gets the last owner's nth allocation, if that is large enough and the
/// allowance has room for its excess.
template <typename Item>
class Recycler {
 public:
  void restart(const Allowance& allowance) {
    allowance_ = allowance;
    taken_ = 0;
    if (held_bytes() > allowance.most_bytes) held_.clear();
  }

  template <typename Make>
  const Item& take(u64 bytes, const Make& make) {
    if (taken_ == held_.size()) held_.emplace_back();
    const size_t index = taken_++;
    const u64 excess = held_[index].bytes - bytes;
    if (held_[index].bytes >= bytes && allowance_.needed_bytes + excess <= allowance_.most_bytes) {
      allowance_.needed_bytes += excess;
      return *held_[index].item;
    }
    held_[index] = {};
    if (held_bytes() + bytes > allowance_.most_bytes) held_.resize(taken_);
    held_[index].item = make();
    held_[index].bytes = bytes;
    return *held_[index].item;
  }

  [[nodiscard]] u64 held_bytes() const {
    u64 sum = 0;
    for (const Held& held : held_) sum += held.bytes;
    return sum;
  }

 private:
  struct Held {
    std::unique_ptr<Item> item;
    u64 bytes = 0;
  };

  std::vector<Held> held_;
  size_t taken_ = 0;
  Allowance allowance_;
};

/// The buffers of one owner after another. Their contents are undefined, and no size is 0.
class BufferStore {
 public:
  explicit BufferStore(const Queue& queue) : queue_(queue) {}

  /// Call once the last owner is gone, and before the next takes any.
  void restart(const Allowance& on_device, const Allowance& on_host);

  cl::Buffer take(u64 bytes);
  template <typename Item>
  std::span<Item> take_pinned(size_t count) {
    return {static_cast<Item*>(take_pinned_bytes(count * sizeof(Item))), count};
  }

  [[nodiscard]] u64 device_bytes() const { return on_device_.held_bytes(); }

 private:
  void* take_pinned_bytes(size_t bytes);

  const Queue& queue_;
  Recycler<cl::Buffer> on_device_;
  Recycler<PinnedMemory> on_host_;
};

}  // namespace octavo
