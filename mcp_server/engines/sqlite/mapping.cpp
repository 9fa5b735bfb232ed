#include "mapping.hpp"

#include <atomic>
#include <csignal>
#include <mutex>

#include <sqlite3.h>
#include <sys/mman.h>
#include <unistd.h>

namespace rowtalk::sqlite {
namespace {

const auto kPageBytes = static_cast<size_t>(::sysconf(_SC_PAGESIZE));

std::atomic<int64_t> lost;

void put_zeros_in_place(int signal, siginfo_t* fault, void* /*context*/) {
  char* page =
      static_cast<char*>(fault->si_addr) - reinterpret_cast<uintptr_t>(fault->si_addr) % kPageBytes;
  ++lost;
  if (fault->si_code != BUS_ADRERR ||
      ::mmap(page, kPageBytes, PROT_READ, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) != page) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

void survive_lost_pages() {
  struct sigaction action = {};
  action.sa_sigaction = put_zeros_in_place;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, nullptr);
}

}  // namespace

/// Stands in for the file's own until it is time to map. SQLite reads a page that it cannot fetch.
struct Mapping::Methods : sqlite3_io_methods {
  const sqlite3_io_methods* usual;
  int* pages_read;

  static int read(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
    constexpr int kPagesOfAScan = 250;
    const auto& self = *static_cast<const Methods*>(file->pMethods);
    if (++*self.pages_read > kPagesOfAScan) file->pMethods = self.usual;
    return self.usual->xRead(file, data, size, offset);
  }

  static int fetch_nothing(sqlite3_file* /*file*/, sqlite3_int64 /*offset*/, int /*size*/,
                           void** page) {
    *page = nullptr;
    return SQLITE_OK;
  }
};

Mapping::Mapping() = default;

Mapping::~Mapping() = default;

void Mapping::allow(sqlite3* connection) {
  if (methods_) return;
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  if (file->pMethods == nullptr) return;  // It is in memory.
  static std::once_flag once;
  std::call_once(once, survive_lost_pages);
  methods_ = std::make_unique<Methods>(Methods{*file->pMethods, file->pMethods, &pages_read_});
  methods_->xRead = Methods::read;
  methods_->xFetch = Methods::fetch_nothing;
  file->pMethods = methods_.get();
  // SQLite lowers this to its own limit, which is usually 2 GiB, and reads the rest as before.
  sqlite3_exec(connection, "PRAGMA main.mmap_size = 1099511627776", nullptr, nullptr, nullptr);
}

int64_t lost_pages() { return lost.load(std::memory_order_relaxed); }

}  // namespace rowtalk::sqlite
