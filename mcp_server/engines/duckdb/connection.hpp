#pragma once

#include <future>
#include <optional>

#include "allocations.hpp"
#include "database.hpp"
#include "engines/engine.hpp"

namespace rowtalk::duckdb {

using Rows = std::vector<std::vector<Value>>;

/// A result with a column that the C API cannot give.
struct Unreadable {
  std::vector<std::string> names;  ///< Of all the columns.
  std::vector<bool> is_readable;
};

/// A connection for one piece of work, so that no lock, setting or temporary object outlasts that.
/// Its work stops when `deadline` passes. Failures in DuckDB are thrown as DuckdbError.
class Connection {
 public:
  Connection(Database& database, const Deadline& deadline);

  const std::string& stamp() const { return lease_.stamp; }

  /// Parses `sql`, which DuckDB may turn into several statements.
  struct Parsed {
    Owned<c::Extracted> statements;
    size_t count = 0;
  };
  Parsed parse(const std::string& sql);

  Owned<c::Prepared> prepare(const Parsed& parsed, size_t index);

  /// Streams the rows until `rows` has had enough. Sends nothing if a column is unreadable.
  std::optional<Unreadable> run(c::Prepared* statement, const std::vector<Value>& params,
                                RowSink& rows);

  /// All the rows of a statement of Rowtalk's own.
  Rows query(const std::string& sql, const std::vector<Value>& params = {});

 private:
  /// Interrupts DuckDB from another thread, since it takes no callback that could ask.
  class Watchdog {
   public:
    Watchdog(c::Connection* connection, const Deadline& deadline);
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

   private:
    std::promise<void> done_;
    std::future<void> thread_;
  };

  [[noreturn]] void fail_with(const char* said);

  Budgeted budgeted_;
  Database& database_;
  Deadline deadline_;
  Database::Lease lease_;
  Owned<c::Connection> handle_;
  Watchdog watchdog_;
};

}  // namespace rowtalk::duckdb
