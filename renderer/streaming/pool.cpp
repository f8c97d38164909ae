#include "renderer/streaming/pool.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace octavo {
namespace {

// Ranking the slots takes a read from the device, so a ranking serves for a few rounds.
constexpr u32 kRankingRounds = 8;
constexpr size_t kUploadGroupSize = 256;

OctreeParameters parameters_of(const Header& header, const DevicePlan& plan) {
  OctreeParameters parameters{};
  parameters.root = header.root;
  parameters.root_level = header.grid().root().level;
  parameters.channels = header.channels;
  parameters.chunk_count = static_cast<u32>(plan.chunk_count());
  parameters.chunk_shift = static_cast<u32>(std::countr_zero(plan.chunk_bytes / WORD_BYTES));
  return parameters;
}

}  // namespace

Pool::Paging::Paging(const Context& context, const DevicePlan& plan, u64 page_count,
                     OctreeParameters& parameters)
    : table_buffer(context.allocate(plan.table_entries * sizeof(TableEntry))),
      use_buffer(context.allocate(plan.pool_pages * sizeof(u32))),
      feedback_buffer(context.allocate(sizeof(Feedback))),
      staged_buffer(context.allocate(u64{plan.upload_pages} * PAGE_BYTES)),
      slots_buffer(context.allocate(plan.upload_pages * sizeof(u32))),
      slots(context, plan.upload_pages * sizeof(u32)),
      entries(context, plan.table_entries * sizeof(TableEntry)),
      last_use(context, plan.pool_pages * sizeof(u32)),
      feedback(context, sizeof(Feedback)),
      table(entries.as<TableEntry>(), page_count, parameters) {
  context.queue.enqueueFillBuffer(use_buffer, u32{0}, 0, plan.pool_pages * sizeof(u32));
}

Pool::Pool(const Context& context, const DevicePlan& plan, const cl::Program& program,
           const OctreeFile& file)
    : context_(context),
      plan_(plan),
      parameters_(parameters_of(file.header(), plan)),
      chunks_(context, plan),
      staging_(context, size_t{plan.staging_pages} * PAGE_BYTES),
      staging_queue_(context),
      loader_(file, staging_.as<u64>(), plan.loader_threads) {
  if (!plan.is_paged) {
    load_everything(file.header().page_count);
    return;
  }
  Paging& paging = paging_.emplace(context, plan, file.header().page_count, parameters_);
  paging.upload_kernel = cl::Kernel(program, "upload_pages");
  paging.count_argument = bind(paging.upload_kernel, false);
  paging.upload_kernel.setArg(paging.count_argument++, paging.staged_buffer);
  paging.upload_kernel.setArg(paging.count_argument++, paging.slots_buffer);
}

u32 Pool::bind(cl::Kernel& kernel, bool traces_rays) const {
  const size_t stack_bytes =
      traces_rays ? sizeof(Node) * (parameters_.root_level + 1) * context_.rays_per_group() : 0;
  chunks_.bind(kernel);
  u32 index = MAX_CHUNKS;
  kernel.setArg(index++, parameters_);
  kernel.setArg(index++, cl::Local(static_cast<size_t>(CHUNK_TABLE_BYTES) + stack_bytes));
  if (!paging_) return index;
  for (const auto& buffer :
       {paging_->table_buffer, paging_->use_buffer, paging_->feedback_buffer}) {
    kernel.setArg(index++, buffer);
  }
  return index;
}

