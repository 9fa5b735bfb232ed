#include "conversation.hpp"

#include <utility>

#include "python.hpp"
#include "trace.hpp"

namespace rowtalk::commands {
namespace {

constexpr std::string_view kScreenRules =
    "Rowtalk itself shows the person the SQL of each call, and the rows of its result as a table "
    "(the start of a long one). So never retype the SQL, or rows as a table or list: say in a "
    "sentence or two what they show.";

constexpr std::string_view kAfterBreak =
    "\n\n(I am back after a break: earlier results may be out of date, and no variable has been "
    "kept.)";
constexpr std::string_view kAfterChange =
    "\n\n(I have changed data myself, so earlier results may be out of date.)";

}  // namespace

Status status_of(const agent::Turn& turn) {
  if (turn.declined()) return Status::not_approved;
  return turn.problem.empty() ? Status::done : Status::failed;
}

Conversation::Conversation(Session& session)
    : session_(session), model_(session), chart_tool_(session) {
  clear();
}

void Conversation::clear() {
  auto saved = std::make_unique<SavedConversation>(session_);
  agent::Extras extras{.python = python_for(session_),
                       .earlier = saved->earlier(),
                       .recorder = std::bind_front(&SavedConversation::add, saved.get())};
  extras.is_compact = model_.is_small() && !extras.python;
  if (Trace::on_screen(session_) && !extras.is_compact) {
    extras.rules = kScreenRules;
    if (session_.toolbox().offers("query")) extras.tools.push_back(&chart_tool_);
  }
  agent_ =
      std::make_unique<agent::Agent>(model_.get(), session_.toolbox(), session_.line().max_steps,
                                     std::move(extras), session_.interrupt());
  saved_ = std::move(saved);
  aside_ = saved_->earlier().empty() ? "" : kAfterBreak;
}

void Conversation::note_change() {
  if (aside_.empty()) aside_ = kAfterChange;
}

agent::Turn Conversation::take_turn(std::string request) {
  request += aside_;
  Trace trace(session_);
  agent::Turn turn = agent_->run(std::move(request), trace, session_.interrupt());
  session_.interrupt().reset();
  // A request of which nothing came is not kept, and nor is what went with it.
  if (!turn.steps.empty() || !turn.answer.empty()) aside_ = "";
  trace.finish(turn);
  return turn;
}

}  // namespace rowtalk::commands
