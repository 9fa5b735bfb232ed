#include "stateless.hpp"

#include "base/base64.hpp"
#include "base/text.hpp"
#include "mcp/wire.hpp"

namespace rowtalk::http {
namespace {

namespace wire = mcp::wire;
using jsonrpc::RpcError;

const Json& meta_of(const Json& message) { return member(member(message, "params"), "_meta"); }

/// A value that is not plain ASCII travels as `=?base64?...?=`.
std::optional<std::string> decoded(std::string_view value) {
  constexpr std::string_view kStart = "=?base64?";
  constexpr std::string_view kEnd = "?=";
  if (!value.starts_with(kStart) || !value.substr(kStart.size()).ends_with(kEnd)) {
    return std::string(value);
  }
  return from_base64(value.substr(kStart.size(), value.size() - kStart.size() - kEnd.size()));
}

void check_header(std::string_view name, bool matches, const std::string& wanted) {
  if (matches) return;
  throw RpcError(
      jsonrpc::kHeaderMismatch,
      fmt::format("The header {} must be \"{}\", as in the body.", name, abbreviate(wanted, 100)));
}

/// Where the body names no version, as a notification's does not, the header alone has to be known.
void check_version(const Head& head, const Json& message) {
  if (meta_of(message).contains(wire::kVersionKey) || head.mcp_version.empty()) return;
  if (head.mcp_version == wire::kModernVersion || wire::is_legacy_version(head.mcp_version)) return;
  throw wire::unsupported_version(head.mcp_version);
}

/// A gateway may have routed or allowed the request by its headers, so they must tell the truth.
void check_request(const Head& head, const Json& message) {
  const std::string& method = text_member(message, "method");
  const std::string& version = text_member(meta_of(message), wire::kVersionKey);
  check_header("MCP-Protocol-Version", version.empty() || head.mcp_version == version, version);
  check_header("Mcp-Method", head.mcp_method == method, method);
  if (method == "tools/call" || method == "prompts/get" || method == "resources/read") {
    const std::string& name =
        text_member(member(message, "params"), method == "resources/read" ? "uri" : "name");
    check_header("Mcp-Name", decoded(head.mcp_name) == name, name);
  }
  if (method == "initialize" || method == "ping") {
    throw RpcError(jsonrpc::kMethodNotFound,
                   fmt::format("Protocol version {} has no {}.", wire::kModernVersion, method));
  }
}

int status_for(std::optional<int> error, bool has_required_meta) {
  if (!error) return 200;
  if (error == jsonrpc::kMethodNotFound) return 404;
  const bool came_from_method =
      error == jsonrpc::kInternalError || (error == jsonrpc::kInvalidParams && has_required_meta);
  return came_from_method ? 200 : 400;
}

}  // namespace

bool is_stateless(const Head& head, const Json& message) {
  const std::string& method = text_member(message, "method");
  if (meta_of(message).contains(wire::kVersionKey) || method == "server/discover") return true;
  return method != "initialize" && !head.mcp_version.empty() &&
         !wire::is_legacy_version(head.mcp_version);
}

Response answer_stateless(const Head& head, ParsedJson message, mcp::Server& server,
                          const mcp::Channel& channel) {
  const Json& meta = meta_of(message.value);
  const bool has_required_meta = member(meta, wire::kVersionKey).is_string() &&
                                 member(meta, wire::kCapabilitiesKey).is_object();
  const Json& id = member(message.value, "id");
  try {
    check_version(head, message.value);
    if (jsonrpc::is_id(id) && member(message.value, "method").is_string()) {
      check_request(head, message.value);
    }
  } catch (const RpcError& error) {
    return {status_for(error.code(), has_required_meta),
            jsonrpc::encode_error(jsonrpc::is_id(id) ? id : Json(), error)};
  }
  mcp::Dispatcher dispatcher(server);
  const mcp::Dispatcher::Reply reply = dispatcher.accept(std::move(message), channel);
  if (!reply) return {202};
  std::string body = reply();
  return {status_for(jsonrpc::error_code_of(body), has_required_meta), std::move(body)};
}

}  // namespace rowtalk::http
