#include "calls_in_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <boost/regex.hpp>

#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "model/reply_assembler.hpp"

namespace rowtalk::model {
namespace {

using Tools = std::span<const mcp::Tool>;
constexpr size_t kNotFound = std::string_view::npos;

/// Matches the start of a call or a tool definition, in any known syntax. `$NAME` is a macro of
/// `build_call_pattern`, `~` is optional white space, and `"` is either quote. Every repetition is
/// bounded, so that a stream is delayed only briefly and is searched in linear time.
constexpr std::string_view kCallPattern = R"regex((?x)
  (?: ```\w{0,12} ~ )?
  (?: (?:\[~)? \{ ~ (?:
        # JSON that names an offered tool, or that has the exact shape of a call.
        (?: "(?:id|type|index)" ~:~ [^,{}]{1,64} , ~ ){0,3} $NAME_KEY "$TOOL" ~
            (?: ,~ (?: $ARGUMENTS_KEY | "(?:description|sql)" ) | [^}]{0,16} \z )
      | $NAME_KEY "[\w.-]{1,64}" ~,~ $ARGUMENTS_KEY \{
      | $ARGUMENTS_KEY \{ .{0,2000}? $NAME_KEY "$TOOL"
      | (?: "id" ~:~ "[\w-]{0,64}" ~,~ )? (?: "type" ~:~ "function" ~,~ )?
            "(?:function|function_call|tool_call)" ~:~ \{ ~ "(?:name|arguments)"
      | "tool_calls" ~:~ \[
      | "tools" ~:~ \[ ~ \{ ~ (?: "type" ~:~ "function" | $NAME_KEY "$TOOL" ) )
    | \A \{ ~ $NAME_KEY "$TOOL" ~ \} ~ \z
    | $NAME_KEY "$TOOL" ~,~ $ARGUMENTS_KEY
    # Tags: Hermes, Qwen, GLM, Llama, MiniMax and others.
    | < (?:\w{1,16}:)? (?: tool_calls?[>\s] | function_calls?> | function= | invoke\ name= )
    | <tools> ~ [{\[] | <start_function_call> | (?: \b $TOOL ~ )? <arg_key>
    # Special tokens: Mistral, Llama, Kimi, DeepSeek and harmony.
    | \[TOOL_(?:CALLS|REQUEST)\] | <\|python_tag\|> | <\|tool_call | <｜(?:tool▁call|DSML)
    | (?:<\|start\|>assistant~)? (?:<\|channel\|>)? (?:commentary\ |analysis\ )? to=functions\.
    # A tool's name and its arguments: pythonic, Mistral without its first token, and ReAct.
    | \[? (?<![\w.]) (?:default_api\.)? $TOOL (?: \( ~ \w{1,64} ~ = | \[ARGS\] | \{ ~ " )
    | ^ $TOOL ~ \{ ~ "
    | (?:^|\[) $TOOL \( (?: " | [{)] )
    | ^ \[ [a-z_]{1,64} \( \w{1,64} =
    | ^ Action:\ $TOOL ~ (?: Action\ Input: | [({] )
    | ```tool_(?:code|call)
  ))regex";

constexpr const char* kMalformedCall =
    "Nothing was run: the reply had a tool call or a tool definition in its text. To call one of "
    "the offered tools, make a tool call, or reply with only "
    R"({"tool":"NAME","arguments":{...}}. To answer, use words and quote no call.)";

std::string build_call_pattern(Tools tools) {
  std::vector<std::string> names;
  for (const mcp::Tool& tool : tools) {
    std::string& escaped = names.emplace_back();
    for (const char letter : tool.name) {
      const auto byte = static_cast<unsigned char>(letter);
      escaped += std::isalnum(byte) != 0 ? std::string(1, letter) : fmt::format("\\x{:02x}", byte);
    }
  }
  std::string pattern(kCallPattern);
  boost::replace_all(pattern, "$NAME_KEY", R"x("(?:name|tool|tool_name|function|action)" ~:~)x");
  boost::replace_all(pattern, "$ARGUMENTS_KEY",
                     R"x("(?:arguments|parameters|args|params|input|action_input)" ~:~)x");
  boost::replace_all(pattern, "~", R"(\s{0,64})");
  boost::replace_all(pattern, "\"", R"(["'])");
  boost::replace_all(pattern, "$TOOL", "(?:" + join(names, "|") + ")");
  return pattern;
}

/// If `text` starts with `open` and contains `close`, removes both and returns what is between.
std::optional<std::string_view> take_enclosed(std::string_view& text, std::string_view open,
                                              std::string_view close) {
  const size_t end = text.starts_with(open) ? text.find(close, open.size()) : kNotFound;
  if (end == kNotFound) return std::nullopt;
  const std::string_view inside = text.substr(open.size(), end - open.size());
  text.remove_prefix(end + close.size());
  return inside;
}

/// Converts Qwen's `<parameter=NAME>VALUE</parameter>` list to JSON, with the types that `schema`
/// gives. Returns "" if `text` is anything else.
std::string convert_xml_arguments(std::string_view text, const Json& schema) {
  std::vector<std::string> members;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const auto name = take_enclosed(text, "<parameter=", ">");
    auto value = take_enclosed(text, "", "</parameter>");
    if (!name || !value || value->find("<parameter=") != kNotFound) return "";
    // The chat template puts each value on lines of its own.
    if (value->starts_with('\n')) value->remove_prefix(1);
    if (value->ends_with('\n')) value->remove_suffix(1);
    const bool is_string =
        member(member(member(schema, "properties"), *name), "type") == "string" ||
        !parse_json_if_valid(*value);
    members.push_back(dump(*name) + ':' + (is_string ? dump(*value) : std::string(*value)));
  }
  return '{' + join(members, ",") + '}';
}

std::string format_call(std::string_view name, std::string_view arguments) {
  return fmt::format(R"({{"name":{},"arguments":{}}})", dump(name), arguments);
}

/// Removes one call or array of calls from the start of `text`, and returns it as JSON text. The
/// result is not valid JSON if the syntax is unknown or malformed.
std::string take_call_json(std::string_view& text, Tools tools) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kWrappers = {
      {{"```json", "```"},
       {"```\n", "```"},
       {"<tool_call>", "</tool_call>"},
       {"<tools>", "</tools>"}}};
  for (const auto& [open, close] : kWrappers) {
    if (const auto inside = take_enclosed(text, open, close)) {
      std::string_view rest = trim(*inside);
      const std::string json = take_call_json(rest, tools);
      return rest.empty() ? json : "";
    }
  }
  if (const auto name = take_enclosed(text, "<function=", ">")) {
    const auto body = take_enclosed(text, "", "</function>");
    const auto tool = std::ranges::find(tools, *name, &mcp::Tool::name);
    if (!body || tool == tools.end()) return "";
    if (trim(*body).starts_with('{')) return format_call(*name, *body);
    const Json schema = parse_json_if_valid(tool->input_schema).value_or(nullptr);
    return format_call(*name, convert_xml_arguments(*body, schema));
  }
  for (const std::string_view token : {"[TOOL_CALLS]", "<|python_tag|>"}) {
    if (!text.starts_with(token)) continue;
    std::string_view call = text.substr(token.size(), text.find(token, 1) - token.size());
    text.remove_prefix(token.size() + call.size());
    if (parse_json_if_valid(call)) return std::string(call);
    const auto name = take_enclosed(call, "", "[ARGS]");
    return name ? format_call(trim(*name), call) : "";
  }
  return std::string(std::exchange(text, {}));
}

