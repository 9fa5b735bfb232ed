#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "uses.hpp"

namespace rowtalk::postgres {

/// One statement of a user's SQL.
struct Command {
  /// What an INSERT, UPDATE, DELETE or MERGE names. The schema and the alias may be empty.
  struct Target {
    std::string schema;
    std::string name;
    std::string alias;
  };

  std::string sql;   ///< Without its ";". It may end in a comment, so append on a new line.
  std::string type;  ///< The parser's name for it, such as "InsertStmt".
  Uses uses;
  size_t params = 0;  ///< The highest `$n` in it.
  std::optional<Target> target;
  bool has_returning = false;
  bool takes_limit = false;  ///< It is a query with no LIMIT of its own.
  bool only_plans = false;   ///< It is an EXPLAIN without ANALYZE.

  /// The most that it would do. Final once the Guard has seen it.
  SqlKind kind() const { return only_plans ? SqlKind::read : uses.kind; }
};

/// The statements of `sql`, with `?` marks numbered and without one enclosing BEGIN and COMMIT.
/// Throws `invalid` if there are none, and as `add_uses` does.
std::vector<Command> parse_script(std::string_view sql);

/// A later statement could write through a view that an earlier one made or renamed, and of which
/// the server can tell the guard nothing yet. So if any of `commands` writes, all that their
/// definitions name counts as written. `parse_script` has done this within each script.
void follow_new_views(std::vector<Command>& commands);

/// Throws `invalid` unless `given` params are what `commands` take.
void check_params(std::span<const Command> commands, size_t given);

}  // namespace rowtalk::postgres
