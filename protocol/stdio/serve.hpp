#pragma once

#include "mcp/server.hpp"

namespace rowtalk::stdio {

inline constexpr size_t kMaxRequestBytes = 32 << 20;

/// Serves one client on stdin and stdout. Requests run one at a time, in arrival order; pings,
/// cancellations and answers to questions overtake them.
///
/// Returns when input has closed and every request is answered, or, cancelling what is left, when
/// the client stops listening or SIGTERM, SIGINT or SIGHUP arrives. It takes over those signals,
/// and sends anything else that the process writes to stdout to stderr. Call it once.
void serve(mcp::Server& server);

}  // namespace rowtalk::stdio
