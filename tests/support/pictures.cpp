#include "tests/support/pictures.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <stb_image.h>

#include <cstring>
#include <sstream>

#include "octree/base/error.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

void read_exr(const Path& path, Picture& picture) {
  Imf::InputFile file(path.c_str());
  picture.size = {file.header().dataWindow().max.x + 1, file.header().dataWindow().max.y + 1};
  std::vector<const char*> names = {"Y", "R", "G", "B", "A"};
  std::erase_if(names, [&](const char* name) {
    return file.header().channels().findChannel(name) == nullptr;
  });
  picture.channels = names.size();
  picture.values.resize(static_cast<size_t>(picture.size.x * picture.size.y) * names.size());
  Imf::FrameBuffer slices;
  for (size_t index = 0; index < names.size(); ++index)
    slices.insert(names[index], Imf::Slice::Make(Imf::FLOAT, &picture.values[index],
                                                 file.header().dataWindow(), 4 * names.size()));
  file.setFrameBuffer(slices);
  file.readPixels(0, picture.size.y - 1);
}

void read_npy(const Path& path, Picture& picture) {
  const std::string bytes = read_file(path);
  std::istringstream shape(bytes.substr(bytes.find("'shape': (") + 10, 40));
  char separator = 0;
  picture.channels = 1;
  shape >> picture.size.y >> separator >> picture.size.x >> separator;
  if (separator == ',') shape >> picture.channels;
  picture.values.resize(static_cast<size_t>(picture.size.x * picture.size.y) * picture.channels);
  const size_t start = bytes.find('\n') + 1;
  if (bytes.size() != start + 4 * picture.values.size())
    throw Error("{} has the wrong length", path.string());
  std::memcpy(picture.values.data(), &bytes[start], bytes.size() - start);
}

void read_with_stb(const Path& path, Picture& picture) {
  int channels = 0;
  const std::unique_ptr<std::uint16_t, void (*)(void*)> samples(
      stbi_load_16(path.c_str(), &picture.size.x, &picture.size.y, &channels, 0), stbi_image_free);
  if (!samples) throw Error("cannot read {}", path.string());
  picture.channels = static_cast<size_t>(channels);
  picture.values.assign(samples.get(),
                        samples.get() + std::ptrdiff_t{picture.size.x} * picture.size.y * channels);
  if (stbi_is_16_bit(path.c_str()) != 0) return;
  for (float& value : picture.values) value /= 257;
}

}  // namespace

Picture::Picture(const Path& path) {
  if (extension_of(path) == ".exr") {
    read_exr(path, *this);
  } else if (extension_of(path) == ".npy") {
    read_npy(path, *this);
  } else {
    read_with_stb(path, *this);
  }
}

}  // namespace octavo::test
