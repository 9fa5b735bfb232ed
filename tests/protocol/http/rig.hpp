#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/wire.hpp"

/// The real server over HTTP, and a client that sends exactly the bytes that a test gives it.
namespace rowtalk::test {

using Headers = std::map<std::string, std::string>;

inline const std::string kAdminToken = "token-of-the-admin-0123";
inline const std::string kReaderToken = "token-of-the-reader-4567";

struct Reply {
  int status = 0;
  Headers headers;  ///< Names are in lower case.
  std::string body;

  Json json() const { return parse_json(body); }
  std::string text() const { return text_of(json()); }
  int error_code() const { return json().at("error").at("code"); }
};

/// One connection to 127.0.0.1. Waiting over 60 s throws.
class Link {
 public:
  explicit Link(int port);

  void send(std::string_view bytes) const;

  void wait_for_input() { REQUIRE(fill()); }

  /// The next response. The body of a stream is left for `event`.
  Reply receive();

  Reply ask(std::string_view request) {
    send(request);
    return receive();
  }

  /// The next message of a chunked stream; null at its end.
  Json event();

  /// All that comes until the server closes the connection.
  std::string rest();

 private:
  bool fill();
  std::string take(size_t count);
  std::string take_line();

  Descriptor socket_;
  std::string input_;
};

/// The head of a POST with the admin's token. `changes` replace headers, or, if empty, remove them.
std::string head(const Headers& changes, const std::string& start = "POST /mcp HTTP/1.1");
std::string post(const std::string& body, Headers changes = {});

/// A request of the modern era, with the headers that mirror it.
std::string modern(const std::string& method, Json params = Json::object(), Headers changes = {});
std::string modern_query(const std::string& text, const Headers& changes = {});

inline Headers bearer(const std::string& token) { return {{"Authorization", "Bearer " + token}}; }

class HttpServer {
 public:
  static const std::string kTokens;  ///< A config file for the two tokens above.

  /// On a table `t` of the numbers 1 to 3. Returns once the server listens.
  explicit HttpServer(std::vector<std::string> options = {}, const std::string& config = kTokens,
                      const std::vector<std::string>& environment = {});

  int port() const { return port_; }
  Link connect() const { return Link(port_); }
  Reply ask(std::string_view request) const { return connect().ask(request); }

  /// Opens a legacy session that can ask questions, and returns the headers for its requests.
  Headers open_session(const std::string& version = "2025-11-25") const;

  const Workspace workspace{
      "CREATE TABLE t(n INTEGER PRIMARY KEY); INSERT INTO t VALUES (1),(2),(3)"};
  std::optional<Child> process;

 private:
  int port_ = 0;
};

/// Polls until `condition` holds. Throws after 60 s.
void eventually(const std::function<bool()>& condition);

}  // namespace rowtalk::test
