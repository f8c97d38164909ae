#include "renderer/session/film.h"
#include "tests/support/rendering.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;

Image draw(Session& session, const Camera& camera) {
  Image image;
  session.render({&camera, 1}, [&](const TilePixels& tile) { image.paste(tile); });
  return image;
}

Image fresh(const ImageSettings& settings, const Camera& camera,
            const OctreeFile& file = busy_scene()) {
  return render(file, {camera}, settings).images[0];
}

Image without_sums(Image image) {
  image.planes[kFilmPlane].clear();
  return image;
}

class Sessions : public testing::Test {
 protected:
  Session open(const RenderLimits& limits) {
    return {busy_scene(), test_device(), settings_, limits, silent_};
  }

  Reporter silent_;
  ImageSettings settings_ = test_settings(Shading::kLit, 1, {60, 45});
  Camera view_ = busy_views()[0];
};

TEST_F(Sessions, ChangedSettingsGiveWhatANewSessionWouldAndLoadNoPage) {
  const std::vector<std::function<void(ImageSettings&)>> changes = {
      [](ImageSettings& settings) { settings.lighting.sun = glm::dvec3(-1, 1, 0); },
      [](ImageSettings& settings) { settings.exposure_stops = 1; },
      [](ImageSettings& settings) {
        settings.size = {150, 90};
      },
      [](ImageSettings& settings) { settings.samples = 40; },
      [](ImageSettings& settings) { settings.has_gbuffer = settings.is_high_range = true; },
      [](ImageSettings& settings) {
        settings = test_settings(Shading::kFlat, 1, {20, 30});
      }};
  for (const RenderLimits& limits : {resident(), paged({}), paged(3 * kMiB)}) {
    Session session = open(limits);
    ImageSettings settings = settings_;
    for (const auto& change : changes) {
      change(settings);
      session.configure(settings);
      EXPECT_TRUE(draw(session, view_) == fresh(settings, view_));
      EXPECT_LE(session.stats().device_bytes, limits.device_bytes.value_or(~u64{0}));
    }
    if (limits.device_bytes) continue;
    const u64 pages = session.stats().pages_loaded;
    settings = settings_;
    changes[0](settings);
    session.configure(settings);
    draw(session, view_);
    EXPECT_EQ(session.stats().pages_loaded, pages);
  }
}

TEST_F(Sessions, OneServesFileAfterFileInsideItsBudget) {
  const OctreeFile ball(build(Mesh().add_sphere(glm::dvec3(512), 400, 8), at_resolution(100)));
  for (const u64 budget : {3 * kMiB, kGiB}) {
    RenderLimits limits;
    limits.device_bytes = budget;
    Session session = open(limits);
    for (const OctreeFile* file : {&ball, &busy_scene(), &ball}) {
      session.open(*file);
      EXPECT_TRUE(draw(session, view_) == fresh(settings_, view_, *file));
      EXPECT_LE(session.stats().device_bytes, budget);
    }
  }
}

TEST_F(Sessions, PassesGiveTheBytesOfAllSamplesAtOnce) {
  settings_.has_gbuffer = true;
  for (const Shading shading : {Shading::kLit, Shading::kPath}) {
    settings_.shading = shading;
    Session session = open(shading == Shading::kLit ? paged(2 * kMiB) : resident());
    Film film;
    for (const std::vector<u32>& passes : {std::vector<u32>{4, 4, 4, 4}, {1, 2, 35, 0}}) {
      film.clear();
      ImageSettings whole = settings_;
      whole.samples = 0;
      for (const u32 samples : passes) {
        film.refine(session, settings_, view_, samples);
        whole.samples += samples;
        EXPECT_TRUE(without_sums(film.image()) == fresh(whole, view_)) << whole.samples;
      }
    }
  }
}

TEST_F(Sessions, AFilmOutlivesAChangeOfExposureAlone) {
  Session session = open({});
  Film film;
  film.refine(session, settings_, view_, 4);
  settings_.exposure_stops = 1;
  film.refine(session, settings_, view_, 0);
  settings_.samples = 4;
  EXPECT_TRUE(without_sums(film.image()) == fresh(settings_, view_));
  settings_.seed = 1;
  film.refine(session, settings_, view_, 2);
  EXPECT_EQ(film.samples(), 2U);
  film.refine(session, settings_, busy_views()[1], 3);
  EXPECT_EQ(film.samples(), 3U);
  EXPECT_THAT(error_of([&] { film.refine(session, settings_, view_, 0); }),
              HasSubstr("1 sample or more"));
  EXPECT_THAT(error_of([&] { film.refine(session, settings_, view_, ~0U); }), HasSubstr("at most"));
}

// Asks to stop when it first hears of progress.
class Stopper : public Reporter {
 public:
  void advance(u64 /*amount*/) override {
    if (is_armed) source.request_stop();
  }

  std::stop_source source;
  bool is_armed = false;
};

TEST_F(Sessions, CancellingEndsWithTheLaunchAndKeepsPagesAndSamples) {
  Stopper stopper;
  Session session(busy_scene(), test_device(), settings_, paged({}), stopper);
  Film film;
  film.refine(session, settings_, view_, 4);
  const RenderStats before = session.stats();
  stopper.is_armed = true;
  EXPECT_THROW(film.refine(session, settings_, view_, 10000, stopper.source.get_token()),
               Cancellation);
  EXPECT_EQ(session.stats().launches, before.launches + 1);
  film.refine(session, settings_, view_, 0);
  EXPECT_LT(session.stats().pages_loaded, before.pages_loaded * 3 / 2);
  film.refine(session, settings_, view_, 4);
  settings_.samples = 8;
  EXPECT_TRUE(without_sums(film.image()) == fresh(settings_, view_));
}

TEST_F(Sessions, AnExceptionFromTheCallerCostsNoPage) {
  Session session = open(resident());
  EXPECT_EQ(error_of([&] {
              session.render(busy_views(), [](const TilePixels&) { throw Error("mine"); });
            }),
            "mine");
  EXPECT_TRUE(draw(session, view_) == fresh(settings_, view_));
  EXPECT_EQ(session.stats().pages_loaded, busy_scene().header().page_count);
}

TEST(Recycler, ReusesWhatIsLargeEnoughAndNeverPassesItsAllowance) {
  Random random(1);
  Recycler<u64> recycler;
  int made = 0;
  const auto take = [&](u64 bytes) {
    return recycler.take(bytes, [&] { return ++made, std::make_unique<u64>(bytes); });
  };
  for (int owner = 0; owner < 2000; ++owner) {
    std::vector<u64> sizes(static_cast<size_t>(random.whole(1, 6)));
    for (u64& size : sizes) size = static_cast<u64>(random.whole(1, 100));
    const u64 needed = std::accumulate(sizes.begin(), sizes.end(), u64{0});
    const Allowance allowance{needed, needed + static_cast<u64>(random.whole(0, 200))};
    for (const bool is_again : {false, true}) {
      made = 0;
      recycler.restart(allowance);
      for (const u64 size : sizes) {
        ASSERT_GE(take(size), size);
        ASSERT_LE(recycler.held_bytes(), allowance.most_bytes);
      }
      ASSERT_TRUE(!is_again || made == 0);
    }
  }
}

}  // namespace
}  // namespace octavo::test