/// Returns no calls unless all of `reply.text` is well-formed calls to `tools`.
std::vector<ToolCall> parse_calls(const Reply& reply, Tools tools) {
  std::vector<ToolCall> calls;
  for (std::string_view rest = trim(reply.text); !rest.empty(); rest = trim(rest)) {
    const std::string json = take_call_json(rest, tools);
    if (!parse_json_if_valid(json)) return {};
    const auto [parsed, loss] = parse_json_noting_loss(json);
    for (const Json& call : parsed.is_array() ? parsed : Json::array({parsed})) {
      const std::string& name = text_member(call, call.contains("name") ? "name" : "tool");
      const Json& arguments =
          member(call, call.contains("parameters") ? "parameters" : "arguments");
      // With a description it is the tool's definition, and not a call.
      if (arguments.is_null() || call.contains("description") || calls.size() == kMaxCalls ||
          std::ranges::count(tools, name, &mcp::Tool::name) == 0) {
        return {};
      }
      calls.push_back(checked_call(name, arguments, loss, reply.cut_off));
    }
  }
  return calls;
}

}  // namespace

struct TextCallParser::Pattern {
  /// Returns the index of the first match from `offset` on, or `text.size()`.
  size_t find_match(std::string_view text, size_t offset, boost::match_flag_type flags) const {
    if (offset > 0) flags |= boost::match_prev_avail | boost::match_not_bob;
    boost::match_results<std::string_view::iterator> match;
    return boost::regex_search(text.begin() + offset, text.end(), match, regex, flags, text.begin())
               ? static_cast<size_t>(match[0].first - text.begin())
               : text.size();
  }

  boost::regex regex;
};

TextCallParser::TextCallParser(Tools tools)
    : tools_(tools),
      pattern_(tools.empty()
                   ? nullptr
                   : std::make_unique<Pattern>(Pattern{boost::regex(build_call_pattern(tools))})) {}

TextCallParser::~TextCallParser() = default;

size_t TextCallParser::find_possible_call(std::string_view text, size_t offset) const {
  return pattern_ ? pattern_->find_match(text, offset, boost::match_partial) : text.size();
}

void TextCallParser::extract_calls(Reply& reply) const {
  const size_t start = reply.text.find_first_not_of(" \t\r\n");
  if (!pattern_ || start == kNotFound) return;
  const size_t index = start + pattern_->find_match(std::string_view(reply.text).substr(start), 0,
                                                    boost::match_default);
  if (index == reply.text.size()) return;
  if (reply.calls.empty()) reply.calls = parse_calls(reply, tools_);
  if (reply.calls.empty()) {
    reply.calls = {
        {.id = random_token(kCallIdLength), .name = "unnamed", .defect = kMalformedCall}};
  }
  reply.text.resize(index == start ? 0 : index);
}

}  // namespace rowtalk::model
