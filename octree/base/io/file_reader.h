#pragma once

#include <cstring>
#include <vector>

#include "octree/base/io/file.h"

namespace octavo {

/// A value of a little-endian file, at any alignment.
template <typename T>
T load(const u8* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Reads a file in small pieces, through a buffer. Going past the end throws.
class FileReader {
 public:
  /// `file` must outlive the reader.
  explicit FileReader(const File& file, u64 start = 0, size_t buffer_bytes = size_t{1} << 16)
      : position(start), file_(file), size_(file.size()), buffer_bytes_(buffer_bytes) {}

  /// They are valid until the next call.
  const u8* take(size_t count) {
    if (position - start_ > buffer_.size() || count > buffer_.size() - (position - start_))
      fill(count);
    position += count;
    return buffer_.data() + (position - count - start_);
  }
  template <typename T>
  T take() {
    return load<T>(take(sizeof(T)));
  }
  /// Up to a line break of any kind, which it passes. With `only_cr`, an LF after a CR stays.
  std::string take_line(bool only_cr = false);

  [[nodiscard]] u64 bytes_left() const { return size_ - std::min(position, size_); }
  /// Throws, calling them `what`, unless `count` items of `item_bytes` follow.
  void expect(u64 count, u64 item_bytes, std::string_view what) const;

  u64 position;

 private:
  void fill(size_t count);

  const File& file_;
  u64 size_;
  size_t buffer_bytes_;
  u64 start_ = 0;
  std::vector<u8> buffer_;
};

}  // namespace octavo
