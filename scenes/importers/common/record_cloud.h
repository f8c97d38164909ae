#pragma once

#include "octree/builder/input/source.h"

namespace octavo {

/// Points that are records of one size in a file, and are read from there. The file is open only
/// meanwhile, since a build may have more of them than a process may hold.
class RecordCloud : public Source {
 public:
  RecordCloud(Path path, u64 start, u64 count, size_t record_bytes)
      : path_(std::move(path)),
        start_(start),
        count_(count),
        record_bytes_(record_bytes),
        block_records_(std::clamp<size_t>(kMiB / record_bytes, 1, kBlockPoints)) {}

  [[nodiscard]] size_t point_block_count() const final { return divide_up(count_, block_records_); }

 protected:
  /// Calls visit(record) for each of the block.
  template <typename Visit>
  void for_each_record(size_t block, const Visit& visit) const {
    thread_local std::vector<u8> bytes;
    const u64 first = block * block_records_;
    bytes.resize(std::min<u64>(block_records_, count_ - first) * record_bytes_);
    File::open(path_).read(start_ + first * record_bytes_, bytes);
    for (const u8 *record = bytes.data(), *end = record + bytes.size(); record < end;
         record += record_bytes_)
      visit(record);
  }

 private:
  Path path_;
  u64 start_;
  u64 count_;
  size_t record_bytes_;
  size_t block_records_;
};

}  // namespace octavo
