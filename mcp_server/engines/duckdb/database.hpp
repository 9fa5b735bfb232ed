#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/deadline.hpp"
#include "base/files.hpp"
#include "duckdb/api.hpp"

namespace rowtalk::duckdb {

/// One DuckDB file, for all the threads of a process, which thus share one cache and one limit on
/// memory.
///
/// DuckDB locks a file for as long as it has it open, and to open it takes ten times as long as a
/// small query. So it stays open, but its lock is let go, and each Lease takes one of its own and
/// opens the file anew if anything has changed. DuckDB's lock belongs to the process, and goes when
/// any descriptor of the file is closed. A Lease's belongs to its descriptor, and outlasts that.
class Database {
 public:
  /// While it lives, no other program can open the file for writing.
  struct Lease {
    Descriptor lock;
    std::shared_ptr<c::Database> instance;  ///< Read-only, with its settings locked.
    std::string stamp;  ///< The same, in any process, only for as long as the contents are.
  };

  /// The one object for the file at the real path `path`.
  static std::shared_ptr<Database> at(const std::string& path);

  explicit Database(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }

  /// Waits a few seconds for a program that writes, and then throws `busy`.
  Lease lease(const Deadline& deadline);

  /// Makes the next Lease open the file anew.
  void forget();

 private:
  std::string path_;
  std::mutex mutex_;
  std::shared_ptr<c::Database> instance_;
  std::string stamp_;
};

}  // namespace rowtalk::duckdb
