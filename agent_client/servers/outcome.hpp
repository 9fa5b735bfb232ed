#pragma once

#include <optional>
#include <string>

#include "mcp/tool.hpp"
#include "servers/changes.hpp"

namespace rowtalk::servers {

/// What came of a call.
struct Outcome {
  mcp::ToolResult result;  ///< Written for a model to read.
  /// What our server says it committed. This, and never the word of a model or of another server,
  /// is told to the person.
  std::optional<Change> committed;
  /// The server did not answer. `result` is ours, and says what is known.
  bool unanswered = false;
  /// The call was a write, and it is not known whether it was committed.
  bool in_doubt = false;
  /// The tool is another server's, so its result says nothing of the database, whatever its shape.
  bool foreign = false;
  /// For code: what it printed and why it failed, without the words that are only for the model.
  std::string code_output;

  bool declined() const { return result.error == ErrorKind::declined; }
};

}  // namespace rowtalk::servers
