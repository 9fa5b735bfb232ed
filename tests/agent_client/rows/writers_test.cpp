#include "rows/writers.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "rows/decoder.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using MakeWriter = std::function<std::unique_ptr<rows::Sink>(rows::Output)>;

std::unique_ptr<rows::Sink> csv(rows::Output output) {
  return rows::csv_writer(std::move(output), true);
}

std::string written(const MakeWriter& make, std::string_view columns, std::string_view rows,
                    int count = 1) {
  std::string text;
  const auto writer = make([&](std::string_view piece) { text += piece; });
  rows::Decoder(*writer).finish(fmt::format(
      R"({{"columns":{},"rows":{},"row_count":{},"truncated":false}})", columns, rows, count));
  return text;
}

TEST_CASE("CSV keeps every value exact, and NULL apart from empty text") {
  CHECK(written(csv, R"(["a","b","c","d","e","f","g"])",
                R"([[{"number":"-9007199254740993"},2.0,1e+300,null,"",true,"x,\"y\"\n"]])") ==
        "a,b,c,d,e,f,g\n-9007199254740993,2.0,1e+300,,\"\",true,\"x,\"\"y\"\"\n\"\n");
  CHECK(written(csv, R"(["a","b","c"])", R"([[{"blob":"+w=="},[1,[2]],{"number":"5","x":1}]])") ==
        "a,b,c\n"
        R"("{""blob"":""+w==""}","[1,[2]]","{""number"":""5"",""x"":1}")"
        "\n");
  CHECK(written(csv, R"(["a"])", "[[null]]") == "a\n\"\"\n");
}

TEST_CASE("CSV disarms what a spreadsheet would run, in the header too, and leaves numbers") {
  const char* rows =
      R"([["=1+1"],["+47"],["-2+3"],["@a"],["\tx"],[" =1"],["＝1"],["a;=1"],["-5.5"],[-5]])";
  CHECK(written(csv, R"(["=x"])", rows, 10) ==
        "'=x\n'=1+1\n'+47\n'-2+3\n'@a\n\"'\tx\"\n' =1\n'＝1\n\"a;=1\"\n-5.5\n-5\n");
  const auto raw = [](rows::Output output) { return rows::csv_writer(std::move(output), false); };
  CHECK(written(raw, R"(["=x"])", R"([["=1"]])") == "=x\n=1\n");
}

TEST_CASE("JSON is an array of objects that loses no column") {
  CHECK(written(rows::json_writer, R"(["n","n","n_2"])", R"([[1,"é\n",{"blob":""}],[2.0,null,[]]])",
                2) ==
        "[\n"
        R"({"n":1,"n_3":"é\n","n_2":{"blob":""}},)"
        "\n"
        R"({"n":2.0,"n_3":null,"n_2":[]})"
        "\n]\n");
  CHECK(written(rows::json_writer, R"(["n"])", "[]", 0) == "[]\n");
}

TEST_CASE("Markdown shows text as text") {
  CHECK(written(rows::markdown_writer, R"(["a|b","n","z"])", R"([["<b>*x*\n\u001b",1,null]])") ==
        "| a\\|b | n | z |\n| --- | ---: | --- |\n| \\<b\\>\\*x\\*<br>\\\\x1b | 1 | *NULL* |\n");
  CHECK(written(rows::markdown_writer, R"(["a"])", "[]", 0) == "| a |\n| --- |\n");
}

TEST_CASE("a result in pieces ignores another call's, and is not whole if one is lost") {
  std::string text;
  const auto writer = csv([&](std::string_view piece) { text += piece; });
  rows::Decoder decoder(*writer);
  CHECK_FALSE(decoder.finish(R"({"change":1,"changed":{}})"));
  CHECK_FALSE(decoder.finish("plain words"));
  decoder.take_piece(R"({"token":1,"columns":["old"],"rows":[[0]]})", 2);
  decoder.take_piece(R"({"token":2,"columns":["n"],"rows":[[1]]})", 2);
  SUBCASE("whole") {
    CHECK(decoder.finish(R"({"columns":["n"],"rows":[[2]],"row_count":2,"truncated":false})"));
    CHECK(text == "n\n1\n2\n");
  }
  SUBCASE("short") {
    CHECK_THROWS_WITH_AS(
        decoder.finish(R"({"columns":["n"],"rows":[[3]],"row_count":3,"truncated":false})"),
        "The result has 3 rows, but 2 arrived.", Error);
  }
}

}  // namespace
}  // namespace rowtalk::test
