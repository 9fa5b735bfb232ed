#include "functions.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "uses.hpp"

namespace rowtalk::postgres {

// Only a volatile function may have side effects, so those are refused unless they are listed. That
// holds for the functions of later versions too.
SqlKind kind_of_compiled_function(std::string_view name, bool is_volatile) {
  const std::string text(name);
  const auto is_any = [&](std::initializer_list<const char*> patterns) {
    return std::ranges::any_of(
        patterns, [&](const char* each) { return ::fnmatch(each, text.c_str(), 0) == 0; });
  };
  const auto refuse = [&](const char* why) {
    return Refusal(fmt::format("The function {}", name), why);
  };

  if (is_any({"*_to_xml*", "connectby", "crosstab*", "ts_stat", "xpath_table"})) {
    throw refuse("It runs SQL that cannot be checked beforehand. Write the query itself.");
  }
  if (name == "setval") {
    throw refuse("A preview could not take it back. Use ALTER SEQUENCE ... RESTART WITH.");
  }
  if (is_any({"nextval", "pg_advisory_xact_lock*", "pg_try_advisory_xact_lock*"}))
    return SqlKind::write;
  const bool reads =
      is_volatile
          ? is_any({// Chance and time.
                    "array_sample", "array_shuffle", "clock_timestamp", "gen_random_*", "gen_salt",
                    "normal_rand", "pg_sleep*", "pgp_*", "random", "random_normal", "timeofday",
                    "timezone", "uuid_generate_*", "uuidv[47]",
                    // The state of the database.
                    "current_query", "currval", "lastval", "lo_get", "pg_*_size",
                    "pg_blocking_pids", "pg_current_wal_*", "pg_is_in_recovery", "pg_last_*",
                    "pg_lock_status", "pg_partition_*", "pg_sequence_last_value", "pg_stat_get_*",
                    "pg_stat_statements", "pg_xact_commit_timestamp", "pg_xact_status",
                    "txid_status"})
          : !is_any({"dblink*", "http*", "pg_config"});
  if (reads) return SqlKind::read;
  throw refuse(
      "It could reach outside the database, or have an effect that outlasts the transaction.");
}

}  // namespace rowtalk::postgres
