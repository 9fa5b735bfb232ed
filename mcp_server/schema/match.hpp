#pragma once

#include <string>

#include "engines/value.hpp"

namespace rowtalk {

/// The content of one `Match:` line.
struct Match {
  /// What `count_matches` must find to keep the match.
  enum class Requirement {
    none,     ///< The value was read from the table; it is kept even if the count times out.
    any_row,  ///< The value is a number from the request, which may not be stored.
    one_row,  ///< The same, in a column that may hold a quantity and not an identifier.
  };

  size_t table;  ///< An index into SchemaIndex::tables.
  std::string column;
  Value value;
  Requirement requirement = Requirement::none;
  std::string row_summary;  ///< Such as "3 rows" or "1 row: id = 6". Empty if not counted.
};

}  // namespace rowtalk
