#pragma once

#include <string>
#include <vector>

#include "session.hpp"

namespace rowtalk::commands {

/// The names that `host_config` takes.
std::vector<std::string> host_names();

/// Prints the entry that gives an MCP host our server, and says on stderr where to put it.
Status host_config(Session& session);

}  // namespace rowtalk::commands
