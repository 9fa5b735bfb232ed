#pragma once

#include <optional>

#include "base/deadline.hpp"
#include "net/http.hpp"

namespace rowtalk::model {

/// How long to wait before sending a failed request again, or nothing if it is time to give up.
/// `retries` is how often it has been sent again already. The rules are those of OpenAI's own SDKs.
std::optional<Seconds> retry_delay(const net::HttpResponse& response, int retries);

}  // namespace rowtalk::model
