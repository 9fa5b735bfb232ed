#pragma once

#include "tool_spec.hpp"

namespace rowtalk {

/// Whether the client asks for a result without a cap. See mcp::kWholeKey.
bool wants_whole_result(const mcp::Call& call);

/// Sends a result of any length in pieces, and returns the last. The timeout limits only the time
/// from one row to the next.
mcp::ToolResult read_whole(const Invocation& in, const Statement& statement);

}  // namespace rowtalk
