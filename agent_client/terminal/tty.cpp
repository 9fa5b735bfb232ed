#include "tty.hpp"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/writing.hpp"

namespace rowtalk::terminal {

Size size_of(int fd) {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {80, 24};
  return {size.ws_col, size.ws_row};
}

void write_to_screen(int fd, std::string_view bytes) { static_cast<void>(write_all(fd, bytes)); }

bool set_echo(int fd, bool on) {
  termios modes{};
  if (::tcgetpgrp(fd) != ::getpgrp() || ::tcgetattr(fd, &modes) != 0) return false;
  const bool was_on = (modes.c_lflag & ECHO) != 0;
  modes.c_lflag = on ? modes.c_lflag | ECHO : modes.c_lflag & ~tcflag_t{ECHO};
  ::tcsetattr(fd, TCSANOW, &modes);
  return was_on;
}

}  // namespace rowtalk::terminal
