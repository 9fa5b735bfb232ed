#include "text_sieve.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rowtalk::model {
namespace {

constexpr std::string_view kOpen = "<think>";
constexpr std::string_view kClose = "</think>";
constexpr std::string_view kBlanks = " \t\r\n";
constexpr size_t kNowhere = std::string_view::npos;

/// Where a closing tag that has no opening one ends the thinking. Stored text and SQL may have the
/// tag too, so it counts only at the end of a line or a sentence, and outside code.
size_t lone_close_in(std::string_view text) {
  const size_t at = text.find(kClose);
  if (at == kNowhere || text.substr(0, at).find(kOpen) != kNowhere) return kNowhere;
  bool in_code = false;
  for (size_t fence = 0; (fence = text.find("```", fence)) < at; fence += 3) in_code = !in_code;
  const bool ends_something = at == text.find_first_not_of(kBlanks) ||
                              std::string_view("\n.!?").find(text[at - 1]) != kNowhere ||
                              text.substr(at + kClose.size()).starts_with('\n');
  return ends_something && !in_code ? at : kNowhere;
}

}  // namespace

void TextSieve::feed(std::string_view piece) {
  pending_ += piece;
  if (stage_ == Stage::start) {
    pending_.erase(0, pending_.find_first_not_of(kBlanks));
    if (kOpen.starts_with(pending_)) return;
    stage_ =
        starts_in_thought_ || pending_.starts_with(kOpen) ? Stage::thought : Stage::answer_start;
  }
  if (stage_ == Stage::thought) skip_thought();
  if (stage_ == Stage::answer_start) {
    pending_.erase(0, pending_.find_first_not_of(kBlanks));
    if (!pending_.empty()) stage_ = Stage::answer;
  }
  if (stage_ == Stage::answer) emit_answer();
}

void TextSieve::skip_thought() {
  const size_t at = pending_.find(kClose, searched_);
  if (at == kNowhere) {
    searched_ = pending_.size() - std::min(pending_.size(), kClose.size());
  } else if (pending_.starts_with(kOpen) || lone_close_in(pending_) == at) {
    pending_.erase(0, at + kClose.size());
    stage_ = Stage::answer_start;
  } else {
    stage_ = Stage::held;
  }
}

void TextSieve::emit_answer() {
  const size_t end = call_parser_.find_possible_call(pending_, emitted_bytes_);
  const size_t start = std::exchange(emitted_bytes_, end);
  if (end > start) on_text_(std::string_view(pending_).substr(start, end - start));
}

void TextSieve::finish(Reply& reply) {
  const bool opened = trim(reply.text).starts_with(kOpen);
  const size_t close = opened ? reply.text.find(kClose) : lone_close_in(reply.text);
  if (close != kNowhere) {
    reply.text.erase(0, reply.text.find_first_not_of(kBlanks, close + kClose.size()));
    starts_in_thought_ = starts_in_thought_ || !opened;
  } else if (opened) {
    reply.text.clear();
    for (ToolCall& call : reply.calls) {
      call.defect = "The call was not run, as it was inside <think>. End your thinking first.";
    }
  }
  // Here `reply.text` and `pending_` are both suffixes of the text that was fed.
  const size_t withheld_bytes = emitted_bytes_ == 0 ? kNowhere : pending_.size() - emitted_bytes_;
  const size_t start = reply.text.size() - std::min(reply.text.size(), withheld_bytes);
  call_parser_.extract_calls(reply);
  if (start < reply.text.size() && !trim(reply.text).empty()) {
    on_text_(std::string_view(reply.text).substr(start));
  }
}

}  // namespace rowtalk::model
