#include "renderer/streaming/page_loader.h"

#include <algorithm>

namespace octavo {

PageLoader::PageLoader(const OctreeFile& file, std::span<u64> ring, u32 thread_count)
    : file_(file), ring_(ring), pages_(ring.size() / PAGE_WORDS), is_loaded_(pages_.size()) {
  while (threads_.size() < std::min<size_t>(thread_count, pages_.size())) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

// One thread is woken, and wakes the next, so that the caller can get back to the device.
void PageLoader::request(std::span<const u32> pages) {
  const std::lock_guard lock(mutex_);
  requests_.insert(requests_.end(), pages.begin(), pages.end());
  if (can_start()) has_work_.notify_one();
}

PageLoader::Batch PageLoader::take(size_t at_least, size_t at_most,
                                   std::optional<double> most_seconds) {
  std::unique_lock lock(mutex_);
  const size_t first = taken_ % pages_.size();
  at_most = std::min(at_most, pages_.size() - first);
  awaited_ = taken_ + std::min(at_least, at_most);
  const auto is_done = [&] { return failure_ || arrived_ >= awaited_; };
  if (most_seconds) {
    has_arrivals_.wait_for(lock, std::chrono::duration<double>(*most_seconds), is_done);
  } else {
    has_arrivals_.wait(lock, is_done);
  }
  if (failure_) std::rethrow_exception(failure_);
  const size_t count = std::min<u64>(at_most, arrived_ - taken_);
  taken_ += count;
  return {std::span(pages_).subspan(first, count),
          ring_.subspan(first * PAGE_WORDS, count * PAGE_WORDS)};
}

void PageLoader::release() {
  const std::lock_guard lock(mutex_);
  released_ = taken_;
  if (can_start()) has_work_.notify_one();
}

void PageLoader::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return can_start(); }) && !stop.stop_requested()) {
    const size_t place = started_++ % pages_.size();
    const u32 page = pages_[place] = requests_.front();
    requests_.pop_front();
    const bool has_more = can_start();
    lock.unlock();
    // Two, so that all threads are up after a few steps.
    for (int woken = 0; has_more && woken < 2; ++woken) has_work_.notify_one();
    std::exception_ptr failure;
    try {
      file_.read_page(page, ring_.subspan(place * PAGE_WORDS).first<PAGE_WORDS>());
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = failure;
    is_loaded_[place] = true;
    for (; is_loaded_[arrived_ % pages_.size()]; ++arrived_)
      is_loaded_[arrived_ % pages_.size()] = false;
    if (failure_ || arrived_ >= awaited_) has_arrivals_.notify_one();
  }
}

}  // namespace octavo
