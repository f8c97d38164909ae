#include "scenes/importers/vox/vox_scene.h"

#include <algorithm>
#include <map>
#include <set>

#include "octree/base/error.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/text/words.h"

namespace octavo {
namespace {

using Dictionary = std::map<std::string, std::string>;

constexpr size_t kMaxDepth = 256;
constexpr u64 kMaxVisits = 8 * VoxScene::kMaxInstances;

// Six levels of each of red, green and blue without black, then ramps of those and of grey.
std::array<u32, 256> default_palette() {
  std::array<u32, 256> palette{};
  for (u32 at = 0; at < 215; ++at)
    palette[at + 1] = 0x33 * ((5 - at / 36) | (5 - at / 6 % 6) << 8 | (5 - at % 6) << 16);
  size_t next = 216;
  for (const u32 hue : {0x000011U, 0x001100U, 0x110000U, 0x111111U}) {
    for (const u32 level : {14U, 13U, 11U, 10U, 8U, 7U, 5U, 4U, 2U, 1U})
      palette[next++] = hue * level;
  }
  return palette;
}

struct GraphNode {
  glm::dmat3 rotation{1};
  glm::dvec3 translation{0};
  std::vector<u32> children;
  std::optional<u32> model;
  std::optional<u32> layer;
  bool is_hidden = false;
};

// Two bits each give the columns of the first two rows, and one bit each the rows' signs.
glm::dmat3 rotation_of(u32 bits) {
  const std::array columns = {bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)};
  if (columns[0] == columns[1] || columns[0] > 2 || columns[1] > 2)
    throw Error("{} is not a rotation", bits);
  glm::dmat3 rotation(0);
  for (u32 row = 0; row < 3; ++row)
    rotation[static_cast<int>(columns[row])][static_cast<int>(row)] =
        (bits >> (4 + row) & 1) != 0 ? -1 : 1;
  return rotation;
}

double number_in(std::string_view text) {
  return std::clamp(take_number(text).value_or(0), -0x1p31, 0x1p31);
}

class ChunkReader {
 public:
  ChunkReader(const File& file, VoxScene& scene) : reader_(file, 8), scene_(scene) {
    while (reader_.bytes_left() > 0) {
      const auto name = reader_.take<std::array<char, 4>>();
      const u32 size = reader_.take<u32>();
      const u32 children_size = reader_.take<u32>();
      reader_.expect(u64{size} + children_size, 1, "bytes in a chunk");
      const u64 end = reader_.position + size;
      read_chunk({name.data(), name.size()});
      if (reader_.position > end)
        throw Error("a {} chunk is longer than it says", quoted_text({name.data(), name.size()}));
      reader_.position = end;
    }
  }

  void walk() {
    if (nodes_.empty() && !scene_.models.empty())
      scene_.instances.push_back({0, glm::dmat3(1), glm::dvec3(0)});
    if (!nodes_.empty()) visit(0, glm::dmat3(1), glm::dvec3(0));
  }

 private:
  std::string text() {
    const u32 size = reader_.take<u32>();
    return {reinterpret_cast<const char*>(reader_.take(size)), size};
  }

  Dictionary dictionary() {
    Dictionary entries;
    for (u32 count = reader_.take<u32>(); count > 0; --count) {
      const std::string key = text();
      entries[key] = text();
    }
    return entries;
  }

  // Of a list whose items each end in a dictionary, the one of the earliest frame.
  std::pair<u32, Dictionary> first_frame(bool has_numbers) {
    std::optional<std::pair<u32, Dictionary>> first;
    for (u32 count = reader_.take<u32>(); count > 0; --count) {
      std::pair<u32, Dictionary> frame{has_numbers ? reader_.take<u32>() : 0, dictionary()};
      if (!first || number_in(frame.second["_f"]) < number_in(first->second["_f"])) first = frame;
    }
    if (!first) throw Error("a node has no frames");
    return *first;
  }

