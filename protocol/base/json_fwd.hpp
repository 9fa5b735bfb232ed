#pragma once

#include <nlohmann/json_fwd.hpp>

namespace rowtalk {

/// Keeps keys in order: models fill in a tool's arguments in the order of its schema.
using Json = nlohmann::ordered_json;

}  // namespace rowtalk
