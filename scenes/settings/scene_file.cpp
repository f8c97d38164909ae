#include "scenes/settings/scene_file.h"

#include "octree/base/io/companion_file.h"
#include "octree/base/text/nearest_word.h"
#include "octree/base/text/words.h"
#include "scenes/settings/kinds.h"

namespace octavo {
namespace {

// Options that are no settings. A scene may come from anyone, so it has no say in what is written
// or removed.
constexpr std::array<std::string_view, 4> kCommandLineOnly = {"output", "stats", "overwrite",
                                                              "shard"};

std::string path_from(const Path& scene, const std::string& name) {
  if (name.starts_with("builtin:")) return name;
  const Path beside = scene.parent_path() / name;
  std::error_code absent;
  return std::filesystem::exists(beside, absent)
             ? beside
             : find_companion(scene.parent_path(), name).value_or(beside);
}

void set_part(const Path& scene, const std::string& key, const Json& value, Input& input) {
  Placement& placement = input.placement;
  if (key == "path") {
    input.name = path_from(scene, text_in(value));
  } else if (key == "translate") {
    placement.translation = vector3().read(value);
  } else if (key == "rotate") {
    placement.rotation_degrees = vector3().read(value);
  } else if (key == "scale") {
    placement.scale =
        value.is_array() ? vector3().read(value) : glm::dvec3(numbers_in(value, 1)[0]);
  } else {
    placement.up_axis = axis().read(value);
  }
}

Input placed_input(const Path& scene, const Json& parts) {
  const std::vector<std::string> keys = {"path", "translate", "rotate", "scale", "up"};
  Input input{std::string()};
  for (const auto& part : parts.items()) {
    const std::string key = lower_case(part.key());
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      const std::optional<std::string> meant = nearest_word(key, keys);
      throw Error("there is no key {}{}", quoted_text(part.key()),
                  meant ? fmt::format("; did you mean \"{}\"?", *meant)
                        : ": an input has path, translate, rotate, scale and up");
    }
    try {
      set_part(scene, key, part.value(), input);
    } catch (const Error& cause) {
      throw Error("{}: {}", key, cause.what());
    }
  }
  if (input.name.empty()) throw Error("it has no \"path\"");
  check_placement(input.placement);
  return input;
}

std::vector<Input> inputs_of(const Path& scene, const Json& value) {
  std::vector<Input> inputs;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    try {
      if (!item.is_object() && !item.is_string())
        throw Error("{} is neither a name nor an object with a \"path\"", shown(item));
      inputs.push_back(item.is_object() ? placed_input(scene, item)
                                        : Input(path_from(scene, item)));
    } catch (const Error& cause) {
      throw Error("inputs[{}]: {}", inputs.size(), cause.what());
    }
  }
  return inputs;
}

void add_setting(const Path& scene, const std::string& key, const Json& value,
                 SettingValues& settings) {
  if (std::find(kCommandLineOnly.begin(), kCommandLineOnly.end(), lower_case(key)) !=
          kCommandLineOnly.end() ||
      (find_setting(key).traits & Setting::kNotInFiles) != 0)
    throw Error("{} can only be given on the command line", quoted_text(key));
  const bool is_path = value.is_string() && (find_setting(key).traits & Setting::kIsPath) != 0;
  settings.add(key, is_path ? Json(path_from(scene, value)) : value);
}

}  // namespace

void check_placement(const Placement& placement) {
  for (const auto& [key, value] : {std::pair("translate", placement.translation),
                                   {"rotate", placement.rotation_degrees},
                                   {"scale", placement.scale}}) {
    if (!std::isfinite(value.x + value.y + value.z)) throw Error("{}: it is not finite", key);
  }
  if (!std::isnormal(placement.scale.x * placement.scale.y * placement.scale.z))
    throw Error("scale: it is 0, or too far from 1");
}

SceneDescription read_scene_file(const Path& path) {
  const Json members = read_json_object(path);
  SceneDescription scene;
  scene.file = path;
  try {
    for (const auto& member : members.items()) {
      if (lower_case(member.key()) == "inputs") {
        scene.inputs = inputs_of(path, member.value());
      } else {
        add_setting(path, member.key(), member.value(), scene.settings);
      }
    }
    if (scene.inputs.empty()) throw Error("it has no \"inputs\"");
  } catch (const Error& cause) {
    throw Error("{}: {}", path.string(), cause.what());
  }
  return scene;
}

SceneDescription describe_inputs(const std::vector<std::string>& names) {
  if (names.size() == 1 && extension_of(names[0]) == ".json") return read_scene_file(names[0]);
  return {{names.begin(), names.end()}, {}, {}};
}

}  // namespace octavo
