#include "renderer/batch/frame_names.h"

#include <fmt/core.h>

#include <set>

#include "octree/base/text/json.h"

namespace octavo {
namespace {

constexpr size_t kMaxNameBytes = 180;
// Readers of COLMAP's text split a line at these too.
constexpr std::array kUnicodeSpaces = {"\u0085", "\u00A0", "\u1680", "\u180E", "\u2000", "\u2001",
                                       "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
                                       "\u2008", "\u2009", "\u200A", "\u200B", "\u2028", "\u2029",
                                       "\u202F", "\u205F", "\u3000", "\uFEFF"};

std::string with_slashes(std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  return name;
}

// Only letters, digits, dashes, underscores and inner dots are left, so a name is never a path. The
// bytes of other alphabets stay.
std::string safe_name(std::string name) {
  constexpr std::array kImageExtensions = {".png", ".jpg",  ".jpeg", ".exr",
                                           ".tif", ".tiff", ".bmp",  ".webp"};
  const std::string extension = extension_of(name);
  if (std::find(kImageExtensions.begin(), kImageExtensions.end(), extension) !=
      kImageExtensions.end())
    name.resize(name.size() - extension.size());
  for (const std::string_view space : kUnicodeSpaces) {
    for (size_t at = 0; (at = name.find(space, at)) != std::string::npos;)
      name.replace(at, space.size(), 1, '_');
  }
  for (char& letter : name) {
    const auto byte = static_cast<u8>(letter);
    if (byte < 128 && std::isalnum(byte) == 0 && letter != '-' && letter != '.') letter = '_';
  }
  name.erase(0, name.find_first_not_of("._-"));
  // As JSON will have it: bytes that are not UTF-8 are replaced.
  return name.size() <= kMaxNameBytes ? Json::parse(json_text(name)).get<std::string>() : "";
}

}  // namespace

std::string numbered_name(size_t index, size_t count) {
  return fmt::format("frame_{:0{}}", index, std::max<size_t>(std::to_string(count - 1).size(), 5));
}

// Folders that all names share are dropped. Letter case does not tell names apart on every system.
void make_names_safe(std::vector<std::string>& names) {
  if (names.empty()) return;
  std::string shared = with_slashes(names[0]);
  for (std::string& name : names) {
    name = with_slashes(std::move(name));
    shared.erase(std::mismatch(shared.begin(), shared.end(), name.begin(), name.end()).first,
                 shared.end());
  }
  const size_t folder_length = shared.rfind('/') + 1;
  std::set<std::string> taken;
  for (size_t index = 0; index < names.size(); ++index) {
    std::string& name = names[index];
    name = safe_name(name.substr(folder_length));
    if (name.empty()) name = numbered_name(index, names.size());
    while (!taken.insert(lower_case(name)).second) name += fmt::format("_{}", index);
  }
}

}  // namespace octavo
