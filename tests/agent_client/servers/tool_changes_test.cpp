#include <thread>

#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

/// Runs a request in which the model calls `swap` of dynamic_server.py, and then the old and the
/// new tool. Returns the requests to the model.
std::vector<ModelRequest> run_tool_swap(const std::string& transport, const char* version,
                                        const char* timing) {
  // On a loaded machine a notification can take longer than the client waits after a call.
  const auto respond_late = [](const ModelRequest&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return calls("query", sql("SELECT 1"));
  };
  const Rig fixture({calls("dyn__swap", "{}"),
                     {.make = respond_late},
                     calls("dyn__a_b", "{}"),
                     calls("dyn__a_b_2", "{}"),
                     says("Done.")});
  const std::string script = source_file("tests/agent_client/servers/dynamic_server.py");
  Json entry = {{"trust", true}, {"excludeTools", {"hidden"}}};
  std::optional<Child> server;
  if (transport == "http") {
    server.emplace(
        Command{{"/usr/bin/env", "python3", script, transport, version, timing}, fixture.folder()});
    entry["url"] = server->read_line().value_or("");
  } else {
    entry.update({{"command", "python3"}, {"args", {script, transport, version, timing}}});
  }
  fixture.write("mcp.json", dump({{"mcpServers", {{"dyn", entry}}}}));
  CHECK(fixture.rowtalk({"ask", "--mcp-config", "mcp.json", "Go"}).out == "Done.\n");
  return fixture.requests();
}

std::string dump_tools(const ModelRequest& request) {
  return dump(parse_json(request.body).at("tools"));
}

TEST_CASE("the model is offered a server's changed tools, on each transport and revision") {
  for (const char* version : {"2025-11-25", "2026-07-28"}) {
    for (const auto& [transport, timing] : {std::pair("stdio", "before"),
                                            {"stdio", "after"},
                                            {"http", "before"},
                                            {"http", "after"},
                                            {"http", "dropped"}}) {
      const std::string description = fmt::format("{} {} {}", version, transport, timing);
      CAPTURE(description);
      const auto requests = run_tool_swap(transport, version, timing);
      CHECK(dump_tools(requests.at(0)) == Mentions{R"("dyn__a_b")"});
      const std::string tools =
          dump_tools(requests.at(description.ends_with("stdio before") ? 1 : 2));
      CHECK(tools == Mentions{R"("dyn__a_b_2")"});
      CHECK(tools != Mentions{R"("dyn__a_b")"});
      CHECK(tools != Mentions{"dyn__hidden"});
      CHECK(requests.at(3).last() == Mentions{"There is no tool"});
      CHECK(requests.at(4).last() == "Ran a/b");
    }
  }
}

TEST_CASE("the previous tools stay if the changed list cannot be read") {
  const auto requests = run_tool_swap("stdio", "2025-11-25", "failing");
  CHECK(dump_tools(requests.at(2)) == dump_tools(requests.at(0)));
  CHECK(requests.at(3).last() == "Ran a.b");
}

}  // namespace
}  // namespace rowtalk::test
