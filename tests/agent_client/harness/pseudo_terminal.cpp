#include "harness/pseudo_terminal.hpp"

#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.hpp"
#include "harness/waiting.hpp"

namespace rowtalk::test {
namespace {

constexpr Seconds kPatience{60};

}  // namespace

PseudoTerminal::PseudoTerminal(Command command, const std::string& redirections)
    : master_(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  if (::grantpt(master_.get()) != 0 || ::unlockpt(master_.get()) != 0) {
    fail(ErrorKind::failed, "Cannot open a pseudo-terminal: {}.", last_system_error());
  }
  const std::string device = ::ptsname(master_.get());
  slave_ = Descriptor(::open(device.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  // A Child leads a session, so the first terminal that it opens becomes its own. Descriptor 3
  // keeps the Child's output pipe open, whose end is how the Child is seen to finish.
  const std::string script = fmt::format("exec \"$@\" 3>&1 <>{} >&0 2>&0 {}", device, redirections);
  command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", script, "sh"});
  child_.emplace(command);
}

void PseudoTerminal::type(std::string_view keys) {
  if (::write(master_.get(), keys.data(), keys.size()) != std::ssize(keys)) {
    fail(ErrorKind::failed, "Cannot type: {}.", last_system_error());
  }
}

void PseudoTerminal::resize(unsigned short columns, unsigned short rows) {
  const winsize size{.ws_row = rows, .ws_col = columns};
  ::ioctl(master_.get(), TIOCSWINSZ, &size);
}

bool PseudoTerminal::echoes() const {
  termios modes{};
  return ::tcgetattr(master_.get(), &modes) == 0 && (modes.c_lflag & ECHO) != 0;
}

std::string PseudoTerminal::await(std::string_view text) {
  const Deadline deadline(kPatience);
  while (screen_.find(text, seen_) == std::string::npos) {
    if (!read_more(master_.get(), screen_, deadline)) {
      fail(ErrorKind::failed, "\"{}\" did not appear. The screen has:\n{}", text, screen_);
    }
  }
  const size_t from = std::exchange(seen_, screen_.find(text, seen_) + text.size());
  return screen_.substr(from, seen_ - text.size() - from);
}

Finished PseudoTerminal::finish() {
  Finished finished = child_->finish();
  slave_ = Descriptor();
  while (read_more(master_.get(), screen_, Deadline(kPatience))) {
  }
  finished.out = screen_;
  return finished;
}

}  // namespace rowtalk::test
