#pragma once

#include <atomic>

#include "octree/builder/input/source.h"

namespace octavo {

/// Some thousands of distinct positions, by chance: those with the lowest hashes. A heap of
/// duplicates counts as one, and neither the order of the input nor the threads change which they
/// are.
class PositionSample {
 public:
  struct Candidate {
    u64 hash;
    Point point;
  };
  using Candidates = std::vector<Candidate>;

  /// From any thread: appends the point if it may be among them.
  void offer(const Point& point, Candidates& candidates) const {
    const u64 hash = hash_of(point.position);
    if (hash <= highest_hash_.load(std::memory_order_relaxed)) candidates.push_back({hash, point});
  }
  /// In the order of the input: of points in one place, the first is kept.
  void add(const Candidates& candidates);
  std::vector<Point> finish();

 private:
  static u64 hash_of(const glm::dvec3& position) {
    u64 hash = 0x243F6A8885A308D3;
    for (int axis = 0; axis < 3; ++axis) {
      const auto bits = std::bit_cast<u64>(position[axis] + 0.0);
      hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 29;
    }
    return hash * 0xD6E8FEB86659FD93;
  }
  void keep_lowest();

  Candidates kept_;
  std::atomic<u64> highest_hash_ = ~u64{0};
};

}  // namespace octavo
