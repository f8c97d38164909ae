#include "octree/base/error.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/io/parallel.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/common/point_list.h"
#include "scenes/importers/common/record_cloud.h"
#include "scenes/importers/las/las_header.h"
#include "scenes/importers/las/laszip.h"

namespace octavo {
namespace {

using Color = std::array<std::uint16_t, 3>;

constexpr u32 kUpAxis = 2;
constexpr size_t kIntensityOffset = 12;
constexpr size_t kFlagsOffset = 15;

// `flags` and `extended_class` are the two bytes from kFlagsOffset in a record.
RawPoint point_of(const LasHeader& header, const std::array<std::int32_t, 3>& at,
                  const Color& values, u32 flags, u32 extended_class) {
  constexpr u32 kLowNoise = 7;
  constexpr u32 kHighNoise = 18;
  RawPoint point{glm::dvec3(at[0], at[1], at[2]) * header.scale + header.offset,
                 {values[0], values[1], values[2]}};
  const u32 point_class = header.is_extended() ? extended_class : flags & 31;
  if (point_class == kLowNoise || point_class == kHighNoise) point.leave_out(Point::kNoise);
  if ((flags & (header.is_extended() ? 4U : 128U)) != 0) point.leave_out(Point::kWithheld);
  return point;
}

// Many files have bytes in their 16-bit colours, or nothing at all.
float white_of(const ColorRange& range) { return std::max(range.white(), 255.0F); }

class LasCloud : public RecordCloud {
 public:
  // A few blocks from all over the file tell the colours' range, unless they are all black.
  LasCloud(const Path& path, const LasHeader& header)
      : RecordCloud(path, header.start, header.count, header.record_bytes), header_(header) {
    constexpr size_t kJudgedBlocks = 16;
    const size_t step = divide_up(point_block_count(), kJudgedBlocks);
    for (size_t first = 0; header.color_offset > 0 && first < step && range_.is_all_black();
         ++first) {
      for (size_t block = first; block < point_block_count(); block += step) {
        for_each_record(block, [&](const u8* record) {
          const auto [red, green, blue] = load<Color>(record + header.color_offset);
          range_.add(glm::vec3(red, green, blue));
        });
      }
    }
  }

  [[nodiscard]] u32 up_axis() const override { return kUpAxis; }

  void read_points(size_t block, std::vector<Point>& points) const override {
    const Point::Kind kind = range_.is_all_black() ? Point::kIntensity : Point::kColor;
    const size_t values = range_.is_all_black() ? kIntensityOffset : header_.color_offset;
    for_each_record(block, [&, white = white_of(range_)](const u8* record) {
      points.push_back(point_of(header_, load<std::array<std::int32_t, 3>>(record),
                                load<Color>(record + values), record[kFlagsOffset],
                                record[kFlagsOffset + 1])
                           .cooked(kind, white));
    });
  }

 private:
  LasHeader header_;
  ColorRange range_;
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
          point_of(header, record.position, wants_colors ? record.color : Color{record.intensity},
                   header.is_extended() ? u32{record.extended_flags} >> 4 : record.class_and_flags,
                   record.extended_class);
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
  cloud->white = white_of(cloud->color_range());
  return cloud;
}

}  // namespace

std::unique_ptr<Source> open_las(const Path& path, Workspace& workspace) {
  const LasHeader header(File::open(path), workspace.reporter);
  if (header.count == 0) throw NoGeometry("{} has no points", path.string());
  if (!header.is_compressed) return std::make_unique<LasCloud>(path, header);
  if (header.color_offset > 0) {
    if (auto cloud = decompress(path, header, true, workspace);
        !cloud->color_range().is_all_black())
      return cloud;
  }
  return decompress(path, header, false, workspace);
}

}  // namespace octavo
