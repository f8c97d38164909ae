#include "octree/base/error.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/text/text_blocks.h"
#include "scenes/importers/common/importers.h"

namespace octavo {
namespace {

// Pairs of a value and a count run through the grid with Y fastest, then Z, then X.
class BinvoxSource : public Source {
 public:
  explicit BinvoxSource(const Path& path) : path_(path) {
    const File file = File::open(path);
    FileReader reader(file, TextBlocks(file).position());
    if (!lower_case(trimmed(reader.take_line())).starts_with("#binvox"))
      throw Error("{} is not a binvox file: it does not begin with \"#binvox\"", file.name());
    for (u64 number = 2;; ++number) {
      const std::string line = reader.take_line();
      try {
        if (!parse_header_line(line)) break;
      } catch (const Error& cause) {
        throw Error("{}:{}: {}", file.name(), number, cause.what());
      }
    }
    if (sides_[0] == 0) throw Error("{}: its header has no \"dim\"", file.name());
    side_ = scale_.value_or(longest()) / longest();
    index_runs(reader, file.name());
  }

  [[nodiscard]] size_t point_block_count() const override { return starts_.size() - 1; }
  [[nodiscard]] std::optional<double> voxel_size() const override { return side_; }

  void read_points(size_t block, std::vector<Point>& points) const override {
    const File file = File::open(path_);
    FileReader reader(file, starts_[block].position);
    for (u64 cell = starts_[block].cell; reader.position < starts_[block + 1].position;) {
      const auto [value, count] = reader.take<std::array<u8, 2>>();
      for (u64 at = cell; value != 0 && at < cell + count; ++at) {
        const u64 row = at / sides_[2];
        const glm::dvec3 voxel(row / sides_[1], at % sides_[2], row % sides_[1]);
        points.push_back(
            {corner_ + (voxel + 0.5) * side_, DEFAULT_COLOR, NO_NORMAL, Point::kExactColor});
      }
      cell += count;
    }
  }

 private:
  struct Start {
    u64 position;
    u64 cell;
  };

  [[nodiscard]] double longest() const {
    return static_cast<double>(std::max({sides_[0], sides_[1], sides_[2]}));
  }

  // Returns false at the last.
  bool parse_header_line(std::string_view line) {
    const std::string keyword = lower_case(take_word(line));
    const auto number = [&] {
      const auto value = take_number(line);
      if (!value) throw Error("{} lacks a number", keyword);
      return *value;
    };
    if (keyword == "dim") {
      for (u64& side : sides_) {
        side = take_count(line, "dim");
        if (side < 1 || side > kMaxResolution)
          throw Error("a side has 1 to {} voxels, not {}", kMaxResolution, side);
      }
    } else if (keyword == "translate") {
      corner_ = glm::dvec3{number(), number(), number()};
    } else if (keyword == "scale") {
      scale_ = number();
      if (scale_ <= 0) throw Error("the scale must be above 0");
    }
    return keyword != "data";
  }

  void index_runs(FileReader& reader, std::string_view name) {
    const u64 total = sides_[0] * sides_[1] * sides_[2];
    reader.expect(divide_up(total, 255), 2, "runs or more");
    u64 cell = 0;
    u64 filled = kBlockPoints;
    while (cell < total) {
      const auto [value, count] = reader.take<std::array<u8, 2>>();
      if (value != 0 && (filled += count) > kBlockPoints) {
        starts_.push_back({reader.position - 2, cell});
        filled = count;
      }
      cell += count;
    }
    if (cell > total) throw Error("{} is damaged: its runs have more voxels than its grid", name);
    if (starts_.empty()) throw NoGeometry("{} has no filled voxels", name);
    starts_.push_back({reader.position, cell});
  }

  Path path_;
  std::array<u64, 3> sides_{};
  glm::dvec3 corner_{0};
  std::optional<double> scale_;
  double side_ = 1;
  std::vector<Start> starts_;
};

}  // namespace

std::unique_ptr<Source> open_binvox(const Path& path, Workspace& /*workspace*/) {
  return std::make_unique<BinvoxSource>(path);
}

}  // namespace octavo
