#pragma once

#include "scenes/settings/table.h"

namespace octavo {

/// The settings that someone gave, as they were given. Each has been checked.
class SettingValues {
 public:
  /// Throws, naming the setting, if the value is not of its kind, or if it or one that excludes it
  /// is there already.
  void add(std::string_view name, const Json& value);
  /// Each of `later` replaces the setting of its name, and those that it excludes.
  void overlay(const SettingValues& later);

  [[nodiscard]] const std::vector<std::pair<const Setting*, Json>>& all() const { return values_; }

  /// Sets them, and then the defaults that depend on others.
  void apply_to(Scene& scene) const;

 private:
  std::vector<std::pair<const Setting*, Json>> values_;
};

/// A scene as it was described, before the defaults.
struct SceneDescription {
  /// `direct` are settings from outside the description, which prevail.
  [[nodiscard]] Scene scene(const SettingValues& direct = {}) const;

  std::vector<Input> inputs;
  SettingValues settings;
  std::optional<Path> file;
};

/// The values of the settings that change pixels and name no file, by name.
Json pixel_settings(const Scene& scene);

}  // namespace octavo
