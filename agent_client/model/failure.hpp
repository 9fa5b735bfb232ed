#pragma once

#include "complaint.hpp"
#include "model/endpoint.hpp"
#include "net/http.hpp"

/// Turns the many ways in which providers report a failure into one message with its fix.
namespace rowtalk::model {

/// Whether the request was rejected for its size alone. A proxy's status 413 may have no message.
bool exceeds_size_limit(const net::HttpResponse& response, const Complaint& complaint);

/// For a request that got no successful response, or an error in the middle of one. Throws an
/// Overflow or a ToolsUnsupported if that is the cause, and otherwise a plain Error.
[[noreturn]] void fail_with(const net::HttpResponse& response, const Complaint& complaint,
                            const Endpoint& endpoint);

/// The server's own words, as a sentence to add to ours. Empty if it had none.
std::string quotation(const Complaint& complaint, const Endpoint& endpoint);

}  // namespace rowtalk::model
