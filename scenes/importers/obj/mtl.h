#pragma once

#include <map>
#include <string>

#include "octree/base/text/tally.h"
#include "octree/builder/input/source.h"

namespace octavo {

/// The materials of an OBJ file's libraries.
class MaterialLibrary {
 public:
  explicit MaterialLibrary(Path obj_path) : obj_path_(std::move(obj_path)) {}

  /// Takes the rest of an `mtllib` line: one name, which may have spaces, or several.
  void add_files(std::string_view names);
  /// Reads those that have a number, from 1 up, and no others. Material 0, and each that no library
  /// has, is a plain grey.
  std::vector<Material> read(const std::map<std::string, u32>& numbers);

  [[nodiscard]] const std::vector<Path>& files() const { return files_; }
  /// Warns of the libraries, materials and textures that were asked for and not found, and of
  /// what the materials have that is not drawn.
  void report(Reporter& reporter) const;

 private:
  void add_file(const Path& path);
  bool locate(std::optional<TextureMap>& map, const Path& directory);
  void locate_maps(Material& material, const Path& directory);

  Path obj_path_;
  std::vector<Path> files_;
  UnreadFeatures unread_;
  Tally missing_libraries_;
  Tally missing_materials_;
  Tally missing_textures_;
};

}  // namespace octavo
