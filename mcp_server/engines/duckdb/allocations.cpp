#include "allocations.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <utility>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/heap.hpp"

namespace rowtalk::duckdb {
namespace {

/// For the rest of the process, and what DuckDB rightly holds beyond its own count.
constexpr int64_t kSlackBytes = int64_t{256} << 20;
constexpr size_t kBytesBetweenLooks = 16 << 20;
constexpr size_t kLeastBytesNoted = 1 << 20;
constexpr size_t kNoValue = SIZE_MAX;

std::atomic<int64_t> budget = kSlackBytes;
std::atomic<size_t> most_built_bytes = kSlackBytes;
std::atomic<size_t> built_bytes = 0;

thread_local bool is_budgeted = false;
thread_local size_t most_for_value = kNoValue;  ///< For the value that the thread is building.
thread_local size_t bytes_since_look = 0;

bool is_noted(size_t bytes) { return bytes >= kLeastBytesNoted && most_for_value != kNoValue; }

bool has_room_for(size_t bytes) {
  const Descriptor statistics(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
  std::array<char, 128> text{};
  if (::read(statistics.get(), text.data(), text.size() - 1) <= 0) return true;
  char* rest = text.data();
  std::strtoll(rest, &rest, 10);  // Pages of address space.
  const int64_t resident = std::strtoll(rest, &rest, 10);
  const int64_t of_files = std::strtoll(rest, &rest, 10);
  return std::cmp_less(bytes, budget - (resident - of_files) * ::sysconf(_SC_PAGESIZE));
}

[[maybe_unused]] bool may_take(size_t bytes) {
  if (!is_budgeted) return true;
  if (is_noted(bytes) && (bytes > most_for_value || built_bytes + bytes > most_built_bytes))
    return false;
  bytes_since_look += bytes;
  if (bytes_since_look < kBytesBetweenLooks) return true;
  bytes_since_look = 0;
  if (has_room_for(bytes)) return true;
  return_freed_memory();
  return has_room_for(bytes);
}

}  // namespace

Allowance::Allowance(int64_t bytes) : bytes_(bytes) {
  budget += bytes_;
  most_built_bytes = static_cast<size_t>(std::max(kSlackBytes, bytes_ / 4));
}

Allowance::~Allowance() { budget -= bytes_; }

Budgeted::Budgeted() : was_budgeted_(std::exchange(is_budgeted, true)) {}

Budgeted::~Budgeted() { is_budgeted = was_budgeted_; }

}  // namespace rowtalk::duckdb

// A sanitizer keeps freed memory, and needs operator new for itself.
#if defined(__linux__) && !defined(ROWTALK_SANITIZED)

#include <malloc.h>

namespace rowtalk::duckdb {

// Each of these has the name of one of DuckDB's functions, and passes on to that.

// Allocator::Default*, which are behind its blocks, vectors and strings. Only DuckDB calls them,
// which is how its threads are known.
#define ROWTALK_ALLOCATE "_ZN6duckdb9Allocator15DefaultAllocateEPNS_20PrivateAllocatorDataEm"
#define ROWTALK_REALLOCATE "_ZN6duckdb9Allocator17DefaultReallocateEPNS_20PrivateAllocatorDataEPhmm"
#define ROWTALK_FREE "_ZN6duckdb9Allocator11DefaultFreeEPNS_20PrivateAllocatorDataEPhm"
void* allocate(void* own, uint64_t bytes) __asm__(ROWTALK_ALLOCATE);
void* reallocate(void* own, void* old, uint64_t old_bytes,
                 uint64_t bytes) __asm__(ROWTALK_REALLOCATE);
void deallocate(void* own, void* memory, uint64_t bytes) __asm__(ROWTALK_FREE);

// ArenaAllocator::AllocateNewBlock, which makes room for one text or blob, an aggregate's too.
#define ROWTALK_GROW_ARENA "_ZN6duckdb14ArenaAllocator16AllocateNewBlockEm"
void grow_arena(void* arena, uint64_t bytes) __asm__(ROWTALK_GROW_ARENA);

// ExpressionExecutor::Execute, which runs every cast and function but aggregates.
#define ROWTALK_EVALUATE                                                                           \
  "_ZN6duckdb18ExpressionExecutor7ExecuteERKNS_10ExpressionEPNS_15ExpressionStateEPKNS_15Selectio" \
  "nVectorEmRNS_6VectorE"
void evaluate(void* executor, void* expression, void* state, void* selection, uint64_t rows,
              void* result) __asm__(ROWTALK_EVALUATE);

// ExpressionExecutor::TryEvaluateScalar, which folds a constant into the plan, where it is copied
// unseen. If it fails, the constant is left to be built as any other value.
#define ROWTALK_FOLD                                                                             \
  "_ZN6duckdb18ExpressionExecutor17TryEvaluateScalarERNS_13ClientContextERKNS_10ExpressionERNS_" \
  "5ValueE"
bool fold(void* context, void* expression, void* result) __asm__(ROWTALK_FOLD);

namespace {

Dl_info place_of(const void* code) {
  Dl_info place{};
  ::dladdr(code, &place);
  return place;
}

/// The function of this name as the library that holds `caller` has it. It may still be loading.
template <typename Function>
Function* own_function(const void* caller, const char* name) {
  void* library = ::dlopen(place_of(caller).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<Function*>(::dlsym(library, name));
}

constexpr size_t kRowsInBatch = 2048;
constexpr size_t kLargeValueBytes = 16 << 20;

size_t usual_most() { return std::min(most_for_value, most_built_bytes / 4); }

/// Sets `most_for_value` for as long as it lives.
class Building {
 public:
  explicit Building(size_t most) : before_(std::exchange(most_for_value, most)) {}
  Building(const Building&) = delete;
  Building& operator=(const Building&) = delete;
  ~Building() { most_for_value = before_; }

 private:
  size_t before_;
};

/// The large allocations that were made while Building and are still held.
class Built {
 public:
  static void* note(void* memory, size_t bytes) {
    if (!is_noted(bytes) || memory == nullptr) return memory;
    const std::scoped_lock lock(all().mutex_);
    built_bytes += all().sizes_[memory] = bytes;
    return memory;
  }

  static void forget(void* memory, size_t bytes) {
    if (bytes < kLeastBytesNoted) return;
    const std::scoped_lock lock(all().mutex_);
    if (const auto noted = all().sizes_.extract(memory)) built_bytes -= noted.mapped();
  }

 private:
  static Built& all() {
    static auto* const kAll = new Built;  // Memory is still freed after statics are destroyed.
    return *kAll;
  }

  std::mutex mutex_;
  std::map<void*, size_t> sizes_;
};

}  // namespace

void* allocate(void* own, uint64_t bytes) {
  static const auto kUsual =
      own_function<decltype(allocate)>(__builtin_return_address(0), ROWTALK_ALLOCATE);
  is_budgeted = true;
  return may_take(bytes) ? Built::note(kUsual(own, bytes), bytes) : nullptr;
}

void* reallocate(void* own, void* old, uint64_t old_bytes, uint64_t bytes) {
  static const auto kUsual =
      own_function<decltype(reallocate)>(__builtin_return_address(0), ROWTALK_REALLOCATE);
  Built::forget(old, old_bytes);
  return may_take(bytes) ? Built::note(kUsual(own, old, old_bytes, bytes), bytes) : nullptr;
}

void deallocate(void* own, void* memory, uint64_t bytes) {
  static const auto kUsual =
      own_function<decltype(deallocate)>(__builtin_return_address(0), ROWTALK_FREE);
  Built::forget(memory, bytes);
  kUsual(own, memory, bytes);
}

void grow_arena(void* arena, uint64_t bytes) {
  static const auto kUsual =
      own_function<decltype(grow_arena)>(__builtin_return_address(0), ROWTALK_GROW_ARENA);
  // A batch of small values fits the limit by itself. Left out, they do not add up over many
  // threads.
  const size_t most = bytes < most_built_bytes / kRowsInBatch ? kNoValue : most_for_value;
  const Building building(bytes > kLargeValueBytes ? usual_most() : most);
  kUsual(arena, bytes);
}

void evaluate(void* executor, void* expression, void* state, void* selection, uint64_t rows,
              void* result) {
  static const auto kUsual =
      own_function<decltype(evaluate)>(__builtin_return_address(0), ROWTALK_EVALUATE);
  const Building building(usual_most());
  kUsual(executor, expression, state, selection, rows, result);
}

bool fold(void* context, void* expression, void* result) {
  static const auto kUsual =
      own_function<decltype(fold)>(__builtin_return_address(0), ROWTALK_FOLD);
  const Building building(kLargeValueBytes);
  return kUsual(context, expression, result);
}

}  // namespace rowtalk::duckdb

// The other forms of new and delete call these.
void* operator new(size_t bytes) {
  using namespace rowtalk::duckdb;
  const void* caller = __builtin_return_address(0);
  if (!may_take(bytes) && place_of(caller).dli_fbase != place_of(&budget).dli_fbase) {
    // The library may have another C++ runtime, which must throw what it is to catch.
    return own_function<void*(size_t)>(caller, "_Znwm")(SIZE_MAX);
  }
  void* memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return Built::note(memory, bytes);
}

// Were it inlined, GCC would take its free() for a mismatch with new.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  using namespace rowtalk::duckdb;
  if (built_bytes > 0) Built::forget(memory, ::malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }

#endif
