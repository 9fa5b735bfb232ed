#include "agent/agent.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "compact_tools.hpp"
#include "fenced_code.hpp"
#include "grounding.hpp"
#include "prompt.hpp"
#include "python_tool.hpp"

namespace rowtalk::agent {
namespace {

using Role = model::Message::Role;

constexpr int kMaxSameFailures = 3;
constexpr int kMaxSmallModelFailures = 3;
constexpr size_t kMaxQuotedBytes = 300;

servers::Outcome not_run(ErrorKind kind, std::string why) {
  return {.result = {.text = std::move(why), .error = kind}};
}

/// Blind to spacing and to the order of keys, in which a stuck model varies.
bool same_call(const model::ToolCall& a, const model::ToolCall& b) {
  return a.name == b.name && a.defect == b.defect &&
         nlohmann::json::parse(a.arguments) == nlohmann::json::parse(b.arguments);
}

/// Why to give up, if the last step shows that the model is going round in circles.
std::string sign_of_being_stuck(const std::vector<Step>& steps) {
  const auto failed_alike = [&](const Step& step) {
    return step.outcome.result.error && same_call(step.call, steps.back().call);
  };
  const Step& last = steps.back();
  if (!failed_alike(last) || std::ranges::count_if(steps, failed_alike) < kMaxSameFailures)
    return "";
  return fmt::format("Stopped, because the model made the same failing call to {} {} times. {}",
                     last.call.name, kMaxSameFailures,
                     abbreviate(last.outcome.result.text, kMaxQuotedBytes));
}

std::vector<mcp::Tool> all_to_offer(const std::vector<OwnTool*>& own,
                                    const servers::Toolbox& toolbox) {
  std::vector<mcp::Tool> tools = tools_to_offer(toolbox.tools());
  for (const OwnTool* each : own) tools.insert(tools.begin(), each->tool());
  return tools;
}

std::vector<OwnTool*> with(std::vector<OwnTool*> tools, OwnTool* another) {
  if (another != nullptr) tools.push_back(another);
  return tools;
}

/// A small model repeats a write that has committed, and strays further with each failed attempt.
bool may_small_model_continue(const Turn& turn) {
  const auto failure_count = std::ranges::count_if(
      turn.steps, [](const Step& step) { return step.outcome.result.error.has_value(); });
  return turn.has_committed() == false && !turn.declined() &&
         failure_count < kMaxSmallModelFailures;
}

model::Model& select_model(model::Model& model, model::Model* fenced, model::Model* compact) {
  if (fenced != nullptr) return *fenced;
  return compact != nullptr ? *compact : model;
}

std::string paragraphs(std::vector<std::string> texts) {
  std::erase(texts, "");
  return join(texts, "\n\n");
}

}  // namespace

bool Turn::declined() const {
  return std::ranges::any_of(steps, [](const Step& step) { return step.outcome.declined(); });
}

std::optional<bool> Turn::has_committed() const {
  std::optional<bool> result = false;
  for (const Step& step : steps) {
    if (step.outcome.committed) return true;
    if (step.outcome.in_doubt) result.reset();
  }
  return result;
}

struct Agent::Act {
  const model::ToolCall& call;
  Turn& turn;
  Observer& observer;
  const Cancellation& cancellation;
  const mcp::Tool* nested = nullptr;  ///< The tool, if another tool is the caller.
};

Agent::Agent(model::Model& model, servers::Toolbox& toolbox, int max_steps, Extras extras,
             const Cancellation& cancellation)
    : toolbox_(toolbox),
      max_steps_(max_steps),
      python_(extras.python ? std::make_unique<PythonTool>(extras.python->interpreter, toolbox,
                                                           extras.tools, cancellation)
                            : nullptr),
      fenced_(extras.python && extras.python->fenced ? std::make_unique<FencedCode>(model)
                                                     : nullptr),
      compact_tools_(extras.is_compact ? std::make_unique<CompactTools>(model, toolbox) : nullptr),
      schema_prefix_(extras.is_compact ? std::make_unique<SchemaPrefix>() : nullptr),
      own_tools_(with(std::move(extras.tools), python_.get())),
      dialogue_(select_model(model, fenced_.get(), compact_tools_.get()),
                paragraphs({system_prompt(toolbox), extras.rules,
                            python_ ? python_->rules(fenced_ != nullptr) : ""}),
                fenced_ ? std::vector<mcp::Tool>() : all_to_offer(own_tools_, toolbox)) {
  dialogue_.restore(extras.earlier);
  dialogue_.record_to(std::move(extras.recorder));
}

Agent::~Agent() = default;

Turn Agent::run(std::string request, Observer& observer, const Cancellation& cancellation) {
  Turn turn;
  try {
    refresh_schema_prefix(cancellation);
    std::string context =
        schema_prefix_ ? schema_prefix_->fetch_additions(toolbox_, request, cancellation)
                       : fetch_context(toolbox_, toolbox_.databases(), request, cancellation);
    dialogue_.begin_turn(std::move(request), std::move(context), schema_prefix_ != nullptr);
    work(turn, observer, cancellation);
  } catch (const Error& error) {
    turn.problem = error.what();
  }
  dialogue_.end_turn();
  return turn;
}

void Agent::prefill(const Cancellation& cancellation) {
  try {
    if (refresh_schema_prefix(cancellation)) dialogue_.prefill();
  } catch (const Error& error) {
    log::debug(error.what());  // The next request reports it.
  }
}

bool Agent::refresh_schema_prefix(const Cancellation& cancellation) {
  if (!schema_prefix_ || !schema_prefix_->refresh(toolbox_, cancellation)) return false;
  dialogue_.set_system_prompt(make_compact_prompt(toolbox_, schema_prefix_->get_text()));
  return true;
}

void Agent::work(Turn& turn, Observer& observer, const Cancellation& cancellation) {
  while (turn.problem.empty()) {
    const model::Reply reply = next_reply(turn, observer, cancellation);
    dialogue_.add(reply.message());
    if (reply.calls.empty()) {
      turn.answer = trim(reply.text);
      if (reply.cut_off) turn.problem = "The answer was cut off at the model's token limit.";
      return;
    }
    for (const model::ToolCall& call : reply.calls) {
      const Step& step = take_step({call, turn, observer, cancellation});
      dialogue_.add({.role = Role::tool, .text = step.outcome.result.text, .call_id = call.id});
      if (turn.problem.empty()) turn.problem = sign_of_being_stuck(turn.steps);
    }
    if (!turn.answer.empty()) {  // A tool gave it.
      observer.on_text(turn.answer);
      return dialogue_.add(
          {.role = Role::assistant, .text = abbreviate(turn.answer, toolbox_.max_bytes())});
    }
  }
}

model::Reply Agent::next_reply(Turn& turn, Observer& observer, const Cancellation& cancellation) {
  for (bool last_try = false;; last_try = true) {
    Deadline::never(&cancellation).check();
    if (turn.model_calls == max_steps_) {
      fail(ErrorKind::failed,
           "Stopped after {} with no answer. Ask for less, or raise --max-steps.",
           count_of(max_steps_, "step"));
    }
    if (toolbox_.refresh_tools(cancellation) && !fenced_) {
      dialogue_.set_tools(all_to_offer(own_tools_, toolbox_));
    }
    ++turn.model_calls;
    const bool allows_calls = !compact_tools_ || may_small_model_continue(turn);
    model::Reply reply =
        dialogue_.reply(std::bind_front(&Observer::on_text, &observer), cancellation, allows_calls);
    turn.usage.prompt_tokens += reply.usage.prompt_tokens;
    turn.usage.completion_tokens += reply.usage.completion_tokens;
    if (!reply.calls.empty() || !trim(reply.text).empty()) return reply;
    if (last_try) {
      fail(ErrorKind::failed,
           "The model sent an empty reply twice. Try again, or use another model.");
    }
  }
}

const Step& Agent::take_step(const Act& act) {
  act.observer.on_call(act.call);
  Step step{act.call, carry_out(act)};
  act.observer.on_outcome(step.outcome);
  return act.turn.steps.emplace_back(std::move(step));
}

servers::Outcome Agent::carry_out(const Act& act) {
  const auto& [call, turn, observer, cancellation, nested] = act;
  if (cancellation.requested() && turn.problem.empty()) turn.problem = "Cancelled.";
  if (!turn.problem.empty()) return not_run(ErrorKind::failed, "Not run: the turn was stopped.");
  if (!call.defect.empty()) return not_run(ErrorKind::invalid, call.defect);
  OwnTool* const own = own_tool(call.name);
  const mcp::Tool* tool = own != nullptr ? &own->tool() : nested;
  try {
    if (tool == nullptr) tool = &toolbox_.tool(call.name);
    if (!tool->read_only && turn.declined()) {
      return not_run(
          ErrorKind::denied,
          "Not run: a call was declined, so nothing more can be changed or sent until the "
          "person's next request.");
    }
    if (own != nullptr) return call_own(*own, act);
    if (nested != nullptr && toolbox_.others().has(call.name)) {
      return toolbox_.call_other_whole(*tool, call.arguments, cancellation);
    }
    return toolbox_.call(*tool, call.arguments, cancellation,
                         nested != nullptr ? options_for_code() : mcp::CallOptions());
  } catch (const Error& error) {
    // A model can correct a tool's name, but can do nothing about a server that will not start.
    if (tool != nullptr && own == nullptr) turn.problem = error.what();
    return not_run(error.kind(), error.what());
  }
}

servers::Outcome Agent::call_own(OwnTool& tool, const Act& act) {
  Errand errand{act.cancellation, [&](const mcp::Tool& other, const std::string& arguments) {
                  const model::ToolCall call{.name = other.name, .arguments = arguments};
                  const Act nested{call, act.turn, act.observer, act.cancellation, &other};
                  const bool is_quiet = other.read_only && own_tool(other.name) == nullptr;
                  return is_quiet ? carry_out(nested) : take_step(nested).outcome;
                }};
  servers::Outcome outcome = tool.call(act.call.arguments, errand);
  if (!errand.answer.empty()) act.turn.answer = std::move(errand.answer);
  return outcome;
}

OwnTool* Agent::own_tool(std::string_view name) const {
  const auto found =
      std::ranges::find(own_tools_, name, [](const OwnTool* each) { return each->tool().name; });
  return found == own_tools_.end() ? nullptr : *found;
}

}  // namespace rowtalk::agent
