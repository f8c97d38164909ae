#include "octree/base/images/image_reader.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <spng.h>
#include <stb_image_write.h>
#include <tiffio.h>
#include <webp/encode.h>

#include "octree/base/color.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;
using Pixels = std::vector<u32>;

constexpr int kWidth = 48;
constexpr int kHeight = 32;

// Four colours, in the quarters.
Pixels quarters(u32 alpha = 255) {
  constexpr std::array<u32, 4> kColors = {0x2020C0, 0x20C020, 0xC02020, 0x20C0C0};
  Pixels pixels;
  for (size_t at = 0; at < size_t{kWidth} * kHeight; ++at)
    pixels.push_back(kColors[at % kWidth * 2 / kWidth + at / kWidth * 2 / kHeight * 2] | alpha
                                                                                             << 24);
  return pixels;
}

Pixels read(const Path& path) {
  Pixels pixels;
  ImageReader("the image", path).read_rgba([&](std::span<const u32> row) {
    pixels.insert(pixels.end(), row.begin(), row.end());
  });
  return pixels;
}

// Each channel has the value that `light` gives for its name and the pixel.
void write_exr(const Path& path, const std::vector<std::string>& names,
               const std::function<float(const std::string&, size_t)>& light) {
  Imf::Header header(kWidth, kHeight);
  Imf::FrameBuffer buffer;
  std::vector<std::vector<float>> planes;
  for (const std::string& name : names) {
    std::vector<float>& plane = planes.emplace_back(size_t{kWidth} * kHeight);
    for (size_t at = 0; at < plane.size(); ++at) plane[at] = light(name, at);
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, plane.data(), header.dataWindow()));
  }
  Imf::OutputFile file(path.c_str(), header);
  file.setFrameBuffer(buffer);
  file.writePixels(kHeight);
}

void write_tiff(const Path& path, Pixels pixels, int orientation) {
  TIFF* file = TIFFOpen(path.c_str(), "w");
  for (const auto& [tag, value] : {std::pair<u32, int>(TIFFTAG_IMAGEWIDTH, kWidth),
                                   {TIFFTAG_IMAGELENGTH, kHeight},
                                   {TIFFTAG_SAMPLESPERPIXEL, 4},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                   {TIFFTAG_ROWSPERSTRIP, 5},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                                   {TIFFTAG_ORIENTATION, orientation}})
    TIFFSetField(file, tag, value);
  const std::uint16_t straight = EXTRASAMPLE_UNASSALPHA;
  TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, &straight);
  for (u32 y = 0; y < kHeight; ++y)
    TIFFWriteScanline(
        file, &pixels[size_t{orientation == ORIENTATION_TOPLEFT ? y : kHeight - 1 - y} * kWidth], y,
        0);
  TIFFClose(file);
}

std::string webp(const Pixels& pixels, int width, bool is_lossy) {
  u8* bytes = nullptr;
  const u8* rgba = bytes_of(std::span(pixels)).data();
  const int height = static_cast<int>(pixels.size()) / width;
  const size_t size = is_lossy ? WebPEncodeRGBA(rgba, width, height, 4 * width, 90, &bytes)
                               : WebPEncodeLosslessRGBA(rgba, width, height, 4 * width, &bytes);
  const std::unique_ptr<u8, void (*)(void*)> owner(bytes, WebPFree);
  return {bytes, bytes + size};
}

std::string interlaced_png(const Pixels& pixels) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context(spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free);
  spng_ihdr header{kWidth, kHeight, 8, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 0, 0, 1};
  spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1);
  spng_set_ihdr(context.get(), &header);
  spng_encode_image(context.get(), pixels.data(), 4 * pixels.size(), SPNG_FMT_PNG,
                    SPNG_ENCODE_FINALIZE);
  size_t size = 0;
  int code = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(
      spng_get_png_buffer(context.get(), &size, &code), std::free);
  return {static_cast<const char*>(bytes.get()), size};
}

class Images : public testing::Test {
 protected:
  void write_with_alpha(u32 alpha) {
    const Pixels pixels = quarters(alpha);
    stbi_write_png((folder_ / "a.png").c_str(), kWidth, kHeight, 4, pixels.data(), 0);
    stbi_write_tga((folder_ / "a.tga").c_str(), kWidth, kHeight, 4, pixels.data());
    folder_.write("interlaced.png", interlaced_png(pixels));
    folder_.write("exact.webp", webp(pixels, kWidth, false));
    write_tiff(folder_ / "down.tif", pixels, ORIENTATION_TOPLEFT);
    write_tiff(folder_ / "up.tif", pixels, ORIENTATION_BOTLEFT);
    write_exr(folder_ / "a.exr", {"R", "G", "B", "A"}, [&](const std::string& name, size_t at) {
      const Float4 light = Srgb::tables().to_linear(pixels[at]) + Float4{0, 0, 0, 1};
      return light[std::string_view("RGBA").find(name)] * static_cast<float>(alpha) / 255;
    });
  }

