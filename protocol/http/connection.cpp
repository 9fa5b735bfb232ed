#include "connection.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <sys/socket.h>

namespace rowtalk::http {
namespace {

namespace beast = boost::beast;
using Parser = beast::http::request_parser<beast::http::string_body>;

/// Proxies and clients drop a stream that is silent for a minute or so.
constexpr Seconds kQuietTime(15);

/// How long the rest of a refused request is read and discarded. To close on unread bytes would
/// reset the connection, and the client might never see why it was refused.
constexpr Seconds kLinger(2);

Head head_of(const Parser::value_type& request) {
  Head head{request.method_string(), request.target()};
  const std::array<std::pair<beast::string_view, std::string*>, 8> wanted = {{
      {"Host", &head.host},
      {"Origin", &head.origin},
      {"Authorization", &head.authorization},
      {"Content-Type", &head.content_type},
      {"MCP-Protocol-Version", &head.mcp_version},
      {"Mcp-Method", &head.mcp_method},
      {"Mcp-Name", &head.mcp_name},
      {"Mcp-Session-Id", &head.mcp_session},
  }};
  for (const auto& field : request) {
    const beast::string_view given = field.name_string();
    for (const auto& [name, value] : wanted) {
      if (given.size() != name.size() || !beast::iequals(given, name)) continue;
      value->append(value->empty() ? "" : ",").append(field.value());
    }
  }
  return head;
}

Refusal refusal_for(const beast::error_code& error) {
  using enum beast::http::error;
  if (error == body_limit) {
    return {413,
            fmt::format("The body is over the limit of {} MiB. Send the data in smaller calls.",
                        kMaxBodyBytes >> 20)};
  }
  if (error == header_limit) {
    return {431, fmt::format("The headers are over the limit of {} KiB.", kMaxHeadBytes >> 10)};
  }
  return {400, fmt::format("This is not valid HTTP/1.1: {}.", error.message())};
}

}  // namespace

class Connection::Impl {
 public:
  Impl(Socket accepted, Seconds patience, const Cancellation& parent)
      : socket(std::move(accepted)), lost(&parent), patience_(patience) {}

  std::optional<Head> read_head() {
    if (!reusable_ || lost.requested()) return std::nullopt;
    if (input_.size() == 0 && fill(patience_).value_or(0) == 0) return std::nullopt;
    parser_.emplace();
    parser_->header_limit(kMaxHeadBytes);
    parser_->body_limit(kMaxBodyBytes);
    const Deadline deadline(patience_);
    while (!parser_->is_header_done()) parse_more(deadline.remaining());

    const auto& request = parser_->get();
    if (request.count(beast::http::field::transfer_encoding) > 0 &&
        !beast::iequals(request[beast::http::field::transfer_encoding], "chunked")) {
      throw Refusal(400, "The only Transfer-Encoding taken is chunked.");
    }
    speaks_1_1_ = request.version() >= 11;
    reusable_ = speaks_1_1_ && parser_->keep_alive();
    return head_of(request);
  }

