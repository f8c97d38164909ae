// Lens distortion in the model of OpenCV and COLMAP. Compiles as C++20 and as OpenCL C 1.2.
#ifndef OCTAVO_KERNELS_DISTORTION_H
#define OCTAVO_KERNELS_DISTORTION_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#include "kernels/shared/layout.h"

#ifndef __OPENCL_VERSION__
namespace octavo {
#endif

OCTAVO_STRUCT(Distortion) {
  float radial[3];
  float tangential[2];
  float focal[2];  // in pixels
  float widest;    // no coordinate of an ideal point in the image is larger
};

#define UNDISTORTION_STEPS 12

// Replaces a point of the image, in focal lengths from the principal point, by where an ideal lens
// would show it, by Newton's method. Returns the square of the error before the last step, or 1 if
// the lens folds the image over on the way.
OCTAVO_FUNCTION float undistort(const Distortion* lens, float* ideal_x, float* ideal_y) {
  const float* k = lens->radial;
  const float* p = lens->tangential;
  float x = *ideal_x;
  float y = *ideal_y;
  float error = 1;
  for (int step = 0; step < UNDISTORTION_STEPS && error > 1e-11F; ++step) {
    const float r2 = x * x + y * y;
    const float scale = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]));
    const float slope = 2 * (k[0] + r2 * (2 * k[1] + r2 * 3 * k[2]));
    const float off_x = x * scale + 2 * p[0] * x * y + p[1] * (r2 + 2 * x * x) - *ideal_x;
    const float off_y = y * scale + 2 * p[1] * x * y + p[0] * (r2 + 2 * y * y) - *ideal_y;
    const float xx = scale + slope * x * x + 2 * p[0] * y + 6 * p[1] * x;
    const float xy = slope * x * y + 2 * p[0] * x + 2 * p[1] * y;
    const float yy = scale + slope * y * y + 2 * p[1] * x + 6 * p[0] * y;
    const float determinant = xx * yy - xy * xy;
    if (!(determinant > 1e-6F && xx > 0)) return 1;
    x -= (yy * off_x - xy * off_y) / determinant;
    y -= (xx * off_y - xy * off_x) / determinant;
    error = off_x * off_x + off_y * off_y;
  }
  *ideal_x = x;
  *ideal_y = y;
  return error;
}

#ifndef __OPENCL_VERSION__
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
