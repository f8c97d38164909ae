// The ways in which glTF wraps bytes and names.
#pragma once

#include "octree/base/io/scratch.h"
#include "octree/base/text/json.h"

namespace octavo {

/// Appends to `out`.
void decode_base64(std::string_view text, Scratch& out);

/// With each %XX replaced by its byte.
std::string without_escapes(std::string uri);

/// Writes `count` elements of `stride` bytes, as an EXT_meshopt_compression object describes them.
void decode_meshopt(const Json& compression, std::span<const u8> packed, size_t count,
                    size_t stride, u8* out);

}  // namespace octavo