void Pool::load_everything(u64 page_count) {
  std::vector<u32> pages(page_count);
  std::iota(pages.begin(), pages.end(), 0);
  loader_.request(pages);
  while (pages_loaded < page_count) {
    const auto batch = loader_.take(
        std::min<u64>(divide_up(plan_.staging_pages, 4), page_count - pages_loaded), page_count);
    chunks_.write(pages_loaded, batch.words);
    context_.queue.finish();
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
  staging_queue_.enqueueWriteBuffer(paging_->staged_buffer, CL_FALSE, staged_.size() * PAGE_BYTES,
                                    batch.words.size_bytes(), batch.words.data(), &last_upload_,
                                    last_staging_.data());
  staging_queue_.flush();
  staged_.insert(staged_.end(), batch.pages.begin(), batch.pages.end());
}

void Pool::upload(std::span<const u32> slots) {
  if (slots.empty()) return;
  const std::span<u32> pinned_slots = paging_->slots.as<u32>();
  std::copy(slots.begin(), slots.end(), pinned_slots.begin());
  context_.queue.enqueueWriteBuffer(paging_->slots_buffer, CL_FALSE, 0, slots.size_bytes(),
                                    pinned_slots.data());
  paging_->upload_kernel.setArg(paging_->count_argument, static_cast<u32>(slots.size()));
  last_upload_ = {context_.launch(paging_->upload_kernel, slots.size() * UPLOAD_ITEMS_PER_PAGE,
                                  kUploadGroupSize, last_staging_)};
  pages_loaded += slots.size();
  staged_.clear();
}

void Pool::list_victims(size_t count, u32 round) {
  const std::span<u32> last_use = paging_->last_use.as<u32>();
  context_.queue.enqueueReadBuffer(paging_->use_buffer, CL_TRUE, 0, last_use.size_bytes(),
                                   last_use.data());
  // Ages, which stay in order when the round's number wraps.
  for (size_t slot = 0; slot < page_in_slot_.size(); ++slot) {
    last_use[slot] = std::min(round - last_use[slot], round - round_of_arrival_[slot]);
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
  victims_round_ = round;
}

// The slots are distinct, so each page that arrives is there for at least one launch.
std::vector<u32> Pool::take_slots(size_t count, u32 round) {
  const size_t unused = std::min<size_t>(count, plan_.pool_pages - page_in_slot_.size());
  const size_t evicted = count - unused;
  if (evicted > 0 && (victims_.size() < evicted || round - victims_round_ > kRankingRounds)) {
    list_victims(evicted, round);
  }
  std::vector<u32> slots(victims_.end() - static_cast<std::ptrdiff_t>(evicted), victims_.end());
  victims_.resize(victims_.size() - evicted);
  for (const u32 slot : slots) paging_->table.erase(page_in_slot_[slot]);
  pages_evicted += evicted;
  while (slots.size() < count) {
    slots.push_back(static_cast<u32>(page_in_slot_.size()));
    page_in_slot_.push_back(NO_PAGE);
    round_of_arrival_.push_back(round);
  }
  return slots;
}

void Pool::begin_round(u32 round, bool must_wait) {
  if (!paging_) return;
  if (must_wait) stage(std::nullopt);
  const std::vector<u32> slots = take_slots(staged_.size(), round);
  for (size_t index = 0; index < slots.size(); ++index) {
    const u32 page = staged_[index];
    paging_->table.insert(page, slots[index]);
    page_in_slot_[slots[index]] = page;
    round_of_arrival_[slots[index]] = round;
    awaited_.erase(page);
  }
  for (const auto [first, count] : paging_->table.take_changes()) {
    context_.queue.enqueueWriteBuffer(paging_->table_buffer, CL_FALSE, first * sizeof(TableEntry),
                                      count * sizeof(TableEntry),
                                      &paging_->entries.as<TableEntry>()[first]);
  }
  upload(slots);
  context_.queue.enqueueFillBuffer(paging_->feedback_buffer, u32{0}, 0, sizeof(Feedback));
}

void Pool::follow_launch() {
  if (paging_) {
    context_.queue.enqueueReadBuffer(paging_->feedback_buffer, CL_FALSE, 0, sizeof(Feedback),
                                     paging_->feedback.as<Feedback>().data());
  }
  context_.queue.flush();
  loader_.request(std::exchange(unrequested_, {}));
}

void Pool::send_arrivals(double seconds) {
  if (paging_) stage(seconds);
}

const Feedback& Pool::end_round() {
  static constexpr Feedback kNothingMissed{};
  if (!paging_) return kNothingMissed;
  staging_queue_.finish();
  loader_.release();
  const Feedback& feedback = paging_->feedback.as<Feedback>()[0];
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
