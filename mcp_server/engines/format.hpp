#pragma once

#include <string>
#include <string_view>

#include "engines/tokens.hpp"

namespace rowtalk {

/// Lays SQL out for people: a clause a line, subqueries indented, long lists an item a line. Only
/// the white space between tokens changes, so every literal, name and comment stays as written.
std::string format_sql(std::string_view sql, Lexis lexis);

}  // namespace rowtalk
