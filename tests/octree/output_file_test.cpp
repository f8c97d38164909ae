#include "octree/base/io/output_file.h"

#include <sys/file.h>

#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutputFile, ReplacesOnlyOnCommit) {
  const TempFolder folder;
  const Path path = folder.write("out", "earlier");
  OutputFile(path).append("abandoned");
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_THAT(folder.names(), ElementsAre("out"));

  OutputFile output(path);
  output.append("later");
  output.commit();
  EXPECT_EQ(read_file(path), "later");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST(OutputFile, KeepsALinkAndThePermissionsOfWhatItReplaces) {
  const TempFolder folder;
  fs::permissions(folder.write("target", "earlier"),
                  fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", folder / "link");
  OutputFile output(folder / "link");
  output.append("later");
  output.commit();
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "target"), "later");
  EXPECT_EQ(fs::status(folder / "target").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST(OutputFile, RefusesFoldersAndInputsUnderAnyName) {
  const TempFolder folder;
  EXPECT_THAT(error_of([&] { OutputFile{folder.path()}; }), HasSubstr("not a regular file"));
  fs::create_hard_link(folder.write("input", "mesh"), folder / "alias");
  EXPECT_THAT(error_of([&] {
                OutputFile(folder / "alias").refuse_to_replace(std::array{folder / "input"});
              }),
              HasSubstr("would overwrite the input"));
}

TEST(OutputFile, OnlyHiddenFilesThatNoProcessHoldsAreAbandoned) {
  const TempFolder folder;
  for (const char* name : {".octavo-0123456789abcdef", ".octavo-lock", ".octavo-my-own-settings1"})
    folder.write(name, "");
  const File held = File::open(folder.write(".octavo-aaaaaaaaaaaaaaaa", ""));
  ASSERT_EQ(flock(held.descriptor(), LOCK_EX), 0);
  OutputFile::remove_abandoned(folder.path());
  EXPECT_THAT(folder.names(),
              ElementsAre(".octavo-aaaaaaaaaaaaaaaa", ".octavo-lock", ".octavo-my-own-settings1"));
}

}  // namespace
}  // namespace octavo::test
