#pragma once

#include <string>
#include <unordered_map>

#include "types.hpp"

namespace rowtalk::postgres {

/// `sql` with `$1`, `$2`... for its `?` marks. A `?` that follows an operand is an operator, as in
/// `tags ? 'new'`, and so is every one in SQL that has a `$1`.
std::string number_marks(std::string_view sql);

/// Turns values into params. Keep one for a run of statements that are alike.
///
/// In a user's SQL a number or a boolean has the type that it would have as a literal. In SQL that
/// Rowtalk built, each takes the type of its column.
class Binder {
 public:
  Binder(Connection& connection, Types& types) : connection_(connection), types_(types) {}

  /// `sql` has its marks numbered, and has passed the guard. For a list, a record or a fraction it
  /// asks the server, once, what types the statement wants. Throws `invalid` or ServerError.
  Query bind(std::string sql, const std::vector<Value>& params, bool is_built);

 private:
  const std::vector<Oid>& wanted_types(const Query& query);

  Connection& connection_;
  Types& types_;
  std::unordered_map<std::string, std::vector<Oid>> wanted_;  ///< By SQL.
};

}  // namespace rowtalk::postgres
