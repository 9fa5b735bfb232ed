#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/close_range.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "call_filters.hpp"
#include "file_rules.hpp"
#include "jail.hpp"
#include "limits.hpp"
#include "meter.hpp"

namespace rowtalk::sandbox {
namespace {

void require(bool succeeded, const char* what) {
  if (!succeeded) fail(ErrorKind::invalid, "Cannot {}: {}.", what, last_system_error());
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    require(::pipe2(ends.data(), O_CLOEXEC) == 0, "make a pipe");
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
  }

  Descriptor out;
  Descriptor in;
};

/// All that the child does before it becomes the program. It shares our memory until then, so it
/// makes only system calls, on what was made ready here.
struct Entry {
  int run() {
    const bool confined =
        step("give up privileges", give_up_privileges()) &&
        step("apply Landlock", ::syscall(SYS_landlock_restrict_self, rules, 0) == 0) &&
        // While it still shares our descriptors, so that the listener is ours.
        step("listen to a seccomp filter",
             (listener = install(metered, SECCOMP_FILTER_FLAG_NEW_LISTENER)) >= 0) &&
        step("arrange descriptors", arrange_descriptors()) && step("set limits", set_limits()) &&
        step("set itself apart", set_apart()) &&
        step("apply a seccomp filter", install(allowed, 0) == 0);
    if (!confined) return 1;
    std::array<char*, 1> environment{};
    ::syscall(SYS_execve, arguments[0], arguments.data(), environment.data(), key[0], key[1],
              key[2]);
    step("run the interpreter", false);
    return 1;
  }

  bool step(const char* what, bool succeeded) {
    if (!succeeded) failure = {what, errno};
    return succeeded;
  }

  /// With no_new_privs, not even root gets its capabilities back from exec.
  static bool give_up_privileges() {
    __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
    return ::syscall(SYS_capset, &header, none.data()) == 0 &&
           ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
  }

  static int install(Filter& filter, unsigned flags) {
    const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  }

  bool arrange_descriptors() {
    if (::syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE | CLOSE_RANGE_CLOEXEC) != 0) {
      return false;
    }
    // Out of the way first: one may have the number that another is to get.
    for (int& each : descriptors) each = ::fcntl(each, F_DUPFD_CLOEXEC, kLastFixedDescriptor + 1);
    return std::ranges::all_of(
        descriptors, [number = 0](int each) mutable { return ::dup2(each, number++) >= 0; });
  }

  static bool set_limits() {
    for (const auto& [resource, most] :
         {std::pair(RLIMIT_AS, kMaxMemoryBytes), std::pair(RLIMIT_FSIZE, kMaxFileBytes),
          std::pair(RLIMIT_NOFILE, kMaxOpenFiles), std::pair(RLIMIT_CORE, uint64_t{0})}) {
      rlimit limit{};
      ::getrlimit(resource, &limit);
      limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_max, most);
      if (::setrlimit(resource, &limit) != 0) return false;
    }
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return false;
    for (int core = CPU_SETSIZE - 1; CPU_COUNT(&cores) > kMaxCores; --core) CPU_CLR(core, &cores);
    return ::sched_setaffinity(0, sizeof cores, &cores) == 0;
  }

  /// From our terminal and folder, but not from our fate.
  bool set_apart() const {
    ::umask(S_IRWXG | S_IRWXO);
    return ::setsid() >= 0 && ::chdir(folder) == 0 && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
           ::getppid() == parent;
  }

  std::vector<const char*> arguments;
  const char* folder;
  std::array<int, kLastFixedDescriptor + 1> descriptors;
  int rules;
  ExecKey key;
  Filter allowed;
  Filter metered;
  pid_t parent = ::getpid();

  // Left by the child.
  int listener = -1;
  std::pair<const char*, int> failure;
};

