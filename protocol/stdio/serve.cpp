#include "stdio/serve.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/files.hpp"
#include "base/text.hpp"
#include "mcp/session.hpp"
#include "stdio/lines.hpp"

namespace rowtalk::stdio {
namespace {

/// A task must run this long before the other thread starts to read.
constexpr auto kPatience = std::chrono::milliseconds(5);

/// Past either of these, reading pauses and the pipe holds the client back.
constexpr size_t kMaxWaitingTasks = 1024;
constexpr size_t kMaxWaitingBytes = kMaxRequestBytes;

Cancellation shutting_down;
std::atomic<pthread_t> reading_thread;

/// Safe in a signal handler.
void shut_down(int /*signal*/ = 0) {
  if (shutting_down.requested()) return;
  shutting_down.request();
  // Ends input: a read that the signal interrupts starts again, on /dev/null.
  if (const int nothing = ::open("/dev/null", O_RDONLY); nothing >= 0)
    ::dup2(nothing, STDIN_FILENO);
  ::pthread_kill(reading_thread, SIGHUP);
  ::alarm(5);  // Ends the process if a write to a client that never reads is holding it.
}

/// Two threads that take turns to read and to run.
///
/// With one thread for each job, every request would pay to wake the runner, which costs more than
/// reading a row does. So the thread that read a request also runs it, and the other steps in to
/// read only when it finds that the same task has been running for a while.
class Relay {
 public:
  Relay(mcp::Server& server, int output)
      : session_(server, std::bind_front(&Relay::send, this), shutting_down), output_(output) {}

  void run() {
    std::thread second(&Relay::take_turns, this, false);
    take_turns(true);
    reading_thread = ::pthread_self();
    second.join();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Waiting {
    mcp::Session::Task task;
    size_t bytes = 0;
  };

  void take_turns(bool active) {
    Lock lock(mutex_);
    if (!active) stand_by(lock);
    while (!finished()) {
      if (!running_ && !waiting_.empty()) {
        run_next(lock);
      } else if (may_read()) {
        read_next(lock);
      } else {
        stand_by(lock);
      }
    }
    changed_.notify_all();
  }

  bool finished() const { return closed_ && !running_ && waiting_.empty(); }

  bool may_read() const {
    return !reading_ && !closed_ && waiting_.size() < kMaxWaitingTasks &&
           waiting_bytes_ < kMaxWaitingBytes;
  }

  /// Returns when the other thread needs help, or all is done. Keeps watch only while tasks keep
  /// starting, so that an idle server sleeps and a busy one makes no call to wake it.
  void stand_by(Lock& lock) {
    while (!finished()) {
      const uint64_t seen = tasks_started_;
      changed_.wait_for(lock, kPatience);
      if (tasks_started_ != seen) continue;
      if (running_ && may_read()) return;
      if (running_ || finished()) continue;
      standby_asleep_ = true;
      changed_.wait(lock);
    }
  }

  void run_next(Lock& lock) {
    Waiting next = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= next.bytes;
    running_ = true;
    ++tasks_started_;
    const bool wake = std::exchange(standby_asleep_, false);
    lock.unlock();
    if (wake) changed_.notify_all();
    std::exchange(next.task, {})();
    lock.lock();
    running_ = false;
  }

  void read_next(Lock& lock) {
    reading_ = true;
    reading_thread = ::pthread_self();
    lock.unlock();
    const auto [status, line] = reader_.next(Deadline::never());
    Waiting next{.bytes = line.size()};
    const bool closed = status == LineReader::Status::closed || shutting_down.requested();
    if (closed) {
      session_.close_input();
    } else if (status == LineReader::Status::too_long) {
      next.task = session_.reject(
          line,
          fmt::format("The message is over the limit of {} MiB. Send the data in smaller calls.",
                      kMaxRequestBytes >> 20));
    } else if (!trim(line).empty()) {
      next.task = session_.receive(line);
    }
    lock.lock();
    reading_ = false;
    closed_ = closed;
    if (!next.task) return;
    waiting_bytes_ += next.bytes;
    waiting_.push_back(std::move(next));
  }

  void send(std::string_view message) {
    const std::scoped_lock lock(output_mutex_);
    if (!write_line(output_, message, Deadline::never())) shut_down();
  }

  mcp::Session session_;
  LineReader reader_{STDIN_FILENO, kMaxRequestBytes};
  int output_;
  std::mutex output_mutex_;

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  std::deque<Waiting> waiting_;
  size_t waiting_bytes_ = 0;
  uint64_t tasks_started_ = 0;
  bool reading_ = false;
  bool running_ = false;
  bool closed_ = false;
  bool standby_asleep_ = false;
};

}  // namespace

void serve(mcp::Server& server) {
  const Descriptor output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (output.get() < 0) {
    fail(ErrorKind::failed, "Cannot serve on stdio: {}.", last_system_error());
  }
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
#ifdef F_SETPIPE_SZ
  ::fcntl(output.get(), F_SETPIPE_SZ, 1 << 20);  // A long reply then waits less for its reader.
#endif
#ifdef M_TRIM_THRESHOLD
  // Keeps the memory of one long reply for the next: to fault it in anew takes a fifth of the time.
  ::mallopt(M_MMAP_THRESHOLD, 16 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
  reading_thread = ::pthread_self();
  std::signal(SIGPIPE, SIG_IGN);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) std::signal(signal, shut_down);
  Relay(server, output.get()).run();
}

}  // namespace rowtalk::stdio
