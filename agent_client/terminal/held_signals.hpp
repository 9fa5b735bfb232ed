#pragma once

#include <array>
#include <csignal>

namespace rowtalk::terminal {

/// While it lives, the signals that resize, stop or end the program wait to be taken, so that a
/// prompt can put the terminal right first. libedit's own handling is not used: it passes each
/// signal on to the whole process group.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// The one that has arrived, or 0.
  int take();

  /// Lets `signal` do what it would have done.
  void deliver(int signal);

 private:
  static constexpr std::array kSignals = {SIGWINCH, SIGTSTP, SIGTERM, SIGHUP, SIGQUIT};

  void hold();
  void release();

  std::array<struct sigaction, kSignals.size()> before_{};
};

}  // namespace rowtalk::terminal
