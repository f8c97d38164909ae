#include "scenes/importers/obj/mtl.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "octree/base/color.h"
#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/base/text/text_blocks.h"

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

// A statement that matters here, spelt as tinyobjloader wants it.
std::string clean_statement(const std::string& keyword, std::string_view rest) {
  if (keyword == "kd") return checked_color("Kd", rest);
  if (keyword == "ke") return checked_color("Ke", rest);
  const std::string_view map = trimmed(rest.substr(0, rest.find(" #")));
  if (keyword == "map_kd") return fmt::format("map_Kd {}\n", map);
  if (keyword == "map_d") return fmt::format("map_d {}\n", map);
  if (keyword == "map_ke") return fmt::format("map_Ke {}\n", map);
  return "";
}

// Nearly every material has a Ks and an Ns, which seldom matter, so those are not noted.
void note_if_unread(const std::string& keyword, std::string_view rest, UnreadFeatures& unread) {
  const std::string_view value = take_word(rest);
  const bool is_zero = value.find_first_not_of("0.,") == std::string_view::npos;
  // Some exporters write Tr 1 for what is opaque.
  if ((keyword == "d" && !value.starts_with('1')) ||
      (keyword == "tr" && !is_zero && !value.starts_with('1')))
    unread.add("transparency");
  if (keyword == "bump" || keyword == "map_bump" || keyword == "norm") unread.add("normal maps");
  if (keyword == "disp" || keyword == "map_disp") unread.add("displacement");
  if ((keyword == "pm" && !is_zero) || keyword == "map_pm") unread.add("metalness");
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

// A negative Kd marks a material that has none, which tinyobjloader would make black or 0.6.
Material parse_material(const std::string& statements, bool is_from_blender) {
  std::istringstream stream("newmtl only\nKd -1 -1 -1\n" + statements);
  std::map<std::string, int> indices;
  std::vector<tinyobj::material_t> materials;
  std::string unused;
  tinyobj::LoadMtl(&indices, &materials, &stream, &unused, &unused);
  const tinyobj::material_t& read = materials.at(0);

  Material material;
  material.color_map = map_of(read.diffuse_texname, read.diffuse_texopt);
  material.alpha_map = map_of(read.alpha_texname, read.alpha_texopt);
  const glm::vec3 kd(read.diffuse[0], read.diffuse[1], read.diffuse[2]);
  // Blender writes linear light, and other programs what is on the screen.
  if (kd.x >= 0)
    material.color = is_from_blender
                         ? Srgb::tables().from_linear(Float4{kd.x, kd.y, kd.z, 0})
                         : pack_color(read.diffuse[0], read.diffuse[1], read.diffuse[2]);
  // A texture replaces Blender's Kd, and the black one that other exporters write to mean that.
  if (material.color_map && (is_from_blender || kd.x < 0 || material.color == 0))
    material.color = kWhite;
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

// The tiles of a name with <UDIM>, for their number, or <UVTILE>, for u1_v1 and so on.
std::vector<Path> find_udim_tiles(const Path& directory, const std::string& pattern) {
  constexpr u32 kMostTiles = 100;
  const std::string lower = lower_case(pattern);
  const bool is_numbered = lower.find("<udim>") != std::string::npos;
  const std::string_view token = is_numbered ? "<udim>" : "<uvtile>";
  const size_t at = lower.find(token);
  std::vector<Path> tiles;
  for (u32 tile = 0; at != std::string::npos && tile < kMostTiles; ++tile) {
    const std::string label =
        is_numbered ? std::to_string(1001 + tile)
                    : fmt::format("u{}_v{}", tile % kUdimColumns + 1, tile / kUdimColumns + 1);
    if (auto path =
            find_companion(directory, std::string(pattern).replace(at, token.size(), label))) {
      tiles.resize(tile);
      tiles.push_back(*path);
    }
  }
  return tiles;
}

}  // namespace

void MaterialLibrary::add_files(std::string_view names) {
  const Path directory = obj_path_.parent_path();
  if (const auto whole = find_companion(directory, names)) return add_file(*whole);
  for (const std::string& name : split_names(trimmed(names.substr(0, names.find(" #"))))) {
    if (const auto path = find_companion(directory, name)) {
      add_file(*path);
    } else {
      missing_libraries_.add(quoted_text(name));
    }
  }
}

void MaterialLibrary::add_file(const Path& path) {
  if (std::find(files_.begin(), files_.end(), path) == files_.end()) files_.push_back(path);
}

// Returns false if it had a file, which is not there.
bool MaterialLibrary::locate(std::optional<TextureMap>& map, const Path& directory) {
  if (!map) return true;
  for (const Path& folder : {directory, obj_path_.parent_path()}) {
    if (const auto path = find_companion(folder, map->file.string())) {
      map->file = *path;
      return true;
    }
    map->udim_files = find_udim_tiles(folder, map->file.string());
    if (map->udim_files.empty()) continue;
    map->file = folder / map->file;
    map->sampling.wraps.fill(Sampling::kClamp);
    return true;
  }
  missing_textures_.add(quoted_text(map->file.string()));
  map.reset();
  return false;
}

void MaterialLibrary::locate_maps(Material& material, const Path& directory) {
  locate(material.color_map, directory);
  locate(material.alpha_map, directory);
  // Ke only scales a map, and without it would light up the whole surface.
  if (!locate(material.emission_map, directory)) material.emission = {};
}

std::vector<Material> MaterialLibrary::read(const std::map<std::string, u32>& numbers) {
  // What follows " #" may be a comment, or a part of the name.
  const auto bare = [](std::string_view name) { return trimmed(name.substr(0, name.find(" #"))); };
  std::multimap<std::string_view, const std::pair<const std::string, u32>*> uses;
  for (const auto& use : numbers) uses.emplace(bare(use.first), &use);
  std::vector<Material> materials(numbers.size() + 1);
  std::vector<bool> is_exact(materials.size());
  std::vector<bool> is_found(materials.size());

  for (const Path& path : files_) {
    bool is_from_blender = false;
    std::vector<u32> takers;  // of the material that is being read
    std::string statements;
    const auto finish_material = [&] {
      for (const u32 number : std::exchange(takers, {})) {
        materials[number] = parse_material(statements, is_from_blender);
        locate_maps(materials[number], path.parent_path());
      }
      statements.clear();
    };
    // The first of a name counts.
    const auto begin_material = [&](std::string_view name) {
      for (auto [at, end] = uses.equal_range(bare(name)); at != end; ++at) {
        const auto& [used_name, number] = *at->second;
        if (is_exact[number] || (used_name != name && is_found[number])) continue;
        is_exact[number] = used_name == name;
        is_found[number] = true;
        takers.push_back(number);
      }
    };
    for_each_line(File::open(path), {.joins_lines = true}, [&](std::string_view line) {
      is_from_blender = is_from_blender || lower_case(trimmed(line).substr(0, 9)) == "# blender";
      const std::string keyword = lower_case(take_word(line));
      if (keyword == "newmtl") {
        finish_material();
        begin_material(trimmed(line));
      } else if (!takers.empty()) {
        statements += clean_statement(keyword, line);
        note_if_unread(keyword, line, unread_);
      }
    });
    finish_material();
  }
  for (const auto& [name, number] : numbers) {
    if (!is_found[number]) missing_materials_.add(quoted_text(name));
  }
  return materials;
}

void MaterialLibrary::report(Reporter& reporter) const {
  const std::string file = obj_path_.string();
  missing_libraries_.report(reporter, file, "material libraries not found");
  if (missing_libraries_.count == 0)
    missing_materials_.report(reporter, file, "materials not found");
  missing_textures_.report(reporter, file, "textures not found");
  unread_.report(reporter, file);
}

}  // namespace octavo
