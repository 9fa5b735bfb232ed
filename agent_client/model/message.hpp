#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// A conversation, in no provider's format.
namespace rowtalk::model {

/// Of the ids that we make, which are letters and digits. Mistral takes no others.
inline constexpr size_t kCallIdLength = 9;

struct ToolCall {
  std::string id;  ///< Never empty, and unique within its message.
  std::string name;
  /// Always the text of a JSON object: some servers refuse every later request once the history
  /// holds anything else.
  std::string arguments = "{}";
  /// If set, the call must not run, and this tells the model why.
  std::string defect;
};

/// What a provider sent beside a reply and wants back with it: reasoning, signatures, output items.
/// It is plain data, to be stored with its message, and goes to no endpoint but its source.
struct ProviderState {
  std::string source;  ///< An `Endpoint::identity`, which holds no secret. Empty if no model spoke.
  std::string json;    ///< Empty if there is nothing to send back.
};

struct Message {
  enum class Role { system, user, assistant, tool };

  Role role;
  std::string text;
  std::vector<ToolCall> calls;  ///< Only from the assistant.
  std::string call_id;          ///< The call that a `tool` message answers.
  ProviderState state;
};

/// Counts that a provider does not report are zero.
struct Usage {
  int64_t prompt_tokens = 0;
  int64_t completion_tokens = 0;
  double prompt_seconds = 0;
  double completion_seconds = 0;
};

struct Reply {
  std::string text;
  std::vector<ToolCall> calls;
  bool cut_off = false;  ///< The model ran out of tokens. Then every call has a defect.
  /// The server said that the model stopped of itself. If not, the text may end anywhere.
  bool known_whole = false;
  Usage usage;
  ProviderState state;

  /// The reply as the next message of its conversation.
  Message message() const {
    return {.role = Message::Role::assistant, .text = text, .calls = calls, .state = state};
  }
};

}  // namespace rowtalk::model
