#include "tests/support/temp_folder.h"

#include <stb_image_write.h>

#include <fstream>

#include "octree/base/error.h"

namespace octavo::test {

TempFolder::TempFolder() {
  std::string pattern = (std::filesystem::temp_directory_path() / "octavo-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw_system_error("create", pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TempFolder::write(const Path& name, std::string_view content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

Path TempFolder::write_png(const Path& name, int side,
                           const std::function<u32(int, int)>& texel) const {
  std::vector<u32> texels;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) texels.push_back(texel(x, y));
  }
  Path path = write(name, "");
  stbi_write_png(path.c_str(), side, side, 4, texels.data(), 0);
  return path;
}

std::vector<std::string> TempFolder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

std::string read_file(const Path& path) {
  const File file = File::open(path);
  std::string content(file.size(), '\0');
  file.read(0, writable_bytes_of(std::span(content)));
  return content;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& failure) {
    return failure.what();
  } catch (const SystemFailure& failure) {
    return failure.what();
  }
  return "no error";
}

}  // namespace octavo::test
