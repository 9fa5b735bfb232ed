#include "rig.hpp"

namespace rowtalk::test {
namespace {

constexpr size_t kBodyLimit = 32 << 20;
const Headers kChunked = {{"Transfer-Encoding", "chunked"}};

std::string chunk(const std::string& data) {
  return fmt::format("{:x}\r\n{}\r\n", data.size(), data);
}

TEST_CASE("a body may be 32 MiB, whole or in chunks, and no more") {
  const HttpServer server;
  std::string body = initialize("2025-11-25");
  body.resize(kBodyLimit, ' ');
  CHECK(server.ask(post(body)).status == 200);
  const std::string chunks = head(kChunked) + chunk(body.substr(0, 9)) + chunk(body.substr(9));
  CHECK(server.ask(chunks + chunk("")).status == 200);
  CHECK(server.ask(chunks + chunk(" ") + chunk("")).status == 413);

  const Reply early = server.ask(head({{"Content-Length", std::to_string(kBodyLimit + 1)}}));
  CHECK(early.status == 413);
  CHECK(early.body == Mentions{"32 MiB"});
}

TEST_CASE("one token's large bodies take turns, and hold up no small one") {
  const HttpServer server({"--client-timeout", "1"});
  const auto padded = [](std::string body) {
    body.resize(kBodyLimit, ' ');
    return body;
  };
  const std::string asks =
      padded(request(1, "tools/call", call_params("execute", "DELETE FROM t")));
  // Each is held for as long as its question is open.
  const auto hold_one = [&] {
    const std::string message = post(asks, server.open_session());
    Link link = server.connect();  // Only now, as it may be idle for just a second.
    CHECK(link.ask(message).status == 200);
    return link;
  };
  std::optional<Link> first = hold_one();
  const Link second = hold_one();

  const std::string large = post(initialize("2025-11-25") + std::string(100'000, ' '));
  const Reply refused = server.ask(large);
  CHECK(refused.status == 503);
  CHECK(refused.body == Mentions{"64 MiB"});
  CHECK(server.ask(post(initialize("2025-11-25"))).status == 200);
  first.reset();
  eventually([&] { return server.ask(large).status == 200; });
}

TEST_CASE("a body is asked for only once the token is known") {
  const HttpServer server;
  const std::string body = initialize("2025-11-25");
  Headers headers = {{"Expect", "100-continue"}, {"Content-Length", std::to_string(body.size())}};
  Link link = server.connect();
  CHECK(link.ask(head(headers)).status == 100);
  CHECK(link.ask(body).status == 200);
  headers["Authorization"] = "";
  CHECK(link.ask(head(headers)).status == 401);
}

TEST_CASE("a malformed or oversized request is refused, and the server carries on") {
  const HttpServer server;
  const std::string padding(17 << 10, 'x');
  for (const auto& [bytes, status] : std::map<std::string, int>{
           {"not http\r\n\r\n", 400},
           {head({{"Content-Length", "-1"}}), 400},
           {head({{"Content-Length", "2"}, {"Transfer-Encoding", "chunked"}}), 400},
           {head({{"Transfer-Encoding", "gzip"}}), 400},
           {head(kChunked) + "zz\r\n", 400},
           {head({{"X-Padding", padding}}), 431},
           {head(kChunked) + "1;" + padding, 431},
           {head(kChunked) + "0\r\nX-Padding: " + padding, 431},
           {head({}, "POST /other HTTP/1.1"), 404},
           {head({}, "PUT /mcp HTTP/1.1"), 405},
           {post("{}", {{"Content-Type", "text/plain"}}), 415}}) {
    INFO(bytes.substr(0, 300));
    Link link = server.connect();
    CHECK(link.ask(bytes).status == status);
    CHECK(link.rest().empty());
  }
  const Headers large = {{"X-Padding", padding.substr(2 << 10)},
                         {"Content-Type", "Application/JSON; charset=utf-8"}};
  CHECK(server.ask(modern_query("SELECT 1", large)).status == 200);
}

TEST_CASE("a client that is idle, or stalls in its request, is dropped") {
  const HttpServer server({"--client-timeout", "1"});
  Link idle = server.connect();
  Link in_head = server.connect();
  in_head.send("POST /mcp HTTP/1.1\r\nHo");
  Link in_body = server.connect();
  in_body.send(head({{"Content-Length", "9"}}) + "{");
  CHECK(idle.rest().empty());
  CHECK(in_head.receive().status == 408);
  CHECK(in_body.receive().status == 408);
}

TEST_CASE("a client that stops reading is dropped, and frees its connection") {
  const HttpServer server(
      {"--client-timeout", "1", "--max-connections", "1", "--max-bytes", "99000000"});
  Link stalled = server.connect();
  stalled.send(modern_query("SELECT hex(zeroblob(20000000))"));
  stalled.wait_for_input();
  eventually([&] { return server.ask(modern("tools/list")).status == 200; });
  CHECK(stalled.rest().size() < 40'000'000);
}

TEST_CASE("at the limit of connections, strangers make way first, and running calls never") {
  const HttpServer server({"--max-connections", "2"});
  Link known = server.connect();
  const Headers session = {
      {"Mcp-Session-Id",
       known.ask(post(initialize("2025-11-25", {{"elicitation", Json::object()}})))
           .headers.at("mcp-session-id")}};
  Link stranger = server.connect();
  Link second = server.connect();
  CHECK(stranger.rest().empty());

  const std::string asks =
      post(request(1, "tools/call", call_params("execute", "DELETE FROM t")), session);
  CHECK(known.ask(asks).status == 200);
  CHECK(second.ask(asks).status == 200);
  const Reply full = server.ask(modern("tools/list"));
  CHECK(full.status == 503);
  CHECK(full.headers.contains("retry-after"));

  known = server.connect();  // A question whose stream has closed is given up.
  eventually([&] { return server.ask(modern("tools/list")).status == 200; });
}

TEST_CASE("the rate is limited for each token apart") {
  const HttpServer server({"--max-rate", "2"});
  Reply reply;
  eventually([&] { return (reply = server.ask(modern("tools/list"))).status == 429; });
  CHECK(reply.headers.at("retry-after") == "1");
  CHECK(server.ask(modern("tools/list", {}, bearer(kReaderToken))).status == 200);
  eventually([&] { return server.ask(modern("tools/list")).status == 200; });
}

TEST_CASE("past 1,024 sessions of a token, the one unused for longest ends") {
  const HttpServer server;
  const Headers used = server.open_session();
  const Headers unused = server.open_session();
  Link link = server.connect();
  const auto ping = [&](const Headers& session) {
    return link.ask(post(request(1, "ping"), session)).status;
  };
  for (int open = 2; open < 1024; ++open) link.ask(post(initialize("2025-11-25")));
  CHECK(ping(used) == 200);
  link.ask(post(initialize("2025-11-25")));
  CHECK(ping(used) == 200);
  CHECK(ping(unused) == 404);
}

}  // namespace
}  // namespace rowtalk::test
