#include "held_signals.hpp"

#include <atomic>

namespace rowtalk::terminal {
namespace {

std::atomic<int> arrived = 0;

void on_signal(int signal) {
  if (signal != SIGWINCH || arrived == 0) arrived = signal;
}

}  // namespace

HeldSignals::HeldSignals() { hold(); }

HeldSignals::~HeldSignals() {
  release();
  if (const int signal = take()) std::raise(signal);
}

int HeldSignals::take() { return arrived.exchange(0); }

void HeldSignals::deliver(int signal) {
  release();
  std::raise(signal);
  hold();
}

void HeldSignals::hold() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) ::sigaction(kSignals.at(i), &action, &before_.at(i));
}

void HeldSignals::release() {
  for (size_t i = 0; i < kSignals.size(); ++i) ::sigaction(kSignals.at(i), &before_.at(i), nullptr);
}

}  // namespace rowtalk::terminal
