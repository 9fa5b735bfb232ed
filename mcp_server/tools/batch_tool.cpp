#include <algorithm>
#include <iterator>

#include "base/json.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "change_call.hpp"

namespace rowtalk {
namespace {

/// The tools that can be part of a batch. Only the whole of one can be a dry run.
const std::vector<ToolSpec>& parts() {
  static const std::vector<ToolSpec> specs = [] {
    std::vector<ToolSpec> all = write_tools();
    for (ToolSpec& spec : all) {
      std::erase_if(spec.parameters, [](const Parameter& each) {
        return std::string_view(each.name) == kDryRun.name;
      });
    }
    return all;
  }();
  return specs;
}

const ToolSpec& part_named(const std::string& name) {
  const auto spec = std::ranges::find(parts(), name, &ToolSpec::name);
  if (spec != parts().end()) return *spec;
  std::vector<std::string> names;
  for (const ToolSpec& each : parts()) names.emplace_back(each.name);
  fail(ErrorKind::invalid, "\"{}\" cannot be part of a batch.{}", abbreviate(name, 100),
       suggest(name, names, "tools that can"));
}

Draft draft_of(const Json& call, const Invocation& in) {
  const Json& given = member(call, "arguments");
  if (!given.is_object() || !member(call, "tool").is_string() || call.size() != 2) {
    fail(ErrorKind::invalid, R"(It must be {{"tool":"NAME","arguments":{{...}}}}.)");
  }
  const ToolSpec& spec = part_named(text_member(call, "tool"));
  if (const std::string why = obstacle(spec, in.context.database); !why.empty()) {
    throw Error(ErrorKind::denied, why);
  }
  return spec.draft({in.context, in.call, Arguments(spec.parameters, given)});
}

/// `starts` has the index of each call's first statement, and then the number of them all.
std::string call_name(const std::vector<size_t>& starts, size_t index) {
  const auto next = std::ranges::upper_bound(starts, index);
  const size_t start = *std::prev(next);
  const std::string call = fmt::format("Call {}", next - starts.begin());
  return *next - start == 1 ? call : fmt::format("{}, record {}", call, index - start + 1);
}

mcp::Outcome batch(const Invocation& in) {
  const Json& calls = in.arguments.json("calls");
  if (calls.empty()) fail(ErrorKind::invalid, "\"calls\" is empty.");
  const Deadline deadline(in.context.timeout, &in.call.cancellation);
  std::vector<std::string> shown;
  std::vector<size_t> starts = {0};
  Write write;
  for (const Json& call : calls) {
    deadline.check();
    try {
      Draft draft = draft_of(call, in);
      shown.push_back(std::move(draft.shown));
      std::ranges::move(draft.write.statements, std::back_inserter(write.statements));
      starts.push_back(write.statements.size());
    } catch (const Error& error) {
      fail(error.kind(), "Call {}: {}", shown.size() + 1, error.what());
    }
  }
  return propose_change(in, join(shown, ";\n"), std::move(write),
                        std::bind_front(call_name, std::move(starts)));
}

}  // namespace

ToolSpec batch_tool() {
  return {.name = "batch",
          .title = "Several writes as one change",
          .description = "Run calls to the tools that write, all or nothing.",
          .impact = ToolSpec::Impact::alters,
          .parameters = {{"calls", Parameter::Type::objects, "", Parameter::kRequired}, kDryRun},
          .offered_to = everyone,  // The role is asked about each call.
          .run = batch,
          .listed = false};
}

}  // namespace rowtalk