  Body read_body(BodyBudget& budget) {
    if (speaks_1_1_ && beast::iequals(parser_->get()[beast::http::field::expect], "100-continue")) {
      const std::scoped_lock lock(output_mutex_);
      write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    std::string& text = parser_->get().body();
    while (!parser_->is_done() && text.size() <= BodyBudget::kLargeBytes) parse_more(patience_);
    if (parser_->is_done()) return {std::move(text)};
    BodyBudget::Share share =
        budget.take(parser_->content_length().value_or(kMaxBodyBytes), Deadline(patience_, &lost));
    while (!parser_->is_done()) parse_more(patience_);
    return {std::move(text), std::move(share)};
  }

  void send_event(std::string_view message) {
    const std::scoped_lock lock(output_mutex_);
    write_event(message);
  }

  void offer_event(std::string_view message) {
    const std::unique_lock lock(output_mutex_, std::try_to_lock);
    if (lock && socket.has_room()) write_event(message);
  }

  void respond(const Response& response) {
    const std::scoped_lock lock(output_mutex_);
    if (!streaming_ && (response.status != 200 || !response.body.empty())) {
      write(fmt::format("{}{}Content-Length: {}\r\n\r\n", start_of(response),
                        response.body.empty() ? "" : "Content-Type: application/json\r\n",
                        response.body.size()),
            response.body);
      return;
    }
    if (response.body.empty()) {
      begin_stream();
    } else {
      write_event(response.body);
    }
    if (speaks_1_1_) write("0\r\n\r\n");
    streaming_ = false;
  }

  void refuse(const Refusal& refusal) {
    reusable_ = false;
    respond(refusal.response());
    socket.shut_down(SHUT_WR);
    const Deadline deadline(std::min(kLinger, patience_), &lost);
    do {
      input_.clear();
    } while (fill(deadline.remaining()).value_or(0) > 0 && !deadline.passed());
  }

  void tend() {
    if (socket.peer_has_closed()) lost.request();
    const std::unique_lock lock(output_mutex_, std::try_to_lock);
    if (lock && streaming_ && quiet_.passed() && socket.has_room()) write_chunk(":", "");
  }

  Socket socket;
  Cancellation lost;

 private:
  std::optional<size_t> fill(Seconds patience) {
    const auto room = input_.prepare(kMaxHeadBytes);
    const auto count = socket.read({static_cast<char*>(room.data()), room.size()}, patience);
    input_.commit(count.value_or(0));
    return count;
  }

  void parse_more(Seconds patience) {
    beast::error_code error = beast::http::error::need_more;
    if (input_.size() > 0) input_.consume(parser_->put(input_.data(), error));
    if (!error) return;
    if (error != beast::http::error::need_more) throw refusal_for(error);
    // Beast sets no limit on the extensions and trailers of a chunked body.
    if (input_.size() > kMaxHeadBytes) throw refusal_for(beast::http::error::header_limit);
    const auto count = patience.count() > 0 ? fill(patience) : std::nullopt;
    if (!count) {
      throw Refusal(408, fmt::format("The request did not arrive in {:g} s.", patience_.count()));
    }
    if (*count == 0) throw refusal_for(beast::http::error::partial_message);
  }

  // All that follows needs `output_mutex_`.

  std::string start_of(const Response& response) const {
    std::string text =
        fmt::format("HTTP/1.1 {} {}\r\nCache-Control: no-store\r\n{}", response.status,
                    std::string_view(obsolete_reason(beast::http::int_to_status(response.status))),
                    reusable_ ? "" : "Connection: close\r\n");
    for (const auto& [name, value] : response.headers)
      text += fmt::format("{}: {}\r\n", name, value);
    return text;
  }

  void begin_stream() {
    if (std::exchange(streaming_, true)) return;
    write(start_of({}), "Content-Type: text/event-stream\r\nX-Accel-Buffering: no\r\n",
          speaks_1_1_ ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
  }

  void write_event(std::string_view message) {
    begin_stream();
    write_chunk("event: message\ndata: ", message);
  }

  /// HTTP/1.0, which nginx speaks unless told otherwise, has no chunks: closing ends the stream.
  void write_chunk(std::string_view label, std::string_view text) {
    if (speaks_1_1_) {
      write(fmt::format("{:x}\r\n{}", label.size() + text.size() + 2, label), text, "\n\n\r\n");
    } else {
      write(label, text, "\n\n");
    }
    quiet_ = Deadline(kQuietTime);
  }

  /// Sends the pieces in one system call where it can, and copies none of them.
  void write(std::string_view first, std::string_view second = {}, std::string_view third = {}) {
    std::array rest = {first, second, third};
    while (!broken_ && rest != decltype(rest){}) {
      std::array<iovec, rest.size()> pieces{};
      std::ranges::transform(rest, pieces.begin(), [](std::string_view piece) {
        return iovec{const_cast<char*>(piece.data()), piece.size()};
      });
      size_t written = socket.write(pieces, patience_);
      broken_ = written == 0;
      for (std::string_view& piece : rest) {
        const size_t taken = std::min(written, piece.size());
        piece.remove_prefix(taken);
        written -= taken;
      }
    }
    if (!broken_) return;
    lost.request();
    socket.shut_down(SHUT_RDWR);
  }

  const Seconds patience_;
  beast::flat_buffer input_;
  std::optional<Parser> parser_;
  bool speaks_1_1_ = true;
  bool reusable_ = true;

  std::mutex output_mutex_;  ///< Guards all that follows.
  bool streaming_ = false;
  bool broken_ = false;
  Deadline quiet_{kQuietTime};
};

Connection::Connection(Socket socket, Seconds patience, const Cancellation& parent)
    : impl_(std::make_unique<Impl>(std::move(socket), patience, parent)) {}

Connection::~Connection() = default;

const Socket& Connection::socket() const { return impl_->socket; }
const Cancellation& Connection::lost() const { return impl_->lost; }
std::optional<Head> Connection::read_head() { return impl_->read_head(); }
Body Connection::read_body(BodyBudget& budget) { return impl_->read_body(budget); }
void Connection::send_event(std::string_view message) { impl_->send_event(message); }
void Connection::offer_event(std::string_view message) { impl_->offer_event(message); }
void Connection::respond(const Response& response) { impl_->respond(response); }
void Connection::refuse(const Refusal& refusal) { impl_->refuse(refusal); }
void Connection::tend() { impl_->tend(); }

}  // namespace rowtalk::http
