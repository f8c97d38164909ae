#pragma once

#include <string_view>

#include "octree/base/error.h"

namespace octavo {

/// The values that a setting may have, both ends included.
struct Range {
  /// Throws for any other, NaN too. The message begins with `name`.
  void expect(double value, std::string_view name = {}) const {
    if (!(value >= least && value <= most))
      throw Error("{}{}{} is not from {} to {}", name, name.empty() ? "" : ": ", value, least,
                  most);
  }

  double least;
  double most;
};

}  // namespace octavo
