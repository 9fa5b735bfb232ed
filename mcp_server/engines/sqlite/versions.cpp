#include "versions.hpp"

#include <chrono>
#include <filesystem>

#include <sqlite3.h>
#include <sys/stat.h>

#include "base/random.hpp"

namespace rowtalk::sqlite {

namespace fs = std::filesystem;

std::string schema_fingerprint(const Schema& schema) {
  std::string text = sqlite3_libversion();
  for (const SchemaObject& object : schema.objects()) text.append(object.sql) += '\0';
  return fmt::format("{:016x}", std::hash<std::string>()(text));
}

std::string data_fingerprint(const std::string& path) {
  using namespace std::chrono_literals;
  std::string text;
  for (const std::string& file : {path, path + "-wal"}) {
    struct stat status = {};
    if (::stat(file.c_str(), &status) != 0 || status.st_size == 0) continue;
    std::error_code ignored;
    const fs::file_time_type written = fs::last_write_time(file, ignored);
    // A second write within one tick of the file system's clock would leave the same time, and what
    // is written to the log is not seen until it has been synced. Until then nothing is vouched
    // for.
    const bool is_coarse = written.time_since_epoch() % 1s == 0s;
    const auto settling = file != path || is_coarse ? 2000ms : 20ms;
    if (std::chrono::abs(fs::file_time_type::clock::now() - written) < settling)
      return random_token(16);
    text += fmt::format("{}:{}:{}:{};", status.st_ino, status.st_size, status.st_ctime,
                        written.time_since_epoch().count());
  }
  return text + '.';
}

}  // namespace rowtalk::sqlite