  void write_all() {
    write_with_alpha(255);
    const Pixels pixels = quarters();
    stbi_write_jpg((folder_ / "a.jpg").c_str(), kWidth, kHeight, 4, pixels.data(), 95);
    stbi_write_bmp((folder_ / "a.bmp").c_str(), kWidth, kHeight, 4, pixels.data());
    folder_.write("lossy.webp", webp(pixels, kWidth, true));
    std::string ppm = fmt::format("P6 {} {} 255 ", kWidth, kHeight);
    std::vector<Float4> light;
    for (const u32& pixel : pixels) {
      ppm.append(reinterpret_cast<const char*>(&pixel), 3);
      light.push_back(Srgb::tables().to_linear(pixel));
    }
    folder_.write("a.ppm", ppm);
    stbi_write_hdr((folder_ / "a.hdr").c_str(), kWidth, kHeight, 4,
                   reinterpret_cast<const float*>(light.data()));
  }

  TempFolder folder_;
};

TEST_F(Images, EveryFormatGivesTheSameRowsFromTheTop) {
  write_all();
  const Pixels expected = quarters();
  for (const std::string& name : folder_.names()) {
    const Pixels pixels = read(folder_ / name);
    ASSERT_EQ(pixels.size(), expected.size()) << name;
    for (const size_t at :
         {size_t{0}, size_t{kWidth - 1}, pixels.size() - kWidth, pixels.size() - 1}) {
      const Float4 error = unpack_bytes(pixels[at]) - unpack_bytes(expected[at]);
      EXPECT_LT(dot3(error, error), 50) << name << " " << at;
    }
  }
}

TEST_F(Images, AlphaIsStraight) {
  write_with_alpha(10);
  for (const std::string& name : folder_.names())
    EXPECT_TRUE(read(folder_ / name) == quarters(10)) << name;
}

// stb_image alone gives black for the missing part of some of these, and hangs on Radiance files.
TEST_F(Images, OneThatIsCutShortIsAnError) {
  write_all();
  for (const std::string& name : folder_.names()) {
    const std::string whole = read_file(folder_ / name);
    for (size_t size = 0; size + 4 < whole.size(); size += 1 + whole.size() / 200) {
      const Path cut = folder_.write("cut", whole.substr(0, size));
      EXPECT_THAT(error_of([&] { read(cut); }), HasSubstr("cannot read the image"))
          << name << " " << size;
    }
  }
}

TEST_F(Images, NoFlippedBitOfAPngGoesUnnoticed) {
  write_with_alpha(255);
  const std::string whole = read_file(folder_ / "a.png");
  constexpr size_t kEndChunkBytes = 12;
  for (size_t bit = 0; bit < 8 * (whole.size() - kEndChunkBytes); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    EXPECT_THAT(error_of([&] { read(folder_.write("b.png", damaged)); }), HasSubstr("b.png"))
        << bit;
  }
}

TEST_F(Images, AnExrKeepsItsSunAndIsFoundAmongLayers) {
  const auto first_light = [&](const std::vector<std::string>& channels) {
    write_exr(folder_ / "a.exr", channels, [](const std::string& name, size_t) {
      if (name.find("Albedo") != std::string::npos) return 0.F;
      return name.ends_with('R') ? 3e6F : 2.F;
    });
    glm::vec3 light(0);
    ImageReader("the image", folder_ / "a.exr").read_light([&](std::span<const glm::vec3> row) {
      light = row[0];
    });
    return light;
  };
  EXPECT_EQ(first_light({"R", "G", "B"}), glm::vec3(3e6, 2, 2));
  EXPECT_EQ(first_light({"V.Albedo.R", "V.Albedo.G", "V.Albedo.B", "V.Combined.R", "V.Combined.G",
                         "V.Combined.B", "V.Depth.Z"}),
            glm::vec3(3e6, 2, 2));
  EXPECT_EQ(first_light({"Y"}), glm::vec3(2));
  EXPECT_THAT(error_of([&] { first_light({"U", "V"}); }), HasSubstr("no layer"));
}

TEST_F(Images, ALargeWebpHasNoSeamBetweenItsBands) {
  constexpr int kSide = 4100;
  Pixels pixels(size_t{kSide} * kSide);
  for (size_t at = 0; at < pixels.size(); ++at)
    pixels[at] = 0xFF000000 | static_cast<u32>(at / kSide % 256);
  EXPECT_TRUE(read(folder_.write("a.webp", webp(pixels, kSide, false))) == pixels);
}

}  // namespace
}  // namespace octavo::test
