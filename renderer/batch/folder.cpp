#include "renderer/batch/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>
#include <utility>

namespace octavo {
namespace {

namespace fs = std::filesystem;

const std::string kManifestName = "octavo-batch.json";

// Bytes of the lock file. One process at a time sets the folder up; all that draw share the other.
constexpr off_t kSettingUp = 0;
constexpr off_t kDrawing = 1;

void make_folders(const Path& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure && !fs::is_directory(path))
    throw Error("cannot make the folder {}: {}", path.string(), failure.message());
}

File open_lock(const Path& folder) {
  make_folders(folder);
  const Path path = folder / ".octavo-lock";
  const int descriptor = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor < 0) throw_system_error("write in", folder.string());
  return {descriptor, path.string()};
}

// Returns false if another process is in the way.
bool set_lock(const File& file, off_t byte, short type, int command) {
  struct flock range {};
  range.l_type = type;
  range.l_start = byte;
  range.l_len = 1;
  if (fcntl(file.descriptor(), command, &range) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_system_error("lock", file.name());
  return false;
}

std::vector<std::string> texts_in(const Json& manifest, const char* key) {
  std::vector<std::string> texts;
  for (const Json& item : manifest.value(key, Json::array())) {
    if (!item.is_string())
      throw Error("{} is damaged: \"{}\" is not a list of names", kManifestName, key);
    texts.push_back(item);
  }
  return texts;
}

// Those that exist. A manifest may come from anywhere, so none may lead out of the folder.
std::set<Path> existing(const Path& folder, const std::vector<std::string>& patterns,
                        const std::vector<std::string>& names) {
  std::set<Path> found;
  for (const std::string& pattern : patterns) {
    for (const std::string& name : names) {
      const Path path = Path(Dataset::path_of(pattern, name)).lexically_normal();
      if (path.empty() || path.is_absolute() || *path.begin() == "..")
        throw Error("{} is damaged: it names a file outside its folder",
                    (folder / kManifestName).string());
      if (fs::exists(fs::symlink_status(folder / path))) found.insert(folder / path);
    }
  }
  return found;
}

std::set<Path> frames_of(const Path& folder, const Json& manifest) {
  return existing(folder, texts_in(manifest, "layers"), texts_in(manifest, "frames"));
}

std::set<Path> descriptions_of(const Path& folder, const Json& manifest) {
  return existing(folder, {"*"}, texts_in(manifest, "descriptions"));
}

std::vector<std::string> changed_keys(const Json& earlier, const Json& settings) {
  std::vector<std::string> keys;
  for (const auto& item : settings.items()) {
    if (!earlier.contains(item.key()) || earlier[item.key()] != item.value())
      keys.push_back(item.key());
  }
  return keys;
}

void refuse_to_remove(const std::set<Path>& files, std::span<const Path> inputs) {
  std::set<Path> kept;
  std::error_code absent;
  for (const Path& input : inputs) kept.insert(fs::canonical(input, absent));
  kept.erase(Path());
  for (const Path& file : files) {
    if (kept.contains(fs::canonical(file, absent)))
      throw Error("the batch would overwrite the input {}: choose another folder", file.string());
  }
}

}  // namespace

BatchFolder::BatchFolder(Path path, const Dataset& dataset, const Claim& claim)
    : path_(std::move(path)), dataset_(dataset), lock_(open_lock(path_)) {
  Json manifest = {{"settings", claim.settings}, {"descriptions", Json::array()}};
  for (const auto& description : claim.descriptions)
    manifest["descriptions"].push_back(description.path);
  for (const LayerFile& layer : dataset.layers)
    manifest["layers"].push_back(Dataset::pattern_of(layer));
  for (const NamedCamera& frame : dataset.frames) manifest["frames"].push_back(frame.name);

  set_lock(lock_, kSettingUp, F_WRLCK, F_OFD_SETLKW);
  const Json earlier =
      fs::exists(path_ / kManifestName) ? read_json_object(path_ / kManifestName) : Json::object();
  clear_the_way(earlier, manifest, claim);
  if (earlier.value("settings", Json()) == claim.settings) {
    std::set<std::string> all;
    for (const Json* from : {&earlier, &std::as_const(manifest)}) {
      for (std::string& name : texts_in(*from, "descriptions")) all.insert(std::move(name));
    }
    manifest["descriptions"] = all;
  }
  if (manifest != earlier) write(kManifestName, json_text(manifest));
  for (const auto& description : claim.descriptions) {
    if (!fs::exists(path_ / description.path)) write(description.path, description.text());
  }
  for (const Path& file : paths_of(0)) make_folders(file.parent_path());
  set_lock(lock_, kDrawing, F_RDLCK, F_OFD_SETLKW);
  set_lock(lock_, kSettingUp, F_UNLCK, F_OFD_SETLK);
}

void BatchFolder::clear_the_way(const Json& earlier, const Json& manifest,
                                const Claim& claim) const {
  const auto changes = changed_keys(earlier.value("settings", Json::object()), claim.settings);
  std::set<Path> stale = changes.empty() ? std::set<Path>() : frames_of(path_, earlier);
  const bool has_stale_frames = !stale.empty();
  stale.merge(descriptions_of(path_, earlier));
  std::set<Path> foreign = descriptions_of(path_, manifest);
  if (!changes.empty()) foreign.merge(frames_of(path_, manifest));
  std::erase_if(foreign, [&](const Path& file) { return stale.contains(file); });
  if (changes.empty()) stale.clear();

  refuse_to_remove(stale, claim.inputs);
  refuse_to_remove(foreign, claim.inputs);
  if (has_stale_frames && !claim.overwrites) {
    throw Error(
        "{} has the frames of another batch, which differs in: {}. Choose another folder, or "
        "replace them with --overwrite",
        path_.string(), fmt::join(changes, ", "));
  }
  if (!foreign.empty() && !claim.overwrites)
    throw Error("{} is in the way: choose another folder, or replace it with --overwrite",
                foreign.begin()->string());
  if (!changes.empty() && !set_lock(lock_, kDrawing, F_WRLCK, F_OFD_SETLK))
    throw Error("another batch is still drawing into {}, and differs in: {}", path_.string(),
                fmt::join(changes, ", "));
  stale.merge(foreign);
  for (const Path& file : stale) {
    if (unlink(file.c_str()) != 0) throw_system_error("remove", file.string());
  }
  // Old frames must not come back after a power cut, beside the new manifest.
  if (!stale.empty()) syncfs(lock_.descriptor());
}

void BatchFolder::write(const std::string& name, std::string_view text) const {
  make_folders((path_ / name).parent_path());
  OutputFile file(path_ / name);
  file.append(text);
  file.commit();
}

std::vector<Path> BatchFolder::paths_of(size_t frame) const {
  std::vector<Path> paths;
  for (const LayerFile& layer : dataset_.layers)
    paths.push_back(path_ /
                    Dataset::path_of(Dataset::pattern_of(layer), dataset_.frames[frame].name));
  return paths;
}

bool BatchFolder::has_frame(size_t frame) const {
  const std::vector<Path> paths = paths_of(frame);
  return std::all_of(paths.begin(), paths.end(), [](const Path& path) { return fs::exists(path); });
}

}  // namespace octavo
