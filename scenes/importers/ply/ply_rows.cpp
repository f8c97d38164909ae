#include "scenes/importers/ply/ply_rows.h"

#include <cmath>
#include <utility>

#include "octree/base/text/parse_lines.h"

namespace octavo {
namespace {

using Element = PlyHeader::Element;
using Visit = std::function<void(const Element&, PlyRow)>;

constexpr double kMaxListLength = 1 << 20;

size_t list_length(double count) {
  if (!(count >= 0 && count <= kMaxListLength) || count != std::floor(count))
    throw Error("a list has 0 to {} values, not {}", kMaxListLength, count);
  return static_cast<size_t>(count);
}

// Lists are a count and then their values. Values past the last property are ignored.
void split_row(const Element& element, std::span<const double> numbers,
               std::vector<std::span<const double>>& row) {
  row.clear();
  for (const PlyHeader::Property& property : element.properties) {
    const size_t lead = property.count_type ? 1 : 0;
    const size_t length = lead > 0 && !numbers.empty() ? list_length(numbers[0]) : 1;
    if (numbers.size() < lead + length)
      throw Error("this {} lacks its {}", element.name, quoted_text(property.name));
    row.push_back(numbers.subspan(lead, length));
    numbers = numbers.subspan(lead + length);
  }
}

struct NumberLines {
  void clear() {
    numbers.clear();
    lines.clear();
  }

  std::vector<double> numbers;
  std::vector<std::pair<u32, size_t>> lines;  // the index of each, and where its numbers end
};

void read_text(const File& file, const PlyHeader& header, Reporter& reporter, const Visit& visit) {
  auto element = header.elements.begin();
  u64 done = 0;
  const auto has_more = [&] {
    for (; element != header.elements.end() &&
           (done == element->count || element->properties.empty());
         done = 0)
      ++element;
    return element != header.elements.end();
  };
  const auto parse = [](NumberLines& block, std::string_view line, u32 index) {
    const size_t before = block.numbers.size();
    while (const auto number = take_number(line, true)) block.numbers.push_back(*number);
    if (block.numbers.size() > before) block.lines.emplace_back(index, block.numbers.size());
  };
  std::vector<std::span<const double>> row;
  const auto assemble = [&](const NumberLines& block, u64 first_line) {
    size_t start = 0;
    for (const auto& [index, end] : block.lines) {
      try {
        if (!has_more()) throw Error("there are more lines than the header's elements have");
        split_row(*element, std::span(block.numbers).subspan(start, end - start), row);
        visit(*element, row);
      } catch (const Error& cause) {
        throw Error("{}:{}: {}", file.name(), first_line + index, cause.what());
      }
      ++done;
      start = end;
    }
  };
  TextBlocks text(file, {.start = header.body_position});
  parse_lines<NumberLines>(text, header.line_count + 1, reporter, parse, assemble);
  if (has_more()) {
    throw Error("{} is cut short: it claims {} of the element {}, and has {}", file.name(),
                element->count, quoted_text(element->name), done);
  }
}

void read_binary_row(const PlyHeader& header, const Element& element, FileReader& reader,
                     std::vector<double>& numbers) {
  numbers.clear();
  for (const PlyHeader::Property& property : element.properties) {
    size_t length = 1;
    if (property.count_type) {
      length = list_length(numbers.emplace_back(
          header.value_at(reader.take(size_of(*property.count_type)), *property.count_type)));
    }
    const size_t size = size_of(property.type);
    const u8* bytes = reader.take(length * size);
    for (size_t at = 0; at < length; ++at)
      numbers.push_back(header.value_at(bytes + at * size, property.type));
  }
}

void read_binary(const File& file, const PlyHeader& header, Reporter& reporter,
                 const Visit& visit) {
  constexpr u64 kRowsPerReport = 1 << 16;
  reporter.begin_phase("reading " + Path(file.name()).filename().string(), file.size(), "bytes");
  FileReader reader(file, header.body_position);
  u64 reported = 0;
  std::vector<double> numbers;
  std::vector<std::span<const double>> row;
  for (const Element& element : header.elements) {
    for (u64 index = 0; index < element.count && !element.properties.empty(); ++index) {
      try {
        read_binary_row(header, element, reader, numbers);
        split_row(element, numbers, row);
        visit(element, row);
      } catch (const Error& cause) {
        throw Error("{}: {} {}: {}", file.name(), element.name, index, cause.what());
      }
      if (index % kRowsPerReport == 0)
        reporter.advance(reader.position - std::exchange(reported, reader.position));
    }
  }
}

}  // namespace

void for_each_ply_row(const File& file, const PlyHeader& header, Reporter& reporter,
                      const Visit& visit) {
  (header.encoding == PlyHeader::Encoding::kText ? read_text : read_binary)(file, header, reporter,
                                                                            visit);
}

}  // namespace octavo
