#pragma once

#include <cstdint>

struct sqlite3;

namespace rowtalk::sqlite {

/// Keeps last_insert_rowid(), changes() and total_changes() from telling of what a connection did
/// before this call, which may have been a preview, or another client's.
class CallScope {
 public:
  /// What last_insert_rowid() gives before the first insert of a call.
  enum class BeforeInsert { zero, error };

  explicit CallScope(sqlite3* connection);
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

  void start(BeforeInsert answer);

 private:
  sqlite3* connection_;
  int64_t earlier_changes_ = 0;
};

}  // namespace rowtalk::sqlite
