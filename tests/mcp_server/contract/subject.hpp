#pragma once

#include <memory>

#include "support/wire.hpp"

/// What must be the same on every engine. Each case runs once an engine, as a subcase:
/// `contract_test -sc=DuckDB` runs them on one.
namespace rowtalk::test {

enum class Brand { sqlite, postgres, duckdb };

/// Enters the next subcase, and gives its engine.
Brand each_engine();
Brand each_engine_that_writes();

/// The start of a statement that can select from `n(i)`, the numbers from 1 to `count`.
std::string numbers_to(int count);

/// As Server::call, but repeated until there is a hint: a busy machine can use up a hint's time.
std::string call_for_hint(Server& server, const std::string& tool, const std::string& arguments);

/// A new database, and a workspace for the server. Its SQL must suit every engine, but that BYTEA
/// stands for SQLite's BLOB too.
class Subject {
 public:
  class Store;

  Subject(Brand engine, const std::string& setup_sql);
  ~Subject();

  const Brand brand;
  const Workspace workspace;

  Command command(const std::vector<std::string>& options = {}) const;

  /// Options that give the server `role`, and a config file that holds `toml`.
  std::vector<std::string> as(const std::string& role, const std::string& toml) const;

  /// These go round Rowtalk. `rows` is as "1|Alice;2|NULL", and is for engines that write.
  void run(const std::string& sql) const;
  std::string rows(const std::string& sql) const;

  /// Equal dumps mean equal contents.
  std::string dump() const;

 private:
  std::unique_ptr<Store> store_;
};

}  // namespace rowtalk::test
