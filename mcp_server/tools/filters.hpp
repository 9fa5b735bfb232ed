#pragma once

#include "base/json_fwd.hpp"
#include "engines/engine.hpp"
#include "sql_builder.hpp"

namespace rowtalk {

/// Appends the WHERE clause that `filters` stands for, if it has any conditions. Throws `invalid`
/// for anything unclear: a condition that is dropped or misread widens a delete.
void append_filters(SqlBuilder& builder, const Json& filters, const Table& table,
                    const Engine& engine);

}  // namespace rowtalk
