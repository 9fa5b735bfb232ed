#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "model/dialect.hpp"
#include "model/model.hpp"

namespace rowtalk::model {

/// The body of a streamed request, for the dialect's API. It has no field that it can do without,
/// since each is refused somewhere. Equal messages give equal bytes, and they come last, so that
/// providers can cache the prompt.
std::string encode_request(const Request& request, const Endpoint& endpoint,
                           const Dialect& dialect);

// The two encoders. `fields` are the person's own. The request's ids, schemas and state
// have been made fit for the endpoint, and only a message with calls may lack text.
Json encode_for_chat(const Request& request, const Json& fields, const Dialect& dialect);
Json encode_for_responses(const Request& request, const Json& fields, const Dialect& dialect);

/// A tool's name, description and parameters.
Json encode_function(const mcp::Tool& tool);

/// The `response_format` of Chat Completions that holds a reply to a JSON Schema.
Json encode_format(std::string_view schema);

/// Lays `fields` over `body`, where null removes, then removes what the dialect drops.
void settle_fields(Json& body, const Json& fields, const Dialect& dialect);

const char* name_of(Message::Role role);

}  // namespace rowtalk::model
