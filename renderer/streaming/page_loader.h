#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "octree/format/octree_file.h"

namespace octavo {

/// Threads that read, check and decompress pages into a ring, in the order of the requests.
class PageLoader {
 public:
  struct Batch {
    std::span<const u32> pages;
    std::span<const u64> words;
  };

  /// `file` and `ring` must outlive the loader.
  PageLoader(const OctreeFile& file, std::span<u64> ring, u32 thread_count);

  void request(std::span<const u32> pages);
  /// Waits for `at_least` pages, though no longer than `most_seconds`, and returns up to `at_most`
  /// that lie together: fewer at the end of the ring. They stay as they are until release(). Throws
  /// the error of any page that failed.
  Batch take(size_t at_least, size_t at_most, std::optional<double> most_seconds = {});
  void release();

 private:
  [[nodiscard]] bool can_start() const {
    return !requests_.empty() && started_ < released_ + pages_.size();
  }
  void work(const std::stop_token& stop);

  const OctreeFile& file_;
  std::span<u64> ring_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_arrivals_;
  std::deque<u32> requests_;
  std::vector<u32> pages_;
  std::vector<bool> is_loaded_;
  // Counts since the start, each no more than the next.
  u64 released_ = 0;
  u64 taken_ = 0;
  u64 arrived_ = 0;
  u64 started_ = 0;
  u64 awaited_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace octavo
