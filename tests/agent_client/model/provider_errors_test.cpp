// Error responses that providers and proxies are reported to send.

#include "harness/rig.hpp"
#include "model/retry.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

ModelResponse make_rate_limit(int status, const std::string& message) {
  return {.status = status,
          .body = dump({{"error", {{"message", message}, {"code", "rate_limit_exceeded"}}}}),
          .headers = "retry-after-ms: 0\r\n"};
}

const ModelResponse kGroqTooLarge = make_rate_limit(
    413,
    "Request too large for model `m` in organization `o` service tier `on_demand` on tokens per "
    "minute (TPM): Limit 6000, Requested 14137, please reduce your message size and try again.");
const ModelResponse kOpenAiTooLarge = make_rate_limit(
    429,
    "Request too large for m in organization o on tokens per min (TPM): Limit 6000, Requested "
    "14137. The input or output tokens must be reduced in order to run successfully.");

/// Returns a script that answers each request over 24,000 bytes with `rejection`.
std::vector<ModelResponse> make_size_limited_script(const ModelResponse& rejection) {
  const auto respond = [rejection](const ModelRequest& request) {
    return request.body.size() > 24'000 ? rejection : says("Ok.");
  };
  return std::vector(20, ModelResponse{.make = respond});
}

TEST_CASE("a request that is too large is not retried, and the chat shrinks and continues") {
  for (const ModelResponse& rejection : std::vector<ModelResponse>{
           kGroqTooLarge,
           kOpenAiTooLarge,
           {.status = 413},
           {.status = 413, .body = "<html><h1>413 Request Entity Too Large</h1></html>"}}) {
    CAPTURE(rejection.body);
    const Rig fixture(make_size_limited_script(rejection));
    const Finished finished =
        fixture.rowtalk({}, fmt::format("{0:a<10000}\n{0:b<10000}\n{0:c<30000}\nhello", ""));
    CHECK(finished.out == "Ok.\nOk.\nOk.\n");
    CHECK(finished.err == Mentions{"exceeds the size limit"});
    const auto requests = fixture.requests();
    CHECK(requests.back().last().ends_with("hello"));
    CHECK(std::ranges::adjacent_find(requests, {}, &ModelRequest::body) == requests.end());
  }
}

TEST_CASE("a stated token quota limits later requests, even if the first could not shrink") {
  for (const ModelResponse& rejection : {kGroqTooLarge, kOpenAiTooLarge}) {
    const Rig fixture({rejection, says("One."), says("Two.")});
    CHECK(fixture.rowtalk({}, fmt::format("{0:a<30000}\n{0:b<30000}\nhello", "")).out ==
          "One.\nTwo.\n");
    CHECK(fixture.requests().at(2).body != Mentions{"bbbb"});
  }
}

TEST_CASE("a true rate limit is retried unchanged") {
  for (const char* message :
       {"Rate limit reached for m on tokens per min (TPM): Limit 6000, Used 5034, Requested 1443.",
        "Request too large for m on requests per min (RPM): Limit 0, Requested 1."}) {
    const Rig fixture(std::vector(3, make_rate_limit(429, message)));
    CHECK(fixture.rowtalk({"ask", "Hello"}).err == Mentions{"is limiting requests"});
    CHECK(fixture.requests().at(2).body == fixture.requests().at(0).body);
  }
}

TEST_CASE("each wording of unsupported tools starts the fallback") {
  for (const char* message :
       {"tools is not supported in this model", "`tool calling` is not supported with this model",
        "Function calling is not enabled for models/gemma", "This model doesn't support tool use.",
        "Unrecognized request argument supplied: tools"}) {
    CAPTURE(message);
    const Rig fixture({refuses(message), says(R"({"answer":"Hi"})")});
    CHECK(fixture.rowtalk({"ask", "Hello"}).out == "Hi\n");
  }
}

TEST_CASE("an error about an option that is combined with tools keeps native tools") {
  for (const char* message :
       {"Tools are not supported with stream=true",
        "Parallel tool calls are not supported: remove parallel_tool_calls"}) {
    const Rig fixture({refuses(message), says("Hi")});
    fixture.rowtalk({"ask", "--model-body", R"({"parallel_tool_calls":true})", "Hello"});
    CHECK(parse_json(fixture.requests().at(1).body).contains("tools"));
  }
}

TEST_CASE("an unknown path that is reported with status 200 gives the advice on /v1") {
  const Rig fixture(
      {{.body = R"json({"error":"Unexpected endpoint or method. (POST /chat)"})json"}});
  CHECK(fixture.rowtalk({"ask", "Hello"}).err == Mentions{"most end in /v1"});
}

TEST_CASE("Gemini's RetryInfo sets the retry delay") {
  const auto get_delay = [](const char* delay, bool in_array) {
    const Json details = {
        {{"@type", "type.googleapis.com/google.rpc.QuotaFailure"}},
        {{"@type", "type.googleapis.com/google.rpc.RetryInfo"}, {"retryDelay", delay}}};
    const Json body = {{"error", {{"details", details}}}};
    return model::retry_delay({.status = 429, .body = dump(in_array ? Json::array({body}) : body)},
                              0);
  };
  CHECK(get_delay("12.5s", true) == Seconds(12.5));
  CHECK(get_delay("3s", false) == Seconds(3));
  CHECK_FALSE(get_delay("3600s", true));
  CHECK(get_delay("s", true).value_or(Seconds(1)) <= Seconds(0.5));
}

}  // namespace
}  // namespace rowtalk::test
