// A libFuzzer target for the importers. The first byte of an input picks a small sound file, and
// the rest are edits to it, four bytes each, so no corpus is needed.
#include <fstream>

#include "tests/support/meshes.h"
#include "tests/support/samples.h"

namespace octavo::test {
namespace {

void edit(std::string& text, std::span<const u8, 4> how) {
  const size_t at = (how[2] + size_t{256} * how[3]) % (text.size() + 1);
  const auto letter = static_cast<char>(how[1]);
  const int kind = how[0] % 8;
  if (kind <= 2) text.replace(at, 1, 1, letter);
  if (kind == 3) text.replace(at, 4, 4, letter);
  if (kind == 4) text.insert(at, 1 + how[0] / 8 % 12, letter);
  if (kind == 5) text.erase(at, how[1]);
  if (kind == 6) text.insert(at, text.substr(at, how[1]));
  if (kind == 7) text.resize(at);
}

void try_edits(const Sample& sample, std::span<const u8> edits) {
  if (sample.name.ends_with(".laz")) return;  // LASzip parses these, and leaks when it refuses
  const Path path = std::filesystem::current_path() / sample.name;
  sample.write(path, 3);
  const File file = File::open(path);
  std::string text(file.size(), '\0');
  file.read(0, writable_bytes_of(std::span(text)));
  for (; edits.size() >= 4; edits = edits.subspan(4)) edit(text, edits.first<4>());
  std::ofstream(path, std::ios::binary) << text;
  BuildRequest request = request_for(path, at_resolution(16));
  request.threads = 1;
  Reporter silent;
  (void)build_temporary(
      request, path.parent_path(), [](auto) {}, silent);
}

}  // namespace
}  // namespace octavo::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const auto& samples = octavo::test::samples();
  try {
    if (size > 0) octavo::test::try_edits(samples[data[0] % samples.size()], {data + 1, size - 1});
  } catch (const octavo::Error&) {
    return 0;  // a refusal is the right answer
  }
  return 0;
}
