#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "options/server_options.hpp"
#include "servers/launch.hpp"
#include "settings/variables.hpp"

namespace rowtalk::settings {

/// How long the server may be silent before it counts as hung.
Seconds reply_timeout(const ServerOptions& options);

/// How to start `rowtalk-mcp`, which is looked for beside this program and then on PATH. `argv0`
/// helps to find this program where the system has no /proc.
///
/// Its environment has the basics, what its drivers read, the addresses of its databases and the
/// variables that its config file mentions, but never a key to a model or ROWTALK_TOKEN. No URL is
/// among its arguments.
servers::Launch server_launch(const ServerOptions& options, const Variables& variables,
                              std::string_view argv0);

/// How another program, in any folder, can start the server.
struct PortableLaunch {
  std::string program;
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  ///< The names of those that it must be given.
  bool lost_password = false;          ///< One was taken out of a URL.
};

/// Of the options that have a default, only those in `given`, such as "--role", are passed on.
/// Throws an `invalid` Error if no database is named, or a file is missing.
PortableLaunch portable_launch(ServerOptions options, const std::set<std::string>& given,
                               const Variables& variables, std::string_view argv0);

}  // namespace rowtalk::settings
