#include "octree/error.h"
#include "octree/io/file_reader.h"
#include "octree/io/parallel.h"
#include "scenes/formats/laszip.h"
#include "scenes/importers.h"
#include "scenes/point_list.h"
#include "scenes/record_cloud.h"

namespace octavo {
namespace {

using Color = std::array<std::uint16_t, 3>;

constexpr u32 kUpAxis = 2;
constexpr size_t kIntensityOffset = 12;
// By the format of the records. Those with an offset of 0 have no colour.
constexpr std::array<size_t, 11> kRecordBytes = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
constexpr std::array<size_t, 11> kColorOffsets = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};

// LASzip crashes unless the table of chunks, which follows the points, is there and of a sane size.
void expect_chunk_table(const File& file, u64 start, u64 header_bytes, u32 record_count) {
  constexpr std::uint16_t kLaszipRecord = 22204;
  constexpr std::uint16_t kWithoutChunks = 1;
  const auto cut_short = [&] {
    return Error("{} is damaged or cut short: its table of chunks is missing", file.name());
  };
  if (start + 2 * sizeof(u64) > file.size()) throw cut_short();
  FileReader reader(file, header_bytes);
  for (; record_count > 0 && reader.position < start; --record_count) {
    reader.position += 18;
    const auto [kind, bytes] = reader.take<std::array<std::uint16_t, 2>>();
    const u64 content = reader.position += 32;
    if (kind == kLaszipRecord && reader.take<std::uint16_t>() == kWithoutChunks) return;
    reader.position = content + bytes;
  }
  reader.position = start;
  u64 table = reader.take<u64>();
  // A writer that could not seek has put the table's place at the end.
  reader.position = file.size() - sizeof table;
  if (table == ~u64{0}) table = reader.take<u64>();
  if (table <= start || table > file.size() - sizeof table) throw cut_short();
  reader.position = table;
  const auto [version, chunk_count] = reader.take<std::array<u32, 2>>();
  if (version != 0 || chunk_count > table - start) throw cut_short();
}

// Degrees beside heights in metres would build into a needle. `box` has each axis's high and low.
bool is_in_degrees(const glm::dvec3& scale, const std::array<glm::dvec2, 3>& box) {
  const auto extent = [&](size_t axis) { return box[axis].x - box[axis].y; };
  return std::max(scale.x, scale.y) <= scale.z / 100 && box[0].x <= 360 && box[0].y >= -180 &&
         box[1].x <= 90 && box[1].y >= -90 && extent(2) > 20 * std::max(extent(0), extent(1));
}

// The box in the header is often wrong, and is not used for the grid.
struct LasHeader {
  LasHeader(const File& file, Reporter& reporter) {
    FileReader reader(file);
    const auto field = [&]<typename T>(u64 position, T) {
      reader.position = position;
      return reader.take<T>();
    };
    if (file.size() < 4 || field(0, std::array<char, 4>{}) != std::array{'L', 'A', 'S', 'F'})
      throw Error("{} is not a LAS file: it does not begin with \"LASF\"", file.name());
    const auto version = field(24, std::array<u8, 2>{});
    const size_t format = field(104, u8{}) & 63U;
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
    if (is_in_degrees(scale, field(179, std::array<glm::dvec2, 3>{})))
      throw Error(
          "{}: its points are in degrees of latitude and longitude: project them to metres first",
          file.name());
    count = version[1] == 4 && field(247, u64{}) > 0 ? field(247, u64{}) : field(107, u32{});
    const bool has_tail =
        (version[1] >= 3 && field(227, u64{}) > 0) || (version[1] == 4 && field(243, u32{}) > 0);
    if (is_compressed && count > 0)
      expect_chunk_table(file, start, field(94, std::uint16_t{}), field(100, u32{}));
    if (is_compressed) return;
    reader.position = start;
    reader.expect(count, record_bytes, "points");
    if (count > 0 || has_tail || reader.bytes_left() < record_bytes) return;
    count = reader.bytes_left() / record_bytes;
    reporter.warn(fmt::format("{}: its header counts no points, so all {} records are read",
                              file.name(), count));
  }

