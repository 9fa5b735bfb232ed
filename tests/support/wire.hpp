#pragma once

#include <string>

#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

/// Raw messages, for tests that must not depend on Rowtalk's own client.
namespace rowtalk::test {

inline const std::string kEndless =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

inline Json modern_meta(const Json& capabilities = Json::object()) {
  return {{"io.modelcontextprotocol/protocolVersion", "2026-07-28"},
          {"io.modelcontextprotocol/clientCapabilities", capabilities}};
}

inline std::string request(const Json& id, const std::string& method,
                           const Json& params = Json::object()) {
  return dump({{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}});
}

inline std::string initialize(const std::string& version,
                              const Json& capabilities = Json::object()) {
  return request(0, "initialize", {{"protocolVersion", version}, {"capabilities", capabilities}});
}

inline Json call_params(const std::string& tool, const std::string& text) {
  return {{"name", tool}, {"arguments", {{"sql", text}}}};
}

inline std::string cancel(int id) {
  return dump(
      {{"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", {{"requestId", id}}}});
}

/// The real server, spoken to line by line.
struct Wire {
  explicit Wire(const Workspace& workspace, const std::vector<std::string>& options = {})
      : child(server_command(workspace, options)) {}
  explicit Wire(const Command& command) : child(command) {}

  void send(const std::string& line) { REQUIRE(child.write_line(line)); }
  Json receive() { return parse_json(child.read_line().value()); }

  Json ask(const std::string& line) {
    send(line);
    return receive();
  }

  Child child;
};

inline std::string text_of(const Json& reply) {
  return reply.at("result").at("content")[0]["text"];
}

}  // namespace rowtalk::test
