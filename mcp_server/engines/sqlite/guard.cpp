#include "guard.hpp"

#include <algorithm>
#include <array>

#include <sqlite3.h>

#include "base/text.hpp"

namespace rowtalk::sqlite {
namespace {

/// Their argument says what to describe.
constexpr auto kDescribingPragmas = std::to_array<std::string_view>(
    {"foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
     "integrity_check", "quick_check", "table_info", "table_list", "table_xinfo"});

// clang-format off
/// Without an argument, these report a setting.
constexpr auto kReportingPragmas = std::to_array<std::string_view>({
    "application_id", "auto_vacuum", "busy_timeout", "cache_size", "cache_spill",
    "collation_list", "compile_options", "data_version", "database_list", "defer_foreign_keys",
    "encoding", "foreign_keys", "freelist_count", "function_list", "journal_mode", "locking_mode",
    "max_page_count", "mmap_size", "module_list", "page_count", "page_size", "pragma_list",
    "query_only", "recursive_triggers", "schema_version", "secure_delete", "synchronous",
    "temp_store", "trusted_schema", "user_version", "wal_autocheckpoint"});
// clang-format on

bool is_among(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string lower(const char* text) { return ascii_lower(text == nullptr ? "" : text); }

}  // namespace

Guard::Guard(Connection& connection) : connection_(connection) {
  sqlite3_set_authorizer(
      connection.handle(),
      [](void* self, int action, const char* first, const char* second, const char* database,
         const char* trigger) {
        Watch* watch = static_cast<Guard*>(self)->watch_;
        return watch == nullptr ? SQLITE_OK
                                : watch->judge(action, first, second, database, trigger);
      },
      this);
}

Guard::~Guard() { sqlite3_set_authorizer(connection_.handle(), nullptr, nullptr); }

Guard::Watch::Watch(Guard& guard, const Rules& rules) : guard_(guard), rules_(rules) {
  guard.watch_ = this;
}

void Guard::Watch::throw_if_refused() const {
  if (!refusal_.empty()) throw Error(ErrorKind::denied, refusal_);
}

int Guard::Watch::refuse(std::string reason) {
  refusal_ = std::move(reason);
  return SQLITE_DENY;
}

int Guard::Watch::judge(int action, const char* first, const char* second, const char* database,
                        const char* trigger) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_READ:
      return SQLITE_OK;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
      // Not refused even in a read: an R-tree compiles its own writes as soon as it is opened.
      (trigger == nullptr ? intent_.written : intent_.written_by_trigger).insert(lower(first));
      if (lower(database) == "temp") intent_.uses_temp = true;
      return SQLITE_OK;
    case SQLITE_FUNCTION:
      if (lower(second) != "load_extension" && lower(second) != "fts3_tokenizer") return SQLITE_OK;
      return refuse(fmt::format("{}() is not allowed: SQL may not load code.", second));
    case SQLITE_PRAGMA:
      return judge_pragma(lower(first), second != nullptr, database != nullptr);
    case SQLITE_TRANSACTION:
      intent_.transaction_control = true;
      return SQLITE_IGNORE;
    case SQLITE_SAVEPOINT:
      return refuse("Savepoints are not allowed: each call is one transaction, all or nothing.");
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
      return refuse("ATTACH and DETACH are not allowed: SQL may not reach other files.");
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_VTABLE:
      if (lower(first).starts_with("sqlite_stat")) {
        return refuse(fmt::format("To drop {} could not be undone. Delete its rows.", first));
      }
      if (lower(database) == "main") intent_.reshaped.insert(lower(first));
      break;
    case SQLITE_ALTER_TABLE:
      if (lower(first) == "main") intent_.reshaped.insert(lower(second));
      break;
    default:  // All that is left creates, drops or rebuilds something.
      break;
  }
  return rules_.schema_refusal.empty() ? SQLITE_OK : refuse(rules_.schema_refusal);
}

int Guard::Watch::judge_pragma(const std::string& name, bool has_argument, bool has_database) {
  const bool reports = !has_argument && is_among(kReportingPragmas, name);
  // Full-text and R-tree tables ask these two for themselves.
  if (reports && has_database && (name == "data_version" || name == "page_size")) return SQLITE_OK;
  if (!rules_.allow_pragmas) return refuse("This role may not use PRAGMA. Use describe_schema.");
  if (reports || is_among(kDescribingPragmas, name)) return SQLITE_OK;
  return refuse(fmt::format(
      "PRAGMA {} is not allowed here: only PRAGMAs that read are, such as table_info.{}",
      abbreviate(name, 100),
      name == "foreign_keys"
          ? " Leave it out: foreign keys are always enforced, and SQL that drops "
            "a table has them checked at its end instead."
          : ""));
}

}  // namespace rowtalk::sqlite
