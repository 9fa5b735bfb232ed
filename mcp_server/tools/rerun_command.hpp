#pragma once

#include <string>

#include "mcp/server.hpp"
#include "tools/tool_context.hpp"

namespace rowtalk {

/// The shell-quoted `rowtalk call` line with which a person makes the same call, as the same role.
std::string rerun_command(const mcp::Call& call, const ToolContext& context);

}  // namespace rowtalk
