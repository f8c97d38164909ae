// Every setting, declared once. The command line, scene files, the library and the check that a
// batch may resume all come from here.
#pragma once

#include "octree/base/text/json.h"
#include "scenes/scene.h"

namespace octavo {

struct Setting {
  enum class Group { kBatch, kCamera, kImage, kLight, kResources, kBuilding };
  /// What another value of it may change.
  enum class Effect {
    kOctree,
    kCamera,
    kPixels,  // with the octree and the camera as they were
    kFiles,   // which are written, and in what format
    kWork     // time and memory alone
  };
  enum Trait : u32 {
    kIsPath = 1,  // in a scene file, it is from that file's folder
    /// A scene file may come from anyone, so it has no say in where files are written.
    kNotInFiles = 2
  };

  /// A member of Scene, with the kind of its values.
  struct Field {
    std::string form;
    std::function<void(Scene&, const Json&)> set;
    std::function<Json(const Scene&)> get;  // null if it has no value
  };

  [[nodiscard]] bool excludes(const Setting& other) const;

  std::string name;  // of its option, without the dashes
  Group group;
  Effect effect;
  Field field;
  std::string help;
  std::vector<std::string> rivals{};  // earlier settings that cannot go with it
  u32 traits = 0;
};

/// In the order of --help.
const std::vector<Setting>& all_settings();
/// Takes any letter case, and `_` for `-`. Throws, with a suggestion, if there is none.
const Setting& find_setting(std::string_view name);

/// The format that an image's name stands for. Throws a UsageError if there is none.
Format image_format_of(const Path& image);

}  // namespace octavo
