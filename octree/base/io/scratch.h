#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "octree/base/io/file.h"
#include "octree/base/units.h"

namespace octavo {

/// Room for intermediate data, lent in extents: RAM up to an allowance, then one temporary file.
/// Extents are reused. Thread-safe.
class ScratchSpace {
 public:
  static constexpr u64 kExtentBytes = 256 * kKiB;

  ScratchSpace(Path directory, u64 ram_bytes)
      : directory_(std::move(directory)), ram_bytes_(ram_bytes) {}

  [[nodiscard]] const Path& directory() const { return directory_; }
  [[nodiscard]] u64 ram_bytes() const { return ram_bytes_; }

 private:
  friend class Scratch;
  struct Extent {
    u8* ram = nullptr;
    u64 file_position = 0;
  };

  // A part of an extent.
  struct Place {
    u8* ram;
    u64 file_position;
    size_t size;
  };

  void write(const Place& place, const u8* bytes) const;
  void add_extents();
  Extent take();
  void give_back(Extent extent);

  Path directory_;
  u64 ram_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<u8, void (*)(void*)>> slabs_;
  std::vector<Extent> free_ram_;
  std::optional<File> file_;
  u64 file_bytes_ = 0;
  std::vector<Extent> free_on_disk_;
};

/// A growing array of bytes in a ScratchSpace, which must outlive it. Any number of threads may
/// read while none writes. Each call may be a system call, so move data in batches.
class Scratch {
 public:
  /// Bytes of a Scratch that any thread may fill, even while that grows further.
  class Room {
   public:
    /// With as many bytes as it has.
    void fill(std::span<const u8> bytes) const;

   private:
    friend class Scratch;
    const ScratchSpace* space_ = nullptr;
    std::vector<ScratchSpace::Place> places_;
  };

  explicit Scratch(ScratchSpace& space) : space_(&space) {}
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] u64 size() const { return size_; }
  [[nodiscard]] bool is_in_ram() const { return is_in_ram_; }

  void write(u64 position, std::span<const u8> bytes);
  /// Inside its size. Threads may do this at once, to different bytes.
  void overwrite(u64 position, std::span<const u8> bytes) const;
  void read(u64 position, std::span<u8> bytes) const;

  Room append_room(u64 size);

  template <typename T>
  void append(const std::vector<T>& items) {
    write(size_, bytes_of(std::span(items)));
  }

  /// Of an array of items of one type.
  template <typename T>
  [[nodiscard]] T item(u64 index) const {
    T value;
    read(index * sizeof(T), writable_object_bytes(value));
    return value;
  }

  /// Replaces `items` by `count` items that start at byte `position`.
  template <typename T>
  void read_items(u64 position, size_t count, std::vector<T>& items) const {
    items.resize(count);
    read(position, writable_bytes_of(std::span(items)));
  }

 private:
  void grow_to(u64 size);
  /// Calls visit(place, the bytes of the range before it).
  template <typename Visit>
  void for_each_place(u64 position, u64 size, const Visit& visit) const;

  ScratchSpace* space_;
  std::vector<ScratchSpace::Extent> extents_;
  u64 size_ = 0;
  bool is_in_ram_ = true;
};

}  // namespace octavo
