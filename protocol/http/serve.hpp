#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mcp/server.hpp"

/// The server's side of MCP's Streamable HTTP transport, in both eras.
namespace rowtalk::http {

struct Options {
  std::string address;  ///< `[HOST:]PORT`. HOST is 127.0.0.1 unless given, and port 0 picks one.
  std::vector<std::string> public_hosts;  ///< Other names that clients know this server by.
  size_t max_connections = 512;
  double max_rate = 100'000;  ///< Requests a second, for each token.
  /// The seconds for which a client may be idle, take over its headers, or neither send nor read.
  double client_timeout = 60;
};

/// A bearer token, and the server that it opens. Tokens that share one share its open questions.
struct Access {
  std::string token;
  mcp::Server& server;
};

/// Says who is let in. Called once, with the server's URL, when clients can already connect.
using Open = std::function<std::vector<Access>(const std::string& url)>;

/// Serves `/mcp`, with a thread for each connection, so requests run side by side. Throws an Error
/// if it cannot listen.
///
/// Takes over SIGTERM, SIGINT and SIGHUP, and returns after one of them: questions go unanswered,
/// and running calls have a moment to finish before they are cancelled. Call it once.
void serve(const Options& options, const Open& open);

}  // namespace rowtalk::http
