#pragma once

#include <optional>
#include <unordered_set>

#include "renderer/device/kernel.h"
#include "renderer/streaming/chunk_pool.h"
#include "renderer/streaming/page_loader.h"
#include "renderer/streaming/page_table.h"

namespace octavo {

/// Keeps pages of a file in the pool: all of them, each in the slot of its own number, or those
/// that rays asked for, in place of the least recently used.
class Pool {
 public:
  /// Loads the whole file unless the plan is paged. `program` is any of the plan's mapping. All
  /// but the plan and the program must outlive the pool.
  Pool(const Queue& queue, BufferStore& buffers, const PoolPlan& plan, const cl::Program& program,
       const OctreeFile& file);

  /// The kernel of that name, with the arguments of OCTREE_PARAMETERS set.
  template <const auto& kParameters>
  [[nodiscard]] Kernel<kParameters> kernel(const cl::Program& program, const char* name,
                                           bool traces_rays) const {
    cl::Kernel kernel(program, name);
    return {kernel, bind(kernel, traces_rays)};
  }
  /// Returns the index of the next argument.
  u32 bind(cl::Kernel& kernel, bool traces_rays) const;

  /// Enqueues what must precede a launch: the pages that have arrived, and the table's changes.
  /// With `must_wait`, it first waits for a good part of those on their way. Returns the round's
  /// number.
  u32 begin_round(bool must_wait);
  /// After the launch is enqueued: enqueues the reading of its feedback, and starts to load the
  /// pages that the last round missed.
  void follow_launch();
  /// Sends the pages that arrive in `seconds`, while the device is still tracing.
  void send_arrivals(double seconds);
  /// Once the queue is finished.
  const Feedback& end_round();

  /// Whether so many pages are on their way that more rays would only evict each other's.
  [[nodiscard]] bool is_congested() const { return 4 * awaited_.size() > plan_.pool_pages; }

  [[nodiscard]] bool is_paged() const { return plan_.is_paged; }

  u64 pages_loaded = 0;
  u64 pages_evicted = 0;

 private:
  struct Paging {
    Paging(BufferStore& buffers, const PoolPlan& plan, u64 page_count,
           OctreeParameters& parameters);

    cl::Buffer table_buffer;
    cl::Buffer use_buffer;
    cl::Buffer feedback_buffer;
    cl::Buffer staged_buffer;
    cl::Buffer slots_buffer;
    Kernel<kUploadParameters> upload_kernel;
    std::span<u32> slots;
    std::span<TableEntry> entries;
    std::span<u32> last_use;
    Feedback& feedback;
    PageTable table;
  };

  void load_everything(u64 page_count);
  void stage(std::optional<double> most_seconds);
  void upload(std::span<const u32> slots);
  std::vector<u32> take_slots(size_t count);
  void list_victims(size_t count);

  const Queue& queue_;
  PoolPlan plan_;
  OctreeParameters parameters_;
  PageLoader loader_;
  ChunkPool chunks_;
  std::optional<Paging> paging_;
  u32 round_ = 0;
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
