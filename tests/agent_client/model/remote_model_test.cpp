#include "model/remote_model.hpp"

#include "harness/scripted_model.hpp"
#include "model/retry.hpp"
#include "support/checks.hpp"

namespace rowtalk::model {
namespace {

using namespace test;

constexpr const char* kAtOnce = "retry-after-ms: 0\r\n";

struct Exchange {
  std::string said;  ///< The reply's text, or the message of the Error.
  size_t requests;
};

Exchange ask(const std::vector<ModelResponse>& script, Seconds idle_timeout = Seconds(60)) {
  const ScriptedModel server(script);
  RemoteModel model(
      Endpoint({.model = "tiny",
                .address = server.origin() + "/v1",
                .key = "sk-secret",
                .address_origin = "--base-url",
                .key_advice = "Check the key."}),
      [](std::string_view) {}, idle_timeout);
  const std::vector<Message> messages = {{.role = Message::Role::system, .text = "Be brief."},
                                         {.role = Message::Role::user, .text = "Hello"}};
  std::string said;
  try {
    model.complete({.messages = messages}, [&](std::string_view piece) { said += piece; }, {});
  } catch (const Error& error) {
    said = error.what();
  }
  return {said, server.requests().size()};
}

TEST_CASE("a passing failure is tried again, twice at most") {
  for (const int status : {408, 409, 429, 500, 503}) {
    const ModelResponse failure{.status = status, .headers = kAtOnce};
    CHECK(ask({failure, failure, says("Hi")}).said == "Hi");
    CHECK(ask({failure, failure, failure, says("Hi")}).requests == 3);
  }
  CHECK(ask({{.status = 0}, says("Hi")}).said == "Hi");
}

TEST_CASE("x-should-retry overrides the status") {
  CHECK(ask({{.status = 400, .headers = "X-Should-Retry: true\r\nRetry-After: 0\r\n"}, says("Hi")})
            .said == "Hi");
  CHECK(ask({{.status = 500, .headers = "x-should-retry: false\r\n"}}).requests == 1);
}

TEST_CASE("the wait before a retry is the server's hint, if that is sane") {
  const auto delay = [](std::map<std::string, std::string> headers, int retries = 0) {
    return retry_delay({.status = 429, .headers = std::move(headers)}, retries)->count();
  };
  CHECK(delay({{"retry-after-ms", "1500"}, {"retry-after", "9"}}) == 1.5);
  CHECK(delay({{"retry-after", "120"}}) == 120);
  CHECK_FALSE(retry_delay({.status = 429, .headers = {{"retry-after", "121"}}}, 0));
  for (const char* hint : {"", "inf", "-1", "nan", "soon", "Wed, 21 Oct 2015 07:28:00 GMT"}) {
    const double first = delay({{"retry-after", hint}});
    const double second = delay({{"retry-after", hint}}, 1);
    CHECK((0.375 <= first && first <= 0.5 && 0.75 <= second && second <= 1));
  }
}

TEST_CASE("a lasting failure is sent once, and explained with its fix") {
  struct Case {
    int status;
    const char* body;
    const char* expected;
  };
  for (const auto& [status, body, expected] : std::vector<Case>{
           {401, R"({"error":{"message":"Bad key sk-secret."}})",
            R"(/v1 refused the API key. Check the key. The server said: "Bad key [key].")"},
           {400, R"([{"error":{"message":"API key not valid"}}])", "refused the API key"},
           {404, R"({"error":{"code":"DeploymentNotFound"}})", R"(has no model "tiny")"},
           {404, R"({"error":"model 'tiny' not found"})", "--model"},
           {404, "<html>Not found</html>", "Check the address (--base-url); most end in /v1."},
           {307, "", "There is no chat API at"},
           {429, R"({"error":{"code":"insufficient_quota"}})", "out of credit"},
           {400, R"({"error":{"type":"exceed_context_size_error"}})", "context window"},
           {400, R"({"error":{"code":"content_filter"}})", "content filter"},
           {400, R"({"error":"tiny does not support tools"})", "not set up to call tools"},
           {400, R"({"error":{"message":"Upstream","metadata":{"raw":"Real"}}})",
            R"(said: "Real")"},
           {422, R"({"detail":[{"msg":"Extra\u001b[2J"}]})", R"(said: "Extra\x1b[2J")"},
           {200, "<html>Welcome</html>", "is not a model's reply"}}) {
    const Exchange exchange = ask({{.status = status, .body = body}});
    CHECK(exchange.said == Mentions{expected});
    CHECK(exchange.requests == 1);
  }
}

TEST_CASE("a reply that fails part way is an error, and is not asked for again") {
  const std::string start = chunk(parse_json(R"({"tool_calls":[{"function":{"name":"f"}}]})"));
  for (const auto& [rest, expected] : std::vector<std::pair<std::string, std::string>>{
           {"", "broke off"},
           {"data: [DONE]\n\n", "broke off"},
           {"data: {\"choi\n\n", "garbled"},
           {"data: {\"error\":{\"message\":\"Overloaded\"}}\n\n", "said: \"Overloaded\""},
           {"event: error\ndata: sk-secret is spent\n\n", "said: \"[key] is spent\""}}) {
    const Exchange exchange = ask({{.body = start + rest}, says("Hi")});
    CHECK(exchange.said == Mentions{expected});
    CHECK(exchange.requests == 1);
  }
}

TEST_CASE("a reply that is not streamed, or whose connection stays open, is still a reply") {
  CHECK(ask({{.body = R"({"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]})"}})
            .said == "Hi");
  CHECK(ask({{.body = says("Hi").body, .stalls = true}}).said == "Hi");
}

TEST_CASE("a model that falls silent is given up on") {
  const ModelResponse silence{.stalls = true};
  CHECK(ask({silence, silence, silence}, Seconds(0.1)).said ==
        Mentions{"Nothing arrived for 0.1 s"});
}

}  // namespace
}  // namespace rowtalk::model
