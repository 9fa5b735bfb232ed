#include "base/text.hpp"
#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

/// A model that takes requests of up to `max_bytes`, and meets longer ones with `overflow`. It
/// reads a result of `result_bytes` for each request, and then says `answer`.
std::vector<ModelResponse> cramped(size_t max_bytes, const ModelResponse& overflow,
                                   int result_bytes, const std::string& answer = "Read.") {
  const std::string read = sql(fmt::format("SELECT printf('%.{}c', 'x') || 'END'", result_bytes));
  return {200, {.make = [=](const ModelRequest& request) {
            if (request.body.size() > max_bytes) return overflow;
            return request.messages().back()["role"] == "tool" ? says(answer)
                                                               : calls("query", read);
          }}};
}

const ModelResponse kTooLong{.status = 400, .body = R"({"error":"Prompt is too long"})"};

std::string questions(int count) {
  std::string lines;
  for (int i = 1; i <= count; ++i) lines += fmt::format("Question {}.\n", i);
  return lines;
}

TEST_CASE("on an overflow old results are shortened, and the request is sent again") {
  const ModelResponse in_stream{.body = "data: {\"error\":\"Context length exceeded\"}\n\n"};
  for (const ModelResponse& overflow : {kTooLong, in_stream}) {
    const Rig rig(cramped(30'000, overflow, 9000));
    const Finished finished = rig.rowtalk({}, questions(4));
    CHECK(finished.out == "Read.\nRead.\nRead.\nRead.\n");
    CHECK(finished.status == 0);
    const ModelRequest last = rig.requests().back();
    CHECK(last.body == Mentions{"Question 1."});
    CHECK(last.body == Mentions{"left out to save room"});
    CHECK(last.body == Mentions{"note TEXT"});
    CHECK(last.last() == Mentions{"END"});
  }
}

TEST_CASE("then whole turns go, and once the window is known it is not overrun again") {
  const ModelResponse overflow{
      .status = 400, .body = R"({"error":{"type":"exceed_context_size_error","n_ctx":4000}})"};
  const Rig rig(cramped(20'000, overflow, 10, std::string(2000, 'a')));
  CHECK(rig.rowtalk({}, questions(20)).status == 0);
  CHECK(rig.requests().size() == 2 * 20 + 1);
  const std::string last = rig.requests().back().body;
  CHECK(last != Mentions{"Question 1."});
  CHECK(last == Mentions{"Question 19."});
  CHECK(last == Mentions{"note TEXT"});
}

TEST_CASE("one result that is too long for the window is cut, and says so") {
  const Rig rig(cramped(12'000, kTooLong, 15'000));
  CHECK(rig.rowtalk({"ask", "Read it"}).out == "Read.\n");
  CHECK(rig.requests().back().last() == Mentions{"xxx… (The rest was left out"});
}

TEST_CASE("a request that can never fit fails, and costs the chat nothing") {
  const Rig rig(cramped(12'000, kTooLong, 10));
  const Finished finished = rig.rowtalk({}, "First\n" + std::string(20'000, 'q') + "\nShort");
  CHECK(rig.requests().back().body == Mentions{"First"});
  CHECK(finished.err == Mentions{"does not fit the model's context window"});
  CHECK(finished.out == "Read.\nRead.\n");
}

TEST_CASE("a rate limit that speaks of length is not an overflow") {
  const Rig rig({says("One."), {.status = 413, .body = "rate_limit_exceeded: reduce the length"}});
  CHECK(rig.rowtalk({}, std::string(20'000, 'q') + "\nShort").status == 1);
  CHECK(rig.requests().size() == 2);
}

}  // namespace
}  // namespace rowtalk::test
