#include "form.hpp"

#include <algorithm>
#include <ranges>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::servers {
namespace {

constexpr size_t kMaxFields = 100;
constexpr size_t kMaxMessageBytes = 8000;
constexpr size_t kMaxLabelBytes = 300;

Json action(const char* name) { return {{"action", name}}; }

std::string as_typed(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump(value);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

/// Marked as the server's words, so that they cannot pass for one of Rowtalk's previews.
std::string quoted(const std::string& server, const std::string& message) {
  std::string text = fmt::format("The server {} asks:", server);
  const std::string shown = abbreviate(message, kMaxMessageBytes);
  for (const std::string_view line : split(shown, '\n')) text.append("\n| ").append(line);
  return text;
}

enum class Titles { without, with };

/// The values that a field, or each item of a list, is confined to. Empty if it is free.
std::vector<std::string> choices_of(const Json& field, Titles titles) {
  const Json& one = field.contains("items") ? member(field, "items") : field;
  std::vector<std::string> choices;
  for (const Json& value : member(one, "enum")) choices.push_back(as_typed(value));
  for (const char* key : {"oneOf", "anyOf"}) {
    for (const Json& each : member(one, key)) {
      std::string& choice = choices.emplace_back(as_typed(member(each, "const")));
      const std::string& title = text_member(each, "title");
      if (titles == Titles::with && !title.empty()) choice += " = " + title;
    }
  }
  return choices;
}

std::string prompt_for(const std::string& name, const Json& field, bool required) {
  const std::string& type = text_member(field, "type");
  const std::string& title = text_member(field, "title");
  std::vector<std::string> hints = {text_member(field, "description"),
                                    join(choices_of(field, Titles::with), "/")};
  if (type == "boolean") hints.emplace_back("yes/no");
  if (type == "array") hints.emplace_back("any of them, with commas between");
  if (type == "number" || type == "integer") hints.push_back(type);
  for (const char* bound :
       {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}) {
    if (field.contains(bound)) hints.push_back(fmt::format("{} {}", bound, dump(field[bound])));
  }
  if (field.contains("default")) {
    hints.push_back("Enter for " + as_typed(field["default"]));
  } else if (!required) {
    hints.emplace_back("optional");
  }
  std::erase(hints, "");
  for (std::string& hint : hints) hint = abbreviate(hint, kMaxLabelBytes);
  return printable(fmt::format("| {}{}:", abbreviate(title.empty() ? name : title, kMaxLabelBytes),
                               hints.empty() ? "" : " (" + join(hints, "; ") + ")"));
}

bool is_within(const Json& number, const Json& field, const char* least, const char* most) {
  const auto is_set = [&](const char* bound) { return member(field, bound).is_number(); };
  return !(is_set(least) && number < field[least]) && !(is_set(most) && field[most] < number);
}

/// Null if `text` is no value for the field.
Json value_of(std::string_view text, const Json& field) {
  const std::string& type = text_member(field, "type");
  if (type == "boolean") {
    const std::string word = ascii_lower(text);
    if (word == "y" || word == "yes" || word == "true") return true;
    return word == "n" || word == "no" || word == "false" ? Json(false) : Json();
  }
  if (type == "number" || type == "integer") {
    Json number = parse_json_if_valid(text).value_or(nullptr);
    const bool fits = (type == "number" ? number.is_number() : number.is_number_integer()) &&
                      is_within(number, field, "minimum", "maximum");
    return fits ? number : Json();
  }
  const std::vector<std::string> choices = choices_of(field, Titles::without);
  Json values = Json::array();
  for (const std::string_view part : type == "array" ? split(text, ',') : std::vector{text}) {
    if (!choices.empty() && std::ranges::count(choices, trim(part)) == 0) return nullptr;
    values.push_back(trim(part));
  }
  if (type == "array")
    return is_within(values.size(), field, "minItems", "maxItems") ? values : Json();
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const auto length = std::ranges::count_if(trim(text), starts_character);
  return is_within(length, field, "minLength", "maxLength") ? values.front() : Json();
}

/// Null for a field that is left out, and nothing if the person gives up.
std::optional<Json> ask_for(const std::string& name, const Json& field, bool required,
                            Person& person) {
  while (const auto text = person.enter(prompt_for(name, field, required))) {
    Json value = text->empty() ? member(field, "default") : value_of(*text, field);
    if (!value.is_null() || (text->empty() && !required)) return value;
    person.tell("  That does not fit. Try again, or give up with Ctrl-D.");
  }
  return std::nullopt;
}

/// The content of the form, or nothing if the person gives up. Several answers are shown together
/// before they go, and can be gone through again with each as its field's default.
std::optional<Json> answers_to(const std::string& server, Json fields, const Json& required,
                               Person& person) {
  while (true) {
    Json content = Json::object();
    std::string review = "Your answers:";
    for (const auto& [name, field] : fields.items()) {
      const bool needed = std::find(required.begin(), required.end(), name) != required.end();
      const std::optional<Json> value = ask_for(name, field, needed, person);
      if (!value) return std::nullopt;
      if (value->is_null()) continue;
      content[name] = *value;
      if (field.is_object()) field["default"] = *value;
      review += "\n  " + printable(abbreviate(name, kMaxLabelBytes) + ": " + dump(*value));
    }
    if (fields.size() < 2 ||
        person.confirm(review, fmt::format("Send them to {}?", server)) == true) {
      return content;
    }
    person.tell("  Change any of them, or give up with Ctrl-D.");
  }
}

}  // namespace

Json fill_in(const std::string& server, const Json& params, Person& person) {
  const Json& schema = member(params, "requestedSchema");
  const Json& fields = member(schema, "properties");
  if (text_member(params, "mode") == "url" || fields.size() > kMaxFields) return action("decline");

  const auto willing = person.confirm(quoted(server, text_member(params, "message")),
                                      fmt::format("Answer {}?", server));
  if (!willing) person.tell("  There is no terminal to answer on.");
  if (willing != true) return action(willing ? "decline" : "cancel");

  std::optional<Json> content = answers_to(server, fields, member(schema, "required"), person);
  if (!content) return action("cancel");
  return {{"action", "accept"}, {"content", std::move(*content)}};
}

}  // namespace rowtalk::servers
