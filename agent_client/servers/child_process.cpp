#include "servers/child_process.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <boost/asio/writable_pipe.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/stdio.hpp>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/error.hpp"
#include "error_pipe.hpp"

namespace rowtalk::servers {

namespace asio = boost::asio;
namespace process = boost::process::v2;

namespace {

constexpr Seconds kPatience{2};

/// A Boost.Process initializer that gives the child its own environment, folder and process group.
/// Boost 1.81's process_environment does not link when the library is used header-only.
class Isolation {
 public:
  explicit Isolation(const Launch& launch)
      : uses_pipes_(launch.uses_pipes), folder_(launch.folder) {
    for (const auto& [name, value] : launch.environment) {
      entries_.push_back(fmt::format("{}={}", name, value));
    }
    for (const std::string& entry : entries_) pointers_.push_back(entry.c_str());
    pointers_.push_back(nullptr);
  }

  template <typename Launcher, typename Path>
  boost::system::error_code on_exec_setup(Launcher& launcher, const Path& /*program*/,
                                          const char* const* /*arguments*/) {
    launcher.env = pointers_.data();
    // Boost 1.81 closes only the descriptors above those that it keeps. Below them may be the pipes
    // of our other children.
    for (int fd = std::ranges::max(launcher.fd_whitelist); fd > STDERR_FILENO; --fd) {
      ::fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    if (!uses_pipes_) {
      ::dup2(STDERR_FILENO, STDOUT_FILENO);
#ifdef __linux__
      ::prctl(PR_SET_PDEATHSIG, SIGTERM);  // So that it can stop its own children.
#endif
      if (::getppid() != parent_) ::_exit(1);  // It died before that took hold.
    }
    const bool done = ::setpgid(0, 0) == 0 && (folder_.empty() || ::chdir(folder_.c_str()) == 0);
    return {done ? 0 : errno, boost::system::system_category()};
  }

 private:
  bool uses_pipes_;
  std::string folder_;
  pid_t parent_ = ::getpid();
  std::vector<std::string> entries_;
  std::vector<const char*> pointers_;
};

}  // namespace

std::string find_on_path(const std::string& name) {
  return process::environment::find_executable(name).string();
}

struct ChildProcess::State {
  asio::io_context context;
  std::optional<asio::writable_pipe> input{std::in_place, context};
  std::optional<asio::readable_pipe> output{std::in_place, context};
  ErrorPipe errors;
  std::optional<process::process> child;
  bool uses_pipes = true;
  bool ended = false;
};

ChildProcess::ChildProcess(const Launch& launch) : state_(std::make_unique<State>()) {
  state_->uses_pipes = launch.uses_pipes;
  const Descriptor errors = state_->errors.take_writing_end();
  try {
    state_->child.emplace(state_->context, launch.program, launch.arguments,
                          process::process_stdio{*state_->input, *state_->output, errors.get()},
                          Isolation(launch));
  } catch (const boost::system::system_error& error) {
    fail(ErrorKind::invalid, "Cannot run {}: {}.", launch.program, error.code().message());
  }
}

ChildProcess::~ChildProcess() { stop(); }

int ChildProcess::input() const { return state_->input->native_handle(); }
int ChildProcess::output() const { return state_->output->native_handle(); }

bool ChildProcess::running() {
  boost::system::error_code ignored;
  state_->ended = state_->ended || !state_->child->running(ignored);
  return !state_->ended;
}

std::string ChildProcess::take_errors() { return state_->errors.take(); }

std::optional<int> ChildProcess::stop() {
  state_->input.reset();
  state_->output.reset();  // It may be blocked on a reply that nobody will read.
  for (const int signal : {0, SIGTERM, SIGKILL}) {
    if (signal == 0 && !state_->uses_pipes) continue;
    if (signal != 0 && running()) ::kill(-state_->child->id(), signal);
    for (const Deadline patience(kPatience); running() && !patience.passed();) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
  const int status = state_->child->native_exit_code();
  return WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

}  // namespace rowtalk::servers
