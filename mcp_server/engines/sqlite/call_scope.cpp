#include "call_scope.hpp"

#include <limits>
#include <utility>

#include <sqlite3.h>

namespace rowtalk::sqlite {
namespace {

constexpr int64_t kNoInsert = std::numeric_limits<int64_t>::min();

void last_insert_rowid(sqlite3_context* context, int /*count*/, sqlite3_value** /*arguments*/) {
  const int64_t rowid = sqlite3_last_insert_rowid(sqlite3_context_db_handle(context));
  if (rowid != kNoInsert) return sqlite3_result_int64(context, rowid);
  sqlite3_result_error(context,
                       "last_insert_rowid() knows only the inserts of this call, and there has "
                       "been none. Use the id that RETURNING or create_records gave",
                       -1);
}

/// SQLite's `changes` or `total_changes`, less what was done before this call.
template <bool kTotal>
void changes(sqlite3_context* context, int /*count*/, sqlite3_value** /*arguments*/) {
  sqlite3* handle = sqlite3_context_db_handle(context);
  const int64_t total =
      sqlite3_total_changes64(handle) - *static_cast<int64_t*>(sqlite3_user_data(context));
  sqlite3_result_int64(context, kTotal || total == 0 ? total : sqlite3_changes64(handle));
}

}  // namespace

CallScope::CallScope(sqlite3* connection) : connection_(connection) {
  for (const auto& [name, function] :
       {std::pair("last_insert_rowid", &last_insert_rowid), std::pair("changes", &changes<false>),
        std::pair("total_changes", &changes<true>)}) {
    sqlite3_create_function(connection, name, 0, SQLITE_UTF8 | SQLITE_INNOCUOUS, &earlier_changes_,
                            function, nullptr, nullptr);
  }
}

void CallScope::start(BeforeInsert answer) {
  earlier_changes_ = sqlite3_total_changes64(connection_);
  sqlite3_set_last_insert_rowid(connection_, answer == BeforeInsert::error ? kNoInsert : 0);
}

}  // namespace rowtalk::sqlite
