#include <csignal>
#include <future>
#include <thread>

#include "rig.hpp"

namespace rowtalk::test {
namespace {

const Json kDeleteAll = call_params("execute", "DELETE FROM t");

/// Holds a read lock on the database for as long as it runs, and reports progress.
Json endless_call() {
  Json params = call_params("query", kEndless + ", t");
  params["_meta"]["progressToken"] = "p";
  return params;
}

/// Starts a call that streams, and returns its first message.
Json begin(Link& link, const std::string& bytes) {
  REQUIRE(link.ask(bytes).headers.at("content-type") == "text/event-stream");
  return link.event();
}

/// The last message of a stream.
Json last_event(Link& link) {
  Json last;
  for (Json next; !(next = link.event()).is_null();) last = next;
  return last;
}

std::string approval(const Json& question, bool approve) {
  const Json result = {{"action", "accept"}, {"content", {{"approve", approve}}}};
  return dump({{"jsonrpc", "2.0"}, {"id", question.at("id")}, {"result", result}});
}

bool is_being_read(const HttpServer& server) {
  try {
    server.workspace.run("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; ROLLBACK");
    return false;
  } catch (const std::exception&) {
    return true;
  }
}

TEST_CASE("a call with nothing to say first is plain JSON, on a connection that is kept") {
  const HttpServer server;
  const Headers session = server.open_session();
  Json params = call_params("query", "SELECT 2");
  Link link = server.connect();
  link.send(post(request("a", "tools/call", params), session) + modern("tools/call", params));
  const Reply legacy = link.receive();
  const Reply stateless = link.receive();
  CHECK(legacy.json()["id"] == "a");
  CHECK(legacy.body != Mentions{"resultType"});
  CHECK(stateless.body == Mentions{"resultType"});
  CHECK(!stateless.headers.contains("mcp-session-id"));
  for (const Reply& reply : {legacy, stateless}) {
    CHECK(reply.headers.at("content-type") == "application/json");
    CHECK(reply.text() == Mentions{"[[2]]"});
  }
  const Reply accepted = link.ask(post(cancel(5), session));
  CHECK(accepted.status == 202);
  CHECK(accepted.body.empty());
}

TEST_CASE("modern errors have their HTTP status") {
  const HttpServer server;
  const auto outcome = [&](const std::string& bytes) {
    const Reply reply = server.ask(bytes);
    return fmt::format("{} {}", reply.status, reply.error_code());
  };
  for (const char* name : {"MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"}) {
    for (const char* value : {"", "2025-11-25", "=?base64?!?="}) {
      CHECK(outcome(modern_query("SELECT 1", {{name, value}})) == "400 -32020");
    }
  }
  CHECK(server.ask(modern_query("SELECT 1", {{"Mcp-Name", "=?base64?cXVlcnk=?="}})).status == 200);
  const Json future = {{"_meta", {{"io.modelcontextprotocol/protocolVersion", "2099-01-01"}}}};
  CHECK(outcome(modern("tools/list", future, {{"MCP-Protocol-Version", "2099-01-01"}})) ==
        "400 -32022");
  CHECK(outcome(post(request(1, "tools/list"), {{"MCP-Protocol-Version", "2026-07-28"},
                                                {"Mcp-Method", "tools/list"}})) == "400 -32602");
  for (const std::string& body : {request(1, "tools/list"), cancel(1)}) {
    CHECK(outcome(post(body, {{"MCP-Protocol-Version", "2099-01-01"}})) == "400 -32022");
  }
  CHECK(outcome(modern("no/such")) == "404 -32601");
  CHECK(outcome(modern("initialize")) == "404 -32601");
  CHECK(outcome(modern("tools/call", {{"name", "no_such"}})) == "200 -32602");
  CHECK(outcome(post("{")) == "400 -32700");
  CHECK(outcome(post("[]", {{"MCP-Protocol-Version", "2026-07-28"}})) == "400 -32600");
}

TEST_CASE("2025-03-26 has batches") {
  const HttpServer server;
  const Headers session = server.open_session("2025-03-26");
  const std::string batch = '[' + request(1, "ping") + ',' + request(2, "no/such") + ']';
  CHECK(server.ask(post(batch, session)).json().size() == 2);
  CHECK(server.ask(post('[' + cancel(1) + ']', session)).status == 202);
  CHECK(server.ask(post(batch, server.open_session())).status == 400);
}

TEST_CASE("a legacy approval travels on the call's stream, and holds up no one") {
  const HttpServer server;
  const Headers session = server.open_session();
  Link link = server.connect();
  const Json question = begin(link, post(request(1, "tools/call", kDeleteAll), session));
  CHECK(question["method"] == "elicitation/create");

  const Json write = call_params("execute", "CREATE TABLE u(n)");
  CHECK(server.ask(modern("tools/call", write)).body == Mentions{"input_required"});
  CHECK(server.ask(modern("tools/call", call_params("execute", "UPDATE t SET n = n WHERE n = 0")))
            .text() == Mentions{"changed"});
  CHECK(server
            .ask(post(request(2, "tools/call", call_params("query", "SELECT count(*) FROM t")),
                      session))
            .text() == Mentions{"[[3]]"});

  SUBCASE("approved") {
    server.ask(post(approval(question, true), session));
    CHECK(text_of(last_event(link)) == Mentions{R"("deleted":3)"});
    CHECK(link.ask(modern_query("SELECT count(*) FROM t")).text() == Mentions{"[[0]]"});
    return;
  }
  SUBCASE("answered in another session first") {
    server.ask(post(approval(question, true), server.open_session()));
    server.ask(post(approval(question, false), session));
  }
  SUBCASE("session ended") { server.ask(head(session, "DELETE /mcp HTTP/1.1")); }
  SUBCASE("server stopped") { server.process->signal(SIGTERM); }
  CHECK(dump(last_event(link)) == Mentions{"declined"});
  CHECK(server.workspace.rows("SELECT count(*) FROM t") == "3");
}

TEST_CASE("a modern approval is answered on any connection, but only with its own token") {
  const std::string colleague = "another-token-of-the-admin";
  const HttpServer server({}, fmt::format("[tokens]\nadmin = ['{}', '{}']\nreader = '{}'",
                                          kAdminToken, colleague, kReaderToken));
  Json params = kDeleteAll;
  params["requestState"] =
      server.ask(modern("tools/call", params)).json()["result"]["requestState"];
  params["inputResponses"]["approval"] = {{"action", "accept"}, {"content", {{"approve", true}}}};
  for (const std::string& other : {kReaderToken, colleague}) {
    CHECK(server.ask(modern("tools/call", params, bearer(other))).text() ==
          Mentions{"Nothing was done"});
  }
  // Nor can a colleague's questions crowd it out.
  for (int i = 0; i < 70; ++i) server.ask(modern("tools/call", kDeleteAll, bearer(colleague)));
  CHECK(server.ask(modern("tools/call", params)).text() == Mentions{R"("deleted":3)"});
}

TEST_CASE("a slow query holds up no one, and in the modern era closing its stream cancels it") {
  const HttpServer server({"--timeout", "600"});
  {
    Link slow = server.connect();
    SUBCASE("after progress") {
      CHECK(begin(slow, modern("tools/call", endless_call()))["params"]["progressToken"] == "p");
    }
    SUBCASE("before any response") { slow.send(modern_query(kEndless + ", t")); }
    eventually([&] { return is_being_read(server); });
    CHECK(server.ask(modern_query("SELECT sum(n) FROM t")).text() == Mentions{"[[6]]"});
  }
  eventually([&] { return !is_being_read(server); });
}

TEST_CASE("in the legacy era a notification cancels, and closing the stream does not") {
  const HttpServer server({"--timeout", "600"});
  const Headers session = server.open_session();
  std::optional<Link> dropped = server.connect();
  begin(*dropped, post(request(1, "tools/call", endless_call()), session));
  dropped.reset();

  Link kept = server.connect();
  begin(kept, post(request(2, "tools/call", endless_call()), session));
  CHECK(server.ask(post(cancel(2), session)).status == 202);
  CHECK(!last_event(kept).contains("id"));
  CHECK(is_being_read(server));

  server.ask(post(cancel(1), session));
  eventually([&] { return !is_being_read(server); });
}

TEST_CASE("a whole result waits for a slow reader, which holds no lock meanwhile") {
  const HttpServer server;
  constexpr int kRows = 100'000;
  Json params = call_params(
      "query",
      fmt::format("WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s LIMIT {}) "
                  "SELECT i, hex(zeroblob(100)) FROM s, t WHERE n = 1",
                  kRows));
  params["_meta"]["rowtalk/whole"] = 1;
  Link link = server.connect();
  Json message = begin(link, modern("tools/call", params));
  eventually([&] { return !is_being_read(server); });

  int rows = 0;
  for (; message.contains("method"); message = link.event()) {
    const Json& piece = message["params"]["rows"];
    REQUIRE(piece[0][0] == rows + 1);
    rows += static_cast<int>(piece.size());
  }
  CHECK(rows + parse_json(text_of(message))["rows"].size() == kRows);
}

TEST_CASE("a whole result stops when its reader has gone, in the legacy era too") {
  const HttpServer server({"--timeout", "600"});
  Json params = call_params("query",
                            "WITH RECURSIVE s(i) AS (SELECT max(n) FROM t UNION ALL "
                            "SELECT i + 1 FROM s) SELECT i FROM s");
  params["_meta"]["rowtalk/whole"] = 1;
  {
    Link link = server.connect();
    begin(link, post(request(1, "tools/call", params), server.open_session()));
    CHECK(is_being_read(server));
  }
  eventually([&] { return !is_being_read(server); });
}

TEST_CASE("a change that waits for a slow query lets other reads by, and is then made once") {
  const HttpServer server({"--timeout", "600"});
  const auto call = [](const char* tool, const Json& arguments) {
    return modern("tools/call", {{"name", tool}, {"arguments", arguments}});
  };
  server.ask(call("execute", {{"sql", "INSERT INTO t VALUES (4)"}}));
  std::optional<Link> slow = server.connect();
  begin(*slow, modern("tools/call", endless_call()));

  Link writer = server.connect();
  std::string wanted;
  std::string sum;
  SUBCASE("a write") {
    writer.send(call("execute", {{"sql", "INSERT INTO t VALUES (5) RETURNING n"}}));
    wanted = R"("rows":[[5]])";
    sum = "15";
  }
  SUBCASE("an undo") {
    writer.send(call("undo_change", {{"change", 1}}));
    wanted = R"("deleted":1)";
    sum = "6";
  }
  eventually([&] { return std::filesystem::exists(server.workspace.database() + "-journal"); });
  for (int i = 0; i < 3; ++i) {
    CHECK(server.ask(modern_query("SELECT sum(n) FROM t")).text() == Mentions{"[[10]]"});
    const Json history = parse_json(server.ask(call("list_changes", Json::object())).text());
    CHECK(history["changes"].size() == 1);
  }
  slow.reset();
  CHECK(writer.receive().text() == Mentions{wanted});
  CHECK(server.workspace.rows("SELECT sum(n) FROM t") == sum);
  const std::string history = server.ask(call("list_changes", Json::object())).text();
  CHECK(parse_json(history)["changes"][0]["change"] == 2);
  CHECK(history != Mentions{"interrupted"});
}

TEST_CASE("a change that a read keeps out until the timeout says so, and is listed once") {
  const HttpServer server({"--timeout", "3"});
  Json params = call_params("query",
                            "WITH RECURSIVE s(i) AS (SELECT max(n) FROM t UNION ALL SELECT i + 1 "
                            "FROM s) SELECT i FROM s WHERE i % 100000 = 0");
  params["_meta"] = {{"rowtalk/whole", 1}, {"progressToken", "p"}};  // So that it has no timeout.
  Link slow = server.connect();
  begin(slow, modern("tools/call", params));
  CHECK(
      server.ask(modern("tools/call", call_params("execute", "INSERT INTO t VALUES (4)"))).text() ==
      Mentions{"locked by a long read"});
  const Reply history = server.ask(modern("tools/call", {{"name", "list_changes"}}));
  CHECK(parse_json(history.text())["attempts"].size() == 1);
  CHECK(server.workspace.rows("SELECT count(*) FROM t") == "3");
}

TEST_CASE("the caches of many connections leave memory for SQL") {
  const Workspace large(
      "CREATE TABLE t AS WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s LIMIT "
      "9000) "
      "SELECT i, zeroblob(3500) AS filler FROM s");
  constexpr int kConnections = 26;  // Each name has its own, which could cache the whole file.
  std::vector<std::string> options;
  options.reserve(kConnections);
  for (int i = 0; i < kConnections; ++i) {
    options.push_back(fmt::format("--db=d{}={}", i, large.database()));
  }
  const HttpServer server(options);
  for (int i = 0; i < 2 * kConnections; ++i) {
    Json params = call_params("query", "SELECT max(i) FROM t");
    params["arguments"]["database"] = fmt::format("d{}", i / 2);
    REQUIRE(server.ask(modern("tools/call", params)).text() == Mentions{"[[9000]]"});
  }
}

TEST_CASE("of several databases, an error names the one that was taken by default") {
  const Workspace other("CREATE TABLE u(n)");
  const HttpServer server({"--db=other=" + other.database()});
  CHECK(server.ask(modern_query("SELECT * FROM u")).text() ==
        Mentions{R"(This ran on the database main. For another, give "database": other.)"});
  const Json half_typed = {{"ref", {{"type", "ref/prompt"}, {"name", "check_table"}}},
                           {"argument", {{"name", "table"}, {"value", ""}}},
                           {"context", {{"arguments", {{"database", "oth"}}}}}};
  CHECK(server.ask(modern("completion/complete", half_typed)).body == Mentions{R"("values":[])"});
}

TEST_CASE("a command with saved arguments says whose file they are in") {
  const HttpServer server({"--max-bytes", "1000"});
  const Json params = call_params("execute", "DELETE FROM t -- " + std::string(600, 'x'));
  const Reply reply =
      server.ask(post(request(1, "tools/call", params), server.open_session("2025-03-26")));
  CHECK(reply.text() == Mentions{"on the machine of the server"});
}

TEST_CASE("under nohup, a hangup does not stop the server") {
  const auto usual = std::signal(SIGHUP, SIG_IGN);
  HttpServer server;
  std::signal(SIGHUP, usual);
  server.process->signal(SIGHUP);
  for (int i = 0; i < 3; ++i) CHECK(server.ask(modern("tools/list")).status == 200);
}

TEST_CASE("slow queries on every core leave room for a quick one") {
  const HttpServer server({"--timeout", "600"});
  std::vector<Link> slow;
  while (slow.size() <= std::min(std::thread::hardware_concurrency(), 32U)) {
    slow.push_back(server.connect());
    slow.back().send(modern("tools/call", endless_call()));
  }
  for (Link& link : slow) link.receive();  // The first progress, a second into the call.
  CHECK(server.ask(modern_query("SELECT sum(n) FROM t")).text() == Mentions{"[[6]]"});
}

TEST_CASE("a stream reaches an HTTP/1.0 proxy without chunks") {
  const HttpServer server;
  Headers headers = server.open_session();
  const std::string body = request(1, "tools/call", kDeleteAll);
  Headers sized = headers;
  sized["Content-Length"] = std::to_string(body.size());
  Link link = server.connect();
  CHECK(!link.ask(head(sized, "POST /mcp HTTP/1.0") + body).headers.contains("transfer-encoding"));
  server.ask(post(approval({{"id", 1}}, true), headers));
  const std::string stream = link.rest();
  CHECK(stream.starts_with("event: message\ndata: {"));
  CHECK(stream == Mentions{"}\n\nevent: message\ndata: {"});
  CHECK(stream == Mentions{"deleted"});
}

TEST_CASE("many clients at once each get their own replies, and lose no write") {
  const HttpServer server;
  std::vector<std::future<void>> clients;
  for (int client = 1; client <= 8; ++client) {
    clients.push_back(std::async(std::launch::async, [&server, client] {
      Link link = server.connect();
      for (int n = client * 100; n < (client * 100) + 10; ++n) {
        const Json insert = call_params("execute", fmt::format("INSERT INTO t VALUES ({})", n));
        CHECK(link.ask(modern("tools/call", insert)).text() == Mentions{R"("inserted":1)"});
        const std::string read = fmt::format("SELECT n FROM t WHERE n = {}", n);
        CHECK(link.ask(modern_query(read, bearer(kReaderToken))).text() ==
              Mentions{fmt::format("[[{}]]", n)});
      }
    }));
  }
  for (auto& client : clients) client.get();
  CHECK(server.workspace.rows("SELECT count(*) FROM t") == "83");
}

TEST_CASE("SIGTERM closes idle connections, cancels long calls and exits with 0") {
  HttpServer server({"--timeout", "600"});
  Link idle = server.connect();
  idle.ask(modern("tools/list"));
  Link slow = server.connect();
  slow.send(modern_query(kEndless + ", t"));
  eventually([&] { return is_being_read(server); });
  server.process->signal(SIGTERM);
  CHECK(idle.rest().empty());
  CHECK(slow.receive().status == 503);
  CHECK(server.process->finish().status == 0);
}

}  // namespace
}  // namespace rowtalk::test
