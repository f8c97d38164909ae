#include <fmt/core.h>
#include <gtest/gtest.h>

#include "renderer/device/queue.h"
#include "tests/support/forgery.h"
#include "tests/support/rendering.h"

namespace octavo::test {
namespace {

const ImageSettings kSettings = test_settings(Shading::kLit, 0);

// Runs a kernel `check(OCTREE_PARAMETERS, out)` on one work-item, with the first word of each chunk
// holding a hundred times the chunk's number, and each later word one more.
std::vector<u64> run_kernel(std::string_view body, const OctreeParameters& parameters,
                            size_t count) {
  const Queue queue(Device::open(test_device()));
  const std::string source = fmt::format(
      "__kernel void check(OCTREE_PARAMETERS, __global u64* out) {{ OPEN_OCTREE(0, false); {} }}",
      body);
  cl::Kernel kernel(queue.device->build_program({}, source), "check");
  std::vector<cl::Buffer> chunks;
  for (u64 chunk = 0; chunk < MAX_CHUNKS; ++chunk) {
    std::array words = {100 * chunk, 100 * chunk + 1, 100 * chunk + 2};
    kernel.setArg(static_cast<u32>(chunk),
                  chunks.emplace_back(queue, words.begin(), words.end(), true));
  }
  std::vector<u64> out(count);
  const cl::Buffer buffer = queue.allocate(count * sizeof(u64));
  kernel.setArg(MAX_CHUNKS, parameters);
  kernel.setArg(MAX_CHUNKS + 1, cl::Local(static_cast<size_t>(CHUNK_TABLE_BYTES)));
  kernel.setArg(MAX_CHUNKS + 2, buffer);
  queue.launch(kernel, 1, 1);
  cl::copy(queue, buffer, out.begin(), out.end());
  return out;
}

TEST(Mapping, HostAndDeviceAgreeOnTheSharedStructs) {
  const std::vector<u64> expected = {sizeof(Node),
                                     sizeof(OctreeParameters),
                                     sizeof(TableEntry),
                                     sizeof(Tile),
                                     sizeof(Round),
                                     sizeof(Feedback),
                                     sizeof(RayQuery),
                                     sizeof(RayAnswer),
                                     sizeof(LightingParameters),
                                     sizeof(SavedPath)};
  EXPECT_EQ(
      run_kernel(
          "*out++ = sizeof(Node); *out++ = sizeof(OctreeParameters); *out++ = sizeof(TableEntry);"
          "*out++ = sizeof(Tile); *out++ = sizeof(Round); *out++ = sizeof(Feedback);"
          "*out++ = sizeof(RayQuery); *out++ = sizeof(RayAnswer); *out++ = "
          "sizeof(LightingParameters); *out++ = "
          "sizeof(SavedPath);",
          {}, expected.size()),
      expected);
}

TEST(Mapping, IndicesPast32BitsFindTheirChunk) {
  OctreeParameters parameters{};
  parameters.chunk_count = MAX_CHUNKS;
  parameters.chunk_shift = 31;
  const auto found = run_kernel(
      "for (u64 c = 0; c < MAX_CHUNKS; ++c) out[c] = *pool_word(&octree, (c << 31) + c % 3, 0);",
      parameters, MAX_CHUNKS);
  for (u64 chunk = 0; chunk < MAX_CHUNKS; ++chunk) EXPECT_EQ(found[chunk], 100 * chunk + chunk % 3);
}

TEST(Mapping, AFileWhoseLinksPass32BitsRendersTheSame) {
  Forgery forgery(busy_scene());
  forgery.move_pages_by((u64{1} << (32 - PAGE_SHIFT)) - forgery.pages.size() / 2);
  const OctreeFile moved(forgery.write());
  ASSERT_GT(moved.header().address_space_bytes(), 32 * kGiB);
  EXPECT_TRUE(render(moved, busy_views(), kSettings, paged(8 * kMiB)).images ==
              render(busy_scene(), busy_views(), kSettings).images);
}

void expect_same_image_with(u64 chunk_count, u64 chunk_bytes, const OctreeFile& file) {
  RenderLimits limits = resident();
  limits.chunk_bytes = chunk_bytes;
  const Rendered split = render(file, busy_views(), kSettings, limits);
  EXPECT_EQ(split.stats.chunks, chunk_count);
  const Rendered whole = render(file, busy_views(), kSettings, resident());
  EXPECT_EQ(whole.stats.chunks, 1U);
  EXPECT_TRUE(split.images == whole.images) << chunk_count;
}

// Litter at a resolution that gives `pages` pages, or up to three fewer.
OctreeFile litter_of_pages(u64 pages) {
  Random random(5);
  const Mesh mesh = Mesh().add_litter(random, 1000, 1024);
  double resolution = 60 * std::sqrt(pages);
  while (true) {
    File file = build(mesh, at_resolution(static_cast<u32>(resolution)));
    Header header;
    file.read(0, writable_object_bytes(header));
    if (header.page_count <= pages && header.page_count + 3 >= pages)
      return OctreeFile(std::move(file));
    resolution *=
        std::pow((static_cast<double>(pages) - 1.5) / static_cast<double>(header.page_count), 0.45);
  }
}

TEST(Mapping, ImagesAreTheSameWithAnyNumberOfChunks) {
  const OctreeFile large = litter_of_pages(256);
  expect_same_image_with(2, 8 * kMiB, large);
  expect_same_image_with(64, 256 * kKiB, large);
  expect_same_image_with(7, 256 * kKiB, litter_of_pages(28));
  expect_same_image_with(MAX_CHUNKS, 256 * kKiB, litter_of_pages(u64{4} * MAX_CHUNKS));
}

}  // namespace
}  // namespace octavo::test
