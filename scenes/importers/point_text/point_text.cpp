#include "scenes/importers/point_text/point_text.h"

#include "octree/base/text/parse_lines.h"
#include "octree/base/text/tally.h"
#include "scenes/importers/point_text/point_table.h"

namespace octavo {
namespace {

// The name of a row that a spreadsheet adds.
bool is_total(std::string_view name) {
  constexpr std::array kNames = {"total", "totals", "grand total", "sum", "mean", "average"};
  return !name.empty() && name[0] >= 'A' &&
         std::ranges::find(kNames, lower_case(name)) != kNames.end();
}

struct Block {
  void clear() {
    points.clear();
    skipped = {};
  }

  void parse(const PointTable& table, std::string_view line, u32 index) {
    line = trimmed(line);
    if (is_comment(line) || line == table.header) return;
    table.delimiting.split(line, fields);
    if (table.columns.position[0] > 0 && is_total(fields[0])) return skipped.add(line, index);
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

  [[nodiscard]] RawPoint point_of(const PointTable& table) const {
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
    if (columns.normal) point.set_normal(normal_or_none(vector(*columns.normal)));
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
  return open_point_table(path, std::nullopt, workspace);
}

std::unique_ptr<Source> open_point_table(const Path& path,
                                         const std::optional<PointColumns>& columns,
                                         Workspace& workspace) {
  const File file = File::open(path);
  const PointTable table(file, columns, workspace.reporter);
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
  cloud->white = cloud->color_range().white();
  return cloud;
}

}  // namespace octavo
