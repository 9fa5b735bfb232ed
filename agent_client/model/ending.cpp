#include "model/ending.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "base/text.hpp"

namespace rowtalk::model {

Ending ending_named(std::string_view reason) {
  const std::string lower = ascii_lower(reason);
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, lower) != 0;
  };
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return lower.find(word) != lower.npos; });
  };
  if (is({"", "null", "none"})) return Ending::untold;
  if (is({"stop", "tool_calls", "tool_call", "tool_use", "function_call", "end_turn",
          "stop_sequence", "eos", "eos_token", "complete", "completed"})) {
    return Ending::whole;
  }
  if (lower.ends_with("error")) return Ending::failed;
  if (has({"content_filter", "safety", "recitation", "blocklist", "prohibited", "sensitive",
           "guardrail"})) {
    return Ending::filtered;
  }
  // Mistral has "model_length", vLLM "abort" and DeepSeek "insufficient_system_resource".
  if (has({"length", "max_", "limit", "context", "abort", "insufficient", "incomplete"})) {
    return Ending::cut_off;
  }
  return Ending::unknown;
}

}  // namespace rowtalk::model
