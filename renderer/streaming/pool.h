#pragma once

#include <optional>
#include <unordered_set>

#include "renderer/streaming/chunk_pool.h"
#include "renderer/streaming/page_loader.h"
#include "renderer/streaming/page_table.h"

namespace octavo {

/// Keeps pages of a file in the pool: all of them, each in the slot of its own number, or those
/// that rays asked for, in place of the least recently used.
class Pool {
 public:
  /// Loads the whole file unless the plan is paged.
  Pool(const Context& context, const DevicePlan& plan, const cl::Program& program,
       const OctreeFile& file);

  /// Sets the arguments of OCTREE_PARAMETERS. Returns the index of the next one.
  u32 bind(cl::Kernel& kernel, bool traces_rays) const;

  /// Enqueues what must precede a launch: the pages that have arrived, and the table's changes.
  /// With `must_wait`, it first waits for a good part of those on their way.
  void begin_round(u32 round, bool must_wait);
  /// After the launch is enqueued: enqueues the reading of its feedback, and starts to load the
  /// pages that the last round missed.
  void follow_launch();
  /// Sends the pages that arrive in `seconds`, while the device is still tracing.
  void send_arrivals(double seconds);
  /// Once the queue is finished.
  const Feedback& end_round();

  /// Whether so many pages are on their way that more rays would only evict each other's.
  [[nodiscard]] bool is_congested() const { return 4 * awaited_.size() > plan_.pool_pages; }

  u64 pages_loaded = 0;
  u64 pages_evicted = 0;

 private:
  struct Paging {
    Paging(const Context& context, const DevicePlan& plan, u64 page_count,
           OctreeParameters& parameters);

    cl::Buffer table_buffer;
    cl::Buffer use_buffer;
    cl::Buffer feedback_buffer;
    cl::Buffer staged_buffer;
    cl::Buffer slots_buffer;
    cl::Kernel upload_kernel;
    u32 count_argument = 0;
    PinnedMemory slots;
    PinnedMemory entries;
    PinnedMemory last_use;
    PinnedMemory feedback;
    PageTable table;
  };

  void load_everything(u64 page_count);
  void stage(std::optional<double> most_seconds);
  void upload(std::span<const u32> slots);
  std::vector<u32> take_slots(size_t count, u32 round);
  void list_victims(size_t count, u32 round);

  const Context& context_;
  const DevicePlan& plan_;
  OctreeParameters parameters_;
  ChunkPool chunks_;
  std::optional<Paging> paging_;
  PinnedMemory staging_;
  SideQueue staging_queue_;
  PageLoader loader_;
  std::unordered_set<u32> awaited_;
  std::vector<u32> unrequested_;
  std::vector<u32> staged_;
  std::vector<cl::Event> last_staging_;
  std::vector<cl::Event> last_upload_;
  std::vector<u32> page_in_slot_;
  std::vector<u32> round_of_arrival_;
  std::vector<u32> victims_;  // the least recently used last
  u32 victims_round_ = 0;
};

}  // namespace octavo
