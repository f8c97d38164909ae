#include "renderer/batch/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "octree/base/units.h"
#include "renderer/batch/frame_names.h"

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

bool has_content(const Path& path) {
  std::error_code absent;
  return fs::file_size(path, absent) > 0 && !absent;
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

using PathVisitor = std::function<void(const Path&)>;

// A manifest may come from anywhere, so no name may lead out of the folder.
void visit_if_there(const Path& folder, const std::string& name, const PathVisitor& visit) {
  const Path path = Path(name).lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == "..")
    throw Error("{} is damaged: it names a file outside its folder",
                (folder / kManifestName).string());
  if (fs::exists(fs::symlink_status(folder / path))) visit(folder / path);
}

// Those that exist. A manifest lists their names, or has their count if they are just numbered.
void for_each_frame_file(const Path& folder, const Json& manifest, const PathVisitor& visit) {
  const std::vector<std::string> names = texts_in(manifest, "frames");
  const Json count = manifest.value("numbered_frames", Json(names.size()));
  if (!count.is_number_unsigned() || count > kMaxFrames ||
      (!names.empty() && count != names.size()))
    throw Error("{} is damaged: it has no count of frames", (folder / kManifestName).string());
  for (const std::string& pattern : texts_in(manifest, "layers")) {
    for (size_t frame = 0; frame < count.get<size_t>(); ++frame)
      visit_if_there(
          folder,
          Dataset::path_of(pattern, names.empty() ? numbered_name(frame, count) : names[frame]),
          visit);
  }
}

std::set<Path> descriptions_of(const Path& folder, const Json& manifest) {
  std::set<Path> found;
  for (const std::string& name : texts_in(manifest, "descriptions"))
    visit_if_there(folder, name, [&](const Path& path) { found.insert(path); });
  return found;
}

std::vector<std::string> changed_keys(const Json& earlier, const Json& settings) {
  std::vector<std::string> keys;
  for (const auto& item : settings.items()) {
    if (!earlier.contains(item.key()) || earlier[item.key()] != item.value())
      keys.push_back(item.key());
  }
  return keys;
}

Json manifest_of(const Dataset& dataset, const BatchFolder::Claim& claim) {
  Json manifest = {{"settings", claim.settings}, {"descriptions", Json::array()}};
  for (const Description& description : claim.descriptions)
    manifest["descriptions"].push_back(description.path);
  for (const AovFile& output : dataset.outputs)
    manifest["layers"].push_back(Dataset::pattern_of(output));
  if (dataset.own_names().empty()) {
    manifest["numbered_frames"] = dataset.frame_count();
  } else {
    manifest["frames"] = dataset.own_names();
  }
  return manifest;
}

}  // namespace

BatchFolder::BatchFolder(Path path, const Dataset& dataset, const Claim& claim)
    : path_(std::move(path)), dataset_(dataset), lock_(open_lock(path_)) {
  Json manifest = manifest_of(dataset, claim);
  std::vector<std::string> own_files = texts_in(manifest, "descriptions");
  own_files.push_back(kManifestName);
  for (const std::string& name : own_files) {
    if (claim.other_output == fs::weakly_canonical(path_ / name))
      throw Error("two outputs are both {}", (path_ / name).string());
  }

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
  if (manifest != earlier)
    write({kManifestName, [&](const Description::Sink& sink) { sink(json_text(manifest)); }});
  std::set<Path> folders = {path_};
  for (const Description& description : claim.descriptions) {
    if (!has_content(path_ / description.path)) write(description);
    folders.insert((path_ / description.path).parent_path());
  }
  for (const Path& file : paths_of(0)) folders.insert(file.parent_path());
  const bool is_alone = set_lock(lock_, kDrawing, F_WRLCK, F_OFD_SETLK);
  for (const Path& folder : folders) {
    make_folders(folder);
    if (is_alone) OutputFile::remove_abandoned(folder);
  }
  set_lock(lock_, kDrawing, F_RDLCK, F_OFD_SETLKW);
  set_lock(lock_, kSettingUp, F_UNLCK, F_OFD_SETLK);
}

// Files are visited twice rather than listed, since there may be millions.
void BatchFolder::clear_the_way(const Json& earlier, const Json& manifest,
                                const Claim& claim) const {
  const auto changes = changed_keys(earlier.value("settings", Json::object()), claim.settings);
  const std::set<Path> earlier_descriptions = descriptions_of(path_, earlier);
  const auto for_each_in_the_way = [&](const PathVisitor& stale_frame,
                                       const PathVisitor& stale_description,
                                       const PathVisitor& foreign) {
    if (!changes.empty()) {
      for_each_frame_file(path_, earlier, stale_frame);
      std::ranges::for_each(earlier_descriptions, stale_description);
      for_each_frame_file(path_, manifest, foreign);
    }
    for (const Path& file : descriptions_of(path_, manifest)) {
      if (!earlier_descriptions.contains(file)) foreign(file);
    }
  };

  std::set<Path> inputs;
  std::error_code absent;
  for (const Path& input : claim.inputs) inputs.insert(fs::canonical(input, absent));
  inputs.erase(Path());
  const auto spare_inputs = [&](const Path& file) {
    if (inputs.contains(fs::canonical(file, absent)))
      throw Error("the batch would overwrite the input {}: choose another folder", file.string());
  };
  for_each_in_the_way(
      [&](const Path& file) {
        spare_inputs(file);
        if (claim.overwrites) return;
        throw Error(
            "{} has the frames of another batch, which differs in: {}. Choose another folder, or "
            "replace them with --overwrite",
            path_.string(), fmt::join(changes, ", "));
      },
      spare_inputs,
      [&](const Path& file) {
        spare_inputs(file);
        if (claim.overwrites) return;
        throw Error("{} is in the way: choose another folder, or replace it with --overwrite",
                    file.string());
      });
  if (!changes.empty() && !set_lock(lock_, kDrawing, F_WRLCK, F_OFD_SETLK))
    throw Error("another batch is still drawing into {}, and differs in: {}", path_.string(),
                fmt::join(changes, ", "));

  bool has_removed = false;
  const auto remove = [&](const Path& file) {
    if (unlink(file.c_str()) != 0 && errno != ENOENT) throw_system_error("remove", file.string());
    has_removed = true;
  };
  if (claim.overwrites || !earlier_descriptions.empty())
    for_each_in_the_way(remove, remove, remove);
  // Old frames must not come back after a power cut, beside the new manifest.
  if (has_removed) syncfs(lock_.descriptor());
}

void BatchFolder::write(const Description& description) const {
  make_folders((path_ / description.path).parent_path());
  OutputFile file(path_ / description.path);
  std::string pending;
  description.write([&](std::string_view text) {
    if ((pending += text).size() >= 256 * kKiB) file.append(std::exchange(pending, {}));
  });
  file.append(pending);
  file.commit();
}

std::vector<Path> BatchFolder::paths_of(size_t frame) const {
  std::vector<Path> paths;
  for (const AovFile& output : dataset_.outputs)
    paths.push_back(path_ / Dataset::path_of(Dataset::pattern_of(output), dataset_.name(frame)));
  return paths;
}

bool BatchFolder::has_frame(size_t frame) const {
  const std::vector<Path> paths = paths_of(frame);
  return std::ranges::all_of(paths, has_content);
}

}  // namespace octavo
