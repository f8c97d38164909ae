#pragma once

#include <nlohmann/json.hpp>

#include "octree/base/io/file.h"

namespace octavo {

using Json = nlohmann::ordered_json;

/// With a last line break. Names from drivers and users need not be valid UTF-8.
std::string json_text(const Json& value, int indent = 2);

/// Without the library's code for it.
std::string json_message(const Json::exception& failure);

/// The memory that reading and parsing a range of a file takes at most.
u64 json_parsing_bytes(const File& file, u64 start, u64 size);

/// An object, in which comments are allowed. Errors begin with `name`.
Json parse_json_object(std::string_view text, std::string_view name);
Json read_json_object(const Path& path);

/// Each throws, naming `key`, unless the value is of that kind.
double json_number(const Json& value, std::string_view key);
std::vector<double> json_numbers(const Json& value, std::string_view key, size_t count);

}  // namespace octavo
