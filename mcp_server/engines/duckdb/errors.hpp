#pragma once

#include <string>

#include "base/error.hpp"
#include "engines/catalog.hpp"

namespace rowtalk::duckdb {

inline constexpr const char* kMemoryVariable = "ROWTALK_DUCKDB_MEMORY";

inline constexpr const char* kOnlyReads =
    "Rowtalk only reads DuckDB files, and cannot change them. Make the change with DuckDB itself.";

/// An Error in plain words that keeps what DuckDB said.
class DuckdbError : public Error {
 public:
  /// `said` is such as "Binder Error: ...".
  explicit DuckdbError(std::string_view said);

  /// Whether DuckDB is unfit for work until the database is opened again.
  bool needs_reopening() const;

  bool is_interruption() const { return said_.starts_with("INTERRUPT"); }

  /// What went wrong, without DuckDB's guesses at what was meant.
  std::string cause() const;

  /// Adds the nearest real names to an error in `sql`. It names only what `catalog` shows.
  Error explained(std::string_view sql, Catalog& catalog) const;

 private:
  std::string said_;
};

}  // namespace rowtalk::duckdb
