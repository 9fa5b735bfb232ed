#include "plain_schema.hpp"

#include <algorithm>

#include "base/json.hpp"

namespace rowtalk::model {
namespace {

// References can form a cycle, or double the size at each step.
constexpr int kMaxDepth = 16;
constexpr int kMaxReferences = 200;

std::string type_of(const Json& schema) {
  for (const Json& type : member(schema, "type")) {  // A lone string is a range of one.
    if (type.is_string() && type != "null") return type.get<std::string>();
  }
  if (schema.contains("properties")) return "object";
  return schema.contains("items") ? "array" : "string";
}

/// Json::update throws where an object meets another kind of value, as in `additionalProperties`.
void merge(Json& into, const Json& from) {
  if (!into.is_object() || !from.is_object()) {
    into = from;
    return;
  }
  for (const auto& each : from.items()) merge(into[each.key()], each.value());
}

class Simplifier {
 public:
  explicit Simplifier(const Json& root) : root_(root) {}

  Json simplify(const Json& original, int depth) {
    const Json schema = flattened(original, depth);
    const std::string type = type_of(schema);
    Json plain = {{"type", type}};
    if (const auto& text = text_member(schema, "description"); !text.empty()) {
      plain["description"] = text;
    }
    const Json& values = member(schema, "enum");
    if (type == "string" && values.is_array() && !values.empty() &&
        std::all_of(values.begin(), values.end(), std::mem_fn(&Json::is_string))) {
      plain["enum"] = values;
    }
    if (type == "array") plain["items"] = simplify(member(schema, "items"), depth + 1);
    if (type == "object") add_properties(schema, depth, plain);
    return plain;
  }

 private:
  /// `schema` with what it refers to, is made of or first chooses put in its own place.
  Json flattened(const Json& schema, int depth) {
    Json flat = Json::object();
    if (!schema.is_object() || depth > kMaxDepth) return flat;
    if (schema.contains("$ref") && ++references_ <= kMaxReferences) {
      flat = flattened(target_of(text_member(schema, "$ref")), depth + 1);
    }
    for (const Json& part : member(schema, "allOf")) merge(flat, flattened(part, depth + 1));
    const Json& choices = member(schema, schema.contains("anyOf") ? "anyOf" : "oneOf");
    const auto first = std::find_if(choices.begin(), choices.end(), [](const Json& choice) {
      return text_member(choice, "type") != "null";
    });
    if (first != choices.end()) merge(flat, flattened(*first, depth + 1));
    merge(flat, schema);
    return flat;
  }

  Json target_of(const std::string& reference) const {
    try {
      return reference.starts_with('#') ? root_.at(Json::json_pointer(reference.substr(1)))
                                        : Json();
    } catch (const Json::exception&) {
      return nullptr;
    }
  }

  void add_properties(const Json& schema, int depth, Json& plain) {
    Json properties = Json::object();
    if (const Json& given = member(schema, "properties"); given.is_object()) {
      for (const auto& each : given.items()) {
        properties[each.key()] = simplify(each.value(), depth + 1);
      }
    }
    plain["properties"] = properties;
    for (const Json& name : member(schema, "required")) {
      if (name.is_string() && properties.contains(name)) plain["required"].push_back(name);
    }
  }

  const Json& root_;
  int references_ = 0;
};

}  // namespace

std::string plain_schema(std::string_view schema) {
  const Json root = parse_json(schema);
  return dump(Simplifier(root).simplify(root, 0));
}

}  // namespace rowtalk::model
