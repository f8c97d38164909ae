#pragma once

#include <string>
#include <vector>

namespace octavo {

/// Of a frame that has none of its own, among `count`.
std::string numbered_name(size_t index, size_t count);

/// Turns the names of images into names of frames: safe in any folder, and unlike each other.
void make_names_safe(std::vector<std::string>& names);

}  // namespace octavo
