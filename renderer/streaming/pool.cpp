#include "renderer/streaming/pool.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace octavo {
namespace {

// Ranking the slots takes a read from the device, so a ranking serves for a few rounds.
constexpr u32 kRankingRounds = 8;
constexpr size_t kUploadGroupSize = 256;

OctreeParameters parameters_of(const Header& header, const PoolPlan& plan) {
  OctreeParameters parameters{};
  parameters.root = header.root;
  parameters.root_level = header.grid().root().level;
  parameters.records = header.records();
  parameters.default_color = header.default_color();
  parameters.channels = header.channel_mask();
  parameters.chunk_count = static_cast<u32>(plan.chunk_count());
  parameters.chunk_shift = static_cast<u32>(std::countr_zero(plan.chunk_bytes / WORD_BYTES));
  return parameters;
}

}  // namespace

Pool::Paging::Paging(BufferStore& buffers, const PoolPlan& plan, u64 page_count,
                     OctreeParameters& parameters)
    : table_buffer(buffers.take(plan.table_entries * sizeof(TableEntry))),
      use_buffer(buffers.take(plan.pool_pages * sizeof(u32))),
      feedback_buffer(buffers.take(sizeof(Feedback))),
      staged_buffer(buffers.take(u64{plan.upload_pages} * PAGE_BYTES)),
      slots_buffer(buffers.take(plan.upload_pages * sizeof(u32))),
      slots(buffers.take_pinned<u32>(plan.upload_pages)),
      entries(buffers.take_pinned<TableEntry>(plan.table_entries)),
      last_use(buffers.take_pinned<u32>(plan.pool_pages)),
      feedback(buffers.take_pinned<Feedback>(1)[0]),
      table(entries, page_count, parameters) {}

Pool::Pool(const Queue& queue, BufferStore& buffers, const PoolPlan& plan,
           const cl::Program& program, const OctreeFile& file)
    : queue_(queue),
      plan_(plan),
      parameters_(parameters_of(file.header(), plan)),
      loader_(file, buffers.take_pinned<u64>(size_t{plan.staging_pages} * PAGE_WORDS),
              plan.loader_threads),
      chunks_(queue, buffers, plan) {
  if (!plan.is_paged) {
    load_everything(file.header().page_count);
    return;
  }
  Paging& paging = paging_.emplace(buffers, plan, file.header().page_count, parameters_);
  queue.enqueueFillBuffer(paging.use_buffer, u32{0}, 0, plan.pool_pages * sizeof(u32));
  paging.upload_kernel = kernel<kUploadParameters>(program, "upload_pages", false);
  paging.upload_kernel.set("staged", paging.staged_buffer);
  paging.upload_kernel.set("slots", paging.slots_buffer);
}

u32 Pool::bind(cl::Kernel& kernel, bool traces_rays) const {
  const u32 rays_per_group = queue_.device->lanes * queue_.device->ray_group_size;
  const size_t stack_bytes =
      traces_rays ? sizeof(Node) * (parameters_.root_level + 1) * rays_per_group : 0;
  chunks_.bind(kernel);
  Kernel<kOctreeParameters> octree(kernel, MAX_CHUNKS);
  octree.set("parameters", parameters_);
  octree.set("local_memory", cl::Local(static_cast<size_t>(CHUNK_TABLE_BYTES) + stack_bytes));
  if (!paging_) return octree.end();
  Kernel<kPagingParameters> paging(kernel, octree.end());
  paging.set("table", paging_->table_buffer);
  paging.set("slot_used_in_round", paging_->use_buffer);
  paging.set("feedback", paging_->feedback_buffer);
  return paging.end();
}

void Pool::load_everything(u64 page_count) {
  std::vector<u32> pages(page_count);
  std::iota(pages.begin(), pages.end(), 0);
  loader_.request(pages);
  while (pages_loaded < page_count) {
    const auto batch = loader_.take(
        std::min<u64>(divide_up(plan_.staging_pages, 4), page_count - pages_loaded), page_count);
    chunks_.write(pages_loaded, batch.words);
    queue_.finish();
    loader_.release();
    pages_loaded += batch.pages.size();
  }
}

// Adds arriving pages to those in the device's staging buffer, which no launch reads.
void Pool::stage(std::optional<double> most_seconds) {
  loader_.request(std::exchange(unrequested_, {}));
  const size_t room = std::min<u64>(plan_.upload_pages, plan_.pool_pages) - staged_.size();
  const auto batch = loader_.take(awaited_.size() - staged_.size(), room, most_seconds);
  if (batch.pages.empty()) return;
  last_staging_.resize(1);
  queue_.uploads.enqueueWriteBuffer(paging_->staged_buffer, CL_FALSE, staged_.size() * PAGE_BYTES,
                                    batch.words.size_bytes(), batch.words.data(), &last_upload_,
                                    last_staging_.data());
  queue_.uploads.flush();
  staged_.insert(staged_.end(), batch.pages.begin(), batch.pages.end());
}

