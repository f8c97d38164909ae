#pragma once

#include "renderer/device/device.h"

namespace octavo {

/// Runs the program on a tiny scene whose picture is known. Throws, naming the driver, if it comes
/// out wrong: some drivers miscompile without a word.
void check_driver(const std::shared_ptr<Device>& device, const cl::Program& program,
                  const Variant& variant);

}  // namespace octavo
