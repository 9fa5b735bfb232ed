#pragma once

#include <string>
#include <string_view>

#include "connection.hpp"

namespace rowtalk::sqlite {

/// Before 3.41, SQLite gives every column named in RETURNING the affinity of the table's first
/// column: after a REAL one, id 9007199254740993 comes back as 9007199254740992.0.
///
/// Returns `statement`, which must compile, with those columns spelt so that they keep their stored
/// values; or "" if this SQLite or this statement has no need of that.
std::string with_exact_returning(Connection& connection, std::string_view statement);

}  // namespace rowtalk::sqlite
