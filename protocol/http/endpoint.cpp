#include "endpoint.hpp"

#include "base/text.hpp"
#include "stateless.hpp"

namespace rowtalk::http {
namespace {

Response answer_legacy(const Head& head, ParsedJson message, Account& account,
                       const mcp::Channel& channel) {
  const bool opens = text_member(message.value, "method") == "initialize";
  const auto session = opens ? std::make_shared<mcp::Dispatcher>(account.access.server)
                             : account.sessions.find(head.mcp_session);
  const mcp::Dispatcher::Reply reply = session->accept(std::move(message), channel);
  if (!reply) return {202};
  Response response{200, reply()};
  const auto error = jsonrpc::error_code_of(response.body);
  if (error == jsonrpc::kInvalidRequest) response.status = 400;
  if (opens && !error) response.headers = {{"Mcp-Session-Id", account.sessions.add(session)}};
  return response;
}

Response answer_post(const Head& head, std::string body, Account& account, Connection& connection,
                     const Cancellation& shutdown) {
  const std::string_view type = head.content_type;
  if (!equal_ignoring_ascii_case(trim(type.substr(0, type.find(';'))), "application/json")) {
    throw Refusal(415, "Send the header \"Content-Type: application/json\".");
  }
  ParsedJson message;
  try {
    message = parse_json_noting_loss(body);
  } catch (const Error& error) {
    return {400, jsonrpc::encode_parse_error(body, error)};
  }
  std::string().swap(body);

  // Only in the modern era does closing the stream cancel.
  const bool stateless = is_stateless(head, message.value);
  const mcp::Channel channel{[&](std::string_view event) { connection.send_event(event); },
                             [&](std::string_view event) { connection.offer_event(event); },
                             stateless ? connection.lost() : shutdown, connection.lost()};
  return stateless ? answer_stateless(head, std::move(message), account.access.server, channel)
                   : answer_legacy(head, std::move(message), account, channel);
}

}  // namespace

Response answer(const Head& head, Account& account, Connection& connection,
                const Cancellation& shutdown) {
  Body body = connection.read_body(account.bodies);
  if (head.method == "DELETE" && !head.mcp_session.empty()) {
    account.sessions.end(head.mcp_session);
    return {200, "{}"};
  }
  if (head.method != "POST") {
    throw Refusal(405, "Send MCP messages by POST. This server has no stream to GET.",
                  {{"Allow", "POST, DELETE"}});
  }
  Response response = answer_post(head, std::move(body.text), account, connection, shutdown);
  if (response.status == 200 && response.body.empty() && shutdown.requested()) {
    throw Refusal(503, "The server is stopping, and cut this request short.");
  }
  return response;
}

}  // namespace rowtalk::http
