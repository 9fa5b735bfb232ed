#include "call_filters.hpp"

#include <cerrno>
#include <memory>

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace rowtalk::sandbox {
namespace {

constexpr uint32_t kAllow = SCMP_ACT_ALLOW;
constexpr uint32_t kRefuse = SCMP_ACT_ERRNO(EPERM);
constexpr uint32_t kMeter = SCMP_ACT_NOTIFY;

/// The kernel ignores the upper half of an `int` argument, so a rule that singles values out must.
constexpr uint64_t kIntBits = 0xffff'ffff;

scmp_arg_cmp bits(unsigned argument, uint64_t mask, uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

scmp_arg_cmp is(unsigned argument, uint64_t value) { return {argument, SCMP_CMP_EQ, value, 0}; }

class Builder {
 public:
  explicit Builder(uint32_t otherwise) : context_(seccomp_init(otherwise), &seccomp_release) {
    check(context_
              ? seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS)
              : -ENOSYS);
  }

  /// libseccomp skips a call that this processor does not have.
  void add(uint32_t action, std::initializer_list<int> calls,
           std::initializer_list<scmp_arg_cmp> conditions = {}) {
    for (const int call : calls) {
      check(seccomp_rule_add_array(context_.get(), action, call,
                                   static_cast<unsigned>(conditions.size()), conditions.begin()));
    }
  }

  void add_open(uint32_t action, uint64_t mask, uint64_t flags) {
    add(action, {SCMP_SYS(open)}, {bits(1, mask, flags)});
    add(action, {SCMP_SYS(openat)}, {bits(2, mask, flags)});
  }

  /// Not `seccomp_load`, which allocates memory, and so cannot run between clone and exec.
  Filter compile() const {
    const Descriptor file(::memfd_create("filter", MFD_CLOEXEC));
    const int descriptor = file.get();
    if (descriptor < 0) refuse();
    check(seccomp_export_bpf(context_.get(), descriptor));
    const off_t bytes = ::lseek(descriptor, 0, SEEK_CUR);
    Filter filter(static_cast<size_t>(bytes) / sizeof(sock_filter));
    check(::pread(descriptor, filter.data(), static_cast<size_t>(bytes), 0) == bytes ? 0 : -EIO);
    return filter;
  }

 private:
  static void check(int result) {
    if (result >= 0) return;
    errno = -result;
    refuse();
  }

  [[noreturn]] static void refuse() {
    fail(ErrorKind::invalid, "The kernel cannot confine code, because seccomp failed: {}.",
         last_system_error());
  }

  std::unique_ptr<void, void (*)(void*)> context_;
};

void allow_computing(Builder& filter) {
  filter.add(kAllow,
             {SCMP_SYS(brk), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(mprotect),
              SCMP_SYS(madvise), SCMP_SYS(getrandom), SCMP_SYS(exit), SCMP_SYS(exit_group)});
  // Through a shared mapping, disk and memory can be filled unseen by the meter and the limits.
  filter.add(kAllow, {SCMP_SYS(mmap)}, {bits(3, MAP_TYPE, MAP_PRIVATE)});

  filter.add(kAllow, {SCMP_SYS(clock_gettime), SCMP_SYS(clock_getres), SCMP_SYS(gettimeofday),
                      SCMP_SYS(time), SCMP_SYS(times), SCMP_SYS(getrusage), SCMP_SYS(nanosleep),
                      SCMP_SYS(clock_nanosleep), SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(select),
                      SCMP_SYS(pselect6), SCMP_SYS(restart_syscall)});
  // It may handle signals but not send any, even by a timer: SIGCONT would thaw it.
  filter.add(kAllow, {SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn),
                      SCMP_SYS(sigaltstack)});
  filter.add(kAllow,
             {SCMP_SYS(getpid), SCMP_SYS(getppid), SCMP_SYS(gettid), SCMP_SYS(getuid),
              SCMP_SYS(geteuid), SCMP_SYS(getgid), SCMP_SYS(getegid), SCMP_SYS(capget),
              SCMP_SYS(uname), SCMP_SYS(sysinfo), SCMP_SYS(getcpu), SCMP_SYS(sched_getaffinity)});
  filter.add(kAllow, {SCMP_SYS(prlimit64)}, {is(0, 0), is(2, 0)});  // To read its own limits.
}

void allow_threads(Builder& filter) {
  constexpr uint64_t kThread = CLONE_THREAD | CLONE_VM | CLONE_SIGHAND | CLONE_FS | CLONE_FILES;
  constexpr uint64_t kOptional =
      CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_DETACHED;
  filter.add(kAllow, {SCMP_SYS(clone)}, {bits(0, ~kOptional, kThread)});
  // Its flags are in memory, where a filter cannot look. Given this error, libc uses clone.
  filter.add(SCMP_ACT_ERRNO(ENOSYS), {SCMP_SYS(clone3)});
  filter.add(kAllow, {SCMP_SYS(arch_prctl), SCMP_SYS(set_tid_address), SCMP_SYS(set_robust_list),
                      SCMP_SYS(rseq), SCMP_SYS(sched_yield)});
  // Not the kinds that inherit priority, which reach other processes' threads.
  for (const unsigned operation : {FUTEX_WAIT, FUTEX_WAKE, FUTEX_REQUEUE, FUTEX_CMP_REQUEUE,
                                   FUTEX_WAKE_OP, FUTEX_WAIT_BITSET, FUTEX_WAKE_BITSET}) {
    filter.add(kAllow, {SCMP_SYS(futex)}, {bits(1, kIntBits & FUTEX_CMD_MASK, operation)});
  }
}

/// Only calls that Landlock judges or that change nothing: no chmod, chown, utimes, xattrs or
/// truncate, all of which work on any path.
void allow_files(Builder& filter) {
  // Landlock lets O_TRUNC empty a file that is opened only to read, and does not judge the fourth
  // access mode, O_PATH, or the making of a file with no name.
  constexpr uint64_t kJudged = O_ACCMODE | O_PATH | (O_TMPFILE & ~O_DIRECTORY);
  filter.add_open(kAllow, kJudged | O_TRUNC, O_RDONLY);
  filter.add_open(kAllow, kJudged, O_WRONLY);
  filter.add_open(kAllow, kJudged, O_RDWR);
  // A folder that its owner may not enter could not be cleared away.
  filter.add(kAllow, {SCMP_SYS(mkdir)}, {bits(1, S_IRWXU, S_IRWXU)});
  filter.add(kAllow, {SCMP_SYS(mkdirat)}, {bits(2, S_IRWXU, S_IRWXU)});
  filter.add(kAllow, {SCMP_SYS(rename), SCMP_SYS(renameat), SCMP_SYS(unlink), SCMP_SYS(unlinkat),
                      SCMP_SYS(rmdir), SCMP_SYS(chdir), SCMP_SYS(getcwd)});
  filter.add(kAllow, {SCMP_SYS(stat), SCMP_SYS(lstat), SCMP_SYS(fstat), SCMP_SYS(newfstatat),
                      SCMP_SYS(statx), SCMP_SYS(access), SCMP_SYS(faccessat), SCMP_SYS(faccessat2),
                      SCMP_SYS(readlink), SCMP_SYS(readlinkat), SCMP_SYS(getdents64)});

  filter.add(kAllow, {SCMP_SYS(read), SCMP_SYS(readv), SCMP_SYS(pread64), SCMP_SYS(write),
                      SCMP_SYS(pwrite64), SCMP_SYS(lseek), SCMP_SYS(ftruncate), SCMP_SYS(fsync),
                      SCMP_SYS(fdatasync), SCMP_SYS(dup), SCMP_SYS(close)});
  // Its sizes are in memory, where the meter cannot look.
  filter.add(kAllow, {SCMP_SYS(writev)}, {{0, SCMP_CMP_LE, kLastFixedDescriptor, 0}});
  for (const unsigned command :
       {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK}) {
    filter.add(kAllow, {SCMP_SYS(fcntl)}, {bits(1, kIntBits, command)});
  }
  for (const unsigned request : {FIOCLEX, FIONCLEX}) {
    filter.add(kAllow, {SCMP_SYS(ioctl)}, {bits(1, kIntBits, request)});
  }
}

}  // namespace

Filter allowed_calls(const ExecKey& key) {
  Builder filter(kRefuse);
  allow_computing(filter);
  allow_threads(filter);
  allow_files(filter);
  filter.add(kAllow, {SCMP_SYS(execve)}, {is(3, key[0]), is(4, key[1]), is(5, key[2])});
  return filter.compile();
}

Filter metered_calls() {
  Builder filter(kAllow);
  filter.add(kMeter, {SCMP_SYS(write), SCMP_SYS(pwrite64)},
             {{0, SCMP_CMP_GT, kLastFixedDescriptor, 0}});
  // Or a file could take the number of a descriptor that is not metered.
  for (unsigned descriptor = 0; descriptor <= kLastFixedDescriptor; ++descriptor) {
    filter.add(kRefuse, {SCMP_SYS(close)}, {bits(0, kIntBits, descriptor)});
  }
  filter.add_open(kMeter, O_CREAT, O_CREAT);
  filter.add(kMeter, {SCMP_SYS(mkdir), SCMP_SYS(mkdirat), SCMP_SYS(rename), SCMP_SYS(renameat),
                      SCMP_SYS(clone)});
  return filter.compile();
}

}  // namespace rowtalk::sandbox
