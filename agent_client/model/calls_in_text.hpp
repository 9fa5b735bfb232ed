#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "model/model.hpp"

namespace rowtalk::model {

/// Handles tool calls that a model wrote out, and that its server passed on as text.
class TextCallParser {
 public:
  /// `tools` must outlive the parser. If it is empty, no text counts as a call.
  explicit TextCallParser(std::span<const mcp::Tool> tools);
  ~TextCallParser();

  /// Returns the first index, from `offset` on, at which a call or a tool definition begins or may
  /// begin once more text arrives; otherwise `text.size()`. `text` has no leading white space.
  size_t find_possible_call(std::string_view text, size_t offset) const;

  /// Truncates `reply.text` at its first call or tool definition. If the reply has no native calls,
  /// adds the parsed calls, or else one call with a defect so that the model is asked again.
  /// Calls are parsed only if they are the whole text, since prose may quote one from stored data.
  void extract_calls(Reply& reply) const;

 private:
  struct Pattern;

  std::span<const mcp::Tool> tools_;
  std::unique_ptr<const Pattern> pattern_;
};

}  // namespace rowtalk::model
