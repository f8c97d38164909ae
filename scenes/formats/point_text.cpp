#include "scenes/formats/point_columns.h"
#include "scenes/importers.h"
#include "scenes/parse_lines.h"
#include "scenes/tally.h"

namespace octavo {
namespace {

constexpr size_t kJudgedRows = 1000;
// A header may have units or a count below it.
constexpr size_t kKeptTitles = 3;

bool is_comment(std::string_view line) {
  return line.find_first_not_of(",;\" \t") == std::string_view::npos || line[0] == '#' ||
         line[0] == '%' || line.starts_with("//");
}

// What the start of the file tells about the rest.
struct Table {
  Table(const File& file, Reporter& reporter) {
    TextBlocks text(file);
    std::vector<std::vector<double>> rows;
    std::vector<std::string> titles;
    u64 number = 0;
    for (std::string block; rows.empty() && !named_ && text.next(block);) {
      Lines lines(block, false);
      for (std::string_view line; rows.size() < kJudgedRows && !named_ && lines.next(line);) {
        line = trimmed(line);
        ++number;
        if (first_row > 0 || begins(line, titles, file.name())) {
          if (first_row == 0) {
            start = text.position() - block.size() + static_cast<u64>(line.data() - block.data());
            first_row = number;
          }
          add_row(line, rows);
        } else if (!line.empty()) {
          if (titles.size() == kKeptTitles) titles.erase(titles.begin());
          titles.emplace_back(line);
        }
      }
    }
    if (first_row == 0)
      throw NoGeometry("{} has no points: no line has three numbers", file.name());
    if (named_) return;
    columns = PointColumns::judged(rows, extension_of(file.name()) == ".pts");
    row_size = rows[0].size();
    const std::string meaning = columns.describe(row_size);
    if (row_size > 3 && meaning != "x y z r g b")
      reporter.note(
          fmt::format("{}: its columns are read as {}; a header line can name them otherwise",
                      file.name(), meaning));
  }

  Delimiting delimiting;
  PointColumns columns;
  u64 start = 0;        // of the first row
  u64 first_row = 0;    // its line
  size_t row_size = 0;  // the numbers in it, if no header names them
  std::string header;

 private:
  // Rows may begin with a label only if a header says so.
  bool begins(std::string_view line, std::span<const std::string> titles, std::string_view name) {
    const auto way = is_comment(line) ? std::nullopt : Delimiting::of_row(line);
    if (!way) return false;
    delimiting = *way;
    way->split(line, fields_);
    for (const std::string& title : titles) {
      try {
        const auto found = PointColumns::named(title, delimiting);
        if (!found || std::ranges::max(found->position) >= fields_.size()) continue;
        columns = *found;
      } catch (const Error& cause) {
        throw Error("{}: {}", name, cause.what());
      }
      header = title;
      named_ = true;
    }
    return named_ || Delimiting::number(fields_[0]);
  }

  void add_row(std::string_view line, std::vector<std::vector<double>>& rows) {
    delimiting.split(line, fields_);
    std::vector<double> row;
    while (row.size() < fields_.size() && Delimiting::number(fields_[row.size()]))
      row.push_back(Delimiting::number(fields_[row.size()]).value_or(0));
    if (rows.empty() || row.size() == rows[0].size()) rows.push_back(row);
  }

  bool named_ = false;
  std::vector<std::string_view> fields_;
};

struct Block {
  void clear() {
    points.clear();
    skipped = {};
  }

  void parse(const Table& table, std::string_view line, u32 index) {
    line = trimmed(line);
    if (is_comment(line) || line == table.header) return;
    table.delimiting.split(line, fields);
    try {
      points.push_back(point_of(table));
    } catch (const Error&) {
      const size_t first = table.columns.position[0];
      const bool is_count =
          fields.size() == 1 && fields[0].find_first_not_of("0123456789") == std::string_view::npos;
      const bool is_row =
          !fields.empty() &&
          fields[std::min(first, fields.size() - 1)].find_first_of("0123456789+-.") == 0;
      if (is_count) return;
      if (is_row) throw;
      skipped.add(line, index);
    }
  }

  [[nodiscard]] RawPoint point_of(const Table& table) const {
    const PointColumns& columns = table.columns;
    if (fields.size() < columns.needed_count())
      throw Error("a point needs {} values here, and this has {}", columns.needed_count(),
                  fields.size());
    if (table.row_size > 0 && fields.size() > table.row_size &&
        Delimiting::number(fields[table.row_size]))
      throw Error("this has more numbers than the {} of the first point", table.row_size);
    const auto value = [&](size_t column) {
      const auto number = Delimiting::number(fields[column]);
      if (!number) throw Error("{} is not a number", quoted_text(fields[column]));
      return *number;
    };
    const auto vector = [&](const PointColumns::Triple& at) {
      return glm::dvec3{value(at[0]), value(at[1]), value(at[2])};
    };
    RawPoint point{vector(columns.position)};
    if (columns.normal) point.normal = normal_or_none(vector(*columns.normal));
    if (columns.color) {
      point.values = vector(*columns.color);
    } else if (columns.intensity) {
      point.values.x = static_cast<float>(value(*columns.intensity));
    }
    return point;
  }

  std::vector<RawPoint> points;
  SkippedLines skipped;
  std::vector<std::string_view> fields;
};

}  // namespace

std::unique_ptr<Source> open_point_text(const Path& path, Workspace& workspace) {
  const File file = File::open(path);
  const Table table(file, workspace.reporter);
  auto cloud = std::make_unique<PointList>(workspace.scratch, 2);
  Tally skipped;
  const auto assemble = [&](const Block& block, u64 first_line) {
    block.skipped.add_to(skipped, first_line);
    cloud->append(block.points);
  };
  TextBlocks text(file, {.start = table.start});
  parse_lines<Block>(
      text, table.first_row, workspace.reporter,
      [&](Block& block, std::string_view line, u32 index) { block.parse(table, line, index); },
      assemble);
  skipped.report(workspace.reporter, file.name(), "lines skipped");
  cloud->kind = table.columns.kind();
  cloud->white = white_for(cloud->largest_value());
  return cloud;
}

}  // namespace octavo
