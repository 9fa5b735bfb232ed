#pragma once

#include <string_view>

/// The system calls on a terminal.
namespace rowtalk::terminal {

struct Size {
  size_t columns;
  size_t rows;
};

/// Asked afresh each time, so that it follows a resize. 80 by 24 if the terminal does not say.
Size size_of(int fd);

/// Ignores a failure, since there is nowhere left to report it.
void write_to_screen(int fd, std::string_view bytes);

/// Sets whether typing shows, and returns whether it did. Does nothing, and returns false, unless
/// this process is in the terminal's foreground.
bool set_echo(int fd, bool on);

}  // namespace rowtalk::terminal
