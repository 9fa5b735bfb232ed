#pragma once

#include <string>
#include <vector>

#include "agent/own_tool.hpp"
#include "sandbox/interpreter.hpp"
#include "servers/toolbox.hpp"

namespace rowtalk::agent {

/// Runs a model's Python, in which every other tool is a function.
class PythonTool : public OwnTool {
 public:
  /// The functions of `settings` are made here, from the tools of `toolbox` and from `own`. Throws
  /// as Interpreter's constructor does.
  PythonTool(sandbox::Interpreter::Settings settings, servers::Toolbox& toolbox,
             const std::vector<OwnTool*>& own, const Cancellation& cancellation);

  /// For the system prompt. With `fenced`, for a model that has nothing but code to act by.
  std::string rules(bool fenced) const;

  const mcp::Tool& tool() const override;
  servers::Outcome call(std::string_view arguments, Errand& errand) override;

 private:
  servers::Toolbox& toolbox_;
  std::vector<mcp::Tool> tools_;  ///< All that code may call.
  sandbox::Interpreter interpreter_;
};

/// What a call to Rowtalk's server asks for when code, and not a model, will read its result.
mcp::CallOptions options_for_code();

}  // namespace rowtalk::agent
