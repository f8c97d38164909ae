#include "scenes/importers/gltf/encodings.h"

#include <meshoptimizer.h>

#include <utility>

#include "octree/base/error.h"
#include "octree/base/text/words.h"

namespace octavo {

void decode_base64(std::string_view text, Scratch& out) {
  static constexpr auto kValues = [] {
    constexpr std::string_view kDigits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<u8, 256> values{};
    for (size_t at = 0; at < kDigits.size(); ++at)
      values[static_cast<u8>(kDigits[at])] = static_cast<u8>(at + 1);
    return values;
  }();
  std::vector<u8> bytes;
  u32 bits = 0;
  u32 count = 0;
  for (const char letter : text.substr(0, text.find('='))) {
    const u32 value = kValues[static_cast<u8>(letter)];
    if (value == 0) throw Error("a data URI is not base64");
    bits = bits << 6 | (value - 1);
    if ((count += 6) >= 8) bytes.push_back(static_cast<u8>(bits >> (count -= 8)));
    if (bytes.size() == kMiB) out.append(std::exchange(bytes, {}));
  }
  out.append(bytes);
}

std::string without_escapes(std::string uri) {
  for (size_t at = 0; (at = uri.find('%', at)) != std::string::npos && at + 2 < uri.size(); ++at) {
    if (std::isxdigit(static_cast<u8>(uri[at + 1])) != 0 &&
        std::isxdigit(static_cast<u8>(uri[at + 2])) != 0)
      uri.replace(at, 3, 1, static_cast<char>(std::stoi(uri.substr(at + 1, 2), nullptr, 16)));
  }
  return uri;
}

// meshoptimizer asserts what it needs of the stride and the count.
void decode_meshopt(const Json& compression, std::span<const u8> packed, size_t count,
                    size_t stride, u8* out) {
  const std::string mode = compression.at("mode");
  const std::string filter = compression.value("filter", "NONE");
  const bool is_index = stride == 2 || stride == 4;
  int code = -1;
  if (mode == "ATTRIBUTES" && stride % 4 == 0)
    code = meshopt_decodeVertexBuffer(out, count, stride, packed.data(), packed.size());
  if (mode == "TRIANGLES" && is_index && count % 3 == 0)
    code = meshopt_decodeIndexBuffer(out, count, stride, packed.data(), packed.size());
  if (mode == "INDICES" && is_index)
    code = meshopt_decodeIndexSequence(out, count, stride, packed.data(), packed.size());
  if (code != 0) throw Error("a buffer view's meshopt data is damaged, or of a newer version");
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8))
    return meshopt_decodeFilterOct(out, count, stride);
  if (filter == "QUATERNION" && stride == 8) return meshopt_decodeFilterQuat(out, count, stride);
  if (filter == "EXPONENTIAL" && stride % 4 == 0)
    return meshopt_decodeFilterExp(out, count, stride);
  if (filter != "NONE")
    throw Error("the meshopt filter {} does not suit its data", quoted_text(filter));
}

}  // namespace octavo
