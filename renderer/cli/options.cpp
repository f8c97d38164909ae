#include "renderer/cli/options.h"

namespace octavo {

CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& description,
                        const std::function<void(const std::string&)>& set) {
  const auto checked = [name, set](const std::string& text) {
    try {
      set(text);
    } catch (const Error& cause) {
      throw CLI::ValidationError(name, cause.what());
    }
  };
  return command.add_option_function<std::string>(name, checked, description)->type_name(form);
}

void add_settings(CLI::App& command, std::initializer_list<Setting::Group> groups,
                  SettingValues& values) {
  constexpr std::array kHeadings = {"Batch", "Camera", "Image", "Light", "Resources", "Building"};
  for (const Setting& setting : all_settings()) {
    if (std::find(groups.begin(), groups.end(), setting.group) == groups.end()) continue;
    // CLI11 itself refuses rivals, once all options are read.
    const auto set = [&setting, &values](const std::string& text) {
      SettingValues one;
      try {
        one.add(setting.name, text);
      } catch (const Error& cause) {
        throw UsageError("--{}", cause.what());
      }
      values.overlay(one);
    };
    const std::string name = "--" + setting.name;
    CLI::Option* option =
        setting.field.form.empty()
            ? command.add_flag_function(
                  name, [set](std::int64_t count) { set(count > 0 ? "true" : "false"); },
                  setting.help)
            : command.add_option_function<std::string>(name, set, setting.help)
                  ->type_name(setting.field.form);
    option->group(kHeadings.at(static_cast<size_t>(setting.group)));
    for (const std::string& rival : setting.rivals) option->excludes("--" + rival);
  }
}

}  // namespace octavo
