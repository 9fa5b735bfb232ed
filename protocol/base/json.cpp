#include "base/json.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rowtalk {

Json parse_json(std::string_view text) {
  ParsedJson parsed = parse_json_noting_loss(text);
  if (!parsed.loss.empty()) throw Error(ErrorKind::invalid, parsed.loss);
  return std::move(parsed.value);
}

std::optional<Json> parse_json_if_valid(std::string_view text) {
  try {
    return std::make_optional(parse_json_noting_loss(text).value);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json kAbsent;
  const auto found = object.find(key);
  return found == object.end() ? kAbsent : *found;
}

const std::string& text_member(const Json& object, std::string_view key) {
  static const std::string kAbsent;
  const Json& value = member(object, key);
  return value.is_string() ? value.get_ref<const std::string&>() : kAbsent;
}

std::optional<int64_t> integer_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number_integer() ? std::optional(value.get<int64_t>()) : std::nullopt;
}

std::string unsafe_integer_message(std::string_view digits) {
  return fmt::format(
      "The integer {0} is beyond 2^53 - 1, so it may have been rounded on its way here. "
      "Send the exact digits as {{\"number\":\"{0}\"}}.",
      abbreviate(digits, 40));
}

}  // namespace rowtalk
