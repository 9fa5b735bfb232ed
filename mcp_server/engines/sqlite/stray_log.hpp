#pragma once

#include <cstdint>
#include <string>

struct sqlite3;

/// When a file is renamed over a database in WAL mode, the old one's log stays beside it. SQLite
/// would take that for the new file's own, show the old rows, and write them into the new file.
/// So the log is emptied into the old file, and removed. Where another program may since have
/// written to it, it stays, and the process refuses the new file.
namespace rowtalk::sqlite {

/// Call it before opening `path`. Throws `failed` while a stray log lies beside it. Gives what
/// tells this file from a later one.
uint64_t refuse_stray_log(const std::string& path);

/// Call it before closing a connection whose file, `identity`, is no longer at `path`.
void settle_stray_log(const std::string& path, uint64_t identity, sqlite3* connection);

}  // namespace rowtalk::sqlite
