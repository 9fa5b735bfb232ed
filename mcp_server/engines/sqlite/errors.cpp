#include "errors.hpp"

#include <sqlite3.h>

#include "base/text.hpp"
#include "sqlite/limits.hpp"

namespace rowtalk::sqlite {
namespace {

Error in_plain_words(int code, const std::string& said, const std::string& path) {
  const auto error = [](ErrorKind kind, const auto&... parts) {
    return Error(kind, (std::string() + ... + parts));
  };
  if (code == SQLITE_CORRUPT_VTAB) {
    return error(ErrorKind::failed,
                 "A full-text index does not match its table. Rebuild it, as in INSERT INTO "
                 "the_index(the_index) VALUES ('rebuild').");
  }
  if (code == SQLITE_READONLY_DBMOVED) {
    return error(ErrorKind::failed, path, " was moved or replaced during the call. Try again.");
  }
  const auto disk_limit = [] {
    return fmt::format("the limit of {} MiB of disk, which {} sets for the server", max_disk_mib(),
                       kDiskVariable);
  };
  if (code == kTemporarySpaceFull) {
    return error(ErrorKind::failed, "The SQL's temporary files are over ", disk_limit(),
                 ". Sort or group fewer rows at a time.");
  }
  switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:  // It kept losing a race for the locks of a WAL.
      return error(ErrorKind::busy,
                   "The database is locked by another program. Try again when it has finished.");
    case SQLITE_NOTADB:
      return error(ErrorKind::failed, path,
                   " is not a SQLite database, or it is encrypted. Check the path.");
    case SQLITE_CORRUPT:
      if (said.starts_with("malformed database schema") && said.find(") - ") != said.npos) {
        return error(ErrorKind::failed, "SQLite ", sqlite3_libversion(), " cannot read ", path,
                     ": ", said,
                     ". If a newer SQLite opens it, it uses newer syntax and is not damaged.");
      }
      return error(ErrorKind::failed, path, " is damaged (", said,
                   "). Restore a backup, or salvage it with the sqlite3 command .recover.");
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
      return error(ErrorKind::failed, "Cannot use ", path, ": ", said,
                   ". Check the permissions of the file and of its folder.");
    case SQLITE_FULL:  // SQLite says the same for all three causes.
      return error(ErrorKind::failed, "Cannot use ", path, ": ", said,
                   ". Check the free space. If there is some, the change is over ", disk_limit(),
                   ", or an AUTOINCREMENT key has reached the largest integer.");
    case SQLITE_IOERR:
      return error(ErrorKind::failed, "Cannot use ", path, ": ", said,
                   ". Check the disk and its free space.");
    case SQLITE_NOMEM:
      return error(ErrorKind::failed, "The SQL needs more than the limit of ",
                   std::to_string(kMaxHeapMiB), " MiB of memory. Work on fewer rows at a time.");
    case SQLITE_TOOBIG:
      return error(ErrorKind::invalid, "A value or row is over the limit of ",
                   std::to_string(kMaxValueMiB), " MiB.");
    default:
      return error(ErrorKind::invalid, "SQL error: ", abbreviate(said, 500), ".");
  }
}

}  // namespace

SqliteError::SqliteError(int code, std::string said, const std::string& path)
    : Error(in_plain_words(code, said, path)), code_(code), said_(std::move(said)) {}

}  // namespace rowtalk::sqlite
