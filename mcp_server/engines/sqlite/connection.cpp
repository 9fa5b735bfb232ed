#include "connection.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>
#include <utility>

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include "base/text.hpp"
#include "engines/readers_in_the_way.hpp"
#include "engines/tokens.hpp"
#include "sqlite/limits.hpp"
#include "stray_log.hpp"

namespace rowtalk::sqlite {
namespace {

constexpr Seconds kLockPatience(5);
constexpr int kStepsBetweenDeadlineChecks = 200;
constexpr int kUsualExpressionDepth = 1000;
constexpr size_t kMaxCompiled = 256;
constexpr size_t kMaxRememberedBytes = 4096;

/// rowtalk_contains(text, part): SQLite's own LIKE and lower() know the case of ASCII only.
void contains(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const auto folded = [&](int i) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(arguments[i]));
    const auto size = static_cast<size_t>(sqlite3_value_bytes(arguments[i]));
    return text == nullptr ? "" : fold_case({text, size});
  };
  const std::string text = folded(0);
  const std::string part = folded(1);
  // std::string::find can take the product of the two lengths, and could not be interrupted.
  const void* found = ::memmem(text.data(), text.size(), part.data(), part.size());
  sqlite3_result_int(context, found != nullptr ? 1 : 0);
}

/// The first statement of `sql`, with `name` for each "name": SQLite never takes that for text.
std::string with_backticks(std::string_view sql) {
  std::string result;
  for (const char* copied = sql.data(); const auto token = next_token(sql); copied = sql.data()) {
    result.append(copied, token->text.data());
    result += token->text[0] == '"' ? enclose(token->unquoted(), '`') : token->text;
    if (token->is(";")) break;
  }
  return result;
}

/// To rename anything or drop a column, SQLite compiles every definition again as it runs.
bool rereads_schema(std::string_view statement) {
  const auto first = next_token(statement);
  return first && first->is("alter") &&
         std::ranges::none_of(tokenize(statement), [](const Token& it) { return it.is("add"); });
}

}  // namespace

Connection::Connection(const std::string& path, const Deadline& deadline)
    : path_(path), identity_(refuse_stray_log(path)), deadline_(deadline) {
  try {
    // Even a connection that only reads needs to write: to roll back after a writer's crash.
    database_ =
        std::make_unique<SQLite::Database>(path, SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX);
  } catch (const SQLite::Exception& error) {
    throw SqliteError(error.getErrorCode(), error.what(), path);
  }
  handle_ = database_->getHandle();

  configure(SQLITE_DBCONFIG_ENABLE_FKEY, true);
  configure(SQLITE_DBCONFIG_DEFENSIVE, true);
  configure(SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false);
  configure(SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false);
  set_lenient(false);
  sqlite3_limit(handle_, SQLITE_LIMIT_ATTACHED, 0);
  // Some builds allow more, and so could store a view that keeps others from opening the database.
  sqlite3_limit(handle_, SQLITE_LIMIT_EXPR_DEPTH, kUsualExpressionDepth);
  sqlite3_limit(handle_, SQLITE_LIMIT_LENGTH, kMaxValueMiB << 20);
  sqlite3_create_function(handle_, "rowtalk_contains", 2,
                          SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY, nullptr, contains,
                          nullptr, nullptr);
  sqlite3_busy_handler(
      handle_,
      [](void* self, int attempt) -> int {
        return static_cast<Connection*>(self)->wait_for_lock(attempt);
      },
      this);
  sqlite3_progress_handler(
      handle_, kStepsBetweenDeadlineChecks,
      [](void* self) -> int { return static_cast<Connection*>(self)->deadline_.passed(); }, this);
}

Connection::~Connection() {
  sqlite3_busy_handler(handle_, nullptr, nullptr);
  if (file_has_moved()) settle_stray_log(path_, identity_, handle_);
}

void Connection::configure(int option, bool on) {
  sqlite3_db_config(handle_, option, on ? 1 : 0, nullptr);
}

std::shared_ptr<sqlite3_stmt> Connection::compile(const char*& sql) {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  // Given a length, SQLite would copy the rest of a script once for each statement in it.
  if (sqlite3_prepare_v2(handle_, sql, -1, &statement, &rest) != SQLITE_OK) throw_last_error();
  sql = rest;
  return {statement, sqlite3_finalize};
}

void Connection::set_lenient(bool lenient) {
  if (std::exchange(lenient_, lenient) == lenient) return;
  configure(SQLITE_DBCONFIG_DQS_DML, lenient);
  configure(SQLITE_DBCONFIG_DQS_DDL, lenient);
}

Cursor Connection::prepare_next(const char*& sql) {
  set_lenient(false);
  const char* const start = sql;
  try {
    Cursor cursor(*this, compile(sql));
    if (!rereads_schema({start, sql})) return cursor;
  } catch (const SqliteError& error) {
    if (!error.said().starts_with("no such column")) throw;
  }
  // Older definitions often put text in double quotes. Allow that, once the statement itself has
  // shown that it does not rely on it. The setting has to last while the statement runs.
  set_lenient(true);
  const std::string strict = with_backticks(sql = start);
  const char* text = strict.c_str();
  compile(text);
  return {*this, compile(sql)};
}

Cursor Connection::prepare_strictly(const std::string& sql) {
  set_lenient(false);
  const char* text = sql.c_str();
  return {*this, compile(text)};
}

