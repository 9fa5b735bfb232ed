#include "database.hpp"

#include <cerrno>
#include <cstdlib>
#include <map>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocations.hpp"
#include "errors.hpp"

namespace rowtalk::duckdb {
namespace {

constexpr Seconds kPatience{3};
constexpr Seconds kPause{0.02};
constexpr const char* kUsualMemory = "2GiB";

/// The file's three headers. Each checkpoint changes one.
constexpr size_t kHeaderBytes = size_t{3} * 4096;

/// Even with external access off, SQL may open the database and its log, so the whole file system
/// is turned off once they are open. The one setting left free is for Connection. The
/// result is the memory limit.
constexpr const char* kLockDown =
    "SET GLOBAL TimeZone = 'UTC'; SET disabled_filesystems = 'LocalFileSystem';"
    "SET allowed_configs = ['streaming_buffer_size']; SET lock_configuration = true;"
    "SELECT parse_formatted_bytes(current_setting('memory_limit'))";

Descriptor locked_for_reading(const std::string& path, const Deadline& deadline) {
  for (const Deadline patience(std::min(kPatience, deadline.remaining() / 2));;) {
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0 && errno == ENOENT)
      fail(ErrorKind::failed, "{} has been moved or deleted.", path);
    struct flock whole = {};
    whole.l_type = F_RDLCK;
    whole.l_whence = SEEK_SET;
    if (file.get() >= 0 && ::fcntl(file.get(), F_OFD_SETLK, &whole) == 0) return file;
    if (file.get() < 0 || (errno != EAGAIN && errno != EACCES)) {
      fail(ErrorKind::failed, "Cannot use {}: {}.", path, last_system_error());
    }
    if (deadline.cancelled()) deadline.check();
    if (patience.passed()) {
      fail(ErrorKind::busy,
           "The database is locked by another program. DuckDB lets nobody read a file that is open "
           "for writing: close it there, or open it there read-only, and try again.");
    }
    std::this_thread::sleep_for(kPause);
  }
}

/// Between checkpoints only the log changes, and it only grows. So no change can hide within one
/// tick of the file system's clock.
std::string stamp_of(const std::string& path, const Descriptor& file) {
  std::string headers(kHeaderBytes, '\0');
  if (::pread(file.get(), headers.data(), headers.size(), 0) < 0) {
    fail(ErrorKind::failed, "Cannot use {}: {}.", path, last_system_error());
  }
  std::string stamp = fmt::format("{:x};", std::hash<std::string>()(headers));
  for (const std::string& each : {path, path + ".wal"}) {
    struct stat status = {};
    if (::stat(each.c_str(), &status) != 0) continue;
    std::error_code ignored;
    stamp +=
        fmt::format("{}:{}:{}:{};", status.st_ino, status.st_size, status.st_ctime,
                    std::filesystem::last_write_time(each, ignored).time_since_epoch().count());
  }
  return stamp;
}

Owned<c::Config> confined_config() {
  c::Config* made = nullptr;
  api().create_config(&made);
  Owned<c::Config> config(made);
  const char* memory = std::getenv(kMemoryVariable);
  if (memory == nullptr || *memory == '\0') memory = kUsualMemory;
  if (api().set_config(made, "memory_limit", memory) != c::State::success) {
    fail(ErrorKind::invalid, "{} must be a size, such as 8GB.", kMemoryVariable);
  }
  // In this order: the folder for temporary files cannot be given up once access is off.
  for (const auto& [name, value] : {std::pair("access_mode", "read_only"),
                                    {"temp_directory", ""},
                                    {"autoinstall_known_extensions", "false"},
                                    {"autoload_known_extensions", "false"},
                                    {"allow_community_extensions", "false"},
                                    {"allow_persistent_secrets", "false"},
                                    {"enable_external_access", "false"}}) {
    if (api().set_config(made, name, value) != c::State::success) {
      fail(ErrorKind::failed, "DuckDB {} does not take the setting {}. Use version 1.5.",
           api().library_version(), name);
    }
  }
  return config;
}

std::shared_ptr<c::Database> open_confined(const std::string& path) {
  c::Database* opened = nullptr;
  char* why_not = nullptr;
  if (api().open_ext(path.c_str(), &opened, confined_config().get(), &why_not) !=
      c::State::success) {
    const DuckdbError error(take_text(why_not));
    if (error.kind() == ErrorKind::busy) throw Error(error.kind(), error.what());
    fail(ErrorKind::failed, "Cannot open {} with DuckDB {}. {}", path, api().library_version(),
         error.what());
  }
  Owned<c::Database> instance(opened);
  c::Connection* connected = nullptr;
  api().connect(opened, &connected);
  const Owned<c::Connection> connection(connected);
  c::Result result{};
  const Owned<c::Result> owned(&result);
  if (api().query(connected, kLockDown, &result) != c::State::success) {
    fail(
        ErrorKind::failed,
        "DuckDB {} cannot be confined. Use version 1.5, with its ICU and JSON extensions built in.",
        api().library_version());
  }
  const Owned<c::Chunk> chunk(api().fetch_chunk(result));
  const void* limit = api().vector_get_data(api().data_chunk_get_vector(chunk.get(), 0));
  auto allowance = std::make_shared<Allowance>(*static_cast<const int64_t*>(limit));
  return {instance.release(), [allowance](c::Database* closing) { Destroy()(closing); }};
}

}  // namespace

std::shared_ptr<Database> Database::at(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Database>> by_path;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Database> database = by_path[path].lock();
  if (!database) by_path[path] = database = std::make_shared<Database>(path);
  return database;
}

Database::Lease Database::lease(const Deadline& deadline) {
  const Budgeted budgeted;
  Lease lease{locked_for_reading(path_, deadline)};
  lease.stamp = stamp_of(path_, lease.lock);
  const std::scoped_lock lock(mutex_);
  if (!instance_ || stamp_ != lease.stamp) {
    instance_.reset();  // Its memory goes first.
    instance_ = open_confined(path_);
    stamp_ = lease.stamp;
    // The path may have come to name a new file, which closing `lease.lock` would not unlock.
    const Descriptor unlocks(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  }
  lease.instance = instance_;
  return lease;
}

void Database::forget() {
  const std::scoped_lock lock(mutex_);
  instance_.reset();
}

}  // namespace rowtalk::duckdb
