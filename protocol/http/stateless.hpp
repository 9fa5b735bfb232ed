#pragma once

#include "mcp/dispatcher.hpp"
#include "message.hpp"

namespace rowtalk::http {

/// Whether a POST belongs to the modern era, and so to no session.
bool is_stateless(const Head& head, const Json& message);

/// Checks the headers against the message, runs it, and gives the reply its era's HTTP status.
Response answer_stateless(const Head& head, ParsedJson message, mcp::Server& server,
                          const mcp::Channel& channel);

}  // namespace rowtalk::http
