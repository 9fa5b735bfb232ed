#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

int code_of(const Json& reply) { return reply.at("error").at("code"); }

TEST_CASE("initialize agrees on each legacy version, and offers the newest for any other") {
  const Workspace workspace;
  Wire wire(workspace);
  for (const std::string version : {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}) {
    const Json result = wire.ask(initialize(version))["result"];
    CHECK(result["protocolVersion"] == version);
    CHECK(result["serverInfo"]["name"] == "rowtalk-mcp");
    CHECK(text_member(result, "instructions").size() < 2048);
    CHECK_FALSE(result.contains("resultType"));
  }
  CHECK(wire.ask(initialize("2099-01-01"))["result"]["protocolVersion"] == "2025-11-25");
  CHECK(dump(wire.ask(request("p", "ping"))) == R"({"jsonrpc":"2.0","id":"p","result":{}})");
}

TEST_CASE("a stateless request needs no handshake, and both eras share a connection") {
  const Workspace workspace;
  Wire wire(workspace);
  Json call = call_params("query", "SELECT 7");
  call["_meta"] = modern_meta();
  const Json reply = wire.ask(request(1, "tools/call", call));
  CHECK(text_of(reply) == Mentions{"[[7]]"});
  CHECK(reply["result"]["resultType"] == "complete");

  for (const char* method : {"server/discover", "tools/list"}) {
    const Json result = wire.ask(request(2, method, {{"_meta", modern_meta()}}))["result"];
    CHECK(result["ttlMs"] == 0);
    CHECK(result["cacheScope"] == "private");
    CHECK(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "rowtalk-mcp");
  }
  wire.ask(initialize("2025-06-18"));
  const Json legacy = wire.ask(request(3, "tools/list", {{"_meta", {{"progressToken", 1}}}}));
  CHECK(legacy["result"].size() == 1);
  CHECK(dump(legacy).size() < 6000);
  CHECK(wire.ask(request(4, "tools/call", call))["result"].contains("resultType"));
}

TEST_CASE("a stateless request must name a known version and its capabilities") {
  const Workspace workspace;
  Wire wire(workspace);
  CHECK(code_of(wire.ask(request(1, "tools/list"))) == -32602);
  Json meta = modern_meta(nullptr);
  CHECK(code_of(wire.ask(request(2, "tools/list", {{"_meta", meta}}))) == -32602);
  meta["io.modelcontextprotocol/protocolVersion"] = "2099-01-01";
  const Json reply = wire.ask(request(3, "tools/list", {{"_meta", meta}}));
  CHECK(code_of(reply) == -32022);
  CHECK(reply["error"]["data"]["supported"][0] == "2026-07-28");
  CHECK(reply["error"]["data"]["requested"] == "2099-01-01");
  CHECK(code_of(wire.ask(request(4, "ping", {{"_meta", modern_meta()}}))) == -32601);
}

TEST_CASE("each malformed message gets its error, and the server carries on") {
  const Workspace workspace;
  Wire wire(workspace);
  wire.ask(initialize("2025-11-25"));
  const std::vector<std::pair<std::string, int>> without_id = {
      {"not json", -32700},
      {"{\"a\":\"\xff\"}", -32700},
      {std::string(100'000, '['), -32700},
      {"42", -32600},
      {"[]", -32600},
      {'[' + request(1, "ping") + ']', -32600},
      {request(nullptr, "ping"), -32600},
      {request(1.5, "ping"), -32600}};
  for (const auto& [line, code] : without_id) {
    const Json reply = wire.ask(line);
    CHECK(code_of(reply) == code);
    CHECK_FALSE(reply.contains("id"));
  }
  const std::vector<std::pair<std::string, int>> with_id = {
      {R"({"id":5,"method":"ping"})", -32600},
      {R"({"method":"m","params":{"id":1,"half":"\ud83d"},"jsonrpc":"2.0","id":5})", -32700},
      {R"({"jsonrpc":"2.0","id":5,"method":"m","params":[1e400]})", -32700},
      {R"({"jsonrpc":"2.0","id":5,"method":7})", -32600},
      {request(5, "no/such"), -32601},
      {request(5, "tools/list", Json::array()), -32602},
      {request(5, "tools/list", {{"cursor", "x"}}), -32602},
      {request(5, "tools/call"), -32602},
      {request(5, "tools/call", {{"name", "querry"}}), -32602},
      {request(5, "tools/call", {{"name", "query"}, {"arguments", 1}}), -32602}};
  for (const auto& [line, code] : with_id) {
    const Json reply = wire.ask(line);
    CHECK(code_of(reply) == code);
    CHECK(reply["id"] == 5);
  }
  for (const char* unanswered : {R"({"jsonrpc":"2.0","method":"no/such"})", "", " \r",
                                 R"({"jsonrpc":"2.0","id":9,"result":{}})"}) {
    wire.send(unanswered);
  }
  CHECK(wire.ask(request(6, "tools/list") + '\r')["id"] == 6);
}

TEST_CASE("version 2025-03-26 has batches") {
  const Workspace workspace;
  Wire wire(workspace);
  wire.ask(initialize("2025-03-26"));
  wire.send('[' + cancel(99) + ']');
  const Json replies = wire.ask('[' + request(1, "tools/call", call_params("query", "SELECT 1")) +
                                ',' + cancel(99) + ",3," + initialize("2025-03-26") + ']');
  REQUIRE(replies.size() == 3);
  CHECK(text_of(replies[0]) == Mentions{"[[1]]"});
  CHECK(code_of(replies[1]) == -32600);
  CHECK(code_of(replies[2]) == -32600);
}

}  // namespace
}  // namespace rowtalk::test