void Pool::upload(std::span<const u32> slots) {
  if (slots.empty()) return;
  const std::span<u32> pinned_slots = paging_->slots;
  std::copy(slots.begin(), slots.end(), pinned_slots.begin());
  queue_.enqueueWriteBuffer(paging_->slots_buffer, CL_FALSE, 0, slots.size_bytes(),
                            pinned_slots.data());
  paging_->upload_kernel.set("page_count", static_cast<u32>(slots.size()));
  last_upload_ = {queue_.launch(paging_->upload_kernel, slots.size() * UPLOAD_ITEMS_PER_PAGE,
                                kUploadGroupSize, last_staging_)};
  pages_loaded += slots.size();
  staged_.clear();
}

void Pool::list_victims(size_t count) {
  const std::span<u32> last_use = paging_->last_use;
  queue_.enqueueReadBuffer(paging_->use_buffer, CL_TRUE, 0, last_use.size_bytes(), last_use.data());
  // Ages, which stay in order when the round's number wraps.
  for (size_t slot = 0; slot < page_in_slot_.size(); ++slot) {
    last_use[slot] = std::min(round_ - last_use[slot], round_ - round_of_arrival_[slot]);
  }
  victims_.resize(page_in_slot_.size());
  std::iota(victims_.begin(), victims_.end(), 0);
  const auto is_younger = [&](u32 a, u32 b) {
    return std::pair(last_use[a], b) < std::pair(last_use[b], a);
  };
  const auto first_kept =
      victims_.end() - static_cast<std::ptrdiff_t>(std::max(count, victims_.size() / 8));
  std::nth_element(victims_.begin(), first_kept, victims_.end(), is_younger);
  victims_.erase(victims_.begin(), first_kept);
  std::sort(victims_.begin(), victims_.end(), is_younger);
  victims_round_ = round_;
}

// The slots are distinct, so each page that arrives is there for at least one launch.
std::vector<u32> Pool::take_slots(size_t count) {
  const size_t unused = std::min<size_t>(count, plan_.pool_pages - page_in_slot_.size());
  const size_t evicted = count - unused;
  if (evicted > 0 && (victims_.size() < evicted || round_ - victims_round_ > kRankingRounds)) {
    list_victims(evicted);
  }
  std::vector<u32> slots(victims_.end() - static_cast<std::ptrdiff_t>(evicted), victims_.end());
  victims_.resize(victims_.size() - evicted);
  for (const u32 slot : slots) paging_->table.erase(page_in_slot_[slot]);
  pages_evicted += evicted;
  while (slots.size() < count) {
    slots.push_back(static_cast<u32>(page_in_slot_.size()));
    page_in_slot_.push_back(NO_PAGE);
    round_of_arrival_.push_back(round_);
  }
  return slots;
}

u32 Pool::begin_round(bool must_wait) {
  ++round_;
  if (!paging_) return round_;
  if (must_wait) stage(std::nullopt);
  const std::vector<u32> slots = take_slots(staged_.size());
  for (size_t index = 0; index < slots.size(); ++index) {
    const u32 page = staged_[index];
    paging_->table.insert(page, slots[index]);
    page_in_slot_[slots[index]] = page;
    round_of_arrival_[slots[index]] = round_;
    awaited_.erase(page);
  }
  for (const auto [first, count] : paging_->table.take_changes()) {
    queue_.enqueueWriteBuffer(paging_->table_buffer, CL_FALSE, first * sizeof(TableEntry),
                              count * sizeof(TableEntry), &paging_->entries[first]);
  }
  upload(slots);
  queue_.enqueueFillBuffer(paging_->feedback_buffer, u32{0}, 0, sizeof(Feedback));
  return round_;
}

void Pool::follow_launch() {
  if (paging_) {
    queue_.enqueueReadBuffer(paging_->feedback_buffer, CL_FALSE, 0, sizeof(Feedback),
                             &paging_->feedback);
  }
  queue_.flush();
  loader_.request(std::exchange(unrequested_, {}));
}

void Pool::send_arrivals(double seconds) {
  if (paging_) stage(seconds);
}

const Feedback& Pool::end_round() {
  static constexpr Feedback kNothingMissed{};
  if (!paging_) return kNothingMissed;
  queue_.uploads.finish();
  loader_.release();
  const Feedback& feedback = paging_->feedback;
  for (const u32 request : feedback.requests) {
    // Loading much more than the pool holds would only delay what the next rounds ask for.
    if (request != 0 && awaited_.size() < plan_.pool_pages + plan_.staging_pages &&
        awaited_.insert(request - 1).second) {
      unrequested_.push_back(request - 1);
    }
  }
  std::sort(unrequested_.begin(), unrequested_.end());
  return feedback;
}

}  // namespace octavo
