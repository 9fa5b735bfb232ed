#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "agent/agent.hpp"
#include "session.hpp"
#include "terminal/markdown.hpp"

namespace rowtalk::commands {

/// Shows one turn as it goes: each step with its SQL and its rows, or all of it with --verbose.
class Trace : public agent::Observer {
 public:
  static constexpr size_t kMaxRows = 20;

  explicit Trace(Session& session);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() override;

  /// Whether the person will see the steps and the answer together, on one screen.
  static bool on_screen(Session& session);

  void on_text(std::string_view piece) override;
  void on_call(const model::ToolCall& call) override;
  void on_outcome(const servers::Outcome& outcome) override;

  /// Shows how the turn ended: the answer, unless it is to be printed as JSON, and any problem.
  void finish(const agent::Turn& turn);

 private:
  /// On a screen the model's words show as they come. Elsewhere they are held, so that stdout gets
  /// the answer alone and not the remarks that came before a call.
  bool streams() const;

  void end_text();
  void set_apart();
  void show_outcome(const servers::Outcome& outcome, bool of_code);
  void show_footer(const agent::Turn& turn);

  Session& session_;
  terminal::Terminal& terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds asking_before_;
  std::string said_;  ///< By the model, since the last call.
  terminal::MarkdownStream markdown_;
  std::vector<std::string> running_;  ///< The tools, since one may call others.
};

}  // namespace rowtalk::commands
