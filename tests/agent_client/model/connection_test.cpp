#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

Finished run_with(const Rig& rig, std::vector<std::string> arguments,
                  const std::vector<std::string>& variables) {
  Command command = rig.command(std::move(arguments));
  command.environment.insert(command.environment.end(), variables.begin(), variables.end());
  return run(command);
}

TEST_CASE("extra headers and fields are sent, and their values are kept out of logs and errors") {
  const Rig rig({refuses("Bad gate-secret, flag-secret and body-secret")});
  const Finished finished =
      run_with(rig,
               {"--model-header", "X-Flag: Token flag-secret", "ask", "--model-body",
                R"({"a":{"b":1},"stream_options":null})", "--verbose", "Go"},
               {"ROWTALK_MODEL_HEADERS=X-Gate: gate-secret",
                R"(ROWTALK_MODEL_BODY={"a":{"key":"body-secret"}})"});
  const ModelRequest request = rig.requests().at(0);
  CHECK(request.head == Mentions{"\r\nX-Gate: gate-secret\r\nX-Flag: Token flag-secret\r\n"});
  CHECK(request.body.starts_with(R"({"stream":true,"a":{"key":"body-secret","b":1},"model")"));
  CHECK(finished.err == Mentions{"Bad [key], [key] and [key]"});
  CHECK(finished.err != Mentions{"secret"});
}

TEST_CASE("a proxy in the environment is used, but not for loopback, and one in .env is not") {
  const Rig rig({says("Direct.")});
  const ScriptedModel proxy({says("Proxied.")});
  const std::string variable = "http_proxy=" + proxy.origin();
  CHECK(run_with(rig, {"ask", "--base-url", "http://model.invalid/v1", "Go"}, {variable}).out ==
        "Proxied.\n");
  CHECK(proxy.requests().at(0).head.starts_with("POST http://model.invalid/v1/chat/completions "));

  rig.write(".env", "HTTPS_PROXY=" + proxy.origin());
  const Finished finished = run_with(rig, {"ask", "Go"}, {variable});
  CHECK(finished.out == "Direct.\n");
  CHECK(finished.err == Mentions{"HTTPS_PROXY in .env is not used"});
}

TEST_CASE("a proxy that refuses a tunnel is named as the cause") {
  const Rig rig;
  for (const auto& [status, cause] : {std::pair(403, "The proxy refused the connection (HTTP 403)"),
                                      {407, "The proxy wants a user and password"}}) {
    const ScriptedModel proxy(std::vector<ModelResponse>(3, {.status = status}));
    CHECK(run_with(rig, {"ask", "--base-url", "https://model.invalid/v1", "Go"},
                   {"HTTPS_PROXY=" + proxy.origin()})
              .err == Mentions{cause});
  }
}

TEST_CASE("a redirect is not followed, and its target is shown without the query") {
  const ScriptedModel target({});
  const Rig rig({{.status = 308, .headers = "Location: " + target.origin() + "/v2?key=1\r\n"}});
  CHECK(rig.rowtalk({"ask", "Go"}).err == Mentions{"redirects to " + target.origin() + "/v2, "});
  CHECK(target.requests().empty());
}

TEST_CASE("a private authority is trusted when the environment names it, and not when .env does") {
  const Rig rig;
  REQUIRE(run({{"/usr/bin/env", "openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out",
                "ca.pem"},
               rig.folder()})
              .status == 0);
  // It sends its input to whoever is connected.
  Child server({{"/usr/bin/env", "openssl", "s_server", "-accept", "127.0.0.1:0", "-key", "key.pem",
                 "-cert", "ca.pem"},
                rig.folder()});
  const auto line_with = [&](std::string_view start) {
    std::string line;
    while (!line.starts_with(start)) line = server.read_line().value();
    return line.substr(start.size());
  };
  Command command = rig.command({"ask", "--base-url", "https://" + line_with("ACCEPT "), "Go"});

  rig.write(".env", "SSL_CERT_FILE=ca.pem");
  CHECK(run(command).err == Mentions{"set SSL_CERT_FILE in the environment"});

  command.environment.emplace_back("SSL_CERT_FILE=ca.pem");
  Child client(command);
  line_with("POST /chat/completions");
  server.write_line("HTTP/1.1 200 OK\r\n\r\n" + says("Hi").body);
  CHECK(client.finish().out == "Hi\n");
}

}  // namespace
}  // namespace rowtalk::test
