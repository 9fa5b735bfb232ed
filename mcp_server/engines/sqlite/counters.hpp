#pragma once

#include <array>
#include <map>
#include <string>

#include "schema.hpp"

namespace rowtalk::sqlite {

/// SQLite's bookkeeping: AUTOINCREMENT counters and the planner's statistics. No hook reports them.
inline constexpr std::array kCounterTables = {"sqlite_sequence", "sqlite_stat1", "sqlite_stat4"};

/// Restores one of kCounterTables. An entry that has moved on since is left as it is, and is no
/// conflict: otherwise any later insert would block the undo of an earlier one.
class CounterRestorer {
 public:
  /// Make it before anything is written, since to restore rows disturbs the counters.
  CounterRestorer(Schema& schema, std::string table);

  void plan(const RowDelta& row);

  /// Makes the table as planned. `schema` is the one that the restore has arrived at.
  void apply(Schema& schema);

 private:
  using Entries = std::map<std::string, std::string>;  ///< Images, by what they describe.

  Entries read(Schema& schema) const;

  std::string table_;
  Entries found_;
  Entries leaving_;
  Entries coming_;
};

}  // namespace rowtalk::sqlite
