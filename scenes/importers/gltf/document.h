#pragma once

#include <map>

#include "octree/base/io/scalar.h"
#include "octree/base/text/json.h"
#include "octree/builder/input/source.h"
#include "octree/builder/input/workspace.h"

namespace octavo {

/// A glTF or GLB file: its JSON, and the bytes that that refers to. Buffers stay where they are,
/// and are read piece by piece. Errors do not name the file.
class GltfDocument {
 public:
  /// An accessor's elements, as numbers, a row of `width` after another.
  struct Values {
    [[nodiscard]] size_t count() const { return width == 0 ? 0 : numbers.size() / width; }
    /// The first three of a row.
    [[nodiscard]] glm::dvec3 vector(size_t row) const {
      return {numbers[row * width], numbers[row * width + 1], numbers[row * width + 2]};
    }
    void set_vector(size_t row, const glm::dvec3& value) {
      std::ranges::copy(std::array{value.x, value.y, value.z}, &numbers[row * width]);
    }

    size_t width = 0;
    std::vector<double> numbers;
  };

  /// Throws CapTooSmall unless its JSON fits the cap, with the largest piece that is decoded whole.
  GltfDocument(const Path& path, Workspace& workspace);

  [[nodiscard]] const Json& root() const { return root_; }
  /// Of one of the root's lists. Throws unless `index` is in range.
  [[nodiscard]] const Json& item(const char* list, const Json& index) const;
  /// The object of that name among the owner's extensions, or null.
  static const Json* extension(const Json& owner, const char* name);

  /// Throws if the accessor claims more than its buffer has.
  [[nodiscard]] u64 count_of(const Json& accessor_index) const;
  /// From the element `first` on, `most` at most. Normalised integers are scaled.
  Values read(const Json& accessor_index, u64 first = 0, u64 most = ~u64{0});
  /// Scales integers as the accessor says.
  static void normalise(const Json& accessor, std::span<double> numbers);
  std::vector<u8> read_view(const Json& view_index);
  /// Nothing if it is a file that is not there.
  std::optional<TextureMap> image(const Json& index);

  /// That were read, beside the document itself.
  std::vector<Path> files;

 private:
  // A range of a file or of scratch space.
  struct Bytes {
    void read(u64 position, std::span<u8> out) const;

    Path file;
    std::shared_ptr<Scratch> scratch;
    u64 start = 0;
    u64 size = 0;
  };

  Bytes find_json(const File& file);
  [[nodiscard]] u64 largest_piece_bytes() const;
  u64 largest_image_bytes();
  [[nodiscard]] std::optional<Bytes> resolve(const std::string& uri) const;
  Bytes range_in_buffer(const Json& view);
  const Bytes& view(const Json& index);
  Bytes decompressed(const Json& compression);
  void read_rows(const Json& place, Scalar type, size_t width, u64 first, std::span<double> out);
  void apply_sparse(const Json& accessor, u64 first, Values& values);

  Path path_;
  Workspace& workspace_;
  Json root_;
  std::optional<Bytes> binary_chunk_;
  std::map<const Json*, Bytes> opened_;  // buffers and views
  std::map<const Json*, std::optional<TextureMap>> images_;
};

/// A whole number that is not negative, or `otherwise` if the key is absent.
u64 gltf_count(const Json& owner, const char* key, std::optional<u64> otherwise = {});
/// A list that is empty if the key is absent.
const Json& gltf_list(const Json& owner, const char* key);

}  // namespace octavo
