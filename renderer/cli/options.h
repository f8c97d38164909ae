// Options from the table of settings, for the commands and the benchmarks.
#pragma once

#include <CLI/App.hpp>

#include "scenes/settings/values.h"

namespace octavo {

/// An Error from `set` is wrong usage of the option.
CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& description,
                        const std::function<void(const std::string&)>& set);

/// Adds an option for each setting of the groups. What is typed goes into `values`, which must
/// outlive the command.
void add_settings(CLI::App& command, std::initializer_list<Setting::Group> groups,
                  SettingValues& values);

}  // namespace octavo
