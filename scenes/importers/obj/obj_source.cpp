#include "octree/base/text/parse_lines.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/obj/mtl.h"
#include "scenes/importers/obj/obj_block.h"

namespace octavo {
namespace {

// Joins parsed blocks in file order: resolves indices and materials, and numbers the lines.
class ObjAssembler {
 public:
  ObjAssembler(const Path& path, IndexedMesh& mesh) : path_(path), mesh_(mesh), library_(path) {}

  void add(const ObjBlock& block, u64 first_line) {
    first_line_ = first_line;
    for (const std::string& names : block.libraries) library_.add_files(names);
    add_faces(block);
    block.skipped.add_to(skipped_, first_line);
    mesh_.vertices.append(block.vertices);
    mesh_.uvs.append(block.uvs);
    mesh_.normals.append(block.normals);
    counts_[0] += std::ssize(block.vertices);
    counts_[1] += std::ssize(block.uvs);
    counts_[2] += std::ssize(block.normals);
    color_range_.add(block.color_range);
  }

  void finish(Workspace& workspace) {
    mesh_.flush_faces();
    for (size_t kind = 0; kind < counts_.size(); ++kind) {
      // Some exporters write "1/1/1" whatever the file has.
      if (highest_[kind].index > counts_[kind] && (kind == 0 || counts_[kind] > 0)) {
        throw out_of_range(highest_[kind].line, kind, highest_[kind].index, counts_[kind]);
      }
    }
    mesh_.choose_color_reading(color_range_.white());
    if (mesh_.block_count() == 0) mesh_.add_points(0, static_cast<u64>(counts_[0]));
    if (counts_[0] == 0) {
      throw NoGeometry("{} has no vertices{}", path_.string(),
                       skipped_.count > 0
                           ? "; the first line that was not understood is " + skipped_.first
                           : "");
    }
    // The mesh gives each a twin, and has a default one.
    workspace.plan.expect_room_for_materials(2 * (material_indices_.size() + 1), path_.string());
    mesh_.face_materials = library_.read(material_indices_);
    mesh_.source_files = library_.files();

    skipped_.report(workspace.reporter, path_.string(), "lines skipped");
    library_.report(workspace.reporter);
  }

 private:
  struct Use {
    std::int64_t index = 0;
    u64 line = 0;
  };

  [[nodiscard]] Error fault(u64 line, std::string_view message) const {
    return Error("{}:{}: {}", path_.string(), line, message);
  }
  [[nodiscard]] Error out_of_range(u64 line, size_t kind, std::int64_t index,
                                   std::int64_t count) const {
    return fault(line, fmt::format("{} index {} is out of range: there are {}",
                                   kObjIndexNames[kind], index, count));
  }

  // A positive index may point ahead, so only the highest is kept, to be checked at the end.
  u32 resolve(std::int64_t written, size_t kind, const ObjBlock::Face& face) {
    if (written == 0) return kNoIndex;
    const std::int64_t count = counts_[kind] + face.counts_before[kind];
    const std::int64_t index = written > 0 ? written : count + written + 1;
    const u64 line = first_line_ + face.line;
    if (index < 1) throw out_of_range(line, kind, written, count);
    if (index > highest_[kind].index) {
      if (index >= kNoIndex) {
        throw fault(line, fmt::format("{} index {} is out of range: the limit is {}",
                                      kObjIndexNames[kind], index, kNoIndex - 1));
      }
      highest_[kind] = {index, line};
    }
    return static_cast<u32>(index - 1);
  }

  void add_faces(const ObjBlock& block) {
    auto use = block.material_uses.begin();
    const auto take_material_uses = [&](size_t face) {
      for (; use != block.material_uses.end() && use->first_face == face; ++use) {
        const auto next_index = static_cast<u32>(material_indices_.size() + 1);
        material_ = material_indices_.try_emplace(use->name, next_index).first->second;
      }
    };
    const ObjIndices* written = block.corners.data();
    for (size_t index = 0; index < block.faces.size(); ++index) {
      take_material_uses(index);
      const ObjBlock::Face& face = block.faces[index];
      corners_.resize(face.corner_count);
      for (MeshCorner& corner : corners_) {
        for (size_t kind = 0; kind < corner.size(); ++kind)
          corner[kind] = resolve((*written)[kind], kind, face);
        ++written;
      }
      try {
        mesh_.add_face(corners_, material_);
      } catch (const Error& cause) {
        throw fault(first_line_ + face.line, cause.what());
      }
    }
    take_material_uses(block.faces.size());
  }

  const Path& path_;
  IndexedMesh& mesh_;
  MaterialLibrary library_;
  u64 first_line_ = 1;
  ColorRange color_range_;
  ObjIndices counts_{};
  std::array<Use, 3> highest_{};
  std::map<std::string, u32> material_indices_;
  u32 material_ = 0;
  std::vector<MeshCorner> corners_;
  Tally skipped_;
};

}  // namespace

std::unique_ptr<Source> open_obj(const Path& path, Workspace& workspace) {
  const File file = File::open(path);
  auto mesh = std::make_unique<IndexedMesh>(workspace.scratch);
  ObjAssembler assembler(path, *mesh);
  TextBlocks text(file, {.joins_lines = true});
  parse_lines<ObjBlock>(
      text, 1, workspace.reporter, std::mem_fn(&ObjBlock::parse),
      [&](const ObjBlock& block, u64 first_line) { assembler.add(block, first_line); });
  assembler.finish(workspace);
  return mesh;
}

}  // namespace octavo
