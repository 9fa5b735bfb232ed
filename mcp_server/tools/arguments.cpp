#include "arguments.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

using Type = Parameter::Type;

struct TypeInfo {
  const char* in_words;
  const char* schema;
};

// An object needs `properties` for OpenAI, and then `additionalProperties` for llama.cpp, whose
// grammar would otherwise allow no key at all.
constexpr std::array kTypes = {
    TypeInfo{"a string", R"({"type":"string"})"},
    TypeInfo{"a whole number, zero or more", R"({"type":"integer"})"},
    TypeInfo{"true or false", R"({"type":"boolean"})"},
    TypeInfo{"an object", R"({"type":"object","properties":{},"additionalProperties":true})"},
    TypeInfo{"an array of strings", R"({"type":"array","items":{"type":"string"}})"},
    TypeInfo{"an array of objects",
             R"({"type":"array","items":)"
             R"({"type":"object","properties":{},"additionalProperties":true}})"},
    TypeInfo{"an array of values", R"({"type":"string"})"}};

const TypeInfo& info(Type type) { return kTypes.at(static_cast<size_t>(type)); }

bool is_count(const Json& value) {
  if (!value.is_number()) return false;
  const auto number = value.get<double>();
  return number >= 0 && number < 0x1p53 && number == std::trunc(number);
}

bool has_type(const Json& value, Type type) {
  switch (type) {
    case Type::string:
      return value.is_string();
    case Type::count:
      return is_count(value);
    case Type::boolean:
      return value.is_boolean();
    case Type::object:
      return value.is_object();
    case Type::strings:
      return value.is_array() && std::ranges::all_of(value, &Json::is_string);
    case Type::objects:
      return value.is_array() && std::ranges::all_of(value, &Json::is_object);
    case Type::values:
      return value.is_array();
  }
  return false;
}

/// What a value of the wrong type was most likely meant to be.
Json converted(const Json& given, const Parameter& parameter) {
  Json value = given;
  if (given.is_string()) {
    const std::string_view text = trim(given.get_ref<const std::string&>());
    if (text.empty() && parameter.type != Type::boolean) return {};
    if (parameter.type == Type::strings && !text.starts_with('[')) return Json::array({given});
    try {
      value = parse_json(text);
    } catch (const Error& error) {
      fail(ErrorKind::invalid, "\"{}\" must be {}. {}", parameter.name,
           info(parameter.type).in_words, error.what());
    }
  }
  return parameter.type == Type::objects && value.is_object() ? Json::array({value}) : value;
}

}  // namespace

std::string input_schema(std::span<const Parameter> parameters) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  for (const Parameter& parameter : parameters) {
    Json property = parse_json(info(parameter.type).schema);
    if (*parameter.description != '\0') property["description"] = parameter.description;
    for (const std::string& choice : parameter.choices) property["enum"].push_back(choice);
    schema["properties"][parameter.name] = std::move(property);
    if (parameter.required) schema["required"].push_back(parameter.name);
  }
  return dump(schema);
}

Arguments::Arguments(std::span<const Parameter> parameters, const Json& given) {
  values_.reserve(parameters.size());
  for (const auto& [name, value] : given.get_ref<const Json::object_t&>()) {
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter != parameters.end()) {
      values_.emplace_back(parameter->name, checked(*parameter, &value));
      continue;
    }
    std::vector<std::string> known;
    for (const Parameter& each : parameters) known.emplace_back(each.name);
    fail(ErrorKind::invalid, "Unknown argument \"{}\".{}", abbreviate(name, 100),
         suggest(name, known, "arguments"));
  }
  for (const Parameter& parameter : parameters) {
    if (!parameter.required || !json(parameter.name).is_null()) continue;
    fail(ErrorKind::invalid, "The argument \"{}\" is missing. It must be {}.", parameter.name,
         info(parameter.type).in_words);
  }
}

Arguments::~Arguments() = default;

const Json* Arguments::checked(const Parameter& parameter, const Json* given) {
  if (given->is_null() || has_type(*given, parameter.type)) return given;
  const Json& value = converted_.emplace_front(converted(*given, parameter));
  if (value.is_null() || has_type(value, parameter.type)) return &value;
  fail(ErrorKind::invalid, "\"{}\" must be {}, not {}.", parameter.name,
       info(parameter.type).in_words, abbreviate(dump(*given), 60));
}

const Json& Arguments::json(std::string_view name) const {
  static const Json kAbsent;
  const auto found =
      std::ranges::find_if(values_, [&](const auto& each) { return each.first == name; });
  return found == values_.end() ? kAbsent : *found->second;
}

const std::string& Arguments::text(std::string_view name) const {
  static const std::string kAbsent;
  const Json& value = json(name);
  return value.is_null() ? kAbsent : value.get_ref<const std::string&>();
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  const Json& value = json(name);
  return value.is_null() ? std::vector<std::string>() : value.get<std::vector<std::string>>();
}

std::optional<int64_t> Arguments::count(std::string_view name) const {
  const Json& value = json(name);
  return value.is_null() ? std::nullopt : std::optional(value.get<int64_t>());
}

bool Arguments::flag(std::string_view name) const { return json(name) == true; }

}  // namespace rowtalk
