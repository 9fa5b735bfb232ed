#pragma once

#include "commands/command_line.hpp"

namespace rowtalk::commands {

/// Carries out a command line, says what went wrong if anything did, and returns the exit status.
/// Takes over SIGINT and SIGPIPE.
int run(const CommandLine& line);

}  // namespace rowtalk::commands
