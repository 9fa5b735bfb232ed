#include "user_sql.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <sqlite3.h>

#include "base/text.hpp"
#include "engines/packing.hpp"
#include "engines/sql_checks.hpp"
#include "literals.hpp"
#include "returning.hpp"

namespace rowtalk::sqlite {
namespace {

constexpr const char* kOnlyReads =
    "This tool only reads, and the SQL would change the database. Changes go through execute or "
    "the record tools, if this role has them.";
constexpr const char* kNoTransactions =
    "Transaction control is not allowed: each call is one transaction, all or nothing. Send the "
    "statements alone, or between one BEGIN and one COMMIT.";

/// The first token of the next statement, if there is one.
std::optional<Token> first_word(std::string_view sql) {
  auto token = next_token(sql);
  while (token && token->is(";")) token = next_token(sql);
  return token;
}

void check_text(const std::string& sql) {
  refuse_nul_or_excess(sql, Lexis::sqlite);
  if (!first_word(sql)) refuse_empty_sql();
}

void refuse_vacuum(const Token& keyword) {
  if (keyword.is("vacuum")) {
    fail(ErrorKind::denied,
         "VACUUM is not allowed: it cannot be previewed or undone, and it can write other files.");
  }
}

void bind_params(Cursor& cursor, const std::vector<Value>& params) {
  const int wanted = sqlite3_bind_parameter_count(cursor.handle());
  check_param_count(static_cast<size_t>(wanted), params.size());
  std::vector<bool> used(params.size());
  for (int index = 1; index <= wanted; ++index) {
    // To SQLite, $2 is only a name, numbered by where it first appears.
    int position = index;
    if (const char* name = sqlite3_bind_parameter_name(cursor.handle(), index)) {
      const std::string_view digits = name + 1;
      std::from_chars(digits.begin(), digits.end(), position);
      if (position < 1 || position > wanted) {
        fail(ErrorKind::invalid, "The statement uses {}, but params has {}.", name,
             count_of(wanted, "value"));
      }
    }
    const auto slot = static_cast<size_t>(position) - 1;
    if (used[slot]) fail(ErrorKind::invalid, "Use either ? or $1, $2 for all of the placeholders.");
    used[slot] = true;
    cursor.bind(index, params[slot].view());
  }
}

/// Call it after the first step, which may have compiled the statement anew for a newer schema.
void send_columns(const Cursor& cursor, RowSink& rows) {
  std::vector<std::string_view> names(static_cast<size_t>(cursor.column_count()));
  for (int i = 0; std::string_view & name : names) {
    const char* given = sqlite3_column_name(cursor.handle(), i++);
    if (given == nullptr) throw SqliteError(SQLITE_NOMEM, "out of memory");
    name = given;
  }
  rows.begin(names);
}

/// Sends the row that the cursor is on, and those after it. False if `rows` had enough first.
bool send_rows(Cursor& cursor, RowSink& rows) {
  std::vector<Cell> cells(static_cast<size_t>(cursor.column_count()));
  do {
    for (int i = 0; Cell & cell : cells) cell = cursor.cell(i++);
    if (!rows.add(cells)) return false;
  } while (cursor.next());
  return true;
}

Cursor compile_next(Connection& connection, const char*& sql) {
  const char* start = sql;
  Cursor cursor = connection.prepare_next(sql);
  const bool returns = cursor.column_count() > 0 && sqlite3_stmt_readonly(cursor.handle()) == 0 &&
                       sqlite3_stmt_isexplain(cursor.handle()) == 0;
  const std::string exact = returns ? with_exact_returning(connection, {start, sql}) : "";
  return exact.empty() ? std::move(cursor) : connection.prepare(exact);
}

Cursor compile_read(Connection& connection, const Statement& statement, Guard::Watch& watch) {
  const bool may_recur = !statement.params.empty();
  if (auto known = may_recur ? connection.recall(statement.sql) : std::nullopt)
    return std::move(*known);
  check_text(statement.sql);
  const Token keyword = *first_word(statement.sql);
  refuse_vacuum(keyword);
  const char* rest = keyword.text.data();
  Cursor cursor = connection.prepare_next(rest);
  if (watch.intent().transaction_control) throw Error(ErrorKind::denied, kNoTransactions);
  // SQLite calls `PRAGMA journal_mode` a write even when it only asks. The guard knows better.
  if (sqlite3_stmt_readonly(cursor.handle()) == 0 && !keyword.is_any({"pragma", "explain"})) {
    throw Error(ErrorKind::denied, kOnlyReads);
  }
  if (first_word(rest)) refuse_several_reads();
  if (may_recur) connection.remember(statement.sql, cursor);
  return cursor;
}

/// A read that has taken its first step.
struct StartedRead {
  Cursor cursor;
  bool has_row;
};

/// A kept statement fails once a view that it reads puts text in double quotes, and INDEXED BY may
/// need a literal to see that a partial index will do. Both show before the first row.
bool may_come_of_reuse(const SqliteError& error) {
  return error.said().starts_with("no such column") || error.said() == "no query solution";
}

/// A caller that asks for last_insert_rowid() too soon is told so. A trigger or default is not the
/// caller's to mend, and gets 0 as on any new connection.
CallScope::BeforeInsert answer_before_insert(const Write& write) {
  const bool asks = std::ranges::any_of(write.statements, [](const Statement& statement) {
    return ascii_lower(statement.sql).find("last_insert_rowid") != std::string::npos;
  });
  return asks ? CallScope::BeforeInsert::error : CallScope::BeforeInsert::zero;
}

/// Keeps every row that any statement returns.
class PackedRows : public RowSink {
 public:
  void begin(std::span<const std::string_view> /*columns*/) override {}

