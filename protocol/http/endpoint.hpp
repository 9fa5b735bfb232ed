#pragma once

#include "connection.hpp"
#include "gate.hpp"

namespace rowtalk::http {

/// Reads the body of an admitted request and carries it out, sending events on the way if there
/// are any. Returns the response, or throws a Refusal. `shutdown` cancels it in either era.
Response answer(const Head& head, Account& account, Connection& connection,
                const Cancellation& shutdown);

}  // namespace rowtalk::http
