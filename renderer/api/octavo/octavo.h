// Octavo's public interface: all that the command line does, and rendering into memory.
//
// Coordinates are in the model's own units and axes. An option that is not set has the default of
// the command line's option of that name. One thread at a time may use an object, except an Octree,
// which any number may share.
#pragma once

#include <octavo/builder.h>
#include <octavo/jobs.h>
#include <octavo/renderer.h>

// The library's own code has other types of these names.
#ifndef OCTAVO_BUILDING_LIBRARY
namespace octavo {
using namespace v1;
}
#endif
