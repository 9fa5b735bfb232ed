#include "ask.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "conversation.hpp"
#include "report.hpp"

namespace rowtalk::commands {
namespace {

// These are put together as text, since a JSON tree would round the long numbers that code prints.

std::string json_of(const agent::Step& step) {
  const mcp::ToolResult& result = step.outcome.result;
  return fmt::format(R"({{"tool":{},"arguments":{},"result":{}{}}})", dump(step.call.name),
                     as_json(step.call.arguments), as_json(result.text),
                     result.error ? R"(,"error":)" + dump(name_of(*result.error)) : "");
}

std::string json_of(const agent::Turn& turn) {
  std::vector<std::string> steps;
  steps.reserve(turn.steps.size());
  for (const agent::Step& step : turn.steps) steps.push_back(json_of(step));
  const int64_t prompt_tokens = turn.usage.prompt_tokens;
  const int64_t completion_tokens = turn.usage.completion_tokens;
  const Json usage = {{"model_calls", turn.model_calls},
                      {"prompt_tokens", prompt_tokens},
                      {"completion_tokens", completion_tokens},
                      {"total_tokens", prompt_tokens + completion_tokens}};
  const std::optional<bool> changed = turn.has_committed();
  return fmt::format(R"({{"answer":{},"changed":{},"steps":[{}],"usage":{}{}}})",
                     turn.answer.empty() ? "null" : dump(turn.answer),
                     changed ? dump(*changed) : "null", join(steps, ","), dump(usage),
                     turn.problem.empty() ? "" : R"(,"error":)" + dump(turn.problem));
}

}  // namespace

Status ask(Session& session) {
  const agent::Turn turn = Conversation(session).take_turn(session.line().request);
  if (session.line().json) session.terminal().print(json_of(turn));
  return status_of(turn);
}

}  // namespace rowtalk::commands
