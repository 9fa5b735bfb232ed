#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "mcp/server.hpp"
#include "tools/tool_context.hpp"

namespace rowtalk {

/// One call of a tool, with its arguments checked.
struct Invocation {
  ToolContext& context;
  const mcp::Call& call;
  const Arguments& arguments;
};

/// The statements that a call would run, and how a preview and the journal show them.
struct Draft {
  std::string shown;
  Write write;
};

/// All there is to a tool: its schema and the checks on its arguments are both drawn from this.
struct ToolSpec {
  enum class Impact { reads, adds, alters };

  const char* name;
  const char* title;
  const char* description;
  Impact impact;
  std::vector<Parameter> parameters;
  bool (*offered_to)(const Grants&);
  mcp::Outcome (*run)(const Invocation&);
  Draft (*draft)(const Invocation&) = nullptr;  ///< Set if it can be part of a batch.
  bool listed =
      true;  ///< False for a tool that is for programs, and would only cost a model tokens.
};

inline bool everyone(const Grants& /*grants*/) { return true; }

inline constexpr Parameter kTable = {"table", Parameter::Type::string, "", Parameter::kRequired};
inline constexpr Parameter kSql = {"sql", Parameter::Type::string, "", Parameter::kRequired};
inline constexpr Parameter kParams = {"params", Parameter::Type::values,
                                      R"(JSON array of values for the ? marks, e.g. ["Oslo", 25])"};
inline constexpr Parameter kDryRun = {"dry_run", Parameter::Type::boolean,
                                      "Only preview: show the effect and change nothing"};

/// Why the role may not use a tool on a database; "" if it may.
std::string obstacle(const ToolSpec& spec, const Database& database);

/// The table that the argument `table` names. Throws if the role cannot use it, or nobody can.
const Table& usable_table(const Invocation& in, bool must_be_readable);

/// The number that a call's `_meta` has under `key`. Throws `invalid` if it is no count.
std::optional<int64_t> meta_count(const mcp::Call& call, const char* key);

std::vector<ToolSpec> read_tools();
std::vector<ToolSpec> write_tools();
std::vector<ToolSpec> history_tools();
ToolSpec batch_tool();
ToolSpec listing_tool();

}  // namespace rowtalk
