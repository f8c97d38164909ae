#include "octree/images/image_reader.h"

#include <stb_image_write.h>

#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;

// stb_image alone gives black for the missing part of some of these, and hangs on the last.
TEST(ImageReader, AnImageThatIsCutShortIsAnErrorInEveryFormat) {
  constexpr int kSide = 24;
  const TempFolder folder;
  std::vector<u8> bytes(size_t{3} * kSide * kSide);
  for (size_t at = 0; at < bytes.size(); ++at) bytes[at] = static_cast<u8>(200 + at / 9 % 20);
  const std::vector<float> floats(bytes.begin(), bytes.end());
  stbi_write_png((folder / "a.png").c_str(), kSide, kSide, 3, bytes.data(), 0);
  stbi_write_jpg((folder / "a.jpg").c_str(), kSide, kSide, 3, bytes.data(), 90);
  stbi_write_bmp((folder / "a.bmp").c_str(), kSide, kSide, 3, bytes.data());
  stbi_write_tga((folder / "a.tga").c_str(), kSide, kSide, 3, bytes.data());
  folder.write("a.ppm", "P6 24 24 255 " + std::string(bytes.begin(), bytes.end()));
  stbi_write_hdr((folder / "a.hdr").c_str(), kSide, kSide, 3, floats.data());

  for (const std::string& name : folder.names()) {
    EXPECT_GE(*ImageReader("the image", folder / name).read_rgba() & 255, 190U) << name;
    const std::string whole = read_file(folder / name);
    for (size_t size = 0; size + 4 < whole.size(); size += 7) {
      const Path cut = folder.write("cut", whole.substr(0, size));
      EXPECT_THAT(error_of([&] { ImageReader("the image", cut).read_rgba(); }),
                  HasSubstr("cannot read the image"))
          << name << " " << size;
    }
  }
}

}  // namespace
}  // namespace octavo::test
