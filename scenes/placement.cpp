#include "scenes/placement.h"

#include <glm/matrix.hpp>

#include "octree/builder/grid_choice.h"
#include "scenes/cameras/camera.h"
#include "scenes/importers/common/moved_source.h"

namespace octavo {
namespace {

// An input's own up axis, and whether it is turned to the scene's.
struct Stance {
  u32 axis;
  bool turns;
  Box box{};
};

glm::dmat3 from_y_up_matrix(u32 axis) {
  return {from_y_up({1, 0, 0}, axis), from_y_up({0, 1, 0}, axis), from_y_up({0, 0, 1}, axis)};
}

// Of a few blocks from all over it, which is enough to tell its size and where it is.
Box rough_bounds(const Source& source) {
  constexpr size_t kMostBlocks = 32;
  Box box = source.shape() != nullptr ? source.shape()->bounds() : Box{};
  for (size_t at = 0; at < source.block_count(); at += source.block_count() / kMostBlocks + 1) {
    std::vector<Triangle> triangles;
    source.read_block(at, triangles);
    for (const Triangle& triangle : triangles) box.add(triangle.bounds());
  }
  const size_t point_blocks = source.point_block_count();
  for (size_t at = 0; at < point_blocks; at += point_blocks / kMostBlocks + 1) {
    std::vector<Point> points;
    source.read_points(at, points);
    for (const Point& point : points) {
      if (std::isfinite(point.position.x + point.position.y + point.position.z))
        box.add(Box{point.position, point.position});
    }
  }
  return box;
}

// Inputs that cannot turn decide: the largest of them. One that is flat is taken for the ground.
u32 axis_of_scene(std::span<const OpenInput> inputs, std::span<const Stance> stances) {
  constexpr double kGroundFlatness = 0.02;
  std::optional<std::pair<double, u32>> best;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Stance& stance = stances[index];
    if (stance.turns || stance.box.is_empty()) continue;
    const glm::dvec3 extent = stance.box.extent();
    u32 axis = stance.axis;
    for (const Stance& other : stances) {
      if (extent[static_cast<int>(other.axis)] < kGroundFlatness * largest(extent) &&
          extent[static_cast<int>(other.axis)] < extent[static_cast<int>(axis)])
        axis = other.axis;
    }
    const std::pair own(largest(extent * glm::abs(inputs[index].input.placement.scale)), axis);
    best = std::max(best.value_or(own), own);
  }
  return best ? best->second : 1;
}

Transform transform_of(const Placement& placement, u32 own_axis, u32 scene_axis) {
  glm::dmat3 linear = from_y_up_matrix(scene_axis) * glm::transpose(from_y_up_matrix(own_axis));
  for (int axis = 0; axis < 3; ++axis) linear[axis] *= placement.scale;
  for (int axis = 0; axis < 3; ++axis)
    linear = rotation_about(axis, placement.rotation_degrees[axis]) * linear;
  return {linear, placement.translation};
}

// Voxel models share a grid only if they are moved by whole voxels.
bool stays_on_lattice(const Source& source, const Transform& transform) {
  const double side = source.voxel_size().value_or(1) * transform.axis_aligned_scale().value_or(1);
  const glm::dvec3 steps = transform.offset / side;
  return largest(glm::abs(steps - glm::round(steps))) < 1e-6;
}

// Returns the scene's axis, or nothing if the builder is to judge it because no input may turn.
std::optional<u32> settle_axes(std::span<const OpenInput> inputs, std::optional<u32> given,
                               std::span<Stance> stances) {
  const bool has_own_axis = std::any_of(inputs.begin(), inputs.end(), [](const OpenInput& open) {
    return open.input.placement.up_axis.has_value();
  });
  const bool agree = std::all_of(stances.begin(), stances.end(),
                                 [&](const Stance& one) { return one.axis == stances[0].axis; });
  const bool any_turns =
      std::any_of(stances.begin(), stances.end(), [](const Stance& one) { return one.turns; });
  if (!any_turns || (agree && !has_own_axis)) return std::nullopt;
  if (agree) return given.value_or(stances[0].axis);
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].input.placement.up_axis) continue;
    Stance& stance = stances[index];
    stance.box = rough_bounds(*inputs[index].source);
    if (const auto axis = stance.box.is_empty() ? std::nullopt : up_axis_on_map(stance.box))
      stance = {*axis, false, stance.box};
  }
  return given.value_or(axis_of_scene(inputs, stances));
}

}  // namespace

Sources place_inputs(std::vector<OpenInput> inputs, std::optional<u32> up_axis,
                     Reporter& reporter) {
  std::vector<Stance> stances;
  for (const OpenInput& open : inputs) {
    const std::optional<u32> own = open.input.placement.up_axis;
    stances.push_back({own.value_or(open.source->up_axis()), own || open.may_turn});
  }
  const std::optional<u32> scene_axis = settle_axes(inputs, up_axis, stances);

  Sources sources;
  size_t turned = 0;
  for (size_t index = 0; index < inputs.size(); ++index) {
    auto& [input, source, may_turn] = inputs[index];
    if (!scene_axis && input.placement == Placement{}) {
      sources.push_back(std::move(source));
      continue;
    }
    const u32 axis = scene_axis.value_or(stances[index].axis);
    const u32 own_axis = stances[index].turns ? stances[index].axis : axis;
    if (own_axis != axis && !input.placement.up_axis && turned++ == 0) {
      reporter.note(fmt::format("{} is up in this scene, so inputs such as {} are turned to it",
                                "XYZ"[axis], input.name));
    }
    const Transform transform = transform_of(input.placement, own_axis, axis);
    const bool keeps_voxels = inputs.size() == 1 || stays_on_lattice(*source, transform);
    try {
      sources.push_back(moved(std::move(source), transform, axis, keeps_voxels));
    } catch (const Error& cause) {
      throw Error("{}: {}", input.name, cause.what());
    }
  }
  return sources;
}

}  // namespace octavo
