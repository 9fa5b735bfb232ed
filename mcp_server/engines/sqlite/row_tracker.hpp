#pragma once

#include <exception>
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "schema.hpp"

namespace rowtalk::sqlite {

/// Which rows of one table were touched. What they held is not recorded here.
struct TouchedTable {
  /// One row, followed through every change of its key. Keys are packed.
  struct Row {
    std::string first_key;  ///< Empty if the row is new.
    std::string last_key;   ///< Empty if the row is gone.
  };

  std::string name;
  const Layout* layout = nullptr;  ///< As committed; null for a table that is new.
  Counts events;
  bool touched_directly = false;  ///< By a statement itself, not by a trigger or cascade.
  bool keys_known = true;         ///< If not, `rows` is of no use.
  std::vector<Row> rows;
  std::unordered_map<std::string, size_t> row_by_key;  ///< By the key that it has now.
};

/// Listens to SQLite's pre-update hook, which sees cascades, triggers and REPLACE alike.
class RowTracker {
 public:
  /// Past this many rows, only events are counted.
  static constexpr size_t kMaxRows = 2'000'000;

  /// Make it before compiling any SQL: without a hook, DELETE with no WHERE skips the events.
  /// `committed` belongs to another connection, since a hook may not use its own.
  RowTracker(Connection& writer, Schema& committed);
  RowTracker(const RowTracker&) = delete;
  RowTracker& operator=(const RowTracker&) = delete;
  ~RowTracker();

  /// In the order first touched. Throws whatever went wrong inside the hook.
  const std::list<TouchedTable>& tables() const;

  bool overflowed() const { return row_count_ > kMaxRows; }

 private:
  void record(int operation, const char* name, int64_t old_rowid, int64_t new_rowid);
  TouchedTable& table_named(const char* name);
  std::string key_from_hook(TouchedTable& table, bool old, int64_t rowid) const;
  void follow(TouchedTable& table, const std::string& old_key, const std::string& new_key);

  Connection& writer_;
  Schema& committed_;
  std::list<TouchedTable> tables_;
  std::unordered_map<std::string_view, TouchedTable*> by_name_;
  size_t row_count_ = 0;
  std::exception_ptr failure_;
};

}  // namespace rowtalk::sqlite
