#pragma once

#include <optional>
#include <string>
#include <vector>

#include "http_exchange.hpp"
#include "mcp/transport.hpp"
#include "mirrored_headers.hpp"
#include "servers/launch.hpp"

namespace rowtalk::servers {

/// The server no longer knows our session, and so has not acted on the request.
class SessionExpired : public mcp::Undelivered {
 public:
  SessionExpired() : Undelivered(ErrorKind::failed, "The server has forgotten our session.") {}
};

/// A client's end of Streamable HTTP, in both eras, for one request at a time. It tells the era and
/// the session from the messages that pass. Redirects are not followed.
class HttpTransport : public mcp::Transport {
 public:
  HttpTransport(Remote remote, size_t max_message_bytes);

  /// Ends the session, if there is one.
  ~HttpTransport() override;

  void send(std::string_view message, const Deadline& deadline) override;
  std::string_view receive(const Deadline& deadline) override;
  bool wait_for_input(Seconds timeout) override;

  /// As MirroredHeaders::learn.
  bool learn(const mcp::Tool& tool) { return mirrored_.learn(tool); }

  /// Whether the server seems to have lost our session, so that a new one is needed.
  bool stale() const { return stale_; }

 private:
  net::HttpRequest request_with(std::vector<std::string> headers, std::string_view body = {}) const;

  /// For a request whose response has no message.
  void tell(net::HttpRequest request, const Deadline& deadline);
  void cancel(std::string_view message, const Deadline& deadline);
  void listen();
  void note_handshake(const Arrival& arrival);
  void resume(const Arrival& end, const Deadline& deadline);
  [[noreturn]] void fail_with(const net::HttpResponse& response);

  Remote remote_;
  size_t max_message_bytes_;
  MirroredHeaders mirrored_;
  Inbox inbox_;
  std::optional<HttpExchange> exchange_;  ///< That of the present request.
  std::string message_;

  /// The stream for messages outside a response. Some servers ask their questions only here.
  std::optional<HttpExchange> listener_;
  std::optional<net::HttpRequest> subscription_;  ///< Opens `listener_` in the stateless era.
  bool announces_changes_ = false;                ///< The legacy server has `tools.listChanged`.
  bool may_have_missed_change_ =
      false;  ///< `listener_` was reopened. `receive` reports that as a change.

  // The rest is for the legacy era.
  std::string session_;
  std::string version_;
  std::string last_event_;  ///< Of the present request's stream, over all its connections.
  Seconds retry_{};
  bool initializing_ = false;
  bool resumed_ = false;  ///< `exchange_` continues an earlier one.
  bool stale_ = false;
};

}  // namespace rowtalk::servers
