#include "settings/dotenv.hpp"

#include "support/checks.hpp"

namespace rowtalk::settings {
namespace {

std::string value_in(std::string_view text) { return parse_dotenv(text).at("model").value; }

TEST_CASE("a .env line may be written in any of the usual ways") {
  for (const char* text :
       {"model=gpt-4o", "\u00a0model\u00a0=\u00a0gpt-4o\u00a0\u00a0# Pasted.",
        "model=gpt-4o\r\nother=1\r\n", "other=1\rmodel=gpt-4o\r",
        "\n\n  export\tmodel = gpt-4o \t\n", "model=\"gpt-4o\" # Quoted.", "model = 'gpt-4o'",
        "# model=old\nmodel=gpt-4o # New.\n#model=older", "model=old\nmodel=gpt-4o",
        "what is this?\nother=\"never closed\nmodel=\"gpt-4o\"",
        "model=gpt-4o\npem=\"one\nmodel=inside\n\""}) {
    CAPTURE(text);
    CHECK(value_in(text) == "gpt-4o");
  }
}

TEST_CASE("a .env value is taken literally") {
  CHECK(value_in("model=a#b=c d") == "a#b=c d");
  CHECK(value_in("model=\" a # b \"") == " a # b ");
  CHECK(value_in("model=${HOME}") == "${HOME}");
  CHECK(value_in(R"(model="a\"b\\c\new")") == R"(a"b\c\new)");
  CHECK(value_in(R"(model='a\')") == R"(a\)");
  CHECK(value_in("model= # None yet.").empty());
}

TEST_CASE("a malformed .env line is named by its number, and not quoted") {
  for (const char* line : {"key: secret", "key=\"secret", "key='secret' more"}) {
    CHECK(parse_dotenv(std::string("a=\"1\r\n2\"\n") + line).at("key").problem ==
          "Line 3 of .env cannot be read. Write it as key=value or key=\"value\".");
  }
}

}  // namespace
}  // namespace rowtalk::settings
