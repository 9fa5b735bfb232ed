#include "mcp/client.hpp"

#include <deque>

#include "mcp/jsonrpc.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

std::string message(const std::string& members) { return R"({"jsonrpc":"2.0",)" + members + '}'; }

/// Plays the part of servers that behave as Rowtalk's never does.
struct Transcript : mcp::Transport {
  void send(std::string_view line, const Deadline& /*deadline*/) override {
    sent.emplace_back(line);
  }

  std::string_view receive(const Deadline& /*deadline*/) override {
    if (replies.empty()) fail(ErrorKind::timeout, "Silence.");
    current = replies.front().starts_with('[') ? replies.front() : message(replies.front());
    replies.pop_front();
    if (current == Mentions{"silence"}) fail(ErrorKind::timeout, "Silence.");
    return current;
  }

  std::deque<std::string> replies;
  std::vector<std::string> sent;
  std::string current;
};

const std::string kInitialized = R"("id":1,"result":{"protocolVersion":"2024-11-05"})";

TEST_CASE("the client falls back to initialize after any other error, or silence") {
  for (const std::string probe_reply :
       {R"("id":0,"error":{"code":-32601,"message":"no"})",
        R"("id":0,"error":{"code":-32602,"message":"no"})", "silence"}) {
    Transcript server;
    server.replies = {probe_reply, kInitialized,
                      R"("id":2,"result":{"tools":[{"name":"a"}],"nextCursor":""})",
                      R"("id":3,"result":{"tools":[{"name":"b"}]})"};
    mcp::Client client(server, {});
    client.connect({});
    CHECK(server.sent.at(2) == Mentions{"notifications/initialized"});
    CHECK(client.list_tools({}).size() == 2);
    CHECK(server.sent.back() == Mentions{R"("params":{"cursor":""})"});
  }
}

TEST_CASE("the client does not fall back from a server that is only too new") {
  Transcript server;
  server.replies = {
      R"("id":0,"error":{"code":-32022,"message":"","data":{"supported":["2099-01-01"]}})"};
  CHECK_THROWS_AS(mcp::Client(server, {}).connect({}), Error);
  CHECK(server.sent.size() == 1);
}

TEST_CASE("a call that is given up is cancelled, and its late reply dropped") {
  Transcript server;
  server.replies = {"silence", R"("id":0,"result":{"content":[{"type":"text","text":"late"}]})",
                    R"("id":"s","method":"ping")",
                    R"("id":1,"result":{"content":[{"type":"text","text":"mine"}]})"};
  mcp::Client client(server, {});
  CHECK_THROWS_AS(client.call_tool("t", "{}", {}), Error);
  CHECK(server.sent.back() == Mentions{R"("requestId":0)"});
  CHECK(client.call_tool("t", "{\n\"id\": 123456789012345678901234567890}", {}).text == "mine");
  CHECK(server.sent.at(2) == Mentions{R"({ "id": 123456789012345678901234567890})"});
  CHECK(server.sent.at(3) == R"({"jsonrpc":"2.0","id":"s","result":{}})");
}

TEST_CASE("a modern server that was slow to start is not given up for a legacy one") {
  Transcript server;
  server.replies = {
      "silence",
      R"("id":1,"error":{"code":-32022,"message":"","data":{"supported":["2026-07-28"]}})",
      R"("id":2,"result":{"supportedVersions":["2026-07-28"],"instructions":"Hi"})"};
  mcp::Client client(server, {});
  client.connect({});
  CHECK(client.instructions() == "Hi");
}

TEST_CASE("a call adds to _meta, and gets its own notifications only") {
  Transcript server;
  server.replies = {R"("method":"notifications/progress","params":{"progressToken":9})",
                    R"("method":"notifications/progress","params":{"progressToken":0})",
                    R"("method":"notifications/rowtalk/rows","params":{"rows": [[1.10]]})",
                    R"("id":0,"result":{"content":[]})"};
  std::string seen;
  const auto note = [&](std::string_view /*method*/, std::string_view params) { seen += params; };
  mcp::Client(server, {}).call_tool("t", "{}", {}, {{{"a/b", "[1]"}}, note});
  CHECK(server.sent.at(0) == Mentions{R"("_meta":{"a/b":[1],"progressToken":0})"});
  CHECK(seen == R"({"progressToken":0}{"rows": [[1.10]]})");
}

TEST_CASE("each message of a batch is read in its turn, even those after the reply") {
  Transcript server;
  server.replies = {
      "[]",
      fmt::format("[{},7,[],{},{},{}]", message(R"("id":"a","method":"ping")"),
                  message(R"("method":"notifications/progress","params":{"progressToken":0})"),
                  message(R"("id":0,"result":{"content":[{"type":"text","text":"one"}]})"),
                  message(R"("id":"b","method":"ping")")),
      R"("id":1,"result":{"content":[{"type":"text","text":"two"}]})"};
  std::string seen;
  const auto note = [&](std::string_view method, std::string_view /*params*/) { seen += method; };
  mcp::Client client(server, {});
  CHECK(client.call_tool("t", "{}", {}, {{}, note}).text == "one");
  CHECK(seen == "notifications/progress");
  CHECK(server.sent.back() == message(R"("id":"a","result":{})"));
  CHECK(client.call_tool("t", "{}", {}).text == "two");
  CHECK(server.sent.back() == message(R"("id":"b","result":{})"));
}

TEST_CASE("a server cannot keep a call going for ever with questions") {
  Transcript server;
  server.replies.assign(200, R"("id":"q","method":"elicitation/create","params":{})");
  mcp::Client client(server, {.elicit = [](const Json&) { return Json::object(); }});
  CHECK_THROWS_WITH(client.call_tool("t", "{}", {}), doctest::Contains("more than 100 times"));
}

}  // namespace
}  // namespace rowtalk::test
