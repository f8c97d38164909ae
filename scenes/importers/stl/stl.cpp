#include <utility>

#include "octree/base/io/file_reader.h"
#include "octree/base/text/parse_lines.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/common/indexed_mesh.h"

namespace octavo {
namespace {

constexpr u64 kHeaderBytes = 84;
constexpr u64 kFacetBytes = 50;

// STL repeats a vertex in each facet. Joining those that were seen lately lets normals be smoothed.
class Welder {
 public:
  Welder(u64 file_bytes, IndexedMesh& mesh)
      : mesh_(mesh), seen_(std::bit_ceil(std::min(file_bytes / kFacetBytes + 1, kMostSeen))) {}

  void add_face(std::span<const glm::dvec3> positions, u32 color = MeshVertex::kNoColor) {
    corners_.clear();
    for (const glm::dvec3& position : positions)
      corners_.push_back({index_of(position + 0.0), kNoIndex, kNoIndex});
    mesh_.add_face(corners_, 0, color);
    if (fresh_.size() >= Source::kBlockTriangles) mesh_.vertices.append(std::exchange(fresh_, {}));
  }
  void finish() {
    mesh_.vertices.append(fresh_);
    mesh_.flush_faces();
  }

 private:
  static constexpr u64 kMostSeen = u64{1} << 19;
  // Four places for each hash, the latest first, so that few vertices push each other out.
  static constexpr size_t kWays = 4;
  struct Seen {
    glm::dvec3 position{0};
    u32 index = kNoIndex;
  };

  u32 index_of(const glm::dvec3& position) {
    u64 hash = 0;
    for (int axis = 0; axis < 3; ++axis)
      hash = (std::rotl(hash, 31) ^ std::rotl(std::bit_cast<u64>(position[axis]), 35)) *
             0x9E3779B97F4A7C15;
    const auto ways = std::span(seen_).subspan((hash >> 40) & (seen_.size() - 1) & ~(kWays - 1),
                                               std::min(kWays, seen_.size()));
    for (const Seen& way : ways) {
      if (way.index != kNoIndex && way.position == position) return way.index;
    }
    if (count_ == kNoIndex) throw Error("there are over {} vertices", kNoIndex);
    std::copy_backward(ways.begin(), ways.end() - 1, ways.end());
    ways[0] = {position, count_};
    fresh_.push_back({position});
    return count_++;
  }

