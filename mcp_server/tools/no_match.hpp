#pragma once

#include <string>

#include "tools/tool_context.hpp"

namespace rowtalk {

/// `result`, the JSON object for a statement that matched nothing, with a `hint` at the stored
/// values that may have been meant, if there are any and the cap has room.
std::string with_hint(std::string result, ToolContext& context, const Statement& statement,
                      const Cancellation& cancellation);

/// `result` with `hint` added, if that is not empty and `max_bytes` has room.
std::string add_hint(std::string result, const std::string& hint, size_t max_bytes);

}  // namespace rowtalk
