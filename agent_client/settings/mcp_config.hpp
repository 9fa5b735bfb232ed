#pragma once

#include <string>
#include <vector>

#include "servers/other_servers.hpp"
#include "settings/variables.hpp"

namespace rowtalk::settings {

/// The servers in a file of `mcpServers` JSON, as MCP hosts write it, but for the disabled ones.
///
/// Throws an `invalid` Error if the file is malformed. An entry that is well formed but cannot work
/// here, for want of a variable or a program, gets a `problem` and spoils no other.
std::vector<servers::OtherServer> read_mcp_config(const std::string& file, bool allow_http,
                                                  const Variables& variables);

}  // namespace rowtalk::settings
