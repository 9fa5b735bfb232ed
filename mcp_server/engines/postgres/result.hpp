#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "oids.hpp"

struct pg_result;

namespace rowtalk::postgres {

/// What the server answered to one statement. Cells are text, and live as long as this.
class Result {
 public:
  Result() = default;
  explicit Result(pg_result* owned) : handle_(owned) {}

  int rows() const;
  int columns() const;
  std::string_view name(int column) const;
  Oid type(int column) const;

  bool is_null(int row, int column) const;
  std::string_view text(int row, int column) const;  ///< Empty for NULL.
  std::string string(int row, int column) const { return std::string(text(row, column)); }
  int64_t integer(int row, int column) const;  ///< 0 for NULL.
  Oid oid(int row, int column) const { return static_cast<Oid>(integer(row, column)); }
  bool flag(int row, int column) const { return text(row, column) == "t"; }

  size_t bytes() const;  ///< The memory that it holds.

  std::string_view tag() const;  ///< Such as "UPDATE 3", or "ROLLBACK" for a COMMIT that failed.
  int64_t affected() const;

  /// Of a statement that was described.
  Oid parameter_type(int parameter) const;

  pg_result* handle() const { return handle_.get(); }

 private:
  struct Clearer {
    void operator()(pg_result* result) const;
  };

  std::unique_ptr<pg_result, Clearer> handle_;
};

/// The server refused a statement. Its words may quote any stored value, so see `explain`.
class ServerError : public Error {
 public:
  ServerError(const Result& result, size_t index);

  std::string sqlstate;
  std::string said;  ///< The primary message.
  std::string detail;
  std::string hint;
  std::string context;
  std::string schema;
  std::string table;
  std::string column;
  std::string constraint;
  size_t query;  ///< Which of those that were sent together.
};

/// The connection is gone, and with it any transaction but one that was being committed.
class ConnectionLost : public Error {
 public:
  explicit ConnectionLost(const std::string& cause);
};

}  // namespace rowtalk::postgres
