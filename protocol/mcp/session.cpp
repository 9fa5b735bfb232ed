#include "mcp/session.hpp"

#include "mcp/jsonrpc.hpp"

namespace rowtalk::mcp {

Session::Task Session::receive(std::string_view message) {
  ParsedJson parsed;
  try {
    parsed = parse_json_noting_loss(message);
  } catch (const Error& error) {
    return sending(jsonrpc::encode_parse_error(message, error));
  }
  const bool is_ping = text_member(parsed.value, "method") == "ping";
  Dispatcher::Reply reply = dispatcher_.accept(std::move(parsed), channel_);
  if (!reply) return {};
  Task task = [this, work = std::move(reply)] {
    if (const std::string text = work(); !text.empty()) channel_.send(text);
  };
  if (!is_ping) return task;
  task();
  return {};
}

Session::Task Session::reject(std::string_view ends, const std::string& reason) {
  return sending(
      jsonrpc::encode_error(jsonrpc::salvage_id(ends), {jsonrpc::kInvalidRequest, reason}));
}

Session::Task Session::sending(std::string message) const {
  return [this, text = std::move(message)] { channel_.send(text); };
}

}  // namespace rowtalk::mcp
