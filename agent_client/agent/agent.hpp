#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/dialogue.hpp"
#include "agent/own_tool.hpp"
#include "sandbox/interpreter.hpp"
#include "servers/toolbox.hpp"

namespace rowtalk::agent {

struct Step {
  model::ToolCall call;
  servers::Outcome outcome;
};

/// All that came of one request.
struct Turn {
  std::string answer;   ///< Empty if the model gave none.
  std::string problem;  ///< Why the turn ended early, for the person. Empty if it did not.
  std::vector<Step> steps;
  model::Usage usage;
  int model_calls = 0;

  /// Whether a change was not approved.
  bool declined() const;

  /// Whether the server committed a change. Unset if a write was lost with an unknown outcome.
  std::optional<bool> has_committed() const;
};

/// Is told of a turn as it goes.
class Observer {
 public:
  virtual ~Observer() = default;

  /// A piece of what the model says. Whether that is the answer is known only at its end.
  virtual void on_text(std::string_view piece) = 0;
  virtual void on_call(const model::ToolCall& call) = 0;
  virtual void on_outcome(const servers::Outcome& outcome) = 0;
};

/// How a model may run Python.
struct PythonUse {
  sandbox::Interpreter::Settings interpreter;  ///< Without functions, which come from the tools.
  bool fenced;  ///< It acts by fenced blocks alone. Otherwise Python is one more tool.
};

class PythonTool;
class SchemaPrefix;

/// What the program around an Agent adds to it.
struct Extras {
  std::vector<OwnTool*> tools;  ///< They must outlive the agent.
  std::string rules;            ///< For the end of the system prompt.
  std::optional<PythonUse> python;
  bool is_compact = false;  ///< Use the prompt and the tools for a small model. Excludes `python`.
  std::span<const model::Message> earlier;  ///< A conversation to go on from.
  Recorder recorder;
};

/// A conversation in which a model works with tools until it can answer. Each request reaches it
/// with what the server knows that bears on it. It may call any of the server's tools, offered or
/// not.
class Agent {
 public:
  /// `max_steps` is the most times that the model is called for one request. Throws an `invalid`
  /// Error if Python is asked for and cannot be run safely.
  Agent(model::Model& model, servers::Toolbox& toolbox, int max_steps, Extras extras = {},
        const Cancellation& cancellation = Cancellation());
  ~Agent();

  /// Takes a request as far as it goes. Failure and cancellation end up in the Turn, and leave the
  /// conversation fit for the next request: every call has its result, and the model speaks last.
  ///
  /// Once a change or a call to another server has been declined, no tool that can write and no
  /// tool of another server runs for the rest of the turn.
  Turn run(std::string request, Observer& observer, const Cancellation& cancellation);

  /// Lets a small model evaluate its prompt in the background, while the user types.
  void prefill(const Cancellation& cancellation);

 private:
  bool refresh_schema_prefix(const Cancellation& cancellation);
  void work(Turn& turn, Observer& observer, const Cancellation& cancellation);
  model::Reply next_reply(Turn& turn, Observer& observer, const Cancellation& cancellation);

  /// One call, with what it needs of its turn.
  struct Act;
  const Step& take_step(const Act& act);
  servers::Outcome carry_out(const Act& act);
  servers::Outcome call_own(OwnTool& tool, const Act& act);
  OwnTool* own_tool(std::string_view name) const;

  servers::Toolbox& toolbox_;
  int max_steps_;
  std::unique_ptr<PythonTool> python_;
  std::unique_ptr<model::Model> fenced_;  ///< In front of the model, if it acts by fenced blocks.
  std::unique_ptr<model::Model> compact_tools_;  ///< In front of a small model.
  std::unique_ptr<SchemaPrefix> schema_prefix_;  ///< Only for a small model.
  std::vector<OwnTool*> own_tools_;
  Dialogue dialogue_;
};

}  // namespace rowtalk::agent
