#pragma once

#include "connection.hpp"

namespace rowtalk::duckdb {

/// Runs one statement that only reads, and refuses any other. Without `rows` it is only compiled.
/// A column of a type that the C API cannot give is sent as text.
void run_read(Connection& connection, const Statement& statement, RowSink* rows);

}  // namespace rowtalk::duckdb
