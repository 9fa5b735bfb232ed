#pragma once

#include <string_view>

#include "engines/engine.hpp"

namespace rowtalk::postgres {

/// The most that a function does whose code cannot be read: one of PostgreSQL's own, or one in C
/// from an extension. Throws Refusal if it is not known to stay within the transaction.
SqlKind kind_of_compiled_function(std::string_view name, bool is_volatile);

}  // namespace rowtalk::postgres
