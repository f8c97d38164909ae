#include <unistd.h>

#include "renderer/streaming/page_table.h"
#include "tests/support/forgery.h"
#include "tests/support/rendering.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::ContainsRegex;

TEST(Streaming, TheImageNeverDependsOnTheBudget) {
  for (const double lod : {0.0, 1.0}) {
    ImageSettings settings = test_settings(Shading::kLit, lod, {203, 150});
    settings.samples = lod > 0 ? 1 : 2;
    const auto expected = render(busy_scene(), busy_views(), settings, resident()).images;
    for (const u64 budget : {2 * kMiB, 5 * kMiB, 200 * kMiB}) {
      RenderLimits limits = paged(budget);
      limits.chunk_bytes = 256 * kKiB;
      const Rendered streamed = render(busy_scene(), busy_views(), settings, limits);
      EXPECT_TRUE(streamed.images == expected) << budget << " " << lod;
      EXPECT_LE(streamed.stats.device_bytes, budget);
      EXPECT_TRUE(budget > 2 * kMiB || streamed.stats.pages_evicted > 0);
    }
  }
}

TEST(Streaming, TheImageNeverDependsOnEarlierFrames) {
  const ImageSettings settings = test_settings(Shading::kLit, 0.3);
  const auto views = busy_views();
  const auto images = render(busy_scene(), {views[0], views[1], views[2], views[1], views[0]},
                             settings, paged(3 * kMiB))
                          .images;
  EXPECT_TRUE(images[0] == images[4] && images[1] == images[3]);
  EXPECT_FALSE(images[0] == images[1]);
}

// Each level of a deep tree is a page of its own.
TEST(Streaming, APoolSmallerThanOneRaysPathIsStillRight) {
  const glm::dvec3 centre(kMaxResolution / 2.0);
  const OctreeFile file(build(Mesh().add_sphere(centre, 30, 8), in_unit_voxels(kMaxResolution)));
  const std::vector cameras = {looking(centre + glm::dvec3(60, 40, 70), centre)};
  const ImageSettings settings = test_settings(Shading::kLit, 1, {40, 30});
  RenderLimits limits = paged({});
  limits.most_pool_pages = 1;
  const Rendered streamed = render(file, cameras, settings, limits);
  EXPECT_EQ(streamed.stats.pool_bytes, PAGE_BYTES);
  EXPECT_TRUE(streamed.images == render(file, cameras, settings, resident()).images);
}

// After frames of sky the loop starts whole tiles at once, and then they all miss their pages.
TEST(Streaming, AnOverflowingQueueLosesNothing) {
  std::vector cameras(12, looking({512, 2000, 512}, {512, 3000, 600}));
  cameras.push_back(busy_views()[1]);
  const ImageSettings settings = test_settings(Shading::kLit, 1);
  EXPECT_TRUE(render(busy_scene(), cameras, settings, paged(2 * kMiB)).images ==
              render(busy_scene(), cameras, settings, resident()).images);
}

TEST(Streaming, ReadsOnlyWhatRaysAskForAndKeepsIt) {
  const Camera view = busy_views()[0];
  const ImageSettings settings = test_settings(Shading::kLit, 1);
  const RenderStats once = render(busy_scene(), {view}, settings, paged({})).stats;
  EXPECT_LT(once.pages_loaded, busy_scene().header().page_count / 3);
  EXPECT_EQ(render(busy_scene(), {view, view, view}, settings, paged({})).stats.pages_loaded,
            once.pages_loaded);
}

TEST(Streaming, PagesInUseOutliveThoseThatAreNot) {
  const Camera home = looking({512, 60, 512}, {512, 0, 513}, 20);
  RenderLimits limits = paged({});
  limits.most_pool_pages = 48;
  Reporter silent;
  Session session(busy_scene(), test_device(), test_settings(Shading::kFlat, 0, {16, 16}), limits,
                  silent);
  const auto pages_for = [&](const Camera& camera) {
    const u64 before = session.stats().pages_loaded;
    session.render({&camera, 1}, [](const TilePixels&) {});
    return session.stats().pages_loaded - before;
  };
  EXPECT_GT(pages_for(home), 0U);
  Random random(1);
  while (session.stats().pages_evicted < 200) {
    pages_for(looking(random.point(0, 1024), glm::dvec3(512), 0.01));
    ASSERT_EQ(pages_for(home), 0U);
  }
}

TEST(Streaming, DamageIsAnErrorThatNamesThePage) {
  const ImageSettings settings = test_settings(Shading::kLit, 0);
  Forgery forgery(busy_scene());
  const u64 page = forgery.first_page(3).number;
  forgery.first_link(3) = forgery.header.root.link_and_slab;
  const OctreeFile cyclic(forgery.write());
  for (const RenderLimits& limits : {resident(), paged({})}) {
    EXPECT_THAT(error_of([&] { render(cyclic, busy_views(), settings, limits); }),
                ContainsRegex(fmt::format("page {} is damaged", page)));
  }
}

TEST(Streaming, AFileThatShrinksDuringTheRenderIsAnError) {
  const File handle = Forgery(busy_scene()).write();
  const OctreeFile file(File(dup(handle.descriptor()), "scene.octavo"));
  Reporter silent;
  Session session(file, test_device(), test_settings(Shading::kLit, 0), paged(2 * kMiB), silent);
  const auto shrink = [&](const TilePixels&) {
    ASSERT_EQ(ftruncate(handle.descriptor(), 1000), 0);
  };
  EXPECT_THAT(error_of([&] { session.render(busy_views(), shrink); }),
              ContainsRegex("page [0-9]+ is damaged.*ends before"));
}

TEST(PageTable, FindsEveryPageThroughCollisionsAndErasures) {
  std::vector<TableEntry> entries(32);
  std::vector<TableEntry> on_device(entries.size());
  OctreeParameters scene{};
  PageTable table(entries, 1000, scene);
  std::map<u32, u32> expected;
  Random random(1);
  for (u32 slot = 0; slot < 5000; ++slot) {
    const auto page = static_cast<u32>(random.whole(0, 40) * 24);
    if (expected.erase(page) > 0) {
      table.erase(page);
    } else if (expected.size() < 28) {
      table.insert(page, expected[page] = slot);
    }
    for (const auto [first, count] : table.take_changes())
      std::copy_n(&entries[first], count, &on_device[first]);
    for (const auto& [held, its_slot] : expected) {
      u32 at = table_home(scene, held);
      while (on_device[at].page != held && on_device[at].page != NO_PAGE)
        at = (at + 1) % scene.table_entries;
      ASSERT_EQ(std::pair(on_device[at].page, held ^ page_of(on_device[at].to_slot)),
                std::pair(held, its_slot));
    }
  }
}

}  // namespace
}  // namespace octavo::test
