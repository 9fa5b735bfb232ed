#include "terminal/interrupt.hpp"

#include <atomic>
#include <csignal>

#include <unistd.h>

#include "tty.hpp"

namespace rowtalk::terminal {
namespace {

using Clock = std::chrono::steady_clock;

Cancellation interrupted;
Clock::time_point interrupted_at;  // Only the handler touches this.
std::atomic<const char*> file_to_remove;
std::atomic<bool> owes_echo;

void tidy_and_end(int signal) {
  if (const char* file = file_to_remove) ::unlink(file);
  if (owes_echo) set_echo(STDIN_FILENO, true);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_interrupt(int signal) {
  if (!interrupted.requested()) {
    interrupted_at = Clock::now();
    interrupted.request();
  } else if (Clock::now() - interrupted_at > std::chrono::seconds(1)) {
    tidy_and_end(signal);
  }
}

}  // namespace

Cancellation& catch_interrupts() {
  std::signal(SIGINT, on_interrupt);
  for (const int signal : {SIGTERM, SIGHUP, SIGQUIT}) {
    if (std::signal(signal, tidy_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);  // As by nohup.
  }
  return interrupted;
}

void remove_if_killed(const char* file) { file_to_remove = file; }
void echo_if_killed(bool on) { owes_echo = on; }

}  // namespace rowtalk::terminal
