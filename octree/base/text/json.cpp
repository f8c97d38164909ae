#include "octree/base/text/json.h"

#include "octree/base/error.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/units.h"

namespace octavo {
namespace {

constexpr u64 kMaxFileBytes = kGiB;
// Copying and printing a value recurse.
constexpr int kMaxDepth = 64;

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_message(const Json::exception& failure) {
  constexpr size_t kMostBytes = 300;
  const std::string_view message = failure.what();
  return std::string(message.substr(message.find("] ") + 2, kMostBytes));
}

// Each value takes a node of the tree, and a long string is held four times while it is parsed.
u64 json_parsing_bytes(const File& file, u64 start, u64 size) {
  u64 values = 0;
  FileReader reader(file, start);
  for (u64 left = size; left > 0;) {
    const size_t count = std::min(left, 64 * kKiB);
    const u8* text = reader.take(count);
    values += static_cast<u64>(std::count_if(text, text + count, [](u8 letter) {
      return letter == ',' || letter == '{' || letter == '[';
    }));
    left -= count;
  }
  return 4 * size + 160 * values;
}

Json parse_json_object(std::string_view text, std::string_view name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw Error("{} is UTF-16 text: save it as UTF-8", name);
  Json value;
  try {
    value = Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& cause) {
    throw Error("{} is not valid JSON: {}", name, json_message(cause));
  }
  if (!value.is_object()) throw Error("{} is not a JSON object, in {{ and }}", name);
  std::vector<std::pair<const Json*, int>> open = {{&value, 0}};
  while (!open.empty()) {
    const auto [container, depth] = open.back();
    open.pop_back();
    if (depth > kMaxDepth) throw Error("{} is nested more than {} deep", name, kMaxDepth);
    for (const Json& item : *container) {
      if (item.is_structured()) open.emplace_back(&item, depth + 1);
    }
  }
  return value;
}

Json read_json_object(const Path& path) {
  const File file = File::open(path);
  if (file.size() > kMaxFileBytes)
    throw Error("{} is larger than the limit of {} for JSON", file.name(),
                format_bytes(kMaxFileBytes));
  std::string text(file.size(), '\0');
  file.read(0, writable_bytes_of(std::span(text)));
  return parse_json_object(text, file.name());
}

double json_number(const Json& value, std::string_view key) {
  if (!value.is_number()) throw Error("\"{}\" must be a number", key);
  return value.get<double>();
}

std::vector<double> json_numbers(const Json& value, std::string_view key, size_t count) {
  if (!value.is_array() || value.size() != count ||
      !std::all_of(value.begin(), value.end(), [](const Json& item) { return item.is_number(); })) {
    throw Error("\"{}\" must be a list of {} numbers", key, count);
  }
  return value.get<std::vector<double>>();
}

}  // namespace octavo