/// Returns once the child has become the program, or has failed. Boost.Process cannot serve: a
/// forked child has no way to hand us the filter's listener.
pid_t spawn(Entry& entry) {
  std::vector<std::max_align_t> stack(4096);
  const pid_t pid =
      ::clone([](void* argument) { return static_cast<Entry*>(argument)->run(); },
              stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &entry);
  require(pid > 0, "start a process");
  return pid;
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

struct Jail::State {
  ~State() { end(); }

  int end() {
    if (const pid_t ending = std::exchange(pid, 0); ending != 0) {
      ::kill(ending, SIGKILL);
      while (::waitpid(ending, &status, 0) < 0 && errno == EINTR) continue;
    }
    return status;
  }

  void signal(int number) const {
    if (pid != 0) ::kill(pid, number);
  }

  std::string printed_at(size_t start, size_t size) const {
    std::string text(size, '\0');
    const ssize_t count = ::pread(printed.get(), text.data(), size, static_cast<off_t>(start));
    text.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
    return text;
  }

  TemporaryFolder scratch;
  Descriptor input;
  Descriptor replies;
  /// A file in memory, unlike a pipe, need not be drained as it fills. RLIMIT_FSIZE bounds it.
  Descriptor printed{::memfd_create("printed", MFD_CLOEXEC)};
  std::optional<Meter> meter;
  pid_t pid = 0;
  int status = 0;
};

Jail::Jail(const Plan& plan) : state_(std::make_unique<State>()) {
  const Descriptor rules = file_rules(plan, state_->scratch.path());
  Pipe input;
  Pipe replies;
  const int printed = state_->printed.get();
  require(printed >= 0 && ::fcntl(printed, F_SETFL, O_APPEND) == 0 &&
              ::fcntl(input.in.get(), F_SETFL, O_NONBLOCK) == 0,
          "set up the interpreter's descriptors");
  ExecKey key;
  require(::getentropy(key.data(), sizeof key) == 0, "get random bytes");
  Entry entry{.folder = state_->scratch.path().c_str(),
              .descriptors = {input.out.get(), printed, printed, replies.in.get()},
              .rules = rules.get(),
              .key = key,
              .allowed = allowed_calls(key),
              .metered = metered_calls()};
  for (const std::string& word : plan.command) entry.arguments.push_back(word.c_str());
  entry.arguments.push_back(nullptr);

  state_->pid = spawn(entry);
  Descriptor listener(entry.listener);
  if (const auto [what, error] = entry.failure; what != nullptr) {
    errno = error;
    fail(ErrorKind::invalid, "The sandbox could not {}: {}.", what, last_system_error());
  }
  state_->meter.emplace(std::move(listener));
  state_->input = std::move(input.in);
  state_->replies = std::move(replies.out);
}

Jail::~Jail() = default;

int Jail::input() const { return state_->input.get(); }
int Jail::replies() const { return state_->replies.get(); }

void Jail::freeze() { state_->signal(SIGSTOP); }
void Jail::thaw() { state_->signal(SIGCONT); }

std::string Jail::take_printed(size_t max_bytes) {
  struct stat file{};
  ::fstat(state_->printed.get(), &file);
  const auto size = static_cast<size_t>(file.st_size);
  std::string text = state_->printed_at(0, std::min(size, max_bytes));
  if (size > max_bytes) {
    constexpr size_t kNoteBytes = 60;
    const size_t room = max_bytes - std::min(max_bytes, kNoteBytes);
    size_t head = std::min(room * 3 / 4, text.size());
    while (head > 0 && continues_character(text[head])) --head;
    std::string tail = state_->printed_at(size - (room / 4), room / 4);
    tail.erase(tail.begin(), std::ranges::find_if_not(tail, continues_character));
    text.resize(head);
    text +=
        fmt::format("\n… {} bytes left out. Print less. …\n{}", size - head - tail.size(), tail);
  }
  require(::ftruncate(state_->printed.get(), 0) == 0, "clear the interpreter's output");
  return text;
}

std::string Jail::end() {
  const int status = state_->end();
  if (WIFEXITED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return fmt::format("signal {}, {}", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
}

}  // namespace rowtalk::sandbox
