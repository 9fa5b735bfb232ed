#pragma once

#include <filesystem>
#include <memory>

#include "engines/engine.hpp"

namespace rowtalk::duckdb {

/// Whether `file` starts as a DuckDB file does. It needs no library.
bool recognises(const std::filesystem::path& file);

/// Opens a DuckDB file for reading. Throws `invalid` if it is missing or of another kind, `busy` if
/// a program has it open for writing, and `failed` if it is damaged or libduckdb is missing.
/// Engines on one file may be used by different threads at once.
std::unique_ptr<Engine> open(const std::filesystem::path& file);

}  // namespace rowtalk::duckdb