void Connection::remember(const std::string& sql, const Cursor& cursor) {
  if (remembered_.size() > kMaxCompiled) remembered_.clear();
  if (lenient_ || sql.size() > kMaxRememberedBytes) return;
  // Most never come again, and a kept one holds the small buffers that make compiling quick.
  const auto [entry, is_first_time] = remembered_.try_emplace(sql);
  if (!is_first_time) entry->second = cursor.statement_;
}

std::optional<Cursor> Connection::recall(const std::string& sql) {
  const auto found = remembered_.find(sql);
  if (lenient_ || found == remembered_.end() || !found->second) return std::nullopt;
  return Cursor(*this, found->second);
}

Cursor Connection::prepare(const std::string& sql) {
  const char* text = sql.c_str();
  return prepare_next(text);
}

Cursor Connection::query(const std::string& sql, std::span<const Cell> params) {
  if (compiled_.size() > kMaxCompiled) compiled_.clear();
  std::shared_ptr<sqlite3_stmt>& statement = compiled_[sql];
  if (statement.use_count() != 1) {  // It is new, or a cursor is using it.
    const char* text = sql.c_str();
    statement = compile(text);
  }
  Cursor cursor(*this, statement);
  for (int index = 0; const Cell& param : params) cursor.bind(++index, param);
  return cursor;
}

Cursor Connection::query(const std::string& sql, std::initializer_list<Cell> params) {
  return query(sql, std::span(params));
}

int64_t Connection::number(const std::string& sql, std::initializer_list<Cell> params) {
  Cursor cursor = query(sql, params);
  return cursor.next() ? cursor.integer(0) : 0;
}

void Connection::define(const std::string& sql) {
  set_lenient(true);
  const char* text = sql.c_str();
  Cursor(*this, compile(text)).next();
}

void Connection::run(const std::string& sql) {
  if (sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    throw_last_error();
}

void Connection::limit_growth() {
  const int64_t room = (max_disk_mib() << 20) / number("PRAGMA main.page_size");
  run(fmt::format("PRAGMA main.max_page_count = {}", number("PRAGMA main.page_count") + room));
}

void Connection::commit(Seconds work) {
  // The patience grows so that a stream of overlapping reads cannot keep a change out for good.
  commit_patience_ = std::max(std::clamp(time_waited_ / 10, Seconds(0.2), Seconds(1)),
                              std::min(work, kLockPatience));
  // Compiled afresh: a kept statement counts its steps across runs, and so could meet the progress
  // handler, and report an interrupt, just after it has committed.
  const int code = sqlite3_exec(handle_, "COMMIT", nullptr, nullptr, nullptr);
  commit_patience_.reset();
  if (code == SQLITE_OK) return;
  if ((code & 0xff) != SQLITE_BUSY || deadline_.cancelled()) throw_last_error();
  throw ReadersInTheWay(
      "The database is locked by a long read, during which SQLite can save a change only in WAL "
      "mode. Try again later, or have its owner run PRAGMA journal_mode = WAL.");
}

void Connection::begin(const std::string& sql) {
  try {
    number(sql);
  } catch (...) {
    roll_back();  // As with COMMIT, the progress handler can interrupt it after it has taken
                  // effect.
    throw;
  }
}

void Connection::roll_back() noexcept {
  if (sqlite3_get_autocommit(handle_) != 0) return;
  sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
}

std::optional<int64_t> Connection::peek_schema_version() const {
  constexpr size_t kWriteFormat = 18;  // Offsets in the header.
  constexpr size_t kSchemaVersion = 40;
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  std::array<uint8_t, kSchemaVersion + 4> header{};
  if (file->pMethods->xRead(file, header.data(), header.size(), 0) != SQLITE_OK ||
      header[kWriteFormat] != 1) {
    return std::nullopt;
  }
  int64_t version = 0;
  for (const uint8_t byte : std::span(header).last(4)) version = version << 8 | byte;
  return version;
}

void Connection::watch_for_lost_text() {
  is_utf16_ = number("SELECT length(CAST('a' AS BLOB))") == 2;
  has_lost_text_ = false;
}

bool Connection::is_stale() const { return file_has_moved() || has_lost_pages(); }

bool Connection::file_has_moved() const {
  int moved = 0;
  sqlite3_file_control(handle_, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Connection::throw_last_error() const {
  if (has_lost_pages()) {
    throw SqliteError(SQLITE_IOERR, "a file was cut short or became unreadable during the call",
                      path_);
  }
  const int code = sqlite3_extended_errcode(handle_);
  const int primary = code & 0xff;
  // A virtual table may report an interrupt of its own SQL as a plain error, and a StepLimit shows
  // as a lack of memory.
  if (primary == SQLITE_INTERRUPT || primary == SQLITE_ERROR || primary == SQLITE_NOMEM ||
      deadline_.cancelled()) {
    deadline_.check();
  }
  if (take_stack_refusal() && primary == SQLITE_NOMEM) {
    throw SqliteError(SQLITE_ERROR, "the statement, with its views and CTEs, is nested too deeply",
                      path_);
  }
  throw SqliteError(code, sqlite3_errmsg(handle_), path_);
}

bool Connection::wait_for_lock(int attempt) {
  const auto now = std::chrono::steady_clock::now();
  if (attempt == 0) waiting_since_ = now;
  const Seconds patience = commit_patience_.value_or(kLockPatience);
  if (now - waiting_since_ > patience || deadline_.passed()) return false;
  std::this_thread::sleep_for(std::chrono::milliseconds(std::min(attempt + 1, 10)));
  return true;
}

}  // namespace rowtalk::sqlite
