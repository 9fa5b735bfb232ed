#include "model/reply_assembler.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace rowtalk::model {
namespace {

constexpr size_t kMaxNameLength = 64;

/// `content` is a string, null, or an array of parts of which only some are text.
std::string text_of(const Json& content) {
  if (content.is_string()) return content.get<std::string>();
  std::string text;
  for (const Json& part : content) {
    if (text_member(part, "type") == "text") text += text_member(part, "text");
  }
  return text;
}

/// They should be a piece of JSON text, but some servers send the object itself.
std::string text_of_arguments(const Json& arguments) {
  if (arguments.is_string()) return arguments.get<std::string>();
  return arguments.is_null() ? "" : dump(arguments);
}

void add_arguments(ToolCall& call, const Json& arguments, const std::string& loss) {
  call.arguments += text_of_arguments(arguments);
  if (!loss.empty() && arguments.is_structured()) call.defect = "The call was not run. " + loss;
}

/// Why `arguments` are not a JSON object. Empty if they are.
std::string fault_in(std::string_view arguments) {
  try {
    return parse_json_noting_loss(arguments).value.is_object() ? "" : "They are not an object.";
  } catch (const Error& error) {
    return error.what();
  }
}

bool is_whole(std::string_view arguments) {
  return trim(arguments).ends_with('}') && fault_in(arguments).empty();
}

/// A name that no provider refuses when it comes back in the history.
std::string legal_name(std::string_view name) {
  std::string legal(trim(name).substr(0, kMaxNameLength));
  std::ranges::replace_if(
      legal, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return legal.empty() ? "unnamed" : legal;
}

/// Adds a piece of `reasoning_details`. A block's text is streamed in many, and its signature,
/// which comes last, is good only for the whole.
void add_detail(Json& blocks, const Json& piece) {
  const auto continues = [&](const Json& block) {
    const std::string& id = text_member(piece, "id");
    return member(block, "type") == member(piece, "type") && !piece.contains("data") &&
           member(block, "index") == member(piece, "index") &&
           text_member(block, "signature").empty() &&
           (id.empty() || id == text_member(block, "id"));
  };
  if (blocks.empty() || !continues(blocks.back())) return blocks.push_back(piece);
  for (const auto& field : piece.items()) {
    Json& value = blocks.back()[field.key()];
    if ((field.key() == "text" || field.key() == "summary") && value.is_string()) {
      value.get_ref<std::string&>() += text_member(piece, field.key());
    } else if (value.is_null() || text_member(blocks.back(), field.key()).empty()) {
      value = field.value();
    }
  }
}

void settle(ToolCall& call, bool cut_off) {
  call.name = legal_name(call.name);
  if (trim(call.arguments).empty()) call.arguments = "{}";
  if (cut_off) {
    call.defect = "The reply reached its token limit, so the call was not run. Make shorter calls.";
  } else if (const std::string fault = fault_in(call.arguments); !fault.empty()) {
    call.defect =
        fmt::format("The call was not run: its arguments must be one JSON object. {}", fault);
  }
  if (!call.defect.empty()) call.arguments = "{}";
}

}  // namespace

ToolCall checked_call(const std::string& name, const Json& arguments, const std::string& loss,
                      bool cut_off) {
  ToolCall call{.id = random_token(kCallIdLength), .name = name, .arguments = ""};
  add_arguments(call, arguments, loss);
  settle(call, cut_off);
  return call;
}

std::string ReplyAssembler::add(const Json& chunk, const std::string& loss) {
  if (const Json& usage = member(chunk, "usage"); usage.is_object()) {
    reply_.usage = {integer_member(usage, "prompt_tokens").value_or(0),
                    integer_member(usage, "completion_tokens").value_or(0)};
  }
  if (const Json& timings = member(chunk, "timings"); timings.is_object()) {  // llama-server's.
    const auto get_seconds = [&](const char* key) {
      return member(timings, key).is_number() ? timings[key].get<double>() / 1000 : 0;
    };
    reply_.usage.prompt_seconds = get_seconds("prompt_ms");
    reply_.usage.completion_seconds = get_seconds("predicted_ms");
  }
  const Json& choices = member(chunk, "choices");
  if (!choices.is_array() || choices.empty()) return "";
  const Json& choice = choices.front();
  ending_ = std::max(ending_, ending_named(text_member(choice, "finish_reason")));
  // OpenRouter gives its provider's own word beside its translation, which may hide a cut.
  const Ending native = ending_named(text_member(choice, "native_finish_reason"));
  if (native > Ending::unknown) ending_ = std::max(ending_, native);
  const Json& delta = member(choice, choice.contains("delta") ? "delta" : "message");
  for (const Json& part : member(delta, "tool_calls")) add_call_part(part, loss);
  keep_state(delta);
  std::string text = text_of(member(delta, "content")) + text_member(delta, "refusal");
  reply_.text += text;
  return text;
}

void ReplyAssembler::add_call_part(const Json& part, const std::string& loss) {
  Draft& draft = draft_for(part);
  if (const Json& extra = member(part, "extra_content"); !extra.empty()) {
    draft.extra_content = dump(extra);
  }
  ToolCall& call = draft.call;
  const Json& function = member(part, "function");
  // Some repeat the name in every part; others split it.
  if (const std::string& name = text_member(function, "name"); name != call.name) call.name += name;
  add_arguments(call, member(function, "arguments"), loss);
}

ReplyAssembler::Draft& ReplyAssembler::draft_for(const Json& part) {
  const std::string& id = text_member(part, "id");
  const std::optional<int64_t> index = integer_member(part, "index");
  const Json& function = member(part, "function");
  const std::string& name = text_member(function, "name");

  const auto known = std::find_if(drafts_.rbegin(), drafts_.rend(), [&](const Draft& draft) {
    const bool same_place = !index || !draft.index || draft.index == index;
    // A named part at another index is another call, even under the same id.
    return id.empty() ? same_place : draft.call.id == id && (same_place || name.empty());
  });
  if (known != drafts_.rend()) {
    // So is a name after whole arguments, unless the part only says the id and name once more.
    const bool is_echo = !id.empty() && text_of_arguments(member(function, "arguments")).empty();
    if (name.empty() || is_echo || !is_whole(known->call.arguments)) return *known;
  }
  if (drafts_.size() == kMaxCalls) {
    fail(ErrorKind::failed, "The model made more than {} calls in one reply; none was run.",
         kMaxCalls);
  }
  drafts_.push_back({.index = index, .call = {.id = id, .arguments = ""}});
  return drafts_.back();
}

void ReplyAssembler::keep_state(const Json& delta) {
  for (const char* key : {"reasoning_content", "reasoning"}) {
    if (member(delta, key).is_string()) reasoning_[key] += text_member(delta, key);
  }
  for (const Json& piece : member(delta, "reasoning_details")) {
    if (piece.is_object()) reasoning_details_.push_back(dump(piece));
  }
  if (const Json& extra = member(delta, "extra_content"); !extra.empty()) {
    extra_content_ = dump(extra);
  }
}

std::string ReplyAssembler::state() const {
  Json state;
  for (const auto& [key, text] : reasoning_) state["message"][key] = text;
  for (const std::string& piece : reasoning_details_) {
    add_detail(state["message"]["reasoning_details"], parse_json(piece));
  }
  if (!extra_content_.empty()) state["message"]["extra_content"] = parse_json(extra_content_);
  for (size_t place = 0; place < drafts_.size(); ++place) {
    const std::string& extra = drafts_[place].extra_content;
    if (!extra.empty()) state["calls"][std::to_string(place)]["extra_content"] = parse_json(extra);
  }
  return state.empty() ? "" : dump(state);
}

bool ReplyAssembler::complete() const {
  // A gateway may add the end marker to a stream that broke, so calls need the model's own word.
  return ending_ != Ending::untold || (closed_ && drafts_.empty());
}

Reply ReplyAssembler::finish(std::optional<int64_t> token_limit) && {
  if (ending_ == Ending::filtered) {
    fail(ErrorKind::failed,
         "The provider's content filter stopped the reply. Put the request in other words.");
  }
  if (ending_ == Ending::failed) {
    fail(ErrorKind::failed, "The model's reply ended in an error. Try again.");
  }
  // A count above the limit shows that the server ignored it.
  reply_.cut_off = ending_ == Ending::cut_off ||
                   (token_limit > 0 && reply_.usage.completion_tokens == token_limit);
  reply_.known_whole = ending_ == Ending::whole && !reply_.cut_off;
  reply_.state.json = state();
  std::set<std::string> ids;
  for (Draft& draft : drafts_) {
    ToolCall& call = reply_.calls.emplace_back(std::move(draft.call));
    if (call.id.empty() || !ids.insert(call.id).second) call.id = random_token(kCallIdLength);
    if (ending_ == Ending::unknown) {
      call.defect = "The reply ended in a way that may have cut the call off, so it was not run.";
    }
    settle(call, reply_.cut_off);
  }
  return std::move(reply_);
}

}  // namespace rowtalk::model
