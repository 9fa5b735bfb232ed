#include "drivers.hpp"

#include <array>

#include "base/address.hpp"
#include "base/error.hpp"
#include "duckdb/duckdb_engine.hpp"
#include "postgres/postgres_engine.hpp"
#include "sqlite/sqlite_engine.hpp"

namespace rowtalk {
namespace {

// SQLite comes last, and takes any file: it is the one that explains a missing or foreign one.
constexpr std::array kDrivers = {
    Driver{.name = "PostgreSQL",
           .writes = true,
           .confines_sql = false,
           .max_connections = 16,
           .recognises = postgres::recognises,
           .open = postgres::open},
    Driver{.name = "DuckDB",
           .writes = false,
           .confines_sql = false,
           .max_connections = 16,
           .recognises = [](const std::string& address) { return duckdb::recognises(address); },
           .open = [](const std::string& address) { return duckdb::open(address); }},
    Driver{.name = "SQLite",
           .writes = true,
           .confines_sql = true,
           .max_connections = 64,
           .recognises = [](const std::string& address) { return !is_url(address); },
           .open = [](const std::string& address) { return sqlite::open(address); }},
};

}  // namespace

const Driver& driver_for(const std::string& address) {
  for (const Driver& driver : kDrivers) {
    if (driver.recognises(address)) return driver;
  }
  // The rest of the URL is not repeated: it may hold a password.
  fail(ErrorKind::invalid,
       "Rowtalk does not open {}:// addresses. Give the path of a SQLite or DuckDB file, or a "
       "postgresql:// URL.",
       address.substr(0, address.find(':')));
}

}  // namespace rowtalk
