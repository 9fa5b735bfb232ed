#pragma once

#include "duckdb/api.hpp"
#include "support/server.hpp"

namespace rowtalk::test {

/// The program that a DuckDB file belongs to. It has the file open for writing while it lives, and
/// throws if it cannot have that at once.
class Owner {
 public:
  explicit Owner(const std::string& file);

  /// Runs any number of statements. Throws if one fails.
  void run(const std::string& sql);

 private:
  duckdb::Owned<duckdb::c::Database> database_;
  duckdb::Owned<duckdb::c::Connection> connection_;
};

/// A workspace with a DuckDB file in a folder of its own. Its name does not tell what it is.
class DuckdbFile {
 public:
  explicit DuckdbFile(const std::string& setup_sql = "");

  const Workspace& workspace() const { return workspace_; }
  std::string path() const { return workspace_.folder() / "data" / "shop.db"; }

  void run(const std::string& sql) const { Owner(path()).run(sql); }

  /// The name and a hash of each file in that folder.
  std::string dump() const;

  Command command(const std::vector<std::string>& options = {}) const;

 private:
  Workspace workspace_;
};

}  // namespace rowtalk::test
