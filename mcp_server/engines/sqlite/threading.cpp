#include "sqlite/threading.hpp"

#include <sqlite3.h>

namespace rowtalk::sqlite {
namespace {

sqlite3_mutex_methods usual;

/// The memory limit has SQLite take one process-wide mutex for each allocation. That is held for
/// far less time than it takes a thread to sleep and wake, so a thread first tries for a while.
void enter(sqlite3_mutex* mutex) {
  constexpr int kTries = 200;
  for (int i = 0; i < kTries; ++i) {
    if (usual.xMutexTry(mutex) == SQLITE_OK) return;
  }
  usual.xMutexEnter(mutex);
}

}  // namespace

void tune_for_threads() {
  // The usual methods are known only once SQLite has started, and can be changed only before.
  sqlite3_initialize();
  sqlite3_shutdown();
  sqlite3_config(SQLITE_CONFIG_GETMUTEX, &usual);
  sqlite3_mutex_methods patient = usual;
  patient.xMutexEnter = enter;
  sqlite3_config(SQLITE_CONFIG_MUTEX, &patient);
}

}  // namespace rowtalk::sqlite
