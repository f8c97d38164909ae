#include "renderer/cli/scene_file.h"

#include <set>

#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/base/text/json.h"
#include "octree/base/text/words.h"
#include "renderer/cli/commands.h"
#include "renderer/cli/misspelling.h"

namespace octavo {
namespace {

// A scene may come from anyone, so it has no say in what is written or removed.
const std::set<std::string> kCommandLineOnly = {"--output",    "--stats", "--temp-dir",
                                                "--overwrite", "--shard", "--help"};

std::string located(const Path& scene, const std::string& name) {
  if (name.starts_with("builtin:")) return name;
  const Path beside = scene.parent_path() / name;
  std::error_code absent;
  return std::filesystem::exists(beside, absent)
             ? beside
             : find_companion(scene.parent_path(), name).value_or(beside);
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// As it would be typed.
std::string option_text(const Path& scene, const Json& value, const CLI::Option& option) {
  const std::string form = option.get_type_name();
  if (value.is_string() && (form == "FILE" || form == "PATH")) return located(scene, value);
  if (!value.is_array()) return text_of(value);
  std::string text;
  for (const Json& item : value)
    text += (text.empty() ? "" : form == "WxH" ? "x" : ",") + text_of(item);
  return text;
}

std::vector<std::string> inputs_of(const Path& scene, const Json& value) {
  std::vector<std::string> inputs;
  for (const Json& item : value) {
    if (!item.is_string()) throw Error("\"inputs\" must be a list of names");
    inputs.push_back(located(scene, item));
  }
  return inputs;
}

void give(CLI::Option& option, const Path& scene, const Json& value) {
  try {
    option.clear();
    option.add_result(option_text(scene, value, option));
    option.run_callback();
  } catch (const CLI::ParseError& cause) {
    throw Error("{}", std::string_view(cause.what()).substr(2));
  }
}

// `checker` has every option, and takes the values that this command has no use for.
void set_option(CLI::App& command, CLI::App& checker, const Path& scene, const std::string& key,
                const Json& value, const std::set<const CLI::Option*>& typed) {
  std::string name = "--" + lower_case(key);
  std::replace(name.begin(), name.end(), '_', '-');
  if (kCommandLineOnly.contains(name))
    throw Error("{} can only be given on the command line", quoted_text(key));
  CLI::Option* spare = checker.get_option_no_throw(name);
  if (spare == nullptr) {
    const auto meant = nearest_option(checker, name);
    throw Error("there is no setting {}{}", quoted_text(key),
                meant ? fmt::format("; did you mean \"{}\"?", *meant)
                      : ": the keys are \"inputs\" and the names of options");
  }
  CLI::Option* option = command.get_option_no_throw(name);
  if (option == nullptr || typed.contains(option)) return give(*spare, scene, value);
  for (const CLI::Option* rival : option->get_excludes()) {
    if (typed.contains(rival)) return give(*spare, scene, value);
    if (rival->count() > 0)
      throw Error("{} excludes \"{}\"", quoted_text(key), rival->get_lnames()[0]);
  }
  if (option->count() > 0) throw Error("{} is there twice", quoted_text(key));
  give(*option, scene, value);
}

}  // namespace

void apply_scene_file(CLI::App& command, BuildRequest& request) {
  if (request.inputs.size() != 1 || extension_of(request.inputs[0]) != ".json") return;
  const Path path = request.inputs[0];
  const Json scene = read_json_object(path);
  std::set<const CLI::Option*> typed;
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0) typed.insert(option);
  }
  CLI::App unused;
  add_batch_command(unused);
  request.inputs.clear();
  request.other_inputs.push_back(path);
  try {
    for (const auto& item : scene.items()) {
      if (lower_case(item.key()) == "inputs") {
        request.inputs = inputs_of(path, item.value());
      } else {
        set_option(command, *unused.get_subcommand("batch"), path, item.key(), item.value(), typed);
      }
    }
    if (request.inputs.empty()) throw Error("it has no \"inputs\"");
  } catch (const Error& cause) {
    throw Error("{}: {}", path.string(), cause.what());
  }
}

}  // namespace octavo
