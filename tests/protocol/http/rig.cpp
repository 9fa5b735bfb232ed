#include "rig.hpp"

#include <array>
#include <thread>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "base/text.hpp"

namespace rowtalk::test {

Link::Link(int port) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = 60};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  REQUIRE(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
          0);
}

void Link::send(std::string_view bytes) const {
  REQUIRE(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
}

Reply Link::receive() {
  Reply reply{std::stoi(take_line().substr(9))};
  for (std::string line; !(line = take_line()).empty();) {
    const size_t colon = line.find(':');
    reply.headers[ascii_lower(line.substr(0, colon))] = line.substr(colon + 2);
  }
  if (reply.headers.contains("content-length")) {
    reply.body = take(std::stoul(reply.headers["content-length"]));
  }
  return reply;
}

Json Link::event() {
  for (;;) {
    const std::string chunk = take(std::stoul(take_line(), nullptr, 16));
    REQUIRE(take_line().empty());
    if (chunk.empty()) return {};
    REQUIRE(chunk.ends_with("\n\n"));
    if (!chunk.starts_with(':')) return parse_json(chunk.substr(chunk.find("data: ") + 6));
  }
}

std::string Link::rest() {
  while (fill()) {
  }
  return take(input_.size());
}

bool Link::fill() {
  std::array<char, 1 << 16> bytes;
  const ssize_t count = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("The server sent nothing for 60 s.");
  if (count > 0) input_.append(bytes.data(), count);
  return count > 0;
}

std::string Link::take(size_t count) {
  while (input_.size() < count) REQUIRE(fill());
  std::string taken = input_.substr(0, count);
  input_.erase(0, count);
  return taken;
}

std::string Link::take_line() {
  while (input_.find("\r\n") == input_.npos) REQUIRE(fill());
  const std::string line = take(input_.find("\r\n") + 2);
  return line.substr(0, line.size() - 2);
}

std::string head(const Headers& changes, const std::string& start) {
  Headers headers = changes;
  headers.insert({{"Host", "127.0.0.1:80"},
                  {"Authorization", "Bearer " + kAdminToken},
                  {"Accept", "application/json, text/event-stream"},
                  {"Content-Type", "application/json"}});
  std::string text = start + "\r\n";
  for (const auto& [name, value] : headers) {
    if (!value.empty()) text += fmt::format("{}: {}\r\n", name, value);
  }
  return text + "\r\n";
}

std::string post(const std::string& body, Headers changes) {
  changes.emplace("Content-Length", std::to_string(body.size()));
  return head(changes) + body;
}

std::string modern(const std::string& method, Json params, Headers changes) {
  changes.insert({{"MCP-Protocol-Version", "2026-07-28"},
                  {"Mcp-Method", method},
                  {"Mcp-Name", text_member(params, "name")}});
  Json meta = modern_meta({{"elicitation", Json::object()}});
  if (params.contains("_meta")) meta.update(params["_meta"]);
  params["_meta"] = meta;
  return post(request(1, method, params), changes);
}

std::string modern_query(const std::string& text, const Headers& changes) {
  return modern("tools/call", call_params("query", text), changes);
}

const std::string HttpServer::kTokens =
    fmt::format("[tokens]\nadmin = '{}'\nreader = '{}'\n", kAdminToken, kReaderToken);

HttpServer::HttpServer(std::vector<std::string> options, const std::string& config,
                       const std::vector<std::string>& environment) {
  options.insert(options.end(), {"--http", "0", "--config", workspace.write("c.toml", config)});
  Command command = server_command(workspace, options);
  command.environment = environment;
  process.emplace(command);
  const std::string start = "Listening on http://127.0.0.1:";
  eventually([&] { return process->errors().find(start) != start.npos; });
  const std::string said = process->errors();
  port_ = std::stoi(said.substr(said.find(start) + start.size()));
}

Headers HttpServer::open_session(const std::string& version) const {
  const Reply reply = ask(post(initialize(version, {{"elicitation", Json::object()}})));
  return {{"Mcp-Session-Id", reply.headers.at("mcp-session-id")}};
}

void eventually(const std::function<bool()>& condition) {
  for (const Deadline deadline(Seconds(60)); !condition(); deadline.check()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace rowtalk::test
