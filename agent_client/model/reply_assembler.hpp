#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "model/ending.hpp"
#include "model/message.hpp"

namespace rowtalk::model {

inline constexpr size_t kMaxCalls = 1000;  ///< In one reply.

/// A call that came in one piece, put through the assembler's checks. `arguments` is an object or
/// its text, and `loss` is that of the ParsedJson that held it.
ToolCall checked_call(const std::string& name, const Json& arguments, const std::string& loss,
                      bool cut_off);

/// Builds a Reply from the chunks of a Chat Completions stream. Providers disagree on how the parts
/// of a tool call are labelled, so it goes by what the parts say and never by who sent them.
class ReplyAssembler {
 public:
  /// Takes one chunk, or a whole reply that was not streamed. Returns the text that it adds.
  /// `loss` is that of the chunk's ParsedJson.
  std::string add(const Json& chunk, const std::string& loss = "");

  /// Notes that the stream reached its end marker.
  void close() { closed_ = true; }
  bool closed() const { return closed_; }

  /// Whether the model is known to have stopped of itself, and not with the connection.
  bool complete() const;

  /// Throws an Error if the reply was filtered or ended in failure. Nothing is ever repaired: a
  /// DELETE that has lost its WHERE is still valid SQL. A reply that used all of `token_limit`
  /// counts as cut off, since vLLM says "tool_calls" of those too.
  Reply finish(std::optional<int64_t> token_limit = std::nullopt) &&;

 private:
  struct Draft {
    std::optional<int64_t> index;
    ToolCall call;
    std::string extra_content;  ///< JSON.
  };

  void add_call_part(const Json& part, const std::string& loss);
  Draft& draft_for(const Json& part);
  void keep_state(const Json& delta);
  std::string state() const;

  Reply reply_;
  std::vector<Draft> drafts_;
  std::map<std::string, std::string> reasoning_;  ///< By the key that it came under.
  std::vector<std::string> reasoning_details_;    ///< Each is JSON.
  std::string extra_content_;                     ///< JSON.
  Ending ending_ = Ending::untold;
  bool closed_ = false;
};

}  // namespace rowtalk::model
