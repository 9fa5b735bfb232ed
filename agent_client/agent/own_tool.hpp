#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/deadline.hpp"
#include "servers/outcome.hpp"

namespace rowtalk::agent {

/// The name of the one that runs a model's Python.
inline constexpr const char* kPythonTool = "run_python";

/// What a tool of the agent's own has of the turn, for the length of one call.
struct Errand {
  const Cancellation& cancellation;
  /// Calls another tool under the rules of the turn. It is a step of its own, and shown, unless it
  /// is a read of the database. Other servers' results come whole.
  std::function<servers::Outcome(const mcp::Tool& tool, const std::string& arguments)> call;
  std::string answer;  ///< If the tool sets this, the turn ends with it.
};

/// A tool that the agent carries out itself, and offers the model beside those of the servers.
class OwnTool {
 public:
  virtual ~OwnTool() = default;

  virtual const mcp::Tool& tool() const = 0;

  /// `arguments` is a JSON object. An Error that it throws goes to the model as the result.
  virtual servers::Outcome call(std::string_view arguments, Errand& errand) = 0;
};

}  // namespace rowtalk::agent
