#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"

/// What `rowtalk-mcp` says of changes, in the results of writes and in its history.
namespace rowtalk::servers {

/// A committed change, or an attempt at one. A write's own result gives only the first three.
struct Change {
  int64_t number = 0;  ///< 0 for an attempt.
  std::string effect;  ///< Such as "deleted 1 row in users, deleted 3 rows in orders".
  bool undoable = true;

  std::string time;  ///< In UTC, as in "2027-01-02T14:03:11Z".
  std::string role;
  std::string host;
  std::string tool;
  std::string sql;
  bool undone = false;
  int64_t undoes = 0;   ///< The change that this one undid, if any.
  std::string outcome;  ///< Empty for a change that is known to be committed.
  std::string reason;   ///< Why an attempt came to nothing.

  std::string database;  ///< Of a write to one of several. The server's results leave it out.
};

/// `arguments` as text, with `database` among them unless it is empty.
std::string for_database(Json arguments, const std::string& database);

/// Reads the result of a write, or one entry of the history.
Change decode_change(const Json& json);

/// Both lists are newest first.
struct History {
  std::vector<Change> changes;
  std::vector<Change> attempts;
  bool truncated = false;  ///< Older changes exist.
};

/// Calls `list_changes` with these arguments and returns its text, or throws.
using ListChanges = std::function<std::string(const std::string& arguments)>;

/// The newest `limit` changes numbered below `before` (0 for all), in as many calls as the server's
/// cap on one result makes necessary.
History read_history(const ListChanges& list, int64_t limit, int64_t before = 0);

/// The newest change that is neither undone nor an undo.
std::optional<int64_t> newest_to_undo(const ListChanges& list);

}  // namespace rowtalk::servers
