#pragma once

#include <nlohmann/json.hpp>

namespace octavo {

using Json = nlohmann::ordered_json;

/// With a last line break. Names from drivers and users need not be valid UTF-8.
inline std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace octavo
