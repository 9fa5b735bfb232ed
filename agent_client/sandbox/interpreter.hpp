#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"
#include "sandbox/functions.hpp"
#include "sandbox/python.hpp"

namespace rowtalk::sandbox {

/// The modules that code may always import.
const std::vector<std::string>& safe_modules();

/// Python, confined by the kernel, that runs blocks of code and keeps their variables. It runs only
/// during `run`, and nothing that it sends is trusted. For the one thread that made it.
class Interpreter {
 public:
  struct Settings {
    Python python;
    std::vector<Function> functions;
    std::vector<std::string> imports;  ///< Besides the safe ones.
    /// Files and folders that must stay unreadable even if they lie among Python's own.
    std::vector<std::filesystem::path> secrets;
    Seconds timeout;   ///< For one block, without the time that its calls take.
    size_t max_bytes;  ///< For what one block prints.
  };

  /// Carries out a call for the code. `tool` may be any text; `arguments` is a JSON object. An
  /// error result becomes a Python exception. An Error that it throws kills the interpreter.
  using Host =
      std::function<mcp::ToolResult(const std::string& tool, const std::string& arguments)>;

  struct Result {
    std::string printed;  ///< Any bytes at all.
    /// Empty if the block ran to its end. Otherwise its traceback, or why it was killed.
    std::string problem;
    std::optional<std::string> answer;  ///< What it gave to `final_answer`.
  };

  /// Throws an `invalid` Error that says why if Python cannot be confined or lacks a module.
  Interpreter(Settings settings, const Cancellation& cancellation);
  ~Interpreter();

  const Settings& settings() const { return settings_; }

  /// After a block that was killed, the next one starts afresh. Throws only if that fails.
  Result run(std::string_view code, const Host& host, const Cancellation& cancellation);

 private:
  class Process;

  Settings settings_;
  std::unique_ptr<Process> process_;
};

}  // namespace rowtalk::sandbox
