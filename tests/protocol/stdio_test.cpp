#include <csignal>
#include <filesystem>

#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

std::string query(int id, const std::string& text) {
  return request(id, "tools/call", call_params("query", text));
}

TEST_CASE("requests piped in before input closes are all answered, in order") {
  const Workspace workspace;
  Wire wire(workspace);
  wire.send(initialize("2025-11-25"));
  for (int id = 1; id <= 3; ++id) wire.send(query(id, fmt::format("SELECT {}", id * 11)));
  const Finished end = wire.child.finish();
  CHECK(end.status == 0);
  CHECK(end.err.empty());
  CHECK(std::ranges::count(end.out, '\n') == 4);
  CHECK(end.out.find("[[11]]") < end.out.find("[[22]]"));
  CHECK(end.out.find("[[22]]") < end.out.find("[[33]]"));
  CHECK(end.out == Mentions{"[[33]]"});
}

TEST_CASE("an endless query stops") {
  const Workspace workspace;

  SUBCASE("at the timeout, even after input has closed") {
    Wire wire(workspace, {"--timeout", "0.1"});
    wire.ask(initialize("2025-11-25"));
    wire.send(query(1, kEndless));
    const Finished end = wire.child.finish();
    CHECK(end.status == 0);
    CHECK(parse_json(end.out)["result"]["_meta"]["rowtalk/error"] == "timeout");
  }
  SUBCASE("when cancelled; a ping overtakes it, and a call does not") {
    Wire wire(workspace, {"--timeout", "1000"});
    wire.ask(initialize("2025-11-25"));
    wire.send(query(1, kEndless));
    wire.send(query(2, "SELECT 'never'"));
    wire.send(query(3, "SELECT 'later'"));
    CHECK(wire.ask(request(4, "ping"))["id"] == 4);
    wire.send(cancel(2));
    CHECK(wire.ask(cancel(1))["id"] == 3);
    CHECK(wire.child.finish().out.empty());
  }
  SUBCASE("on SIGTERM, and a scratch database is cleared away") {
    const std::string script = workspace.write("tmp/empty.sql", "");
    Child server({{program("rowtalk-mcp"), "--scratch", script, "--timeout", "1000"},
                  workspace.folder(),
                  {"TMPDIR=" + (workspace.folder() / "tmp").string()}});
    server.write_line(initialize("2025-11-25"));
    server.write_line(query(1, kEndless));
    server.write_line(request(2, "ping"));
    REQUIRE((server.read_line() && server.read_line()));
    const auto entries = [&] {
      return std::ranges::distance(std::filesystem::directory_iterator(workspace.folder() / "tmp"));
    };
    CHECK(entries() == 2);
    server.signal(SIGTERM);
    while (server.read_line()) continue;
    CHECK(server.finish().status == 0);
    CHECK(entries() == 1);
  }
}

TEST_CASE("more calls than can wait are held back, not lost") {
  const Workspace workspace;
  std::string lines = initialize("2025-11-25") + '\n' + query(1, kEndless) + '\n';
  for (int id = 2; id < 3000; ++id) lines += query(id, "SELECT 1") + '\n';
  workspace.write("calls", lines);
  const Finished end =
      run({{"/bin/sh", "-c", program("rowtalk-mcp") + " test.db --timeout 0.3 < calls"},
           workspace.folder()});
  CHECK(std::ranges::count(end.out, '\n') == 3000);
}

TEST_CASE("a line over the limit is refused, and the next one is answered") {
  const Workspace workspace;
  Wire wire(workspace);
  CHECK(dump(wire.ask(std::string(40 << 20, 'x'))) == Mentions{"over the limit of 32 MiB"});
  const std::string big(33 << 20, 'x');
  CHECK(wire.ask(query(7, big))["id"] == 7);
  CHECK(wire.ask(R"({"method":"m","params":{"id":1,"a":")" + big +
                 R"(","id":2},"id":"z"})")["id"] == "z");
  CHECK(wire.ask(request(1, "ping"))["id"] == 1);
}

}  // namespace
}  // namespace rowtalk::test
