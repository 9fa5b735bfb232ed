#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/deadline.hpp"
#include "cursor.hpp"
#include "errors.hpp"
#include "mapping.hpp"

struct sqlite3;

namespace SQLite {
class Database;
}

namespace rowtalk::sqlite {

/// A connection with Rowtalk's safety settings and limits. Failures are thrown as SqliteError, or
/// as what Deadline::check throws.
class Connection {
 public:
  /// The file must exist. `deadline` is consulted for as long as the connection lives.
  Connection(const std::string& path, const Deadline& deadline);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  sqlite3* handle() const { return handle_; }
  const Deadline& deadline() const { return deadline_; }

  /// Sets an on-or-off SQLITE_DBCONFIG option.
  void configure(int option, bool on);

  /// Compiles the first statement of `sql` and moves `sql` past it. The cursor has no handle if
  /// there was only space.
  Cursor prepare_next(const char*& sql);

  /// From its second time on, keeps what `prepare_next` has just compiled from `sql`, for `recall`
  /// to give out. These are apart from those of `query`, which users' SQL must not be able to name.
  void remember(const std::string& sql, const Cursor& cursor);
  std::optional<Cursor> recall(const std::string& sql);
  void forget() { remembered_.clear(); }

  /// Compiles one statement for a single use.
  Cursor prepare(const std::string& sql);

  /// The same, without allowing for old views and triggers that put text in double quotes.
  Cursor prepare_strictly(const std::string& sql);

  /// Starts one statement, which is kept compiled for the next time.
  Cursor query(const std::string& sql, std::span<const Cell> params);
  Cursor query(const std::string& sql, std::initializer_list<Cell> params = {});

  /// Like `query`, for the first value of the first row; 0 if there is none.
  int64_t number(const std::string& sql, std::initializer_list<Cell> params = {});

  /// Runs a stored definition, which may be older than today's rules.
  void define(const std::string& sql);

  /// Runs statements that are not worth keeping compiled.
  void run(const std::string& sql);

  /// For a connection that only reads.
  void allow_mapping() { mapping_.allow(handle_); }

  /// Keeps the open transaction from filling the disk, as an endless insert would in WAL mode.
  void limit_growth();

  /// Outside WAL mode, waits for running reads, which shuts out new ones. So it soon gives up with
  /// ReadersInTheWay: the later, the more `work` would be lost and the longer the change has
  /// waited.
  void commit(Seconds work);
  void set_time_waited(Seconds waited) { time_waited_ = waited; }

  /// Runs a BEGIN, and leaves no transaction open if that throws.
  void begin(const std::string& sql);

  /// Does nothing if no transaction is open.
  void roll_back() noexcept;

  /// The schema version in the file's header, read without a lock. Nothing in WAL mode, where the
  /// header may lag. During another's commit it may be ahead, but it is never behind.
  std::optional<int64_t> peek_schema_version() const;

  /// In a UTF-16 database, starts to watch for text that Cursor::pack_row cannot copy exactly.
  void watch_for_lost_text();
  bool has_lost_text() const { return has_lost_text_; }

  /// Whether it must be opened anew: the path leads to another file or to none, or a mapped page
  /// has been lost.
  bool is_stale() const;

  [[noreturn]] void throw_last_error() const;

 private:
  friend Cursor;

  void set_lenient(bool lenient);
  std::shared_ptr<sqlite3_stmt> compile(const char*& sql);
  bool wait_for_lock(int attempt);
  bool file_has_moved() const;
  bool has_lost_pages() const { return lost_pages() != pages_lost_before_; }

  std::string path_;
  uint64_t identity_;  ///< Of the file that was at the path.
  const Deadline& deadline_;
  Mapping mapping_;
  std::unique_ptr<SQLite::Database> database_;
  sqlite3* handle_ = nullptr;
  std::unordered_map<std::string, std::shared_ptr<sqlite3_stmt>> compiled_;
  std::unordered_map<std::string, std::shared_ptr<sqlite3_stmt>> remembered_;
  std::chrono::steady_clock::time_point waiting_since_;
  std::optional<Seconds> commit_patience_;  ///< Set during a commit.
  Seconds time_waited_{0};
  /// Whether "name" may be text. SQLite starts that way, and then `WHERE "nmae" <> 'Rex'` matches
  /// every row.
  bool lenient_ = true;
  int64_t pages_lost_before_ = lost_pages();
  bool is_utf16_ = false;
  bool has_lost_text_ = false;
};

/// Holds the write lock, and rolls back unless committed.
class WriteTransaction {
 public:
  explicit WriteTransaction(Connection& connection) : connection_(connection) {
    connection_.begin("BEGIN IMMEDIATE");
    start_ = std::chrono::steady_clock::now();
  }
  WriteTransaction(const WriteTransaction&) = delete;
  WriteTransaction& operator=(const WriteTransaction&) = delete;
  ~WriteTransaction() { connection_.roll_back(); }

  void commit() { connection_.commit(std::chrono::steady_clock::now() - start_); }

 private:
  Connection& connection_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace rowtalk::sqlite
