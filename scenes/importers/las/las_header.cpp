#include "scenes/importers/las/las_header.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/vec2.hpp>

#include "octree/base/error.h"
#include "octree/base/io/file_reader.h"

namespace octavo {
namespace {

using Short = std::uint16_t;

// By the format of the records. Those with an offset of 0 have no colour.
constexpr std::array<size_t, 11> kRecordBytes = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
constexpr std::array<size_t, 11> kColorOffsets = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};

// What matters here of the variable-length records. One that runs past its place ends the list.
struct Records {
  void read(const File& file, u64 position, u64 end, u32 count, bool are_extended) {
    constexpr u64 kMostContentBytes = 1 << 16;
    const u64 head_bytes = are_extended ? 60 : 54;
    FileReader reader(file);
    end = std::min(end, file.size());
    for (; count > 0 && position < end && head_bytes <= end - position; --count) {
      reader.position = position + 18;
      const auto kind = reader.take<Short>();
      const u64 bytes = are_extended ? reader.take<u64>() : reader.take<Short>();
      reader.position = position += head_bytes;
      if (bytes > end - position) return;
      if (bytes >= sizeof(Short) && bytes <= kMostContentBytes)
        note(kind, {reader.take(bytes), bytes});
      position += bytes;
    }
  }

  void note(Short kind, std::span<const u8> content) {
    constexpr Short kLaszip = 22204;
    constexpr Short kWithoutChunks = 1;
    constexpr Short kWellKnownText = 2112;
    constexpr Short kGeoKeys = 34735;
    // GTModelTypeGeoKey, with its one value in place: ModelTypeGeographic.
    constexpr std::array<Short, 4> kGeographicKey = {1024, 0, 1, 2};
    if (kind == kLaszip) has_chunks = load<Short>(content.data()) != kWithoutChunks;
    if (kind == kWellKnownText) {
      const std::string text(content.begin(), content.end());
      const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
      is_geographic = is_geographic || (!has("PROJC") && (has("GEOGCS[") || has("GEOGCRS[")));
    }
    for (size_t at = sizeof kGeographicKey;
         kind == kGeoKeys && at + sizeof kGeographicKey <= content.size();
         at += sizeof kGeographicKey)
      is_geographic = is_geographic || load<std::array<Short, 4>>(&content[at]) == kGeographicKey;
  }

  bool has_chunks = true;
  bool is_geographic = false;
};

// LASzip crashes unless the table of chunks, which follows the points, is there and of a sane size.
void expect_chunk_table(const File& file, u64 start) {
  const auto cut_short = [&] {
    return Error("{} is damaged or cut short: its table of chunks is missing", file.name());
  };
  if (start + 2 * sizeof(u64) > file.size()) throw cut_short();
  FileReader reader(file, start);
  u64 table = reader.take<u64>();
  // A writer that could not seek has put the table's place at the end.
  reader.position = file.size() - sizeof table;
  if (table == ~u64{0}) table = reader.take<u64>();
  if (table <= start || table > file.size() - sizeof table) throw cut_short();
  reader.position = table;
  const auto [version, chunk_count] = reader.take<std::array<u32, 2>>();
  if (version != 0 || chunk_count > table - start) throw cut_short();
}

// Degrees beside heights in metres would build into a needle. Some files have geographic keys over
// projected points, and others have no keys. `box` has each axis's high and low.
bool is_in_degrees(const Records& records, const glm::dvec3& scale,
                   const std::array<glm::dvec2, 3>& box) {
  const auto extent = [&](size_t axis) { return box[axis].x - box[axis].y; };
  const bool looks_geographic = std::max(scale.x, scale.y) <= scale.z / 100 &&
                                extent(2) > 20 * std::max(extent(0), extent(1));
  return (records.is_geographic || looks_geographic) && box[0].x <= 360 && box[0].y >= -180 &&
         box[1].x <= 90 && box[1].y >= -90;
}

}  // namespace

// The box in the header is often wrong, and is not used for the grid.
LasHeader::LasHeader(const File& file, Reporter& reporter) {
  FileReader reader(file);
  const auto field = [&]<typename T>(u64 position, T) {
    reader.position = position;
    return reader.take<T>();
  };
  if (file.size() < 4 || field(0, std::array<char, 4>{}) != std::array{'L', 'A', 'S', 'F'})
    throw Error("{} is not a LAS file: it does not begin with \"LASF\"", file.name());
  const auto version = field(24, std::array<u8, 2>{});
  format = field(104, u8{}) & 63U;
  if (version[0] != 1 || version[1] > 4 || format >= kRecordBytes.size())
    throw Error("{} is LAS {}.{} with records of format {}: 1.0 to 1.4 and 0 to 10 are supported",
                file.name(), version[0], version[1], format);
  is_compressed = field(104, u8{}) >= 64;
  start = field(96, u32{});
  record_bytes = field(105, std::uint16_t{});
  color_offset = kColorOffsets[format];
  scale = field(131, glm::dvec3{});
  offset = field(155, glm::dvec3{});
  if (record_bytes < kRecordBytes[format] || start < field(94, std::uint16_t{}) ||
      !std::isnormal(scale.x * scale.y * scale.z))
    throw Error(
        "{} is damaged: its header has a scale of 0, or records that do not fit their format",
        file.name());
  Records records;
  records.read(file, field(94, std::uint16_t{}), start, field(100, u32{}), false);
  if (version[1] == 4) records.read(file, field(235, u64{}), file.size(), field(243, u32{}), true);
  if (is_in_degrees(records, scale, field(179, std::array<glm::dvec2, 3>{})))
    throw Error(
        "{}: its points are in degrees of latitude and longitude: project them to metres first",
        file.name());
  count = version[1] == 4 && field(247, u64{}) > 0 ? field(247, u64{}) : field(107, u32{});
  const bool has_tail =
      (version[1] >= 3 && field(227, u64{}) > 0) || (version[1] == 4 && field(243, u32{}) > 0);
  if (is_compressed && count > 0 && records.has_chunks) expect_chunk_table(file, start);
  if (is_compressed) return;
  reader.position = start;
  reader.expect(count, record_bytes, "points");
  if (count > 0 || has_tail || reader.bytes_left() < record_bytes) return;
  count = reader.bytes_left() / record_bytes;
  reporter.warn(fmt::format("{}: its header counts no points, so all {} records are read",
                            file.name(), count));
}

}  // namespace octavo
