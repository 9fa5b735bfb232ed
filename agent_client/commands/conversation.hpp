#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "agent/agent.hpp"
#include "chart_tool.hpp"
#include "chosen_model.hpp"
#include "saved_conversation.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// An agent on the session's model and servers, whose turns are shown on its terminal.
class Conversation {
 public:
  explicit Conversation(Session& session);

  std::string model_description() const { return model_.description(); }

  agent::Turn take_turn(std::string request);

  /// As Agent::prefill.
  void prefill() { agent_->prefill(session_.interrupt()); }

  /// Reminds the person of where it left off, if it is an earlier one.
  void recap() const { saved_->recap(); }

  /// Has the model told, with the next request, that the data is not as it last saw it.
  void note_change();

  /// Starts a new one. The model stays loaded. If this throws, the old one goes on.
  void clear();

 private:
  Session& session_;
  ChosenModel model_;
  ChartTool chart_tool_;
  std::unique_ptr<SavedConversation> saved_;
  std::unique_ptr<agent::Agent> agent_;
  std::string_view aside_;  ///< To follow the next request.
};

Status status_of(const agent::Turn& turn);

}  // namespace rowtalk::commands
