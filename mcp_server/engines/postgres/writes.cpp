#include "writes.hpp"

#include <thread>

#include "explain.hpp"
#include "write/trials.hpp"

namespace rowtalk::postgres {
namespace {

constexpr int kMostTries = 30;

/// A transaction that meets a row changed since its snapshot has failed whole, so it can start
/// again.
std::unique_ptr<Trial> despite_other_writers(const auto& make) {
  for (int tries = 1;; ++tries) {
    try {
      return make();
    } catch (const ServerError& error) {
      if ((error.sqlstate != "40001" && error.sqlstate != "40P01") || tries == kMostTries) throw;
    } catch (const Overtaken&) {
      if (tries == kMostTries) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(tries - 1));
  }
}

}  // namespace

int64_t count_rows(Session& session, const std::string& table, int64_t at_most) {
  const Relation* found = session.schema().relation(table);
  if (found == nullptr) return 0;
  const std::string rows =
      fmt::format("(SELECT FROM {}{} LIMIT {}) some_rows", found->kind == 'p' ? "" : "ONLY ",
                  found->table.sql_name(), at_most);
  Connection& connection = session.connection();
  if (connection.in_transaction()) return Past(connection).select("count(*)", rows)[0].number(0);
  try {
    return connection.fetch_one({"SELECT count(*) FROM " + rows}).integer(0, 0);
  } catch (const ServerError& error) {
    if (!is_refusal(error)) throw;
    return 0;  // The account may change it and not read it.
  }
}

std::unique_ptr<Trial> attempt(Session& session, const Write& write, RowSink& rows) {
  Statements statements(session, write);
  try {
    return despite_other_writers([&] { return try_write(session, statements, rows); });
  } catch (const ServerError& error) {
    statements.blame(explain(error, statements.running(), session));
  }
}

std::unique_ptr<Trial> attempt(Session& session, const Delta& delta) {
  return despite_other_writers([&] { return try_delta(session, delta); });
}

}  // namespace rowtalk::postgres
