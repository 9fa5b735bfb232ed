#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "body_budget.hpp"
#include "message.hpp"
#include "socket.hpp"

namespace rowtalk::http {

struct Body {
  std::string text;
  BodyBudget::Share share;  ///< To be kept for as long as anything made from the text is.
};

/// HTTP/1 on one socket: requests in, and for each a plain response or a stream of events.
/// One thread reads and responds; the members that say so may be called by others.
class Connection {
 public:
  /// A client that neither sends nor reads for `patience` is given up. `parent` must outlive this.
  Connection(Socket socket, Seconds patience, const Cancellation& parent);
  ~Connection();

  const Socket& socket() const;

  /// Requested once the client is known to have gone, or `parent` is requested.
  const Cancellation& lost() const;

  /// Waits for the next request. Nothing if there will be none. Both of these throw a Refusal for a
  /// request that is malformed, too large or too slow.
  std::optional<Head> read_head();
  Body read_body(BodyBudget& budget);

  /// Sends a message ahead of the response, which becomes a stream. Waits for as long as the
  /// client keeps reading. Any thread.
  void send_event(std::string_view message);

  /// As above, but drops the message if the client is behind.
  void offer_event(std::string_view message);

  /// Ends the request. If events were sent, only the body is used, as the last of them. A 200 with
  /// no body is a stream that ends at once, which is how a cancelled request goes unanswered.
  void respond(const Response& response);

  /// Responds, and makes this the last request.
  void refuse(const Refusal& refusal);

  /// Notices a client that has gone, and keeps a quiet stream open through proxies. To be called
  /// now and then during a request. Never waits. Any thread.
  void tend();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rowtalk::http
