#pragma once

#include <functional>

#include "mcp/server.hpp"
#include "tools/database.hpp"

namespace rowtalk {

/// Runs one step of a call on a connection to `database`. A refusal goes into the audit log, and
/// any Error is reworded for the caller: kept short and, if the call `writes`, saying that nothing
/// was changed.
mcp::Outcome audited(Database& database, const Cancellation& cancellation, bool writes,
                     const std::function<Origin()>& origin,
                     const std::function<mcp::Outcome(ToolContext&)>& step);

}  // namespace rowtalk
