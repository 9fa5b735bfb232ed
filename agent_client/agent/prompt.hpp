#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sandbox/functions.hpp"
#include "servers/toolbox.hpp"

/// The system prompts. They hold nothing that varies from request to request, so that servers can
/// cache them.
namespace rowtalk::agent {

/// For work with the tools of `toolbox`.
std::string system_prompt(const servers::Toolbox& toolbox);

/// For a small model: few rules, examples, and `schema`, which is the text of a SchemaPrefix.
std::string make_compact_prompt(const servers::Toolbox& toolbox, std::string_view schema);

/// To follow `system_prompt`, for a model that can run Python with these functions and, besides the
/// safe ones, these modules. With `fenced` it has no tools, so the functions are described in full.
std::string python_rules(std::span<const sandbox::Function> functions,
                         std::vector<std::string> imports, bool fenced);

/// How a reply to `sql_prompt` begins when there is no SQL to give.
inline constexpr std::string_view kRefusalMark = "CANNOT:";

/// For writing SQL without running it.
std::string sql_prompt();

}  // namespace rowtalk::agent
