// Preloaded into the server. Kills it just before its Nth step of writing to a file, where N is
// $KILL_AT. Between them these are all the calls by which SQLite changes what is on disk.

#include <csignal>
#include <cstdlib>

#include <dlfcn.h>
#include <unistd.h>

namespace {

const char* const kKillAt = std::getenv("KILL_AT");
long steps_left = kKillAt == nullptr ? -1 : std::strtol(kKillAt, nullptr, 10);

template <typename Function>
Function* step(const char* name) {
  if (--steps_left == 0) ::kill(::getpid(), SIGKILL);
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

// The parameters cannot have the C library's reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t pwrite64(int fd, const void* data, size_t size, off64_t offset) {
  return step<decltype(pwrite64)>("pwrite64")(fd, data, size, offset);
}

int ftruncate64(int fd, off64_t size) {
  return step<decltype(ftruncate64)>("ftruncate64")(fd, size);
}
int fsync(int fd) { return step<decltype(fsync)>("fsync")(fd); }
int fdatasync(int fd) { return step<decltype(fdatasync)>("fdatasync")(fd); }
int unlink(const char* path) { return step<decltype(unlink)>("unlink")(path); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
