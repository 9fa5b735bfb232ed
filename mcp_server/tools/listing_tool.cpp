#include "tool_spec.hpp"

namespace rowtalk {
namespace {

mcp::Outcome list_tables(const Invocation& in) {
  return mcp::ToolResult{
      in.context.describer.list(in.arguments.text("table"), in.arguments.flag("sizes"),
                                Deadline(in.context.timeout, &in.call.cancellation))};
}

}  // namespace

ToolSpec listing_tool() {
  return {.name = "list_tables",
          .title = "List the tables",
          .description = "The tables and their columns, as JSON.",
          .impact = ToolSpec::Impact::reads,
          .parameters = {{"table", Parameter::Type::string, "Only this table"},
                         {"sizes", Parameter::Type::boolean, "Count or estimate the rows too"}},
          .offered_to = everyone,
          .run = list_tables,
          .listed = false};
}

}  // namespace rowtalk
