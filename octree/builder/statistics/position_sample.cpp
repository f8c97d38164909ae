#include "octree/builder/statistics/position_sample.h"

namespace octavo {
namespace {

constexpr size_t kSampleSize = 8192;

}  // namespace

void PositionSample::keep_lowest() {
  std::ranges::stable_sort(kept_, {}, &Candidate::hash);
  kept_.erase(std::unique(kept_.begin(), kept_.end(),
                          [](const auto& a, const auto& b) { return a.hash == b.hash; }),
              kept_.end());
  if (kept_.size() < kSampleSize) return;
  kept_.resize(kSampleSize);
  highest_hash_ = kept_.back().hash;
}

void PositionSample::add(const Candidates& candidates) {
  std::ranges::copy_if(
      candidates, std::back_inserter(kept_),
      [highest = highest_hash_.load()](const Candidate& one) { return one.hash <= highest; });
  if (kept_.size() >= 2 * kSampleSize) keep_lowest();
}

std::vector<Point> PositionSample::finish() {
  keep_lowest();
  std::vector<Point> points(kept_.size());
  std::ranges::transform(kept_, points.begin(), &Candidate::point);
  return points;
}

}  // namespace octavo
