#include "scenes/obj/mtl.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <sstream>

#include "octree/color.h"
#include "octree/error.h"
#include "scenes/companion_file.h"
#include "scenes/text_blocks.h"

namespace octavo {
namespace {

// tinyobjloader would read "0,5" as 0, and a lone grey value as red.
std::string checked_color(std::string_view keyword, std::string_view rest) {
  std::vector<double> values;
  while (const auto value = take_number(rest)) values.push_back(std::clamp(*value, 0.0, 1e30));
  if (values.size() == 1) values.resize(3, values[0]);
  if (values.size() < 3)
    throw Error("{} needs one number or three, and has {}", keyword, values.size());
  return fmt::format("{} {} {} {}\n", keyword, values[0], values[1], values[2]);
}

// A statement that matters here, spelt as tinyobjloader wants it. A negative Kd marks a material
// that has none, which tinyobjloader would make black or 0.6.
std::string clean_statement(std::string_view line) {
  const std::string keyword = lower_case(take_word(line));
  if (keyword == "newmtl") return fmt::format("newmtl {}\nKd -1 -1 -1\n", trimmed(line));
  if (keyword == "kd") return checked_color("Kd", line);
  if (keyword == "ke") return checked_color("Ke", line);
  const std::string_view map = trimmed(line.substr(0, line.find(" #")));
  if (keyword == "map_kd") return fmt::format("map_Kd {}\n", map);
  if (keyword == "map_d") return fmt::format("map_d {}\n", map);
  if (keyword == "map_ke") return fmt::format("map_Ke {}\n", map);
  return "";
}

std::optional<TextureMap> map_of(const std::string& name, const tinyobj::texture_option_t& option) {
  if (name.empty()) return std::nullopt;
  const Sampling::Wrap wrap = option.clamp ? Sampling::kClamp : Sampling::kRepeat;
  return TextureMap{name,
                    nullptr,
                    glm::dmat3x2(option.scale[0], 0, 0, option.scale[1], option.origin_offset[0],
                                 option.origin_offset[1]),
                    {{wrap, wrap}}};
}

Material material_of(const tinyobj::material_t& read) {
  Material material;
  material.color_map = map_of(read.diffuse_texname, read.diffuse_texopt);
  material.alpha_map = map_of(read.alpha_texname, read.alpha_texopt);
  if (read.diffuse[0] >= 0)
    material.color = pack_color(read.diffuse[0], read.diffuse[1], read.diffuse[2]);
  // Exporters write a black Kd beside a texture to mean that the texture replaces it.
  if (material.color_map && (read.diffuse[0] < 0 || material.color == 0)) material.color = kWhite;
  material.emission = glm::vec3(read.emission[0], read.emission[1], read.emission[2]);
  material.emission_map = map_of(read.emissive_texname, read.emissive_texopt);
  if (material.emission_map && material.emission == glm::vec3(0)) material.emission = glm::vec3(1);
  return material;
}

// Splits at blanks, except in quotes and after a backslash.
std::vector<std::string> split_names(std::string_view text) {
  std::vector<std::string> names(1);
  bool is_quoted = false;
  for (const char letter : text) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_blank(letter) || is_quoted) {
      names.back() += letter;
    } else if (names.back().ends_with('\\')) {
      names.back().back() = letter;
    } else if (!names.back().empty()) {
      names.emplace_back();
    }
  }
  return names;
}

}  // namespace

void MaterialLibrary::load(std::string_view names) {
  const Path directory = obj_path_.parent_path();
  if (const auto whole = find_companion(directory, names)) return load_file(*whole);
  for (const std::string& name : split_names(trimmed(names.substr(0, names.find(" #"))))) {
    if (const auto path = find_companion(directory, name)) {
      load_file(*path);
    } else {
      missing_libraries_.add(quoted_text(name));
    }
  }
}

void MaterialLibrary::load_file(const Path& path) {
  if (std::find(files_.begin(), files_.end(), path) != files_.end()) return;
  files_.push_back(path);
  std::stringstream statements;
  for_each_line(File::open(path), {.joins_lines = true},
                [&](std::string_view line) { statements << clean_statement(line); });
  std::map<std::string, int> indices;
  std::vector<tinyobj::material_t> materials;
  std::string unused;
  tinyobj::LoadMtl(&indices, &materials, &statements, &unused, &unused);
  for (const auto& read : materials) {
    entries_.try_emplace(read.name, Entry{material_of(read), path.parent_path()});
  }
}

void MaterialLibrary::locate(std::optional<TextureMap>& map, const Path& directory) {
  if (!map) return;
  auto path = find_companion(directory, map->file.string());
  if (!path) path = find_companion(obj_path_.parent_path(), map->file.string());
  if (path) {
    map->file = *path;
  } else {
    missing_textures_.add(quoted_text(map->file.string()));
    map.reset();
  }
}

Material MaterialLibrary::find(const std::string& name) {
  auto entry = entries_.find(name);
  if (entry == entries_.end())
    entry = entries_.find(std::string(trimmed(name.substr(0, name.find(" #")))));
  if (entry == entries_.end()) {
    missing_materials_.add(quoted_text(name));
    return {};
  }
  Material material = entry->second.material;
  locate(material.color_map, entry->second.directory);
  locate(material.alpha_map, entry->second.directory);
  locate(material.emission_map, entry->second.directory);
  // Ke only scales a map, and without it would light up the whole surface.
  if (entry->second.material.emission_map && !material.emission_map) material.emission = {};
  return material;
}

void MaterialLibrary::report(Reporter& reporter) const {
  const std::string file = obj_path_.string();
  missing_libraries_.report(reporter, file, "material libraries not found");
  if (missing_libraries_.count == 0)
    missing_materials_.report(reporter, file, "materials not found");
  missing_textures_.report(reporter, file, "textures not found");
}

}  // namespace octavo
