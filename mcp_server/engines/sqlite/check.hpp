#pragma once

#include <string>

#include "engines/engine.hpp"
#include "guard.hpp"
#include "schema.hpp"

namespace rowtalk::sqlite {

/// Compiles each statement of `sql`, under the rules that would apply if it ran, and runs none on
/// the database. `schema` must be current, and of `reader`. Errors are thrown with their fix.
///
/// What follows a schema change can only be compiled once that change is made. So such a script is
/// tried on an empty copy, in memory, of the definitions that it involves.
SqlKind check_script(GuardedConnection& reader, Schema& schema, const std::string& sql);

}  // namespace rowtalk::sqlite
