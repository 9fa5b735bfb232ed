#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/command_line.hpp"
#include "servers/toolbox.hpp"
#include "terminal/terminal.hpp"

namespace rowtalk::commands {

/// The exit status. Of several, the greatest counts.
enum class Status { done = 0, failed = 1, bad_usage = 2, not_approved = 3 };

/// What every command works with: the settings, the terminal, Ctrl-C and the servers.
class Session : private servers::Person {
 public:
  Session(CommandLine line, terminal::Terminal& terminal);

  const CommandLine& line() const { return line_; }
  const settings::Variables& variables() const { return variables_; }
  terminal::Terminal& terminal() { return terminal_; }
  Cancellation& interrupt() { return interrupt_; }

  /// Starts the servers on first use, so that a command can check its own settings before that.
  /// Other servers are started only for a command that could use them.
  servers::Toolbox& toolbox();

  /// The one that --database names, or else all, as in Toolbox::databases. Throws an `invalid`
  /// Error if there is none of that name.
  std::vector<std::string> chosen_databases();

  /// Whether a person is typing at the prompt, and so can be pointed to its commands.
  bool in_chat() const { return line_.command == Command::chat && terminal_.interactive(); }

  /// As if `name` had been given with --model.
  void choose_model(std::string name) { line_.model.model = std::move(name); }

  /// True the first time that it is asked.
  bool take_first_conversation() { return !std::exchange(has_conversed_, true); }

  /// The shell command that undoes a change, with no password in it. Empty if the database is a
  /// throw-away one.
  std::string undo_command(const servers::Change& change);

 private:
  std::optional<bool> confirm(std::string_view text, std::string_view question) override;
  std::optional<std::string> enter(std::string_view prompt) override;
  void tell(std::string_view message) override;

  servers::Consent ask(const std::string& preview);

  CommandLine line_;
  settings::Variables variables_;
  terminal::Terminal& terminal_;
  Cancellation& interrupt_;
  std::optional<servers::Toolbox> toolbox_;
  bool has_conversed_ = false;
};

}  // namespace rowtalk::commands
