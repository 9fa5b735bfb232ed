#pragma once

#include <map>

#include "schema.hpp"

namespace rowtalk::duckdb {

/// What a view draws on, directly or through other views.
struct ViewSources {
  std::map<std::string, std::vector<std::string>> columns;  ///< By the name of the table or view.
  bool is_opaque = false;  ///< It may read more than these, as through a function.
};

/// The columns of tables that DuckDB's plan for `view` reads, through any views and macros. A plan
/// does not show views, so it adds all the columns of each that the definitions could be naming.
ViewSources sources_of(const Table& view, Schema& schema, Connection& connection);

}  // namespace rowtalk::duckdb
