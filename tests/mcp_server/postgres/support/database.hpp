#pragma once

#include <memory>
#include <string>
#include <vector>

#include "postgres_support/cluster.hpp"
#include "support/server.hpp"

struct pg_conn;

namespace rowtalk::test {

/// Another program's connection to PostgreSQL: what Rowtalk did is checked without Rowtalk.
class PostgresClient {
 public:
  explicit PostgresClient(const std::string& url);

  /// Runs any number of statements. Throws if one fails.
  void run(const std::string& sql) { rows(sql); }

  /// The rows of the last statement, as in "1|Alice;2|NULL".
  std::string rows(const std::string& sql);

 private:
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> link_;
};

/// A new database in the Cluster, which `app` owns, and a workspace for the server.
class PostgresDatabase {
 public:
  /// `options` are those of CREATE DATABASE.
  explicit PostgresDatabase(const std::string& setup_sql = "", const std::string& options = "");
  ~PostgresDatabase();

  const std::string name;
  const Workspace workspace;

  std::string url(const std::string& user = "app") const { return Cluster::get().url(user, name); }
  std::string pooled_url(const std::string& user = "app") const {
    return Cluster::get().pooled_url(user, name);
  }

  /// `rowtalk-mcp URL OPTIONS`, with the journal in the workspace.
  Command command(const std::vector<std::string>& options = {}) const {
    return command_at(url(), options);
  }
  Command command_at(const std::string& address,
                     const std::vector<std::string>& options = {}) const;

  /// Each on a connection of its own.
  void run(const std::string& sql, const std::string& user = "app") const { rows(sql, user); }
  std::string rows(const std::string& sql, const std::string& user = "app") const;

  /// Waits until a query gives `wanted`, as `super`. Throws after a minute.
  void await(const std::string& sql, const std::string& wanted) const;

  /// Every row of every table, sorted. Equal dumps mean equal rows.
  std::string dump() const;
};

}  // namespace rowtalk::test
