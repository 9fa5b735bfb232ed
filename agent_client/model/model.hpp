#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/deadline.hpp"
#include "mcp/tool.hpp"
#include "model/message.hpp"

namespace rowtalk::model {

struct Request {
  std::span<const Message> messages;
  std::span<const mcp::Tool> tools;
  std::string_view reply_schema;  ///< If set, the JSON Schema that the reply's text must follow.
  /// False to allow only an answer, if the reply is constrained. The prompt still has the tools.
  bool allows_calls = true;
  /// False to allow only a call, if the reply is constrained.
  bool allows_answer = true;

  /// About how much text the model has to read.
  size_t bytes() const;
};

/// Takes a reply's text piece by piece, as it arrives.
using TextSink = std::function<void(std::string_view piece)>;

/// Tells the person something about the model.
using Notice = std::function<void(std::string_view message)>;

/// The request does not fit the model's context window. A shorter one may.
class Overflow : public Error {
 public:
  explicit Overflow(const std::string& message) : Error(ErrorKind::failed, message) {}
};

/// The model's server refuses tools, or would drop them without a word.
class ToolsUnsupported : public Error {
 public:
  explicit ToolsUnsupported(const std::string& message) : Error(ErrorKind::failed, message) {}
};

class Model {
 public:
  virtual ~Model() = default;

  /// The model's next message. Throws an Error, which holds no key, if there is none, if it broke
  /// off, or on cancellation; `on_text` may have had part of it by then.
  virtual Reply complete(const Request& request, const TextSink& on_text,
                         const Cancellation& cancellation) = 0;

  /// Starts evaluating `request` in the background, so that a later request with the same prefix
  /// finds it in the server's cache. It is only a hint: failures are ignored.
  virtual void prefill(const Request& /*request*/) {}

  /// The size of the context window in tokens, once the server has told it.
  virtual std::optional<int64_t> window() const = 0;
};

}  // namespace rowtalk::model
