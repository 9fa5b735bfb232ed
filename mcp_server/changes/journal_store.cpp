#include "journal_store.hpp"

#include <cerrno>
#include <thread>

#include <sys/file.h>

#include "base/error.hpp"

namespace rowtalk {
namespace {

constexpr int kFormatVersion = 2;
constexpr int kApplicationId = 0x52544a4c;  // "RTJL"
constexpr Seconds kPatience{10};

constexpr const char* kFormat1 = R"(
CREATE TABLE about (location TEXT NOT NULL);
CREATE TABLE changes (
  number INTEGER PRIMARY KEY,
  state TEXT NOT NULL,
  time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  role TEXT NOT NULL, host TEXT NOT NULL, tool TEXT NOT NULL, sql TEXT NOT NULL,
  effect TEXT NOT NULL,
  undoes INTEGER NOT NULL,
  undone_by INTEGER NOT NULL DEFAULT 0,
  why_not_undoable TEXT NOT NULL,
  bytes_before INTEGER NOT NULL,
  bytes INTEGER NOT NULL
);
CREATE TABLE deltas (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE attempts (
  id INTEGER PRIMARY KEY,
  time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  role TEXT NOT NULL, host TEXT NOT NULL, tool TEXT NOT NULL, sql TEXT NOT NULL,
  effect TEXT NOT NULL,
  outcome TEXT NOT NULL,
  reason TEXT NOT NULL
);)";
constexpr const char* kFormat2 = "ALTER TABLE changes ADD receipt TEXT NOT NULL DEFAULT ''";

}  // namespace

Journal::Store::Store(const std::filesystem::path& file, const std::string& location) {
  make_private_folder(file.parent_path());
  lock_file_ = open_private_file(file.string() + ".lock");
  // SQLite gives its side files the permissions of this one. A journal that exists is not touched:
  // to close it would drop the locks that other connections of this process have on it.
  if (!std::filesystem::exists(file)) {
    lock(Deadline(kPatience));
    if (!std::filesystem::exists(file)) open_private_file(file);
    unlock();
  }
  database_ = std::make_unique<SQLite::Database>(file.string(),
                                                 SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX,
                                                 static_cast<int>(kPatience.count() * 1000));

  if (number("PRAGMA user_version") < kFormatVersion) {
    lock(Deadline(kPatience));  // SQLite does not wait for a rival's change of journal mode.
    upgrade(location);
    unlock();
  }
  if (number("PRAGMA user_version") > kFormatVersion) {
    fail(ErrorKind::failed, "The journal {} is from a newer Rowtalk. Upgrade this one.",
         file.string());
  }
  if (number("SELECT location = ? FROM about", location) == 0) {
    fail(ErrorKind::failed, "The journal {} belongs to another database. Move it away.",
         file.string());
  }
  // A short log is soon written over in place, and that is quicker to sync than a growing file.
  database_->exec("PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 1048576");
}

void Journal::Store::upgrade(const std::string& location) {
  const int64_t found = number("PRAGMA user_version");
  if (found >= kFormatVersion) return;
  database_->exec("PRAGMA journal_mode = WAL");
  transact(true, [&] {
    if (found == 0) {
      database_->exec(fmt::format("{} PRAGMA application_id = {}", kFormat1, kApplicationId));
      run("INSERT INTO about VALUES (?)", location);
    }
    database_->exec(fmt::format("{}; PRAGMA user_version = {}", kFormat2, kFormatVersion));
  });
}

void Journal::Store::lock(const Deadline& deadline) {
  while (::flock(lock_file_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) throw SQLite::Exception(last_system_error());
    if (deadline.cancelled()) deadline.check();
    if (deadline.passed()) {
      fail(ErrorKind::busy,
           "Another change to this database is under way. Try again when it is done.");
    }
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

void Journal::Store::unlock() { ::flock(lock_file_.get(), LOCK_UN); }

void Journal::Store::transact(bool durable, const std::function<void()>& work) {
  database_->exec(durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  run("BEGIN IMMEDIATE");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    database_->tryExec("ROLLBACK");
    throw;
  }
}

}  // namespace rowtalk
