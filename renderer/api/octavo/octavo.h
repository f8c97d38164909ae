// Octavo's public interface: build an octree file, open it, and render it into memory.
//
// Coordinates are in the model's own units and axes. An option that is not set has the default of
// the command line's option of that name. Bad input and a failing machine throw a
// std::runtime_error whose message is fit to show to a user. One thread at a time may use an
// object, except an Octree, which any number may share.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace octavo::v1 {

using Vector = std::array<double, 3>;
using Color = std::array<std::uint8_t, 3>;  // sRGB

enum class Axis { kX, kY, kZ };

/// Such as "0.1.0".
std::string_view version();

/// Hears about long work, from any thread but one call at a time. Throwing cancels the work.
struct Listener {
  /// Without it, warnings go to stderr.
  std::function<void(std::string_view message)> warning{};
  /// `share` runs from 0 to 1 in each phase.
  std::function<void(std::string_view phase, double share)> progress{};
};

struct Info {
  std::uint32_t format_version;
  std::uint64_t voxel_count;
  std::array<std::uint32_t, 3> resolution;
  double voxel_size;
  Vector origin;
  Axis up;
  std::uint64_t address_space_bytes;  // what a device holds when the whole file is on it
  std::uint64_t file_bytes;
};

/// An open octree file. Copies share it.
class Octree {
 public:
  /// Reads the header alone.
  explicit Octree(const std::filesystem::path& path);

  [[nodiscard]] Info info() const;
  /// Checks every stored byte and the whole structure. Throws at the first fault.
  void verify(const Listener& listener = {}) const;

 private:
  friend class Renderer;
  struct State;
  std::shared_ptr<const State> state_;
};

struct Vertex {
  Vector position{};
  std::optional<Color> color{};
  Vector normal{};  // of any length; zero to have one estimated
};

/// The cube from `cell` to `cell` + 1.
struct Voxel {
  std::array<std::int32_t, 3> cell{};
  Color color{};
};

enum class Attributes { kNone, kColor, kColorAndNormal };

struct BuildOptions {
  std::optional<std::uint32_t> resolution{};
  std::optional<double> voxel_size{};             // overrides the resolution
  std::optional<std::array<Vector, 2>> bounds{};  // the low corner and the high one
  std::optional<Axis> up{};
  std::optional<Attributes> attributes{};
  std::optional<std::uint64_t> memory_bytes{};  // beside what the caller holds
  std::optional<unsigned> threads{};
  std::optional<std::filesystem::path> temp_directory{};
  std::optional<std::string> columns{};  // of text files of points, such as "skip,x,y,z"
};

/// Collects geometry, and voxelises all of it into one file. What is added is copied, to the disk
/// once it outgrows the memory cap, so add any amount in pieces of some thousands. The file appears
/// whole or not at all. After finish(), or after an exception, the builder is spent.
class Builder {
 public:
  explicit Builder(const std::filesystem::path& output, const BuildOptions& options = {},
                   const Listener& listener = {});
  Builder(Builder&& other) noexcept;
  Builder& operator=(Builder&& other) noexcept;
  ~Builder();

  /// A mesh, a point cloud or a voxel model, or a name such as "builtin:terrain". finish() reads
  /// it.
  void add_file(const std::filesystem::path& path);
  /// Each triangle has three indices into `vertices`.
  void add_mesh(std::span<const Vertex> vertices,
                std::span<const std::array<std::uint32_t, 3>> triangles);
  /// Those that are not finite are left out with a warning, as scanners write them for no return.
  void add_points(std::span<const Vertex> points);
  /// Alone, and with no resolution or voxel size, they go in voxel for voxel with exact colours.
  void add_voxels(std::span<const Voxel> voxels);

  Octree finish();

 private:
  struct State;
  std::unique_ptr<State> take_state();
  std::unique_ptr<State> state_;
};

/// Without an eye, the model fills the image.
struct Camera {
  std::optional<Vector> eye{};
  std::optional<Vector> target{};
  std::optional<Vector> up{};
  std::optional<double> fov_degrees{};   // vertical
  std::optional<double> ortho_height{};  // makes it orthographic, whatever the field of view
};

enum class Shading { kFlat, kLit, kPath };

struct RenderOptions {
  std::optional<std::uint32_t> width{};
  std::optional<std::uint32_t> height{};
  std::optional<Shading> shading{};
  std::optional<std::uint32_t> samples{};
  std::optional<std::uint32_t> seed{};
  std::optional<double> lod_pixels{};

  std::optional<Vector> sun{};  // towards it
  std::optional<double> sun_strength{};
  std::optional<double> sky_strength{};
  std::optional<std::filesystem::path> environment{};
  std::optional<double> exposure_stops{};
  std::optional<Color> background{};
  bool is_transparent = false;  // overrides the background

  bool has_depth = false;
  bool has_normals = false;

  std::optional<std::string> device{};  // "gpu", "cpu", or an index from `octavo devices`
  std::optional<std::uint64_t> device_memory_bytes{};
  std::optional<std::uint64_t> memory_bytes{};  // the images aside
  /// Many frames repay loading a large file whole. It changes no pixel.
  std::optional<std::uint64_t> expected_frames{};
};

/// Top row first. Depths and normals are of the ray through the pixel's centre, and 0 for a miss.
struct Image {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::uint8_t> rgba;  // sRGB, with straight alpha
  std::vector<float> depth;        // camera Z; empty unless it was asked for
  std::vector<float> normals;      // likewise; X, Y and Z for each pixel
};

/// Draws one octree on one OpenCL device. Making it builds the kernels, and pages stay on the
/// device from frame to frame, so keep it for all frames.
class Renderer {
 public:
  explicit Renderer(const Octree& octree, const RenderOptions& options = {},
                    const Listener& listener = {});
  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  ~Renderer();

  [[nodiscard]] std::string device_name() const;

  Image render(const Camera& camera = {});
  /// Faster than one at a time. `sink` gets each image with its camera's index, in no fixed order,
  /// on the caller's thread.
  void render(std::span<const Camera> cameras, const std::function<void(std::size_t, Image)>& sink);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace octavo::v1

#pragma GCC visibility pop

// The library's own code has other types of these names.
#ifndef OCTAVO_BUILDING_LIBRARY
namespace octavo {
using namespace v1;
}
#endif
