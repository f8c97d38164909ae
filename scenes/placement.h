// Where each input stands in the scene.
#pragma once

#include "octree/base/reporter.h"
#include "octree/builder/input/source.h"

namespace octavo {

/// The input is turned to the scene's up axis, scaled, rotated about X, Y and Z, and then moved.
struct Placement {
  glm::dvec3 translation{0};
  glm::dvec3 rotation_degrees{0};
  glm::dvec3 scale{1};
  std::optional<u32> up_axis;

  bool operator==(const Placement&) const = default;
};

struct Input {
  // NOLINTBEGIN(google-explicit-constructor): most inputs are just their names
  Input(const Path& path) : name(path) {}
  Input(std::string input_name, const Placement& input_placement = {})
      : name(std::move(input_name)), placement(input_placement) {}
  // NOLINTEND(google-explicit-constructor)

  std::string name;  // a path, or a name such as builtin:terrain
  Placement placement;
};

struct OpenInput {
  Input input;
  std::unique_ptr<Source> source;
  /// Whether its format says which axis is up, and that has no bearing on its coordinates.
  bool may_turn = false;
};

/// The sources as they stand in the scene, in the same order. `up_axis` is the scene's, if the user
/// gave it. docs/scenes.md has the rules.
Sources place_inputs(std::vector<OpenInput> inputs, std::optional<u32> up_axis, Reporter& reporter);

}  // namespace octavo
