#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/files.hpp"

namespace SQLite {
class Database;
}

namespace rowtalk::test {

/// Another program's connection to a database: what Rowtalk did is checked without Rowtalk.
class Outsider {
 public:
  explicit Outsider(const std::filesystem::path& file);
  ~Outsider();

  /// Runs any number of statements. Throws if one fails.
  void run(const std::string& sql);

  /// The rows of a query, as in "1|Alice;2|NULL".
  std::string rows(const std::string& sql);

 private:
  std::unique_ptr<SQLite::Database> database_;
};

/// A temporary folder with a database, `test.db`, in it.
class Workspace {
 public:
  explicit Workspace(const std::string& setup_sql = "");

  const std::filesystem::path& folder() const { return folder_.path(); }
  std::string database() const { return folder() / "test.db"; }

  /// Writes a file into the folder, and returns its path.
  std::string write(const std::string& name, std::string_view contents) const;

  void run(const std::string& sql) const { Outsider(database()).run(sql); }
  std::string rows(const std::string& sql) const { return Outsider(database()).rows(sql); }

  /// All that the database holds: the schema in its order, and every row with its rowid and the
  /// exact type and bytes of each value. Equal dumps mean equal databases.
  std::string dump() const;

 private:
  TemporaryFolder folder_;
};

}  // namespace rowtalk::test
