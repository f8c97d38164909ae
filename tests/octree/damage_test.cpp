#include <unistd.h>

#include "octree/format/verify.h"
#include "tests/support/forgery.h"
#include "tests/support/meshes.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Damage : public testing::Test {
 protected:
  static Mesh litter() {
    Random random(7);
    return Mesh().add_litter(random, 12, 100);
  }
  [[nodiscard]] File handle() const { return {dup(file_.descriptor()), "scene.octavo"}; }

  static std::string fault_of(File file) {
    Reporter silent;
    return error_of([&] { verify(OctreeFile(std::move(file)), silent); });
  }
  // What a renderer would meet, which reads single pages.
  static std::string fault_of_page(const Forgery& forgery, u64 page) {
    std::vector<u64> words(PAGE_WORDS);
    return error_of([&] { OctreeFile(forgery.write()).read_page(page, PageWords(words)); });
  }

  File file_ = build(litter(), in_unit_voxels(100));
  Forgery forgery_{OctreeFile(handle())};
};

TEST_F(Damage, AnUntouchedForgeryIsSound) { EXPECT_EQ(fault_of(forgery_.write()), "no error"); }

TEST_F(Damage, EveryTruncationIsRefusedOnOpening) {
  for (auto size = static_cast<off_t>(file_.size()); size-- > 0;) {
    ASSERT_EQ(ftruncate(file_.descriptor(), size), 0);
    ASSERT_THAT(error_of([&] { OctreeFile{handle()}; }), HasSubstr("scene.octavo")) << size;
  }
}

TEST_F(Damage, AFlipInAnyByteIsFound) {
  Random random(8);
  for (u64 position = 0; position < file_.size(); ++position) {
    u8 byte = 0;
    file_.read(position, writable_object_bytes(byte));
    file_.write(position, object_bytes(static_cast<u8>(byte ^ 1 << random.whole(0, 7))));
    ASSERT_THAT(
        fault_of(handle()),
        HasSubstr(position < forgery_.header.first_page_position() ? "scene.octavo" : "page "))
        << position;
    file_.write(position, object_bytes(byte));
  }
  EXPECT_EQ(fault_of(handle()), "no error");
}

TEST_F(Damage, AddedBytesAreFound) {
  file_.write(file_.size(), object_bytes(u8{0}));
  EXPECT_THAT(fault_of(handle()), HasSubstr("too long"));
}

TEST_F(Damage, ANewerVersionAsksForAnUpgrade) {
  forgery_.header.version = kFormatVersion + 1;
  EXPECT_THAT(fault_of(forgery_.write()), ContainsRegex("format version 3.*upgrade"));
}

TEST_F(Damage, BadLinksAreRefusedWithThePage) {
  const u64 page = forgery_.first_page(1).number;
  const u64 sound = forgery_.first_link(1);
  const u64 slab = sound >> LINK_BITS << LINK_BITS;
  const std::vector<std::pair<u64, std::string>> cases = {
      {slab | forgery_.header.page_count * PAGE_WORDS, "links to page [0-9]+ of [0-9]+$"},
      {slab | page * PAGE_WORDS, "of level 1 links to page [0-9]+ of level 1"},
      {slab | (sound - slab + PAGE_WORDS - 1), "links past the cells"},
      {sound + 1, "out of sequence"},
      {sound - slab, "slab of cell 0 is impossible"}};
  for (const auto& [link, cause] : cases) {
    forgery_.first_link(1) = link;
    EXPECT_THAT(fault_of_page(forgery_, page),
                ContainsRegex(fmt::format("page {} is damaged.*{}", page, cause)));
  }
}

TEST_F(Damage, ATreeDeeperThanItsGridIsRefused) {
  forgery_.header.bulk_end = forgery_.header.resolution = {16, 16, 16};
  EXPECT_THAT(fault_of(forgery_.write()), HasSubstr("the root is damaged"));
}

TEST_F(Damage, StreamsThatDoNotMatchTheirCellsAreRefused) {
  const FilledPage& leaves = forgery_.first_page(0);
  const u32 records = forgery_.header.records();
  const std::vector<u8> stored = encode_page(leaves.cells, 0, records);
  const auto count = static_cast<u32>(leaves.cells.words.size());
  std::vector<u64> words(PAGE_WORDS);
  const auto fault = [&](u32 cell_count, u32 claimed_records) {
    return error_of([&] { decode_page(stored, 0, cell_count, claimed_records, PageWords(words)); });
  };
  EXPECT_EQ(fault(count, records), "no error");
  EXPECT_THAT(fault(count + 1, records), HasSubstr("cut short"));
  EXPECT_THAT(fault(count - 1, records), HasSubstr("does not match"));
  EXPECT_THAT(fault(count, RECORDS_PLAIN), HasSubstr("stream"));
  EXPECT_THAT(fault(PAGE_WORDS, records), HasSubstr("do not fit"));
}

TEST_F(Damage, AFullPageOfNoiseComesBack) {
  std::mt19937_64 random(file_.size());
  CellRun cells;
  while (cells.words.size() < PAGE_WORDS) cells.words.push_back(random());
  std::vector<u64> words(PAGE_WORDS);
  decode_page(encode_page(cells, 0, RECORDS_NONE), 0, PAGE_WORDS, RECORDS_NONE, PageWords(words));
  EXPECT_EQ(words, cells.words);
}

TEST_F(Damage, AChannelOfALaterReleaseIsPassedOverIfItsCodecIsKnown) {
  forgery_.header.add_channels(1U << (MAX_CHANNELS - 1));
  EXPECT_EQ(fault_of(forgery_.write()), "no error");
  forgery_.header.table.at(forgery_.header.channel_count - 1).codec = Channel::kSurfaceWords;
  EXPECT_THAT(fault_of(forgery_.write()), HasSubstr("header is damaged"));
}

TEST_F(Damage, VerifyFindsWhatNoSinglePageShows) {
  Forgery thin_slab = forgery_;
  thin_slab.first_link(1) |= u64{SLAB_FIELD_MAX} << (LINK_BITS + 2 * SLAB_FIELD_BITS);
  EXPECT_THAT(fault_of(thin_slab.write()), HasSubstr("outside the slab"));

  Forgery miscounted = forgery_;
  ++miscounted.header.voxel_count;
  EXPECT_THAT(fault_of(miscounted.write()), HasSubstr("the header says"));

  forgery_.header.bulk_end = forgery_.header.resolution = {65, 1, 1};
  EXPECT_THAT(fault_of(forgery_.write()), HasSubstr("outside the grid"));
}

}  // namespace
}  // namespace octavo::test
