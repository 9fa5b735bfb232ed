#include "http_exchange.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/event_stream.hpp"

namespace rowtalk::servers {
namespace {

constexpr size_t kMaxWaiting = 8;

/// Cancellation is only a flag, so it is looked at this often.
constexpr auto kGlance = std::chrono::milliseconds(20);

bool is_event_stream(const net::HttpResponse& response) {
  return ascii_lower(response.header("content-type")).starts_with("text/event-stream");
}

}  // namespace

void Inbox::put(Arrival arrival, const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  while (arrivals_.size() >= kMaxWaiting) {
    if (cancellation.requested()) return;
    changed_.wait_for(lock, kGlance);
  }
  arrivals_.push_back(std::move(arrival));
  changed_.notify_all();
}

Arrival Inbox::take(const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  while (arrivals_.empty()) {
    deadline.check();
    changed_.wait_for(lock, kGlance);
  }
  Arrival arrival = std::move(arrivals_.front());
  arrivals_.pop_front();
  changed_.notify_all();
  return arrival;
}

bool Inbox::wait_for_message(Seconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [&] {
    while (!arrivals_.empty() && arrivals_.front().end) arrivals_.pop_front();
    return !arrivals_.empty();
  });
}

void Inbox::discard(const HttpExchange* from) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(arrivals_, [&](const Arrival& arrival) { return arrival.from == from; });
}

HttpExchange::HttpExchange(net::HttpRequest request, Inbox& inbox, size_t max_message_bytes)
    : inbox_(inbox), thread_(&HttpExchange::run, this, std::move(request), max_message_bytes) {}

HttpExchange::~HttpExchange() {
  closing_.request();
  thread_.join();
  inbox_.discard(this);
}

void HttpExchange::run(const net::HttpRequest& request, size_t max_message_bytes) {
  std::string session;
  std::string body;
  size_t unfinished_bytes = 0;
  const auto deliver = [&](std::string message) {
    unfinished_bytes = 0;
    inbox_.put({.from = this, .message = std::move(message), .session = session}, closing_);
  };
  net::EventStream events([&](std::string_view name, std::string_view data) {
    if (name.empty() || name == "message") deliver(std::string(data));
  });
  const auto take = [&](const net::HttpResponse& head, std::string_view bytes) {
    Deadline::never(&closing_).check();
    unfinished_bytes += bytes.size();
    if (unfinished_bytes > max_message_bytes) {
      fail(ErrorKind::failed, "It sent a message of more than {} MiB", max_message_bytes >> 20);
    }
    session = head.header("mcp-session-id");
    if (is_event_stream(head)) {
      events.feed(bytes);
    } else {
      body += bytes;
    }
    return true;
  };

  Arrival last{.from = this};
  try {
    // The reader of the inbox keeps the time.
    last.end = net::HttpClient(Seconds::max()).download(request, take, closing_);
    ran_out_ = last.end->succeeded();
    if (last.end->failure.empty()) {
      events.finish();
      if (!body.empty()) deliver(std::move(body));
    }
    last.last_event = events.last_id();
    last.retry = events.retry();
  } catch (const std::exception& error) {
    last.end = {.failure = error.what()};
  }
  inbox_.put(std::move(last), closing_);
}

}  // namespace rowtalk::servers