  IndexedMesh& mesh_;
  std::vector<Seen> seen_;
  std::vector<MeshVertex> fresh_;
  std::vector<MeshCorner> corners_;
  u32 count_ = 0;
};

// Many binary files begin with "solid" too, but their count has a zero byte, and text has none.
bool is_binary(const File& file) {
  std::string start(kHeaderBytes + 4 * kFacetBytes, '\0');
  start.resize(file.read_some(0, writable_bytes_of(std::span(start))));
  if (start.size() < kHeaderBytes || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    return false;
  const u64 count = load<u32>(bytes_of(std::span<const char>(start)).data() + kHeaderBytes - 4);
  return file.size() == kHeaderBytes + count * kFacetBytes || start.find('\0') != std::string::npos;
}

// Two conventions keep a colour in a facet's last 16 bits, five for each part. Materialise's files
// say COLOR= in their header, with the colour of the facets that have none.
class FacetColors {
 public:
  explicit FacetColors(const File& file) {
    constexpr std::string_view kMark = "COLOR=";
    std::string header(kHeaderBytes - 4, '\0');
    file.read(0, writable_bytes_of(std::span(header)));
    if (const size_t at = header.find(kMark); at < header.size() - kMark.size() - 2)
      overall_ = load_value(&bytes_of(std::span<const char>(header))[at + kMark.size()]);
  }

  [[nodiscard]] u32 color_of(u32 bits) const {
    const auto part = [&](u32 shift) { return (bits >> shift & 31) / 31.0; };
    const bool has_top_bit = bits >> 15 != 0;
    // Programs that know nothing of colours write 0.
    if (overall_)
      return has_top_bit || bits == 0 ? *overall_ : pack_color(part(0), part(5), part(10));
    return has_top_bit ? pack_color(part(10), part(5), part(0)) : MeshVertex::kNoColor;
  }

 private:
  std::optional<u32> overall_;
};

void read_binary(const File& file, Welder& welder, Reporter& reporter) {
  FileReader reader(file, kHeaderBytes - 4);
  u64 count = reader.take<u32>();
  reader.expect(count, kFacetBytes, "facets");
  // Writers that stream leave the count at 0.
  if (count == 0) count = reader.bytes_left() / kFacetBytes;
  if (reader.bytes_left() >= (count + 1) * kFacetBytes)
    reporter.warn(fmt::format("{}: bytes after the last facet: {}", file.name(),
                              reader.bytes_left() - count * kFacetBytes));
  reporter.begin_phase("reading " + Path(file.name()).filename().string(), count, "facets");
  const FacetColors colors(file);
  for (u64 facet = 0; facet < count; ++facet) {
    const auto vectors = reader.take<std::array<glm::vec3, 4>>();
    const std::array<glm::dvec3, 3> corners = {vectors[1], vectors[2], vectors[3]};
    if (!std::isfinite(glm::dot(corners[0] + corners[1] + corners[2], glm::dvec3(1))))
      throw Error("{}: facet {} has a coordinate that is not finite", file.name(), facet);
    welder.add_face(corners, colors.color_of(reader.take<std::uint16_t>()));
    if (facet % Source::kBlockTriangles == 0) reporter.advance(Source::kBlockTriangles);
  }
}

struct TextBlock {
  void clear() {
    vertices.clear();
    loop_ends.clear();
    ends_solid.reset();
  }
  void parse(std::string_view line, u32 index) {
    const std::string keyword = lower_case(take_word(line));
    constexpr std::array kIgnored = {"facet", "outer",    "endfacet", "",
                                     "solid", "endsolid", "end",      "color"};
    if (!keyword.empty())
      ends_solid =
          keyword == "endsolid" || (keyword == "end" && lower_case(take_word(line)) == "solid");
    if (keyword == "vertex") {
      glm::dvec3& vertex = vertices.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        const auto number = take_number(line);
        if (!number) throw Error("a vertex needs 3 coordinates, and this has {}", axis);
        vertex[axis] = *number;
      }
    } else if (keyword == "endloop") {
      loop_ends.emplace_back(index, vertices.size());
    } else if (std::find(kIgnored.begin(), kIgnored.end(), keyword) == kIgnored.end()) {
      throw Error("{} is not a word of STL", quoted_text(keyword));
    }
  }

  std::vector<glm::dvec3> vertices;
  std::vector<std::pair<u32, size_t>> loop_ends;  // the line of each, and the vertices before it
  std::optional<bool> ends_solid;                 // whether its last line does, if it has one
};

void read_text(const File& file, Welder& welder, Reporter& reporter) {
  std::vector<glm::dvec3> loop;
  bool has_ended = true;
  const auto assemble = [&](const TextBlock& block, u64 first_line) {
    has_ended = block.ends_solid.value_or(has_ended);
    auto next = block.vertices.begin();
    for (const auto& [line, end] : block.loop_ends) {
      const auto last = block.vertices.begin() + static_cast<std::ptrdiff_t>(end);
      loop.insert(loop.end(), std::exchange(next, last), last);
      if (loop.size() < 3 || loop.size() > 4)
        throw Error("{}:{}: a facet has 3 vertices, and this has {}", file.name(),
                    first_line + line, loop.size());
      welder.add_face(loop);
      loop.clear();
    }
    loop.insert(loop.end(), next, block.vertices.end());
    if (loop.size() > 4)
      throw Error("{}: a facet after line {} has no endloop", file.name(), first_line);
  };
  TextBlocks text(file);
  parse_lines<TextBlock>(text, 1, reporter, std::mem_fn(&TextBlock::parse), assemble);
  if (!loop.empty()) throw Error("{} is cut short: it ends inside a facet", file.name());
  if (!has_ended) throw Error("{} is cut short: it does not end in endsolid", file.name());
}

}  // namespace

std::unique_ptr<Source> open_stl(const Path& path, Workspace& workspace) {
  const File file = File::open(path);
  auto mesh = std::make_unique<IndexedMesh>(workspace.scratch);
  mesh->face_materials.resize(1);
  mesh->up = 2;
  Welder welder(file.size(), *mesh);
  (is_binary(file) ? read_binary : read_text)(file, welder, workspace.reporter);
  welder.finish();
  if (mesh->block_count() == 0) throw NoGeometry("{} has no facets", file.name());
  return mesh;
}

}  // namespace octavo