  [[nodiscard]] RawPoint point(const std::array<std::int32_t, 3>& at, const Color& values) const {
    return {glm::dvec3(at[0], at[1], at[2]) * scale + offset, {values[0], values[1], values[2]}};
  }

  bool is_compressed = false;
  u64 start = 0;
  u64 count = 0;
  size_t record_bytes = 0;
  size_t color_offset = 0;
  glm::dvec3 scale{1};
  glm::dvec3 offset{0};
};

// Many files have bytes in their 16-bit colours, or nothing at all.
float white_of(unsigned brightest) { return brightest > 255 ? 65535 : 255; }

class LasCloud : public RecordCloud {
 public:
  LasCloud(const Path& path, const LasHeader& header)
      : RecordCloud(path, header.start, header.count, header.record_bytes), header_(header) {
    for (size_t block = 0;
         header.color_offset > 0 && brightest_ <= 255 && block < point_block_count(); ++block) {
      for_each_record(block, [&](const u8* record) {
        for (const unsigned part : load<Color>(record + header.color_offset)) brightest_ |= part;
      });
    }
  }

  [[nodiscard]] u32 up_axis() const override { return kUpAxis; }

  void read_points(size_t block, std::vector<Point>& points) const override {
    const Point::Kind kind = brightest_ > 0 ? Point::kColor : Point::kIntensity;
    const size_t values = brightest_ > 0 ? header_.color_offset : kIntensityOffset;
    for_each_record(block, [&, white = white_of(brightest_)](const u8* record) {
      points.push_back(
          header_.point(load<std::array<std::int32_t, 3>>(record), load<Color>(record + values))
              .cooked(kind, white));
    });
  }

 private:
  LasHeader header_;
  unsigned brightest_ = 0;
};

// Each thread has a reader of its own, and takes chunks of LASzip's usual size.
std::unique_ptr<PointList> decompress(const Path& path, const LasHeader& header, bool wants_colors,
                                      Workspace& workspace) {
  constexpr u64 kChunkPoints = 50'000;
  auto cloud = std::make_unique<PointList>(workspace.scratch, kUpAxis);
  struct Slot {
    u64 first = 0;
    std::vector<RawPoint> points;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::vector<std::unique_ptr<LazReader>> readers(thread_count());
  u64 chunk = 0;
  const auto read = [&](size_t slot) {
    std::unique_ptr<LazReader>& reader = readers[thread_index()];
    if (!reader) reader = std::make_unique<LazReader>(path);
    auto& [first, points] = slots[slot];
    points.resize(std::min(kChunkPoints, header.count - first));
    for (size_t at = 0; at < points.size(); ++at) {
      const LazReader::Record& record = reader->read(first + at);
      points[at] =
          header.point(record.position, wants_colors ? record.color : Color{record.intensity});
    }
  };
  const auto append = [&](size_t slot) {
    cloud->append(slots[slot].points);
    workspace.reporter.advance(slots[slot].points.size());
  };
  workspace.reporter.begin_phase("reading " + path.filename().string(), header.count, "points");
  run_pipeline(
      [&](size_t slot) { return (slots[slot].first = kChunkPoints * chunk++) < header.count; },
      {{Stage::kParallel, read}, {Stage::kInOrder, append}});
  cloud->kind = wants_colors ? Point::kColor : Point::kIntensity;
  cloud->white = white_of(static_cast<unsigned>(cloud->largest_value()));
  return cloud;
}

}  // namespace

std::unique_ptr<Source> open_las(const Path& path, Workspace& workspace) {
  const LasHeader header(File::open(path), workspace.reporter);
  if (header.count == 0) throw NoGeometry("{} has no points", path.string());
  if (!header.is_compressed) return std::make_unique<LasCloud>(path, header);
  if (header.color_offset > 0) {
    if (auto cloud = decompress(path, header, true, workspace); cloud->largest_value() > 0)
      return cloud;
  }
  return decompress(path, header, false, workspace);
}

}  // namespace octavo
