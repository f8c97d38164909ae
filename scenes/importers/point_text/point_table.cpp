#include "scenes/importers/point_text/point_table.h"

#include <map>

#include "octree/base/text/text_blocks.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/point_text/column_guess.h"

namespace octavo {
namespace {

constexpr size_t kJudgedRows = 1000;
// A header may have units or a count below it.
constexpr size_t kKeptTitles = 3;

// A line with three numbers in a row.
struct Row {
  Row(std::string_view line, Delimiting way, u64 at, u64 number)
      : delimiting(way), position(at), line_number(number) {
    std::vector<std::string_view> fields;
    way.split(line, fields);
    for (const std::string_view field : fields) values.push_back(Delimiting::number(field));
    const auto is_number = [](std::optional<double> value, bool = true) {
      return value.has_value();
    };
    const auto numbers = std::search_n(values.begin(), values.end(), 3, true, is_number);
    first = static_cast<size_t>(numbers - values.begin());
    end = static_cast<size_t>(std::find_if_not(numbers, values.end(), is_number) - values.begin());
  }

  [[nodiscard]] bool has(const PointColumns& columns) const {
    return std::ranges::all_of(
        columns.position, [&](size_t column) { return column < values.size() && values[column]; });
  }

  Delimiting delimiting;
  u64 position;
  u64 line_number;
  std::vector<std::optional<double>> values;
  size_t first;  // of those numbers, and the ones that follow them
  size_t end;
};

// ESRI's, GRASS's and Surfer's grids are rows of heights, under lines that name their size.
void refuse_if_grid(std::string_view title) {
  const std::string keyword = lower_case(take_word(title));
  for (const char* mark : {"ncols", "nrows", "cellsize", "north:", "dsaa"}) {
    if (keyword == mark)
      throw Error(
          "it is a grid of heights, not a list of points: convert it with `gdal_translate -of "
          "XYZ`");
  }
}

struct Line {
  std::string text;
  u64 position;
  u64 number;
};

// The first rows of the file, and the last titles above them.
struct Start {
  explicit Start(const File& file) {
    TextBlocks text(file);
    u64 number = 0;
    for (std::string block; rows.size() < kJudgedRows && text.next(block);) {
      Lines lines(block, false);
      for (std::string_view line; rows.size() < kJudgedRows && lines.next(line);) {
        line = trimmed(line);
        ++number;
        if (line.empty()) continue;
        const u64 position =
            text.position() - block.size() + static_cast<u64>(line.data() - block.data());
        const auto way = is_comment(line) ? std::nullopt : Delimiting::of_row(line);
        // A title may hold three numbers too, as in "Origin 0 0 0", but it does not begin with
        // them.
        const bool is_in_table =
            rows.size() > kKeptTitles || (!rows.empty() && rows.back().first == 0);
        if (way) rows.emplace_back(line, *way, position, number);
        if (is_in_table) continue;
        if (titles.size() == 3 * kKeptTitles) titles.erase(titles.begin());
        titles.push_back({std::string(line), position, number});
      }
    }
  }

  std::vector<Row> rows;
  std::vector<Line> titles;  // and the first few rows
};

// A first row that has lost a number must not pass for a title.
bool looks_like(const Row& row, std::string_view line) {
  std::vector<std::string_view> fields;
  row.delimiting.split(line, fields);
  return !is_comment(line) && fields.size() == row.values.size() &&
         std::ranges::count_if(fields, [](std::string_view field) {
           return Delimiting::number(field).has_value();
         }) >= 2;
}

NumberRows numbers_of(std::span<const Row> rows, size_t first, size_t end) {
  NumberRows numbers;
  for (const Row& row : rows) {
    if (row.first > first || row.end != end) continue;
    numbers.emplace_back();
    for (size_t column = first; column < end; ++column)
      numbers.back().push_back(row.values[column].value_or(0));
  }
  return numbers;
}

// Drops the rows that are titles, and returns the first column that has a number in all others.
// Names of points are often numbers themselves.
size_t first_numeric_column(std::vector<Row>& rows) {
  const auto unlabelled = std::ranges::find(rows, 0U, &Row::first);
  if (unlabelled != rows.end()) {
    const size_t end = unlabelled->end;
    const auto is_named = [&](const Row& row) { return row.first > 0 && row.end == end; };
    const auto named_count = static_cast<size_t>(std::ranges::count_if(rows, is_named));
    if (2 * named_count <= rows.size() &&
        (named_count == 0 || !begins_with_numbering(numbers_of(rows, 0, end)))) {
      rows.erase(rows.begin(), unlabelled);
      return 0;
    }
  }
  std::map<size_t, size_t> rows_by_end;
  for (const Row& row : rows) ++rows_by_end[row.end];
  const size_t end =
      std::ranges::max_element(rows_by_end, {}, [](const auto& one) { return one.second; })->first;
  rows.erase(rows.begin(), std::ranges::find(rows, end, &Row::end));
  return std::ranges::max(rows, {}, [&](const Row& row) { return row.end == end ? row.first : 0; })
      .first;
}

// R writes no name over its column of row names.
std::optional<PointColumns> columns_named_in(const std::string& title, std::span<const Row> rows) {
  const Row& row = rows[rows.size() / 2];
  std::vector<std::string_view> names;
  row.delimiting.split(title, names);
  const bool lacks_first_name =
      !is_comment(title) && names.size() + 1 == row.values.size() &&
      (row.first == 1 || (row.first == 0 && begins_with_numbering(numbers_of(rows, 0, row.end))));
  return PointColumns::named(
      lacks_first_name ? fmt::format("row{}{}", row.delimiting.separator, title) : title,
      row.delimiting);
}

}  // namespace

bool is_comment(std::string_view line) {
  return line.find_first_not_of(",;\" \t") == std::string_view::npos || line[0] == '#' ||
         line[0] == '%' || line.starts_with("//");
}

PointTable::PointTable(const File& file, const std::optional<PointColumns>& given,
                       Reporter& reporter) {
  auto [rows, titles] = Start(file);
  if (rows.empty()) throw NoGeometry("{} has no points: no line has three numbers", file.name());
  // Returns false if no row has numbers in those columns.
  const auto take = [&, &rows = rows, &titles = titles](const PointColumns& chosen) {
    const auto row = std::ranges::find_if(rows, [&](const Row& one) { return one.has(chosen); });
    if (row == rows.end()) return false;
    columns = chosen;
    delimiting = row->delimiting;
    start = row->position;
    first_row = row->line_number;
    const auto earliest =
        std::ranges::find_if(titles, [&](const Line& line) { return looks_like(*row, line.text); });
    if (earliest != titles.end() && earliest->position < start) {
      start = earliest->position;
      first_row = earliest->number;
    }
    return true;
  };
  try {
    for (const Line& title : titles) refuse_if_grid(title.text);
    if (given) {
      if (!take(*given)) throw Error("no line has numbers where --columns has x, y and z");
      return;
    }
    for (const Line& title : titles) {
      const auto named = columns_named_in(title.text, rows);
      if (named && take(*named)) header = title.text;
    }
    if (!header.empty()) return;
    const size_t first = first_numeric_column(rows);
    row_size = rows[0].end;
    take(guess_columns(numbers_of(rows, first, row_size), first,
                       extension_of(file.name()) == ".pts"));
  } catch (const Error& cause) {
    throw Error("{}: {}", file.name(), cause.what());
  }
  if (const std::string list = columns.describe(row_size); list != "x,y,z" && list != "x,y,z,r,g,b")
    reporter.note(fmt::format("{}: it is read as with --columns {}", file.name(), list));
}

}  // namespace octavo
