#include "scenes/importers/point_text/column_guess.h"

#include <fmt/format.h>

#include <set>

#include "octree/base/error.h"

namespace octavo {
namespace {

// The finite values of one column.
struct Column {
  Column(const NumberRows& rows, size_t index) {
    for (const std::vector<double>& row : rows) {
      if (std::isfinite(row[index])) values.push_back(row[index]);
    }
    const std::set<double> distinct(values.begin(), values.end());
    distinct_count = distinct.size();
    if (values.empty()) return;
    least = *distinct.begin();
    most = *distinct.rbegin();
    is_whole =
        std::ranges::all_of(distinct, [](double value) { return value == std::floor(value); });
  }

  std::vector<double> values;
  size_t distinct_count = 0;
  double least = 0;
  double most = 0;
  bool is_whole = true;
};

using Three = std::span<const Column>;

// Pure red, green and blue are of unit length too, so some must lean.
bool are_normals(const NumberRows& rows, size_t column) {
  const auto all_rows = [&](const auto& test) {
    return std::ranges::all_of(rows, [&](const auto& row) {
      return test(glm::dvec3(row[column], row[column + 1], row[column + 2]));
    });
  };
  return all_rows([](const glm::dvec3& v) {
           return !(std::abs(glm::length(v) - 1) > 0.02) || v == glm::dvec3(0);
         }) &&
         !all_rows([](const glm::dvec3& v) { return v == glm::abs(glm::floor(v)); });
}

// Colours from 0 to 1 may overshoot now and then.
bool fit_a_color(Three parts) {
  const auto is_unit = [](const Column& part) {
    const auto outside =
        std::ranges::count_if(part.values, [](double v) { return v < 0 || v > 1; });
    return 20 * static_cast<size_t>(outside) <= part.values.size();
  };
  return std::ranges::all_of(parts, is_unit) || std::ranges::all_of(parts, [](const Column& part) {
           return part.is_whole && part.least >= 0 && part.most <= 65535;
         });
}

// A class or a return's number has a few small values, and an intensity has many. No colour is like
// that, nor does one have 16 bits in one part and 8 in another.
bool are_unlike(Three parts) {
  for (const Column& poor : parts) {
    for (const Column& rich : parts) {
      const bool is_label = poor.most <= 31 && rich.most > 63 &&
                            rich.distinct_count >= 4 * std::max<size_t>(poor.distinct_count, 2);
      if (poor.most >= 1 && (is_label || (poor.most <= 255 && rich.most > 1023))) return true;
    }
  }
  return false;
}

// Pearson's, or 0 if either is constant.
double correlation(const Column& a, const Column& b) {
  if (a.values.size() != b.values.size() || std::min(a.distinct_count, b.distinct_count) < 8)
    return 0;
  glm::dvec3 squares(0);
  glm::dvec2 mean(0);
  const auto at = [&](size_t row) { return glm::dvec2(a.values[row], b.values[row]); };
  for (size_t row = 0; row < a.values.size(); ++row)
    mean += at(row) / static_cast<double>(a.values.size());
  for (size_t row = 0; row < a.values.size(); ++row) {
    const glm::dvec2 offset = at(row) - mean;
    squares += glm::dvec3(offset * offset, offset.x * offset.y);
  }
  return squares.z / std::sqrt(squares.x * squares.y);
}

// Where among `extras` a colour may start. The parts of a real one rise and fall together, so a
// place where they clearly do so more than elsewhere is the only one.
std::vector<size_t> color_starts(std::span<const Column> extras, bool is_pts) {
  constexpr double kClearLead = 0.25;
  std::vector<size_t> starts;
  for (size_t start = 0; start + 3 <= extras.size(); ++start) {
    if (fit_a_color(extras.subspan(start, 3))) starts.push_back(start);
  }
  const auto has = [&](size_t start) { return std::ranges::count(starts, start) > 0; };
  if (is_pts && has(1)) return {1};
  const auto is_alpha = [](const Column& last) {
    return last.distinct_count == 1 && (last.most == 255 || last.most == 1);
  };
  if (extras.size() == 4 && has(0) && is_alpha(extras[3])) return {0};

  std::vector<size_t> likely = starts;
  std::erase_if(likely, [&](size_t start) { return are_unlike(extras.subspan(start, 3)); });
  if (likely.empty()) return starts;
  const auto agreement = [&](size_t start) {
    return std::min(correlation(extras[start], extras[start + 1]),
                    correlation(extras[start + 1], extras[start + 2]));
  };
  const double best = agreement(std::ranges::max(likely, {}, agreement));
  std::erase_if(likely,
                [&](size_t start) { return best > 0.5 && agreement(start) < best - kClearLead; });
  return likely;
}

PointColumns::Triple triple_from(size_t first) { return {first, first + 1, first + 2}; }

[[noreturn]] void refuse(std::span<const PointColumns> readings, size_t count) {
  std::vector<std::string> lists;
  for (const PointColumns& reading : readings) lists.push_back(reading.describe(count));
  throw Error("its columns could be {}: say which with --columns, or in a header line",
              fmt::join(lists, " or "));
}

// Eastings have six digits in most grids, and northings seven.
bool has_northing_first(const NumberRows& rows) {
  return rows[0][0] > 1e6 && rows[0][1] > 1e5 && rows[0][1] < 1e6;
}

PointColumns guess_from_x(const NumberRows& rows, size_t first, bool is_pts) {
  const size_t count = rows[0].size();
  PointColumns columns{triple_from(first), {}, {}, {}};
  size_t begin = 3;
  size_t end = count;
  if (count >= 6 && are_normals(rows, count - 3)) {
    columns.normal = triple_from(first + (end -= 3));
  } else if (count >= 6 && are_normals(rows, 3)) {
    columns.normal = triple_from(first + 3);
    begin += 3;
  }
  std::vector<Column> extras;
  for (size_t index = begin; index < end; ++index) extras.emplace_back(rows, index);
  const std::vector<size_t> starts = color_starts(extras, is_pts);
  std::vector<PointColumns> readings;
  for (const size_t start : starts) {
    readings.push_back(columns);
    readings.back().color = triple_from(first + begin + start);
    if (start > 0) readings.back().intensity = first + begin;
  }
  if (starts.empty() || are_unlike(std::span(extras).subspan(starts[0], 3))) {
    readings.push_back(columns);
    if (!extras.empty()) readings.back().intensity = first + begin;
  }
  if (readings.size() > 1) refuse(readings, first + count);
  return readings[0];
}

}  // namespace

// Numbers count up by one, or at least are whole and distinct beside coordinates that are not
// whole. The x of a raster counts up too, but its y stands still meanwhile.
bool begins_with_numbering(const NumberRows& rows) {
  if (rows[0].size() < 4) return false;
  const Column numbers(rows, 0);
  const Column x(rows, 1);
  const Column y(rows, 2);
  if (!numbers.is_whole || numbers.least < 0 || numbers.distinct_count < rows.size() ||
      x.distinct_count + y.distinct_count < 3 || rows.size() < 2)
    return false;
  size_t steps_of_one = 0;
  for (size_t row = 1; row < rows.size(); ++row)
    steps_of_one += size_t{rows[row][0] == rows[row - 1][0] + 1};
  const bool is_on_map = std::min(x.least, y.least) > 1e4;
  const bool is_raster = x.distinct_count == 1 && x.is_whole && !is_on_map;
  return !is_raster &&
         (is_on_map ? numbers.most < x.least || !x.is_whole
                    : rows.size() > 2 && (10 * steps_of_one >= 9 * (rows.size() - 1) ||
                                          (!x.is_whole && !y.is_whole)));
}

PointColumns guess_columns(const NumberRows& rows, size_t first, bool is_pts) {
  constexpr size_t kMostGuessedColumns = 24;
  const size_t count = first + rows[0].size();
  if (count > kMostGuessedColumns)
    throw Error("it has {} columns and no header: if its rows are points, name them with --columns",
                count);
  NumberRows rest = rows;
  if (begins_with_numbering(rows)) {
    for (std::vector<double>& row : rest) row.erase(row.begin());
    // Only coordinates on a map rule out that the numbers are an x.
    if (std::min(rest[0][0], rest[0][1]) < 1e4)
      refuse(std::array{PointColumns{triple_from(first + 1), {}, {}, {}},
                        PointColumns{triple_from(first), {}, {}, first + 3}},
             count);
    ++first;
  }
  const PointColumns columns = guess_from_x(rest, first, is_pts);
  // Surveyors' lists of named points come in either order.
  if (first > 0 && has_northing_first(rest)) {
    PointColumns swapped = columns;
    std::swap(swapped.position[0], swapped.position[1]);
    refuse(std::array{swapped, columns}, count);
  }
  return columns;
}

}  // namespace octavo
