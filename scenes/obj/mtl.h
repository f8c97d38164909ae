#pragma once

#include <map>
#include <string>

#include "octree/build/source.h"
#include "scenes/tally.h"

namespace octavo {

/// The materials of an OBJ file's libraries.
class MaterialLibrary {
 public:
  explicit MaterialLibrary(Path obj_path) : obj_path_(std::move(obj_path)) {}

  /// Takes the rest of an `mtllib` line: one name, which may have spaces, or several.
  void load(std::string_view names);
  /// A plain grey material if there is none of that name.
  Material find(const std::string& name);

  [[nodiscard]] const std::vector<Path>& files() const { return files_; }
  /// Warns of the libraries, materials and textures that were asked for and not found.
  void report(Reporter& reporter) const;

 private:
  struct Entry {
    Material material;  // its maps have the names as written
    Path directory;
  };

  void load_file(const Path& path);
  void locate(std::optional<TextureMap>& map, const Path& directory);

  Path obj_path_;
  std::vector<Path> files_;
  std::map<std::string, Entry> entries_;
  Tally missing_libraries_;
  Tally missing_materials_;
  Tally missing_textures_;
};

}  // namespace octavo
