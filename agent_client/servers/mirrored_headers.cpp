#include "mirrored_headers.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "mcp/wire.hpp"
#include "net/http.hpp"

namespace rowtalk::servers {
namespace {

constexpr const char* kMark = "x-mcp-header";

bool is_mirrorable(const Json& type) {
  if (!type.is_array()) return type == "string" || type == "integer" || type == "boolean";
  return std::ranges::all_of(type,
                             [](const Json& one) { return one == "null" || is_mirrorable(one); });
}

std::string header(std::string_view name, std::string_view value) {
  // libcurl leaves out a header that has no value.
  const bool plain = !value.empty() && trim(value) == value &&
                     !(value.starts_with("=?base64?") && value.ends_with("?=")) &&
                     std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
  return plain ? fmt::format("{}: {}", name, value)
               : fmt::format("{}: =?base64?{}?=", name, to_base64(value));
}

}  // namespace

bool MirroredHeaders::learn(const mcp::Tool& tool) {
  std::vector<Mark> marks;
  std::vector<std::string> path;
  collect(parse_json_noting_loss(tool.input_schema).value, &path, marks);
  return std::exchange(marks_[tool.name], marks) != marks;
}

/// `path` is null where the schema was reached by anything but `properties`.
void MirroredHeaders::collect(const Json& schema, std::vector<std::string>* path,
                              std::vector<Mark>& marks) {
  if (!schema.is_structured()) return;
  for (const auto& [key, value] : schema.items()) {
    if (key == kMark) {
      const std::string& name = text_member(schema, kMark);
      const auto is_same = [&](const Mark& m) { return equal_ignoring_ascii_case(m.header, name); };
      if (path == nullptr || !net::is_header_name(name) || !is_mirrorable(member(schema, "type")) ||
          std::ranges::any_of(marks, is_same)) {
        fail(ErrorKind::invalid, "Its {} {} is not valid.", kMark, dump(value));
      }
      marks.push_back({name, *path});
    } else if (key == "properties" && path != nullptr) {
      for (const auto& [name, property] : value.items()) {
        path->push_back(name);
        collect(property, path, marks);
        path->pop_back();
      }
    } else {
      collect(value, nullptr, marks);
    }
  }
}

std::vector<std::string> MirroredHeaders::of(const Json& message) const {
  const Json& params = member(message, "params");
  const std::string& version = text_member(member(params, "_meta"), mcp::wire::kVersionKey);
  if (version.empty()) return {};
  std::vector<std::string> headers = {header("MCP-Protocol-Version", version),
                                      header("Mcp-Method", text_member(message, "method"))};
  const std::string& name = text_member(params, "name");
  if (!name.empty()) headers.push_back(header("Mcp-Name", name));
  const auto tool = marks_.find(name);
  if (tool == marks_.end()) return headers;
  for (const Mark& mark : tool->second) {
    const Json* value = &member(params, "arguments");
    for (const std::string& key : mark.path) value = &member(*value, key);
    if (value->is_null()) continue;
    headers.push_back(header("Mcp-Param-" + mark.header,
                             value->is_string() ? value->get<std::string>() : dump(*value)));
  }
  return headers;
}

}  // namespace rowtalk::servers
