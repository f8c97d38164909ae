#pragma once

#include "renderer/device/context.h"

namespace octavo {

/// Draws a tiny scene whose picture is known, with the kernels that were built for `settings`.
/// Throws, naming the driver, if it comes out wrong: some drivers miscompile without a word.
void check_driver(const DeviceInfo& device, const Context& context, const cl::Program& program,
                  const ImageSettings& settings, bool is_paged);

}  // namespace octavo