  void read_node(std::string_view name) {
    GraphNode& node = nodes_[reader_.take<u32>()] = {};
    node.is_hidden = dictionary()["_hidden"] == "1";
    if (name == "nSHP") {
      node.model = first_frame(true).first;
    } else if (name == "nGRP") {
      for (u32 count = reader_.take<u32>(); count > 0; --count)
        node.children.push_back(reader_.take<u32>());
    } else {
      const auto [child, reserved, layer] = reader_.take<std::array<u32, 3>>();
      node.children = {child};
      node.layer = layer;
      Dictionary frame = first_frame(false).second;
      if (frame.contains("_r"))
        node.rotation =
            rotation_of(static_cast<u32>(static_cast<std::int64_t>(number_in(frame["_r"]))));
      std::string_view offset = frame["_t"];
      for (int axis = 0; axis < 3; ++axis)
        node.translation[axis] = std::floor(number_in(take_word(offset)));
    }
  }

  void read_chunk(std::string_view name) {
    if (name == "SIZE") {
      scene_.models.push_back({reader_.take<glm::uvec3>()});
    } else if (name == "XYZI") {
      if (scene_.models.empty()) throw Error("voxels come before the size of their model");
      VoxScene::Model& model = scene_.models.back();
      model.count = reader_.take<u32>();
      model.position = reader_.position;
      reader_.position += u64{4} * model.count;
    } else if (name == "RGBA") {
      for (size_t index = 1; index < scene_.palette.size(); ++index)
        scene_.palette[index] = reader_.take<u32>() & 0xFFFFFF;
    } else if (name == "MATL") {
      reader_.position += sizeof(u32);  // the colour that it belongs to
      const std::string type = dictionary()["_type"];
      scene_.has_materials = scene_.has_materials || (!type.empty() && type != "_diffuse");
    } else if (name == "LAYR") {
      const u32 layer = reader_.take<u32>();
      if (dictionary()["_hidden"] == "1") hidden_layers_.insert(layer);
    } else if (name == "nTRN" || name == "nGRP" || name == "nSHP") {
      read_node(name);
    }
  }

  void visit(u32 id, glm::dmat3 rotation, glm::dvec3 translation) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) throw Error("its scene has no node {}", id);
    if (!ancestors_.insert(id).second) throw Error("its scene has a cycle through node {}", id);
    if (ancestors_.size() > kMaxDepth || ++visits_ > kMaxVisits ||
        scene_.instances.size() > VoxScene::kMaxInstances)
      throw Error("its scene is past the limit of {} instances and {} levels",
                  VoxScene::kMaxInstances, kMaxDepth);
    const GraphNode& node = found->second;
    translation += rotation * node.translation;
    rotation *= node.rotation;
    if (!node.is_hidden && !(node.layer && hidden_layers_.contains(*node.layer))) {
      if (node.model && *node.model >= scene_.models.size())
        throw Error("its scene uses model {}, and has {}", *node.model, scene_.models.size());
      if (node.model)
        scene_.instances.push_back(
            {*node.model, rotation,
             translation - rotation * glm::floor(scene_.models[*node.model].size / 2.0)});
      for (const u32 child : node.children) visit(child, rotation, translation);
    }
    ancestors_.erase(id);
  }

  FileReader reader_;
  VoxScene& scene_;
  std::map<u32, GraphNode> nodes_;
  std::set<u32> hidden_layers_;
  std::set<u32> ancestors_;
  u64 visits_ = 0;
};

}  // namespace

VoxScene::VoxScene(const File& file) : palette(default_palette()) {
  if (file.size() < 8 ||
      FileReader(file).take<std::array<char, 4>>() != std::array{'V', 'O', 'X', ' '})
    throw Error("{} is not a MagicaVoxel file: it does not begin with \"VOX \"", file.name());
  try {
    ChunkReader(file, *this).walk();
  } catch (const Error& cause) {
    if (std::string_view(cause.what()).starts_with(file.name())) throw;
    throw Error("{}: {}", file.name(), cause.what());
  }
}

}  // namespace octavo
