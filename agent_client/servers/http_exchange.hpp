#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "net/http.hpp"

namespace rowtalk::servers {

class HttpExchange;

/// One message of an HTTP response, or the news of its end.
struct Arrival {
  const HttpExchange* from = nullptr;
  std::string message;
  std::string session;  ///< The response's `Mcp-Session-Id`.

  std::optional<net::HttpResponse> end;
  // With `end`: where and when an event stream can be taken up again, if it said.
  std::string last_event;
  std::optional<Seconds> retry;
};

/// Where exchanges leave what they receive. It holds little, so a fast server waits for its reader.
class Inbox {
 public:
  /// Waits for room. Gives up if `cancellation` is requested.
  void put(Arrival arrival, const Cancellation& cancellation);

  /// Throws what Deadline::check throws.
  Arrival take(const Deadline& deadline);

  /// Waits up to `timeout` for a message, and discards each end of a response that precedes it.
  bool wait_for_message(Seconds timeout);

  void discard(const HttpExchange* from);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Arrival> arrivals_;
};

/// One HTTP request, on a thread of its own. Its response, JSON or an event stream, goes to an
/// inbox message by message.
///
/// Each has its own connection. When a connection that was used before dies without a reply,
/// libcurl sends the request again unasked, and that could repeat a write.
class HttpExchange {
 public:
  HttpExchange(net::HttpRequest request, Inbox& inbox, size_t max_message_bytes);

  /// Closes the connection, and takes what was not read out of the inbox.
  ~HttpExchange();

  /// Whether the server accepted the request, and the response has since ended.
  bool ran_out() const { return ran_out_; }

 private:
  void run(const net::HttpRequest& request, size_t max_message_bytes);

  Inbox& inbox_;
  Cancellation closing_;
  std::atomic<bool> ran_out_ = false;
  std::thread thread_;
};

}  // namespace rowtalk::servers
