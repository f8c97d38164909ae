#include "renderer/batch/frame_writer.h"

#include "octree/base/io/machine.h"

namespace octavo {
namespace {

// File systems sync many files at once in little more than the time of one.
constexpr size_t kCommitters = 32;
// Small frames arrive in bursts of up to this much, and the device should not wait for their turn.
constexpr u64 kBurstPixels = u64{1} << 22;
constexpr u64 kMostWaitingFrames = 64;
// Those whose tiles are still arriving.
constexpr u64 kUnfinishedFrames = 2;

}  // namespace

FrameWriter::Plan::Plan(const ImageSettings& settings, const FrameMemory& memory, u64 cap_bytes)
    : bytes(memory.image_bytes + memory.encoding_bytes) {
  const u64 room = (cap_bytes - memory.renderer_bytes) / 4 * 3;
  waiting_frames = std::clamp<u64>(
      std::min(kBurstPixels / settings.pixel_count(), room / 4 / memory.image_bytes), 1,
      kMostWaitingFrames);
  const u64 idle_bytes = (waiting_frames + kUnfinishedFrames) * memory.image_bytes;
  if (memory.strip_rows < settings.size.y || room < idle_bytes + bytes) return;
  encoders = std::min<u64>((room - idle_bytes) / bytes, usable_core_count());
  bytes = idle_bytes + encoders * bytes;
}

FrameWriter::FrameWriter(const Plan& plan, std::span<const AovFile> outputs,
                         std::function<void()> on_frame)
    : aov_files_(outputs),
      on_frame_(std::move(on_frame)),
      committers_(kCommitters, kCommitters),
      encoders_(plan.encoders, plan.waiting_frames) {}

// Fresh memory would cost the render thread as much as the copy.
std::shared_ptr<Image> FrameWriter::take_image() {
  const auto give_back = [this](Image* image) {
    const std::scoped_lock lock(mutex_);
    spare_images_.emplace_back(image);
  };
  std::unique_ptr<Image> image;
  if (const std::scoped_lock lock(mutex_); spare_images_.empty()) {
    spare_images_.reserve(++image_count_);  // so that giving back cannot fail
    image = std::make_unique<Image>();
  } else {
    image = std::move(spare_images_.back());
    spare_images_.pop_back();
  }
  return {image.release(), give_back};
}

void FrameWriter::write(std::shared_ptr<Image> image, std::vector<Path> paths) {
  encoders_.submit([this, image = std::move(image), paths = std::move(paths)] {
    thread_local std::vector<u8> buffer;
    auto files = std::make_shared<FrameFiles>(aov_files_, paths, image->size);
    files->add(*image, buffer);
    commit(std::move(files));
  });
}

// The folder is not synced: if a power cut loses a frame's name, the next run draws that frame
// again.
void FrameWriter::commit(std::shared_ptr<FrameFiles> files) {
  committers_.submit([this, files = std::move(files)] {
    files->commit(false);
    on_frame_();
  });
}

void FrameWriter::finish() {
  encoders_.finish();
  committers_.finish();
}

}  // namespace octavo
