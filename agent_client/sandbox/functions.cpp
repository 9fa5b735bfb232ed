#include "sandbox/functions.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::sandbox {
namespace {

using Names = std::set<std::string, std::less<>>;

Names keywords() {
  return {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
          "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
          "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
          "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
}

/// An identifier like `text` that is not yet `taken`, and now is. Those that begin with an
/// underscore are left to the shim.
std::string claim_name(std::string text, Names& taken) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) == 0; }, '_');
  text.erase(0, text.find_first_not_of('_'));
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0) text.insert(0, "n");
  while (!taken.insert(text).second) text += '_';
  return text;
}

std::string annotation(const Json& schema) {
  static const std::map<std::string, std::string> types = {{"string", "str"},   {"integer", "int"},
                                                           {"number", "float"}, {"boolean", "bool"},
                                                           {"array", "list"},   {"object", "dict"}};
  const auto found = types.find(text_member(schema, "type"));
  if (found == types.end()) return "";
  const std::string items = annotation(member(schema, "items"));
  return items.empty() ? found->second : fmt::format("{}[{}]", found->second, items);
}

void read_schema(const Json& schema, Function& function) {
  const Json& properties = member(schema, "properties");
  const Json& required = member(schema, "required");
  const Json& more = member(schema, "additionalProperties");
  function.takes_more = more.is_null() ? properties.empty() : more != false;
  if (!properties.is_object()) return;
  Names taken = keywords();
  for (const auto& [key, property] : properties.items()) {
    Function::Parameter& parameter = function.parameters.emplace_back(Function::Parameter{
        claim_name(key, taken), key, annotation(property), text_member(property, "description"),
        std::find(required.begin(), required.end(), Json(key)) != required.end()});
    if (const Json& choices = member(property, "enum"); choices.is_array() && !choices.empty()) {
      parameter.type = "Literal" + dump(choices);
    }
    // Its schema says "string" only for the sake of strict hosts.
    if (function.kind != Function::Kind::foreign && key == "params") parameter.type = "list";
  }
  std::ranges::stable_partition(function.parameters, &Function::Parameter::required);
}

Function::Kind kind_of_own(const mcp::Tool& tool) {
  if (tool.read_only) return Function::Kind::reads;
  return tool.name == "undo_change" ? Function::Kind::undoes : Function::Kind::changes;
}

}  // namespace

std::string Function::signature() const {
  std::vector<std::string> parts;
  parts.reserve(parameters.size() + 1);
  for (const Parameter& each : parameters) {
    parts.push_back(fmt::format("{}{}{}{}", each.name, each.type.empty() ? "" : ": ", each.type,
                                each.required ? "" : " = None"));
  }
  if (takes_more) parts.emplace_back("**_more");
  return fmt::format("{}({})", name, join(parts, ", "));
}

std::vector<Function> functions_for(std::span<const mcp::Tool> tools, size_t own) {
  Names taken = keywords();
  taken.insert({"final_answer", "one_change", "ToolError", "print"});
  std::vector<Function> functions;
  for (const mcp::Tool& tool : tools) {
    Function function{.name = claim_name(tool.name, taken),
                      .tool = tool.name,
                      .description = tool.description,
                      .kind = functions.size() < own ? kind_of_own(tool) : Function::Kind::foreign};
    read_schema(parse_json_if_valid(tool.input_schema).value_or(nullptr), function);
    functions.push_back(std::move(function));
  }
  return functions;
}

}  // namespace rowtalk::sandbox
