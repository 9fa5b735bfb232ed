#pragma once

#include <span>
#include <string>
#include <string_view>

#include "calls_in_text.hpp"
#include "model/model.hpp"

namespace rowtalk::model {

/// Takes out of a reply's text what its server should have: the model's thinking, between `<think>`
/// tags at the start, and calls that it wrote out. The rest is passed on as soon as that is known.
class TextSieve {
 public:
  /// Some chat templates put the opening tag in the prompt, so that only the closing one is seen.
  /// `starts_in_thought` remembers that: until it is set, such thinking is shown as it comes, and
  /// is left out only of the finished reply.
  TextSieve(std::span<const mcp::Tool> tools, const TextSink& on_text, bool& starts_in_thought)
      : call_parser_(tools), on_text_(on_text), starts_in_thought_(starts_in_thought) {}

  void feed(std::string_view piece);

  /// `reply` has all of the text that was fed.
  void finish(Reply& reply);

 private:
  enum class Stage { start, thought, answer_start, answer, held };

  void skip_thought();
  void emit_answer();

  TextCallParser call_parser_;
  const TextSink& on_text_;
  bool& starts_in_thought_;
  Stage stage_ = Stage::start;
  std::string pending_;
  size_t emitted_bytes_ = 0;  ///< The length of the prefix of `pending_` that `on_text_` has had.
  size_t searched_ = 0;       ///< No closing tag begins in `pending_` before this.
};

}  // namespace rowtalk::model
