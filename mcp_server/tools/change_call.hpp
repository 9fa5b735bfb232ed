#pragma once

#include <functional>
#include <string>
#include <variant>

#include "tool_spec.hpp"

namespace rowtalk {

/// What an error calls one of a Write's several statements, given its index.
using StatementNamer = std::function<std::string(size_t index)>;

/// "Record 1" for the first.
std::string record_name(size_t index);

/// Takes the change that a tool has built through the write path, and gives its result: a dry run,
/// a commit, or a question for the person that leads to a commit or a refusal. `sql` is what the
/// preview and the journal show.
mcp::Outcome propose_change(const Invocation& in, std::string sql, std::variant<Write, Undo> work,
                            StatementNamer name = record_name);

}  // namespace rowtalk
