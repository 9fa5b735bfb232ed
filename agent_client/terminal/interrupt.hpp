#pragma once

#include "base/deadline.hpp"

namespace rowtalk::terminal {

/// From now on Ctrl-C requests the returned cancellation instead of ending the process. Reset it
/// once it has been obeyed: if it is still pending a second later, the next Ctrl-C does end the
/// process, so that there is always a way out. That, SIGTERM, SIGHUP and SIGQUIT first tidy up as
/// asked below.
Cancellation& catch_interrupts();

/// The file to remove if a signal ends the process, or null. The name must last until it is
/// replaced.
void remove_if_killed(const char* file);

/// Whether to turn the echo of stdin back on if a signal ends the process.
void echo_if_killed(bool on);

}  // namespace rowtalk::terminal
