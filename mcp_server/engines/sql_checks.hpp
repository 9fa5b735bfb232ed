#pragma once

#include <string>
#include <string_view>

#include "engines/tokens.hpp"

/// Mistakes in a user's SQL that every engine refuses in the same words.
namespace rowtalk {

/// Call it before anything parses `sql`. A database would stop at a NUL, and run a DELETE without
/// its WHERE; and no parser limits its own memory or can be interrupted, but for SQLite's.
void refuse_nul_or_excess(std::string_view sql, Lexis lexis);

[[noreturn]] void refuse_empty_sql();

[[noreturn]] void refuse_several_reads();

[[noreturn]] void refuse_params_for_script();

void check_param_count(size_t placeholders, size_t params);

/// Why `role` is denied a statement that changes the schema.
std::string schema_refusal(std::string_view role);

}  // namespace rowtalk
