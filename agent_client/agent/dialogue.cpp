#include "agent/dialogue.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "model/data_block.hpp"

namespace rowtalk::agent {
namespace {

using model::Message;
using Role = Message::Role;

// The prompts name this tag.
constexpr std::string_view kContextTag = "database";
constexpr std::string_view kContextStart = "<database>\n";
constexpr std::string_view kContextEnd = "</database>\n\n";

constexpr std::string_view kShortened =
    "… (The rest was left out to save room. Ask for less if you need it.)";
constexpr std::string_view kNeverAnswered =
    "Rowtalk was stopped, so the outcome of this call is not known. If it was a change, look at "
    "list_changes before making it again.";
constexpr size_t kStubBytes = 300;  // Enough for a change's number and counts.
constexpr int64_t kReplyTokens = 4096;
constexpr int kMaxOverflows = 5;

std::string block_of(std::string_view context) {
  return context.empty() ? "" : model::data_block(kContextTag, context) + "\n\n";
}

void remove_context(Message& message) {
  if (message.role != Role::user || !message.text.starts_with(kContextStart)) return;
  const size_t end = message.text.find(kContextEnd);
  if (end != std::string::npos) message.text.erase(0, end + kContextEnd.size());
}

void shorten(std::string& text, size_t max_bytes) {
  if (text.size() <= max_bytes) return;
  text.resize(utf8_prefix(text, max_bytes - kShortened.size()).size());
  text += kShortened;
}

}  // namespace

Dialogue::Dialogue(model::Model& model, std::string system_prompt, std::vector<mcp::Tool> tools)
    : model_(model),
      tools_(std::move(tools)),
      messages_{{.role = Role::system, .text = std::move(system_prompt)}} {}

void Dialogue::begin_turn(std::string request, std::string context, bool always_repeat_context) {
  if (recorder_) recorder_({.role = Role::user, .text = request});
  context_ = std::move(context);
  const std::string block = block_of(context_);
  const auto has_it = [&](const Message& message) {
    return message.role == Role::user && message.text.starts_with(block);
  };
  if (always_repeat_context || std::ranges::none_of(messages_, has_it)) request.insert(0, block);
  turn_start_ = messages_.size();
  messages_.push_back({.role = Role::user, .text = std::move(request)});
}

void Dialogue::add(Message message) {
  if (recorder_) recorder_(message);
  messages_.push_back(std::move(message));
}

void Dialogue::prefill() {
  if (bytes() > byte_limit()) return;  // Shrinking would change the prefix.
  std::vector<Message> messages = messages_;
  messages.push_back({.role = Role::user, .text = "?"});  // Some chat templates require one.
  model_.prefill({.messages = messages, .tools = tools_});
}

void Dialogue::restore(std::span<const Message> earlier) {
  std::vector<model::ToolCall> unanswered;
  const auto close_turn = [&] {
    for (const model::ToolCall& call : std::exchange(unanswered, {})) {
      add({.role = Role::tool, .text = std::string(kNeverAnswered), .call_id = call.id});
    }
    end_turn();
  };
  for (const Message& message : earlier) {
    if (message.role == Role::user) close_turn();
    if (message.role == Role::assistant) unanswered = message.calls;
    std::erase_if(unanswered,
                  [&](const model::ToolCall& call) { return call.id == message.call_id; });
    add(message);
  }
  close_turn();
}

void Dialogue::end_turn() {
  if (messages_.back().role == Role::user) {
    messages_.pop_back();  // Nothing came of it, and the model must not take it up later.
  } else if (messages_.back().role == Role::tool) {
    // Some providers refuse a request that comes straight after a tool's result.
    add({.role = Role::assistant,
         .text = "(This request was stopped here. I will leave it unless asked again.)"});
  }
}

model::Reply Dialogue::reply(const model::TextSink& on_text, const Cancellation& cancellation,
                             bool allows_calls) {
  auto before = std::tuple(messages_, turn_start_, context_);
  try {
    return reply_within_window(on_text, cancellation, allows_calls);
  } catch (const model::Overflow&) {
    std::tie(messages_, turn_start_, context_) = std::move(before);
    throw;
  }
}

model::Reply Dialogue::reply_within_window(const model::TextSink& on_text,
                                           const Cancellation& cancellation, bool allows_calls) {
  shrink_to(byte_limit());
  size_t ceiling = ceiling_;
  for (int overflows = 0;; ++overflows) {
    const size_t sent = bytes();
    try {
      model::Reply reply =
          model_.complete({.messages = messages_, .tools = tools_, .allows_calls = allows_calls},
                          on_text, cancellation);
      ceiling_ = ceiling;  // Only now, so that one hopeless request does not cramp the rest.
      if (const auto tokens = static_cast<double>(reply.usage.prompt_tokens); tokens > 0) {
        // Bounded, because some servers leave out the tokens that they had cached.
        bytes_per_token_ = std::clamp(static_cast<double>(sent) / tokens, 1.0, 4.0);
      }
      return reply;
    } catch (const model::Overflow&) {
      if (overflows == kMaxOverflows) throw;
      // Ever larger steps, because a limit that the server does not state may be far smaller.
      ceiling = (sent * 3 / 4) >> overflows;
      shrink_to(std::min(ceiling, byte_limit()));
      if (bytes() >= sent) throw;
    }
  }
}

size_t Dialogue::bytes() const { return model::Request{messages_, tools_}.bytes(); }

size_t Dialogue::byte_limit() const {
  const std::optional<int64_t> window = model_.window();
  if (!window) return ceiling_;
  const auto tokens = static_cast<double>(*window - std::min(*window / 5, kReplyTokens));
  return std::min(ceiling_, static_cast<size_t>(tokens * bytes_per_token_));
}

void Dialogue::shrink_to(size_t limit) {
  const size_t before = bytes();
  if (before <= limit) return;
  // Every change to old messages costs the server's cache, so make room for several turns at once.
  const size_t goal = limit / 3 * 2;
  for (Message& message : std::span(messages_).first(turn_start_)) remove_context(message);
  put_context_in_request();
  shorten_old_results(goal);
  if (bytes() > limit) drop_old_turns(goal);
  cut_the_present(limit);
  log::debug(fmt::format("Shrank the conversation from {} to {} bytes.", before, bytes()));
}

void Dialogue::shorten_old_results(size_t goal) {
  size_t unread = messages_.size();  // The model has yet to see the results from here on.
  while (messages_[unread - 1].role == Role::tool) --unread;
  for (Message& message : std::span(messages_).first(unread)) {
    if (message.role == Role::tool && bytes() > goal) shorten(message.text, kStubBytes);
  }
}

void Dialogue::drop_old_turns(size_t goal) {
  while (turn_start_ > 1 && bytes() > goal) {
    const auto first = messages_.begin() + 1;
    const auto next = std::ranges::find(first + 1, messages_.end(), Role::user, &Message::role);
    turn_start_ -= static_cast<size_t>(next - first);
    messages_.erase(first, next);
  }
}

void Dialogue::cut_the_present(size_t limit) {
  for (size_t size = 0; (size = bytes()) > limit;) {
    std::string* longest = &context_;
    for (Message& message : messages_) {
      if (message.role == Role::tool && message.text.size() > longest->size()) {
        longest = &message.text;
      }
    }
    if (longest->size() <= kStubBytes) return;
    // By a quarter at most, so that several long texts share the loss.
    const size_t loss = std::min(size - limit, longest->size() / 4);
    shorten(*longest, std::max(kStubBytes, longest->size() - loss));
    put_context_in_request();
  }
}

void Dialogue::put_context_in_request() {
  Message& request = messages_[turn_start_];
  remove_context(request);
  request.text.insert(0, block_of(context_));
}

}  // namespace rowtalk::agent
