#pragma once

#include <vector>

#include "duckdb/api.hpp"
#include "engines/value.hpp"

namespace rowtalk::duckdb {

/// Binds each value as the type that its placeholder stands beside, taking the forms that
/// CellReader gives. No number is rounded to fit an exact type. Throws `invalid` for a misfit.
void bind_params(c::Prepared* statement, const std::vector<Value>& params);

}  // namespace rowtalk::duckdb
