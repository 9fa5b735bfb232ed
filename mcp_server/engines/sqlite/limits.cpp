#include "sqlite/limits.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>

#include <sqlite3.h>

#include "base/error.hpp"

namespace rowtalk::sqlite {
namespace {

static_assert((kTemporarySpaceFull & 0xff) == SQLITE_FULL);

constexpr int kUsualDiskMiB = 4096;
constexpr int kLargeValueBytes = 1 << 20;

/// An eighth of the usual stack, since later passes over the same tree take more for each level.
constexpr uintptr_t kMostStackBytes = 1 << 20;

thread_local const Deadline* step_deadline = nullptr;
sqlite3_mem_methods usual_memory;

thread_local uintptr_t top_of_stack = 0;
thread_local bool was_too_deep = false;

bool is_too_deep() {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  top_of_stack = std::max(top_of_stack, here);
  if (top_of_stack - here <= kMostStackBytes) return false;
  was_too_deep = true;
  return true;
}

bool must_refuse(int bytes) {
  if (is_too_deep()) return true;
  return bytes >= kLargeValueBytes && step_deadline != nullptr && step_deadline->passed();
}

void limit_memory() {
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual_memory);
  sqlite3_mem_methods timed = usual_memory;
  timed.xMalloc = [](int bytes) {
    return must_refuse(bytes) ? nullptr : usual_memory.xMalloc(bytes);
  };
  timed.xRealloc = [](void* old, int bytes) {
    return must_refuse(bytes) ? nullptr : usual_memory.xRealloc(old, bytes);
  };
  sqlite3_config(SQLITE_CONFIG_MALLOC, &timed);

  // Past the soft limit, connections reuse their pages of cache and take no more. Without it, the
  // caches of two dozen idle ones would leave no room for any SQL.
  constexpr sqlite3_int64 kMost = sqlite3_int64{kMaxHeapMiB} << 20;
  sqlite3_hard_heap_limit64(kMost);
  sqlite3_soft_heap_limit64(kMost / 3);
}

sqlite3_vfs* usual_files = nullptr;
std::atomic<int64_t> temporary_bytes;

/// Lies behind SQLite's own structure for a temporary file, and stands in for two of its methods.
struct Meter {
  const sqlite3_io_methods* usual;
  sqlite3_io_methods metered;
  int64_t bytes = 0;  ///< The most that the file has held.

  static void* place_in(sqlite3_file* file) {
    return reinterpret_cast<char*>(file) + usual_files->szOsFile;
  }

  static int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    Meter& meter = *static_cast<Meter*>(place_in(file));
    const int64_t growth = std::max<int64_t>(offset + size - meter.bytes, 0);
    meter.bytes += growth;
    temporary_bytes += growth;
    if (growth > 0 && temporary_bytes > max_disk_mib() << 20) return kTemporarySpaceFull;
    return meter.usual->xWrite(file, data, size, offset);
  }

  static int close(sqlite3_file* file) {
    const Meter& meter = *static_cast<Meter*>(place_in(file));
    temporary_bytes -= meter.bytes;
    file->pMethods = meter.usual;
    return file->pMethods->xClose(file);
  }
};

int open_metered(sqlite3_vfs* /*own*/, const char* name, sqlite3_file* file, int flags,
                 int* granted) {
  const int code = usual_files->xOpen(usual_files, name, file, flags, granted);
  if (code != SQLITE_OK || (flags & SQLITE_OPEN_DELETEONCLOSE) == 0) return code;
  auto* meter = new (Meter::place_in(file)) Meter{file->pMethods, *file->pMethods};
  meter->metered.xWrite = Meter::write;
  meter->metered.xClose = Meter::close;
  file->pMethods = &meter->metered;
  return code;
}

/// SQLite has no setting for the files that it sorts in, which an endless query would grow until
/// the disk was full.
void limit_temporary_files() {
  usual_files = sqlite3_vfs_find(nullptr);
  static sqlite3_vfs metered = *usual_files;
  metered.zName = "rowtalk";
  metered.szOsFile += sizeof(Meter);
  metered.xOpen = open_metered;
  sqlite3_vfs_register(&metered, 1);
}

}  // namespace

int64_t max_disk_mib() {
  static const int64_t kMost = [] {
    const char* given = std::getenv(kDiskVariable);
    if (given == nullptr || *given == '\0') return kUsualDiskMiB;
    const std::string_view digits = given;
    int mib = 0;
    if (std::from_chars(digits.begin(), digits.end(), mib).ptr != digits.end() || mib < 1) {
      fail(ErrorKind::invalid, "{} must be a number of MiB, such as 8192.", kDiskVariable);
    }
    return mib;
  }();
  return kMost;
}

void set_limits() {
  max_disk_mib();  // A mistake must show now, since nothing may be thrown through SQLite.
  limit_memory();
  limit_temporary_files();
}

bool take_stack_refusal() { return std::exchange(was_too_deep, false); }

StepLimit::StepLimit(const Deadline& deadline) : outer_(std::exchange(step_deadline, &deadline)) {}

StepLimit::~StepLimit() { step_deadline = outer_; }

}  // namespace rowtalk::sqlite
