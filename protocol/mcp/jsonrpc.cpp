#include "mcp/jsonrpc.hpp"

namespace rowtalk::jsonrpc {
namespace {

Json take(Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() ? Json() : std::move(*found);
}

Message malformed(Json id, std::string problem) {
  return {.id = std::move(id), .problem = std::move(problem)};
}

}  // namespace

bool is_id(const Json& id) { return id.is_string() || id.is_number_integer(); }

Message decode(Json json) {
  using enum Message::Type;
  if (!json.is_object()) return jsonrpc::malformed({}, "A message must be a JSON object.");

  const bool has_id = json.contains("id");
  Json id = take(json, "id");
  if (!is_id(id)) id = nullptr;

  // Replies come first, and are never called malformed: two peers could trade errors for ever.
  if (!json.contains("method")) {
    if (member(json, "error").is_object()) return {error, std::move(id), {}, take(json, "error")};
    if (json.contains("result")) return {result, std::move(id), {}, take(json, "result")};
  }
  const auto reject = [&](const char* why) { return jsonrpc::malformed(std::move(id), why); };
  if (text_member(json, "jsonrpc") != "2.0") return reject(R"("jsonrpc" must be "2.0".)");
  if (!member(json, "method").is_string()) return reject(R"("method" must be a string.)");
  if (has_id && id.is_null()) return reject(R"("id" must be a string or an integer.)");
  return {has_id ? request : notification, std::move(id), text_member(json, "method"),
          take(json, "params")};
}

Json salvage_id(std::string_view text) {
  constexpr size_t kReach = 120;
  const std::string_view start = text.substr(0, kReach);
  const std::string_view end = text.substr(text.size() - start.size());
  // Each try is a piece of the text made into an object: `{"jsonrpc":"2.0","id":7` or `"id":7}`.
  for (size_t i = 0; i < start.size(); ++i) {
    for (const std::string& piece : {start[i] == ',' ? std::string(start.substr(0, i)) + '}' : "",
                                     end[i] == ',' ? '{' + std::string(end.substr(i + 1)) : ""}) {
      const Json object = Json::parse(piece, nullptr, false);
      if (is_id(member(object, "id"))) return object["id"];
    }
  }
  return {};
}

std::string encode_request(const Json& id, std::string_view method, std::string_view params) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})", dump(id), method,
                     params);
}

std::string encode_notification(std::string_view method, std::string_view params) {
  // To format `params`, which may be a giant row, would copy it twice.
  std::string text = fmt::format(R"({{"jsonrpc":"2.0","method":"{}","params":)", method);
  text.reserve(text.size() + params.size() + 1);
  text.append(params) += '}';
  return text;
}

std::string encode_parse_error(std::string_view text, const Error& error) {
  const bool may_be_json = dynamic_cast<const UnsupportedJson*>(&error) != nullptr;
  return encode_error(may_be_json ? salvage_id(text) : Json(), {kParseError, error.what()});
}

std::optional<int> error_code_of(std::string_view reply) {
  // Only the id comes before either key, and a string cannot hold a bare quote.
  const size_t result = reply.find(R"(,"result":)");
  if (!reply.starts_with('{') || reply.substr(0, result).find(R"(,"error":)") == reply.npos) {
    return std::nullopt;
  }
  return integer_member(member(Json::parse(reply), "error"), "code");
}

std::string begin_result(const Json& id) {
  const std::string text = id.is_number_unsigned() ? std::to_string(id.get<uint64_t>()) : dump(id);
  return R"({"jsonrpc":"2.0","id":)" + text + R"(,"result":)";
}

std::string encode_result(const Json& id, std::string_view result) {
  return begin_result(id).append(result) += '}';
}

std::string encode_error(const Json& id, const RpcError& error) {
  // Absent fields are left out, not null: the official v1 SDK rejects a null id.
  Json message = {{"jsonrpc", "2.0"}};
  if (!id.is_null()) message["id"] = id;
  message["error"] = {{"code", error.code()}, {"message", error.what()}};
  if (!error.data().is_null()) message["error"]["data"] = error.data();
  return dump(message);
}

}  // namespace rowtalk::jsonrpc
