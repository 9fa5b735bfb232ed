#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "engines/tokens.hpp"
#include "guard.hpp"

/// Runs SQL that Rowtalk did not write, or wrote from a user's words.
namespace rowtalk::sqlite {

/// Compiles one statement that only reads, and runs it into `rows`, if given.
void run_read(GuardedConnection& reader, const Statement& statement, bool allow_pragmas,
              RowSink* rows);

/// Runs the statements of a Write, inside a transaction that is the caller's.
class ScriptRunner {
 public:
  ScriptRunner(GuardedConnection& writer, const Grants& grants);

  void run(const Write& write, RowSink& rows);

  /// As `run`, but each statement is only compiled, and handed to `inspect` with its first word.
  using Inspector = std::function<void(const Token& keyword, Cursor& cursor)>;
  void compile(const std::string& sql, Inspector inspect);

  // These hold what is known so far, even after a failure.
  const Intent& intent() const { return intent_; }
  const std::vector<SchemaNote>& maintenance() const { return maintenance_; }

  /// "Statement 2: " while in a script of several, otherwise "".
  std::string position() const;

  /// Which of the Write's statements is running, if it has several.
  std::optional<size_t> index() const { return index_; }

 private:
  void run_statement(const Statement& statement, Guard::Watch& watch, RowSink& rows);
  void execute(Cursor& cursor, const std::vector<Value>& params, RowSink& rows);
  void read_back(const std::string& sql, const std::vector<std::string>& keys, RowSink& rows);

  GuardedConnection& writer_;
  Guard::Rules rules_;
  Inspector inspect_;
  Intent intent_;
  std::vector<SchemaNote> maintenance_;  ///< ANALYZE and REINDEX, which no diff shows.
  std::optional<Cursor> reusable_;       ///< The last statement, if it was a whole `sql`.
  const std::string* reusable_sql_ = nullptr;
  int number_ = 0;
  bool several_ = false;
  std::optional<size_t> index_;
  bool has_rows_ = false;
};

}  // namespace rowtalk::sqlite
