#pragma once

#include <string>
#include <vector>

#include "sandbox/interpreter.hpp"

namespace rowtalk::test {

inline const Cancellation kNeverCancelled;

inline sandbox::Interpreter::Settings allowing(std::vector<std::string> imports) {
  static const sandbox::Python python =
      sandbox::locate_python(ROWTALK_TEST_PYTHON, {}, kNeverCancelled);
  return {.python = python,
          .imports = std::move(imports),
          .timeout = Seconds(120),
          .max_bytes = 16'000};
}

/// A real interpreter in its jail, with the test as its host.
class Box {
 public:
  explicit Box(sandbox::Interpreter::Settings settings)
      : interpreter_(std::move(settings), kNeverCancelled) {}

  /// What the code printed, and then its problem or answer.
  std::string run(const std::string& code) {
    const auto [printed, problem, answer] = interpreter_.run(code, host, cancellation);
    return printed + problem + (answer ? "answer: " + *answer : "");
  }

  /// Unless replaced, it answers each call with a text that spells the call out.
  sandbox::Interpreter::Host host = [](const std::string& tool, const std::string& arguments) {
    return mcp::ToolResult{tool + " " + arguments};
  };
  Cancellation cancellation;

 private:
  sandbox::Interpreter interpreter_;
};

}  // namespace rowtalk::test
