#include "scenes/settings/values.h"

namespace octavo {

void SettingValues::add(std::string_view name, const Json& value) {
  const Setting& setting = find_setting(name);
  for (const auto& [earlier, unused] : values_) {
    if (earlier == &setting) throw Error("\"{}\" is there twice", setting.name);
    if (earlier->excludes(setting))
      throw Error(R"("{}" excludes "{}")", setting.name, earlier->name);
  }
  try {
    Scene spare;
    setting.field.set(spare, value);
  } catch (const Error& cause) {
    throw Error("{}: {}", setting.name, cause.what());
  }
  values_.emplace_back(&setting, value);
}

void SettingValues::overlay(const SettingValues& later) {
  for (const auto& entry : later.values_) {
    std::erase_if(values_, [&](const auto& own) {
      return own.first == entry.first || own.first->excludes(*entry.first);
    });
    values_.push_back(entry);
  }
}

void SettingValues::apply_to(Scene& scene) const {
  for (const auto& [setting, value] : values_) {
    setting->field.set(scene, value);
    scene.given.insert(setting->name);
  }
  if (!scene.given.contains("samples")) scene.image.samples = scene.image.default_samples();
  scene.image.up_axis = scene.build.options.up_axis;
}

Scene SceneDescription::scene(const SettingValues& direct) const {
  SettingValues all = settings;
  all.overlay(direct);
  Scene scene;
  all.apply_to(scene);
  for (const auto& entry : direct.all()) scene.given_directly.insert(entry.first->name);
  scene.build.inputs = inputs;
  for (const std::optional<Path>& other : {file, scene.image.lighting.environment}) {
    if (other) scene.build.other_inputs.push_back(*other);
  }
  return scene;
}

Json pixel_settings(const Scene& scene) {
  Json values = Json::object();
  for (const Setting& setting : all_settings()) {
    if (setting.effect == Setting::Effect::kPixels && (setting.traits & Setting::kIsPath) == 0)
      values[setting.name] = setting.field.get(scene);
  }
  return values;
}

}  // namespace octavo