  bool add(std::span<const Cell> row) override {
    std::string& packed = rows.emplace_back();
    for (const Cell& cell : row) pack(packed, cell);
    return true;
  }

  std::vector<std::string> rows;
};

}  // namespace

void run_read(GuardedConnection& reader, const Statement& statement, bool allow_pragmas,
              RowSink* rows) {
  static const Guard::Rules kWithPragmas = {kOnlyReads, true};
  static const Guard::Rules kWithoutPragmas = {kOnlyReads, false};
  reader.connection.allow_mapping();
  Guard::Watch watch(reader.guard, allow_pragmas ? kWithPragmas : kWithoutPragmas);
  reader.scope.start(CallScope::BeforeInsert::error);
  const auto start = [&](const Statement& form) -> StartedRead {
    Cursor cursor = compile_read(reader.connection, form, watch);
    if (rows != nullptr) bind_params(cursor, form.params);
    const bool has_row = rows != nullptr && cursor.next();
    return {std::move(cursor), has_row};
  };
  const std::optional<Statement> bound = with_integers_bound(statement);
  const auto start_reusing = [&] {
    try {
      return start(bound ? *bound : statement);
    } catch (const SqliteError& error) {
      if (!may_come_of_reuse(error)) throw;
    }
    reader.connection.forget();
    return start(statement);
  };
  try {
    StartedRead read = start_reusing();
    if (rows == nullptr) return;
    send_columns(read.cursor, *rows);
    if (read.has_row) send_rows(read.cursor, *rows);
  } catch (const SqliteError&) {
    watch.throw_if_refused();
    throw;
  }
}

ScriptRunner::ScriptRunner(GuardedConnection& writer, const Grants& grants) : writer_(writer) {
  if (!grants.change_schema) rules_.schema_refusal = schema_refusal(grants.role);
}

void ScriptRunner::run(const Write& write, RowSink& rows) {
  PackedRows keys;
  {
    Guard::Watch watch(writer_.guard, rules_);
    writer_.scope.start(answer_before_insert(write));
    try {
      for (size_t i = 0; i < write.statements.size(); ++i) {
        if (write.statements.size() > 1) index_ = i;
        run_statement(write.statements[i], watch, write.read_back.empty() ? rows : keys);
      }
    } catch (const Error&) {
      reusable_.reset();
      intent_ = watch.intent();
      watch.throw_if_refused();
      throw;
    }
    reusable_.reset();
    intent_ = std::move(watch.intent());
  }
  several_ = false;
  index_.reset();
  if (!write.read_back.empty()) read_back(write.read_back, keys.rows, rows);
}

void ScriptRunner::compile(const std::string& sql, Inspector inspect) {
  inspect_ = std::move(inspect);
  PackedRows none;
  run({{{sql}}}, none);
}

std::string ScriptRunner::position() const {
  return several_ ? fmt::format("Statement {}: ", number_) : "";
}

void ScriptRunner::run_statement(const Statement& statement, Guard::Watch& watch, RowSink& rows) {
  number_ = 0;
  several_ = false;
  if (reusable_ && *reusable_sql_ == statement.sql) {
    return execute(*reusable_, statement.params, rows);
  }
  reusable_.reset();
  check_text(statement.sql);
  const char* const end = statement.sql.c_str() + statement.sql.size();
  const char* rest = statement.sql.c_str();
  bool awaiting_commit = false;
  int executed = 0;
  for (bool first = true; const auto keyword = first_word({rest, end}); first = false) {
    ++number_;
    refuse_vacuum(*keyword);
    rest = keyword->text.data();
    Cursor cursor = compile_next(writer_.connection, rest);
    const bool last = !first_word({rest, end});
    several_ = several_ || !last;

    if (std::exchange(watch.intent().transaction_control, false)) {
      const bool closes = awaiting_commit && last && (keyword->is("commit") || keyword->is("end"));
      if (!closes && !(first && keyword->is("begin")))
        throw Error(ErrorKind::denied, kNoTransactions);
      awaiting_commit = !closes;
      continue;
    }
    if (++executed > 1 && !statement.params.empty()) refuse_params_for_script();
    PackedRows internal;  // ALTER TABLE has the columns of the checks that it runs.
    inspect_ ? inspect_(*keyword, cursor)
             : execute(cursor, statement.params, keyword->is("alter") ? internal : rows);
    if (keyword->is("analyze")) maintenance_.push_back({SchemaNote::Verb::refresh, "statistics"});
    if (keyword->is("reindex")) maintenance_.push_back({SchemaNote::Verb::refresh, "indexes"});
    if (!first || !last || statement.params.empty()) continue;
    reusable_.emplace(std::move(cursor));
    reusable_sql_ = &statement.sql;
  }
  if (awaiting_commit) throw Error(ErrorKind::denied, kNoTransactions);
}

void ScriptRunner::execute(Cursor& cursor, const std::vector<Value>& params, RowSink& rows) {
  writer_.connection.deadline().check();  // A short statement never meets the progress handler.
  bind_params(cursor, params);
  const bool any = cursor.next();
  if (any || (!has_rows_ && cursor.column_count() > 0)) send_columns(cursor, rows);
  has_rows_ = has_rows_ || any;
  if (any && !send_rows(cursor, rows) && sqlite3_stmt_readonly(cursor.handle()) == 0) {
    while (cursor.next()) continue;  // A write is checked only at its end.
  }
  cursor.reset();
}

void ScriptRunner::read_back(const std::string& sql, const std::vector<std::string>& keys,
                             RowSink& rows) {
  send_columns(writer_.connection.query(sql), rows);
  for (const std::string& key : keys) {
    Cursor cursor = writer_.connection.query(sql, unpack(key));
    if (cursor.next() && !send_rows(cursor, rows)) return;
  }
}

}  // namespace rowtalk::sqlite
