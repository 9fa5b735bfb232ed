#pragma once

#include <string>

#include "base/error.hpp"

namespace rowtalk::sqlite {

inline constexpr int kMaxValueMiB = 128;

/// An Error that keeps what SQLite said, so that a caller who knows more can say more.
class SqliteError : public Error {
 public:
  /// Puts a failure on the database at `path` in plain words. `code` is the extended result code.
  SqliteError(int code, std::string said, const std::string& path = "");

  int code() const { return code_; }
  const std::string& said() const { return said_; }

 private:
  int code_;
  std::string said_;
};

}  // namespace rowtalk::sqlite
