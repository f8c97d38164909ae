#include "scenes/cameras/camera_file.h"

#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/builder/input/memory_plan.h"
#include "scenes/cameras/colmap.h"
#include "scenes/cameras/keyframes.h"
#include "scenes/cameras/transforms.h"

namespace octavo {
namespace {

Path file_in_folder(const Path& folder) {
  for (const char* name :
       {"transforms.json", "images.txt", "sparse/0/images.txt", "sparse/images.txt",
        "transforms_train.json", "images.bin", "sparse/0/images.bin", "sparse/images.bin"}) {
    if (std::filesystem::exists(folder / name)) return folder / name;
  }
  if (const auto path = find_companion(folder, "images.txt")) return *path;
  throw Error("{} holds neither a transforms.json nor COLMAP's images.txt or images.bin",
              folder.string());
}

CameraList cameras_in(const Json& json, std::string_view name, const Camera& defaults,
                      glm::uvec2 size) {
  try {
    if (json.contains("keyframes")) return read_keyframes(json, defaults);
    if (json.contains("frames") && json["frames"].is_array())
      return CameraList(read_transforms(json, size));
    throw Error(R"(it has neither "keyframes" nor a list of "frames")");
  } catch (const Error& cause) {
    throw Error("{}: {}", name, cause.what());
  }
}

CameraFile read_source(const std::string& source, const Camera& defaults, glm::uvec2 size,
                       u64 memory_bytes) {
  std::error_code absent;
  if (source.starts_with('{') && !std::filesystem::exists(source, absent))
    return {cameras_in(parse_json_object(source, "--cameras"), "--cameras", defaults, size), {}};
  const Path path =
      std::filesystem::is_directory(source, absent) ? file_in_folder(source) : Path(source);
  if (extension_of(path) == ".bin" || extension_of(path) == ".txt") return read_colmap(path);
  const File file = File::open(path);
  if (const u64 bytes = json_parsing_bytes(file, 0, file.size()); bytes > memory_bytes) {
    // With room to spare, for a build and for the frames.
    throw Error("reading {} takes up to {}: use --memory {} or more", path.string(),
                format_bytes(bytes), format_size_option(bytes + MemoryPlan::kMinCapBytes));
  }
  return {cameras_in(read_json_object(path), path.string(), defaults, size), {path}};
}

}  // namespace

CameraFile read_cameras(const std::string& source, const Camera& defaults, glm::uvec2 size,
                        u64 memory_bytes) {
  CameraFile file = read_source(source, defaults, size, memory_bytes);
  if (file.cameras.count == 0 || file.cameras.count > kMaxFrames) {
    throw Error("{:.200} has {} cameras, and a batch has 1 to {}", source, file.cameras.count,
                kMaxFrames);
  }
  return file;
}

Lens checked_lens(glm::dvec2 size, glm::dvec2 focal, glm::dvec2 centre) {
  if (size != glm::floor(size) || std::min(size.x, size.y) < 1 ||
      std::max(size.x, size.y) > kMaxImageSide) {
    throw Error("an image has 1 to {} whole pixels a side, not {}x{}", kMaxImageSide, size.x,
                size.y);
  }
  if (!(std::min(focal.x, focal.y) > 0 && std::max(focal.x, focal.y) < 1e15))
    throw Error("{} and {} are no focal lengths", focal.x, focal.y);
  if (std::max(std::abs(centre.x), std::abs(centre.y)) > 1e6)
    throw Error("the principal point {},{} is over a million pixels away", centre.x, centre.y);
  return {size, focal, centre, {}, {}};
}

}  // namespace octavo
