#pragma once

#include <memory>
#include <optional>
#include <string>

#include "servers/launch.hpp"

namespace rowtalk::servers {

/// The path of a program on PATH. Empty if there is none.
std::string find_on_path(const std::string& name);

/// A child on a pair of pipes. It has its own process group, so Ctrl-C at the terminal does not
/// reach it, and its stderr is kept for the caller, so it cannot write over a prompt.
class ChildProcess {
 public:
  /// Throws an `invalid` Error if the program cannot be run.
  explicit ChildProcess(const Launch& launch);

  /// Calls `stop`.
  ~ChildProcess();

  // Our ends of its stdin and stdout, until `stop`.
  int input() const;
  int output() const;

  bool running();

  /// What it has written to stderr since the last call, or the last 64 KiB of that.
  std::string take_errors();

  /// Closes its input and waits for it to end, with SIGTERM and then SIGKILL for a child that takes
  /// over 2 s each time. Returns its exit status, or nothing if a signal ended it.
  std::optional<int> stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rowtalk::servers
