#include "complaint.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::model {
namespace {

std::string message_in(const Json& error) {
  if (error.is_string()) return error.get<std::string>();
  if (error.is_array() && !error.empty()) return message_in(error.front());
  if (!error.is_object()) return "";
  const Json& place = member(error, "loc");  // Without it, "Extra inputs" does not say which.
  for (const char* key : {"error", "metadata", "raw", "message", "detail", "msg"}) {
    std::string message = message_in(member(error, key));
    if (!message.empty()) return place.empty() ? message : message + " at " + dump(place);
  }
  return "";
}

void collect_words(const Json& error, std::string& words) {
  if (error.is_string()) words.append(error.get_ref<const std::string&>()).append("\n");
  if (!error.is_structured()) return;
  for (const auto& item : error.items()) {
    if (item.key() == "n_ctx") words += "n_ctx: " + dump(item.value()) + "\n";
    if (item.key() != "input" && item.key() != "failed_generation") {
      collect_words(item.value(), words);
    }
  }
}

}  // namespace

Complaint::Complaint(std::string_view body) {
  if (const std::optional<Json> json = parse_json_if_valid(body)) {
    message_ = message_in(*json);
    collect_words(*json, words_);
  } else if (!trim(body).starts_with('<')) {
    message_ = words_ = body;
  }
  words_ = ascii_lower(words_);
}

bool Complaint::mentions(std::initializer_list<std::string_view> phrases) const {
  return std::ranges::any_of(phrases, [&](auto each) { return words_.find(each) != words_.npos; });
}

bool Complaint::names(std::string_view field) const {
  const auto in_word = [&](size_t at) {
    return at < words_.size() &&
           (words_[at] == '_' || std::isalnum(static_cast<unsigned char>(words_[at])) != 0);
  };
  for (size_t at = 0; (at = words_.find(field, at)) != std::string::npos; ++at) {
    if ((at == 0 || !in_word(at - 1)) && !in_word(at + field.size())) return true;
  }
  return false;
}

bool Complaint::is_rate_limit() const { return mentions({"rate_limit", "rate limit"}); }

bool Complaint::is_request_too_large() const {
  // Groq and OpenAI report it as a rate limit, also for quotas that a shorter prompt cannot meet.
  return mentions(
             {"request too large", "request_too_large", "entity too large", "payload too large"}) &&
         !mentions({"requests per", "output tokens per"});
}

bool Complaint::is_overflow() const {
  if (is_request_too_large()) return true;
  return !is_rate_limit() &&
         mentions({"context_length_exceeded", "exceed_context_size_error", "context length",
                   "context window", "context size", "prompt is too long", "prompt too long",
                   "input token count", "maximum allowed input length", "reduce the length"});
}

bool Complaint::refuses_tools() const {
  if (mentions({"does not support tools", "enable-auto-tool-choice", "--jinja",
                "no endpoints found that support tool use"})) {
    return true;
  }
  // These errors reject one combination of options, and another request can still use tools.
  if (mentions({"parallel"}) || names("stream") || wants_responses_api()) return false;
  std::string text = words_;
  std::erase_if(text, [](char letter) { return letter == '`' || letter == '\'' || letter == '"'; });
  for (const char* feature :
       {"tools", "tool use", "tool calls", "tool calling", "function calls", "function calling"}) {
    for (const char* phrase :
         {"{} is not supported", "{} are not supported", "{} not supported", "{} is unsupported",
          "{} is not enabled", "{} are not enabled", "not support {}", "doesnt support {}",
          "unsupported parameter: {}\n", "unrecognized request argument supplied: {}\n"}) {
      if (text.find(fmt::format(fmt::runtime(phrase), feature)) != text.npos) return true;
    }
  }
  return false;
}

bool Complaint::wants_responses_api() const { return mentions({"v1/responses"}); }

bool Complaint::rejects_call() const {
  return mentions({"tool_use_failed", "failed to parse tool call", "error parsing tool call"});
}

bool Complaint::is_out_of_credit() const { return mentions({"insufficient_quota"}); }

std::optional<int64_t> Complaint::window() const {
  if (!is_overflow()) return std::nullopt;
  for (const std::string_view lead : {"n_ctx:", "maximum context length is",
                                      "context length of only", " tokens >", "): limit "}) {
    const size_t at = words_.find(lead);
    if (at == std::string::npos) continue;
    const std::string_view rest = trim(std::string_view(words_).substr(at + lead.size()));
    int64_t tokens = 0;
    std::from_chars(rest.data(), rest.data() + rest.size(), tokens);
    if (tokens > 0) return tokens;
  }
  return std::nullopt;
}

}  // namespace rowtalk::model
