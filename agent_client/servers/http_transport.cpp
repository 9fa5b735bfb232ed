#include "http_transport.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "mcp/jsonrpc.hpp"
#include "mcp/wire.hpp"
#include "net/pause.hpp"
#include "net/secrets.hpp"

namespace rowtalk::servers {
namespace {

constexpr Seconds kFarewellTimeout{1};
constexpr Seconds kDefaultRetry{1};
constexpr Seconds kShortestRetry{0.05};
constexpr size_t kMaxQuotedBytes = 500;

}  // namespace

HttpTransport::HttpTransport(Remote remote, size_t max_message_bytes)
    : remote_(std::move(remote)), max_message_bytes_(max_message_bytes) {}

HttpTransport::~HttpTransport() {
  if (session_.empty() || stale_) return;
  try {
    net::HttpRequest farewell = request_with({});
    farewell.method = "DELETE";
    tell(std::move(farewell), Deadline(kFarewellTimeout));
  } catch (const Error& error) {
    log::debug(error.what());  // A server need not let its clients end a session.
  }
}

net::HttpRequest HttpTransport::request_with(std::vector<std::string> headers,
                                             std::string_view body) const {
  headers.insert(headers.end(), remote_.headers.begin(), remote_.headers.end());
  headers.emplace_back("Accept: application/json, text/event-stream");
  if (!session_.empty()) headers.push_back("Mcp-Session-Id: " + session_);
  if (!version_.empty()) headers.push_back("MCP-Protocol-Version: " + version_);
  return {.url = remote_.url, .headers = std::move(headers), .body = std::string(body)};
}

void HttpTransport::send(std::string_view message, const Deadline& deadline) {
  const Json json = parse_json_noting_loss(message).value;
  const std::string& method = text_member(json, "method");
  if (method == "notifications/cancelled") return cancel(message, deadline);
  if (method.empty() || !json.contains("id")) {
    tell(request_with({}, message), deadline);
    return listen();
  }
  if (method == mcp::kSubscribeMethod) {
    subscription_ = request_with(mirrored_.of(json), message);
    return listen();
  }
  listen();
  initializing_ = method == "initialize";
  resumed_ = false;
  last_event_.clear();
  retry_ = kDefaultRetry;
  exchange_.emplace(request_with(mirrored_.of(json), message), inbox_, max_message_bytes_);
}

void HttpTransport::tell(net::HttpRequest request, const Deadline& deadline) {
  Inbox inbox;
  const HttpExchange exchange(std::move(request), inbox, max_message_bytes_);
  const Arrival arrival = inbox.take(deadline);
  try {
    if (arrival.end && !arrival.end->succeeded()) fail_with(*arrival.end);
  } catch (const Error& error) {
    throw mcp::Disconnected(error.what());  // A call that waits for this message is left open.
  }
}

/// In the stateless era, to close the connection is to cancel.
void HttpTransport::cancel(std::string_view message, const Deadline& deadline) {
  exchange_.reset();
  try {
    if (!version_.empty()) tell(request_with({}, message), deadline);
  } catch (const Error& error) {
    log::debug(error.what());  // The reason for cancelling is the one to report.
  }
}

void HttpTransport::listen() {
  const bool has_stream = subscription_ || !session_.empty() || announces_changes_;
  if (!has_stream || (listener_ && !listener_->ran_out())) return;
  if (listener_ && (subscription_ || announces_changes_)) may_have_missed_change_ = true;
  listener_.emplace(subscription_.value_or(request_with({})), inbox_, max_message_bytes_);
}

bool HttpTransport::wait_for_input(Seconds timeout) {
  if (inbox_.wait_for_message(timeout)) return true;
  listen();
  return may_have_missed_change_;
}

std::string_view HttpTransport::receive(const Deadline& deadline) {
  if (std::exchange(may_have_missed_change_, false)) {
    return message_ = jsonrpc::encode_notification(mcp::kToolsChangedMethod, "{}");
  }
  while (true) {
    Arrival arrival = inbox_.take(deadline);
    if (!arrival.end) {
      if (initializing_) note_handshake(arrival);
      return message_ = std::move(arrival.message);
    }
    // The caller still waits for its reply, so the end of its response has come too soon.
    if (exchange_ && arrival.from == &*exchange_) resume(arrival, deadline);
  }
}

void HttpTransport::note_handshake(const Arrival& arrival) {
  const Json json = parse_json_if_valid(arrival.message).value_or(nullptr);
  version_ = text_member(member(json, "result"), "protocolVersion");
  announces_changes_ = mcp::wire::announces_tool_changes(member(json, "result"));
  session_ = arrival.session;
  initializing_ = version_.empty();
}

void HttpTransport::resume(const Arrival& end, const Deadline& deadline) {
  const net::HttpResponse response = end.end.value_or(net::HttpResponse());
  // A server that is being polled may close a connection on which it had nothing new to say.
  if (!end.last_event.empty()) last_event_ = end.last_event;
  retry_ = end.retry.value_or(retry_);
  if (version_.empty() || last_event_.empty() || !response.succeeded()) {
    try {
      fail_with(response);
    } catch (const Error& error) {
      if (!resumed_) throw;
      throw mcp::Disconnected(error.what());  // The request itself did get through.
    }
  }
  net::pause(std::max(retry_, kShortestRetry), deadline);
  resumed_ = true;
  exchange_.emplace(request_with({"Last-Event-ID: " + last_event_}), inbox_, max_message_bytes_);
}

void HttpTransport::fail_with(const net::HttpResponse& response) {
  const long status = response.status;
  const std::string& url = remote_.shown_url;
  if (response.never_sent) {
    throw mcp::Undelivered(ErrorKind::failed,
                           fmt::format("Cannot reach {}: {}.", url, response.failure));
  }
  if (!response.failure.empty()) {
    throw mcp::Disconnected(
        fmt::format("The exchange with {} broke off: {}.", url, response.failure));
  }
  if (response.succeeded()) {
    throw mcp::Disconnected(fmt::format("{} gave no MCP answer to the request.", url));
  }
  // Many servers say 400 of a session that they do not know, and not 404 as they should.
  stale_ = stale_ || (!session_.empty() && (status == 400 || status == 404));
  if (!session_.empty() && status == 404) throw SessionExpired();

  const Json body = parse_json_if_valid(response.body).value_or(nullptr);
  const Json& error = member(body, "error");
  const std::string words = net::without_secrets(text_member(error, "message"), remote_.secrets);
  const std::string text(trim(fmt::format("{} answered with HTTP status {}. {}", url, status,
                                          abbreviate(words, kMaxQuotedBytes))));
  if (status >= 500) throw mcp::Disconnected(text);
  if (status < 400) {
    throw mcp::Undelivered(
        ErrorKind::invalid,
        text + " A redirect is not followed: give the address that it leads to.");
  }
  if (status == 401 || status == 403) throw mcp::Undelivered(ErrorKind::denied, text);
  const auto code = integer_member(error, "code").value_or(jsonrpc::kInvalidRequest);
  throw jsonrpc::RpcError(static_cast<int>(code), text, member(error, "data"));
}

}  // namespace rowtalk::servers
