#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/VariadicBind.h>

#include "base/files.hpp"
#include "changes/journal.hpp"

namespace rowtalk {

/// The journal's files: their creation, version and lock, and the means to run SQL on them.
class Journal::Store {
 public:
  /// A kept statement, which is reset when this goes.
  using Rows = std::unique_ptr<SQLite::Statement, void (*)(SQLite::Statement*)>;

  /// Creates what is missing, and upgrades an older format. Throws if the file is of another
  /// database or a newer format.
  Store(const std::filesystem::path& file, const std::string& location);

  void lock(const Deadline& deadline);
  void unlock();

  /// `sql` must be a literal, by whose address the compiled statement is kept.
  template <typename... Params>
  Rows query(const char* sql, const Params&... params) {
    SQLite::Statement& statement = compiled_.try_emplace(sql, *database_, sql).first->second;
    SQLite::bind(statement, params...);
    return {&statement, [](SQLite::Statement* used) { used->tryReset(); }};
  }

  template <typename... Params>
  void run(const char* sql, const Params&... params) {
    query(sql, params...)->exec();
  }

  /// The first value of the first row; 0 if there is none, or it is NULL.
  template <typename... Params>
  int64_t number(const char* sql, const Params&... params) {
    const Rows rows = query(sql, params...);
    return rows->executeStep() ? rows->getColumn(0).getInt64() : 0;
  }

  /// Runs `work` as one transaction. A `durable` one survives a power cut; any survives a kill.
  void transact(bool durable, const std::function<void()>& work);

 private:
  void upgrade(const std::string& location);

  Descriptor lock_file_;
  std::unique_ptr<SQLite::Database> database_;
  std::map<const char*, SQLite::Statement> compiled_;
};

}  // namespace rowtalk
