#include "fenced_code.hpp"

#include <algorithm>

#include "agent/own_tool.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "model/data_block.hpp"

namespace rowtalk::agent {
namespace {

using model::Message;
using Role = Message::Role;
using Text = std::string_view;

constexpr Text kFence = "```";

size_t span_of(Text text, Text letters) {
  return std::min(text.find_first_not_of(letters), text.size());
}

/// With its line end, if it has one.
Text take_line(Text& text) {
  const Text line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

/// A reply, taken apart.
struct Parts {
  size_t prose = 0;  ///< The length of what comes before the first block.
  bool has_block = false;
  bool ends_in_block = false;
  std::string code;
};

/// Where in `line` a block of Python opens. Models sometimes open one at the end of a sentence.
size_t opening_in(Text line) {
  const size_t at = line.find(kFence);
  if (at == Text::npos) return at;
  const std::string label = ascii_lower(trim(line.substr(at + span_of(line.substr(at), "`"))));
  return label == "python" || label == "py" || label == "python3" ? at : Text::npos;
}

Parts take_apart(Text reply) {
  Parts parts;
  while (!reply.empty()) {
    const Text opener = take_line(reply);
    // The model is making up what its code printed, and any later block would rest on that.
    if (parts.has_block && trim(opener).starts_with("<output>")) break;
    const size_t at = opening_in(opener);
    if (!parts.has_block) parts.prose += std::min(at, opener.size());
    if (at == Text::npos) continue;
    parts.has_block = parts.ends_in_block = true;
    const Text fence = opener.substr(at, span_of(opener.substr(at), "`"));
    const size_t indent = span_of(opener, " ") == at ? at : 0;  // As in a list's item.
    while (!reply.empty()) {
      const Text line = take_line(reply);
      parts.ends_in_block = !trim(line).starts_with(fence);
      if (!parts.ends_in_block) break;
      parts.code += line.substr(std::min(indent, span_of(line, " ")));
    }
  }
  parts.code.erase(parts.code.find_last_not_of(" \r\n") + 1);
  return parts;
}

/// Passes on the text before the first block as it arrives.
class Prose {
 public:
  explicit Prose(const model::TextSink& sink) : sink_(sink) {}

  void add(Text piece) {
    while (!piece.empty() && !ended_) {
      held_ += take_line(piece);
      if (held_.ends_with('\n')) {
        finish_line();
      } else {
        pass(held_.find('`'));  // Only its line's end shows whether that opens a block.
      }
    }
  }

  void finish_line() {
    if (ended_) return;
    const size_t at = opening_in(held_);
    ended_ = at != Text::npos;
    pass(at);
  }

 private:
  void pass(size_t count) {
    if (count > 0 && !held_.empty()) sink_(Text(held_).substr(0, count));
    held_.erase(0, count);
  }

  const model::TextSink& sink_;
  std::string held_;
  bool ended_ = false;
};

/// A conversation that began without --code may hold calls to any tool.
std::string as_block(const model::ToolCall& call) {
  const std::string code = call.name == kPythonTool
                               ? text_member(parse_json_noting_loss(call.arguments).value, "code")
                               : fmt::format("{}(**{})", call.name, call.arguments);
  std::string fence(kFence);
  while (code.find(fence) != Text::npos) fence += '`';
  return fmt::format("{0}python\n{1}\n{0}", fence, code);
}

std::vector<Message> in_text(std::span<const Message> messages) {
  std::vector<Message> said;
  for (const Message& message : messages) {
    if (message.role != Role::tool) {
      std::string& text =
          said.emplace_back(Message{.role = message.role, .text = message.text}).text;
      for (const model::ToolCall& call : message.calls) {
        text += (text.empty() ? "" : "\n\n") + as_block(call);
      }
    } else if (said.back().role == Role::user) {  // Templates want the two sides to take turns.
      said.back().text += '\n' + model::data_block("output", message.text);
    } else {
      said.push_back({.role = Role::user, .text = model::data_block("output", message.text)});
    }
  }
  return said;
}

}  // namespace

model::Reply FencedCode::complete(const model::Request& request, const model::TextSink& on_text,
                                  const Cancellation& cancellation) {
  const std::vector<Message> messages = in_text(request.messages);
  Prose prose(on_text);
  model::Reply reply =
      inner_.complete({.messages = messages}, std::bind_front(&Prose::add, &prose), cancellation);
  prose.finish_line();
  const Parts parts = take_apart(reply.text);
  if (!parts.has_block) return reply;
  reply.text = std::string(trim(Text(reply.text).substr(0, parts.prose)));
  reply.calls = {{.id = random_token(model::kCallIdLength),
                  .name = kPythonTool,
                  .arguments = dump({{"code", parts.code}}),
                  .defect = parts.ends_in_block && !reply.known_whole
                                ? "Not run: the block was cut off. Write a shorter one."
                                : ""}};
  return reply;
}

}  // namespace rowtalk::agent
