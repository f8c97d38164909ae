// Cameras, images and rays. Include <octavo/octavo.h>.
#pragma once

#include <octavo/octree.h>

#include <optional>
#include <span>
#include <stop_token>

#pragma GCC visibility push(default)

namespace octavo::v1 {

/// What calibration gives. Lengths are in pixels, from the image's top left corner.
struct CameraLens {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::array<double, 2> focal{};
  std::array<double, 2> centre{};
  std::array<double, 3> radial{};  // OpenCV's k1, k2 and k3
  std::array<double, 2> tangential{};
};

/// Without an eye, the model fills the image.
struct Camera {
  std::optional<Vector> eye{};
  std::optional<Vector> target{};
  std::optional<Vector> up{};
  std::optional<double> fov_degrees{};   // vertical
  std::optional<double> ortho_height{};  // makes it orthographic, whatever the field of view
  std::optional<CameraLens> lens{};      // replaces the field of view and the renderer's size
  Settings settings{};                   // of the camera alone, such as "view" and "zoom"
};

/// From keyframes, a transforms.json or a COLMAP model. `settings` has what the file leaves out:
/// "size", "fov", "ortho", "camera-up" or "up".
std::vector<Camera> load_cameras(const std::filesystem::path& path, const Settings& settings = {});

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

  bool is_linear = false;  // gives Image::linear in place of Image::rgba
  /// Those of a camera are what each camera leaves unset.
  Settings settings{};
};

/// Top row first. All but the colours are of the ray through the pixel's centre, and 0 for a miss.
struct Image {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::uint8_t> rgba;      // sRGB, with straight alpha
  std::vector<float> depth;            // camera Z; empty unless it was asked for
  std::vector<float> normals;          // likewise; X, Y and Z for each pixel
  std::vector<float> linear{};         // RGBA, with alpha multiplied in and no tone map
  std::vector<std::uint8_t> mask{};    // with "mask" in the setting "aov": 255 for a hit
  std::vector<std::uint8_t> albedo{};  // likewise; sRGB, three for each pixel
  std::uint32_t samples = 0;
  Camera camera{};  // the one that was used, with nothing left unset
};

/// Where a ray first meets the surface, or with the setting "cubes" a voxel, at full detail.
struct RayHit {
  double distance;
  Vector position;
  std::array<std::int32_t, 3> voxel;  // from Info::origin
  Vector face;                        // the normal of the voxel's face that the ray entered
};

/// Draws octrees on one OpenCL device. Making it builds the kernels, and pages stay on the device
/// from frame to frame, so keep it for all frames. It lives on after any exception.
///
/// Any thread may set a `stop`. The call then throws Cancelled once the device ends its launch.
class Renderer {
 public:
  explicit Renderer(const Octree& octree, const RenderOptions& options = {},
                    const Listener& listener = {});
  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  ~Renderer();

  [[nodiscard]] std::string device_name() const;

  /// Replaces all options. No page is loaded again, unless the device or a memory cap changes.
  void set_options(const RenderOptions& options);
  /// Goes on with another octree, in the same buffers.
  void open(const Octree& octree);

  Image render(const Camera& camera = {}, const std::stop_token& stop = {});
  /// Faster than one at a time. `sink` gets each image with its camera's index, in no fixed order,
  /// on the caller's thread.
  void render(std::span<const Camera> cameras, const std::function<void(std::size_t, Image)>& sink,
              const std::stop_token& stop = {});
  /// Writes a .png, .jpg or .exr file of any size, and the other outputs beside it.
  void save(const std::filesystem::path& image, const Camera& camera = {},
            const std::stop_token& stop = {});

  /// Adds samples to those of the last call, and gives the image that render() would with all of
  /// them. A change of anything but the exposure and the tone map starts a new image. With 0
  /// samples it only applies those two. After an exception the earlier samples still stand.
  Image refine(const Camera& camera, std::uint32_t samples, const std::stop_token& stop = {});

  /// One answer for each row. Directions may have any length but 0.
  std::vector<std::optional<RayHit>> cast(const ArrayView& origins, const ArrayView& directions,
                                          const std::stop_token& stop = {});
  /// Through a point of the image, in pixels from its top left corner.
  std::optional<RayHit> pick(const Camera& camera, double x, double y);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace octavo::v1

#pragma GCC visibility pop
