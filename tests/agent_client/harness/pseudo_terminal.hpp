#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/child.hpp"

namespace rowtalk::test {

/// A real process with a terminal of its own, and the person at it.
class PseudoTerminal {
 public:
  /// `redirections` are the shell's, such as "<file", and take streams off the terminal again.
  explicit PseudoTerminal(Command command, const std::string& redirections = "");

  pid_t pid() const { return child_->pid(); }

  /// "\x03" is Ctrl-C, and "\x04" Ctrl-D.
  void type(std::string_view keys);

  /// Until this is called, the terminal does not know its size.
  void resize(unsigned short columns, unsigned short rows);

  /// Whether what is typed shows, as it must once a program has ended.
  bool echoes() const;

  /// Waits for `text` to appear after what was last waited for. Throws if it never does.
  /// Returns what came in between.
  std::string await(std::string_view text);

  /// Waits for the process to end. `out` is all that the screen has shown.
  Finished finish();

 private:
  Descriptor master_;
  Descriptor slave_;  ///< Until someone holds this, reading the master fails.
  std::optional<Child> child_;
  std::string screen_;
  size_t seen_ = 0;
};

}  // namespace rowtalk::test
