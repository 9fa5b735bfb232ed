#pragma once

#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "index.hpp"

namespace rowtalk {

/// The tables called `names` as JSON, for a program to show or complete. Sizes come from `index`,
/// which must be open, or are left out if it is null. Past a second or 8 MiB, the remaining tables
/// are given by name alone.
std::string listing_of(Engine& engine, const std::vector<std::string>& names, SchemaIndex* index);

}  // namespace rowtalk
