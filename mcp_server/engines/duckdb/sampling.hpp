#pragma once

#include "schema.hpp"

namespace rowtalk::duckdb {

/// As Engine::sample, for a table with `row_ids` row ids.
Sample sample_rows(Connection& connection, const Table& table, int64_t row_ids,
                   const std::vector<std::string>& columns, int64_t most, RowSink& rows);

}  // namespace rowtalk::duckdb
