#pragma once

#include <regex>

#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {

/// A person in a chat, at an xterm.
class Chatter : public PseudoTerminal {
 public:
  explicit Chatter(Command command)
      : PseudoTerminal(at_xterm(std::move(command))), greeting_(until_prompt()) {}

  const std::string& greeting() const { return greeting_; }

  /// What the screen gets before the next prompt, with no escape sequences and no spinner.
  std::string until_prompt() {
    static const std::regex noise(
        "[^\n]*Ctrl-C cancels(\x1b\\[0m)?\r\n|\x1b\\[[0-9;?]*[A-Za-z]|\r");
    return std::regex_replace(await("\x1b[?2004h"), noise, "");
  }

  /// Types a line, and returns what follows its echo.
  std::string say(const std::string& keys) {
    start(keys);
    return until_prompt();
  }

  /// Types a line that leads to a question, answers that, and returns what follows.
  std::string say(const std::string& keys, const std::string& answer) {
    start(keys);
    await("[y/N] ");
    type(answer + '\r');
    return until_prompt();
  }

  void start(const std::string& keys) {
    type(keys + '\r');
    await("\x1b[?2004l");
  }

 private:
  static Command at_xterm(Command command) {
    command.environment.emplace_back("TERM=xterm");
    return command;
  }

  std::string greeting_;
};

/// The rig's command, with no model in its environment.
inline Command without_model(const Rig& rig, std::vector<std::string> arguments = {}) {
  Command command = rig.command(std::move(arguments));
  command.environment = {"DATABASE_PATH=test.db", "HF_ENDPOINT=" + rig.model_origin()};
  return command;
}

}  // namespace rowtalk::test
