#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engines/value.hpp"

struct sqlite3_stmt;
struct sqlite3_value;

namespace rowtalk::sqlite {

class Connection;

/// Borrows the bytes of `value`.
Cell cell_of(sqlite3_value* value);

/// One run of a prepared statement. It lets go of its locks and params when destroyed.
/// (SQLiteCpp's Statement drops whatever follows the first statement, and hides its handle.)
class Cursor {
 public:
  Cursor(Connection& connection, std::shared_ptr<sqlite3_stmt> statement)
      : connection_(&connection), statement_(std::move(statement)) {}
  Cursor(Cursor&&) = default;
  Cursor& operator=(Cursor&&) = delete;
  ~Cursor() { reset(); }

  sqlite3_stmt* handle() const { return statement_.get(); }

  /// The bytes of `cell` are borrowed until the next `reset`. The first index is 1.
  void bind(int index, const Cell& cell);
  bool next();
  void reset();

  int column_count() const;

  // These last until the cursor moves.
  Cell cell(int column) const;
  std::string_view text(int column) const { return cell(column).bytes; }
  int64_t integer(int column) const { return cell(column).integer; }

  /// Replaces `image` with the whole row, packed. See Connection::has_lost_text.
  void pack_row(std::string& image) const;

 private:
  friend Connection;

  Connection* connection_;
  std::shared_ptr<sqlite3_stmt> statement_;
};

}  // namespace rowtalk::sqlite
