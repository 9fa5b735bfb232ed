#include "stray_log.hpp"

#include <array>
#include <fstream>
#include <map>
#include <mutex>
#include <tuple>

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace rowtalk::sqlite {
namespace {

/// The start of a log, which has random bytes that no other log shares.
using Header = std::array<char, 32>;

struct StrayLog {
  uint64_t owner;
  Header header;
};

std::mutex mutex;
std::map<std::string, StrayLog> by_path;

/// Whether the last thing to happen to `path` or its log was that the file was put there.
bool is_unused_since_it_came(const std::string& path) {
  struct stat file = {};
  struct stat log = {};
  if (::stat(path.c_str(), &file) != 0 || ::stat((path + "-wal").c_str(), &log) != 0) return false;
  const auto was_written_before = [&](const struct stat& each) {
    return std::tie(each.st_mtim.tv_sec, each.st_mtim.tv_nsec) <
           std::tie(file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  };
  return was_written_before(file) && was_written_before(log);
}

Header header_of_log(const std::string& path) {
  Header header{};
  std::ifstream(path + "-wal", std::ios::binary).read(header.data(), header.size());
  return header;
}

}  // namespace

uint64_t refuse_stray_log(const std::string& path) {
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0) return 0;
  const std::scoped_lock lock(mutex);
  const auto stray = by_path.find(path);
  if (stray == by_path.end() || stray->second.owner == status.st_ino) return status.st_ino;
  if (header_of_log(path) != stray->second.header) return status.st_ino;
  fail(ErrorKind::failed,
       "{0} has been replaced, but the log of the old database is still beside it, and would "
       "damage the new one. Have its owner stop the other programs that use it, and move {0}-wal "
       "and {0}-shm away, before anything is restarted.",
       path);
}

void settle_stray_log(const std::string& path, uint64_t identity, sqlite3* connection) {
  sqlite3_file* log = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log));
  Header header{};
  if (log == nullptr || log->pMethods == nullptr ||
      log->pMethods->xRead(log, header.data(), header.size(), 0) != SQLITE_OK) {
    return;
  }
  const std::scoped_lock lock(mutex);
  by_path[path] = {identity, header};
  if (header != header_of_log(path) || !is_unused_since_it_came(path)) return;
  if (sqlite3_wal_checkpoint_v2(connection, "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr) !=
      SQLITE_OK) {
    return;
  }
  for (const char* ending : {"-wal", "-shm"}) ::unlink((path + ending).c_str());
}

}  // namespace rowtalk::sqlite
