#pragma once

namespace octavo::bench {

/// In voxels, with a unit direction. Plain arrays, since CUDA code uses it too.
struct PeerRay {
  float origin[3];     // NOLINT(modernize-avoid-c-arrays)
  float direction[3];  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace octavo::bench
