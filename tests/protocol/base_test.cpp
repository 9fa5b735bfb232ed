#include <random>

#include "base/base64.hpp"
#include "base/json.hpp"
#include "base/json_text.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "support/checks.hpp"
#include "support/child.hpp"

namespace rowtalk::test {
namespace {

std::string random_bytes(std::mt19937& random, size_t most, unsigned below) {
  std::string bytes(random() % most, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % below);
  return bytes;
}

TEST_CASE("JSON strings are written as the library reads them, at any length") {
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const std::string text = random_bytes(random, 3000, 128) + (i % 2 == 0 ? "é😀" : "");
    std::string written = " ";
    REQUIRE(try_append_json_string(written, text));
    REQUIRE(Json::parse(written).get<std::string>() == text);
  }
  for (size_t length = 1; length < 20; ++length) {
    for (int byte = 0; byte < 128; ++byte) {
      std::string text(length, 'a');
      text[random() % length] = static_cast<char>(byte);
      std::string written;
      append_json_string(written, text);
      REQUIRE(Json::parse(written).get<std::string>() == text);
    }
  }
  std::string kept = "x";
  for (const char* bad : {"\xff", "a\xc3", "\xed\xa0\x80", "\xc0\x80"}) {
    CHECK_FALSE(try_append_json_string(kept, bad));
  }
  CHECK(kept == "x");
}

TEST_CASE("parsing keeps order, and tells what it cannot keep") {
  const std::string text = R"({"b":[1,{"z":null,"a":[]}],"a":1.5,"c":{}})";
  CHECK(dump(parse_json(text)) == text);
  CHECK(parse_json_noting_loss(R"({"a":{"x":1,"x":2}})").loss == Mentions{"\"x\" is given twice"});
  CHECK(parse_json_noting_loss("[100000000000000000000]").loss == Mentions{"beyond 2^53"});
  CHECK(parse_json_noting_loss("[1e20]").loss.empty());
  CHECK_THROWS_WITH(parse_json(std::string(129, '[')), "JSON is nested more than 128 levels deep.");
  CHECK_NOTHROW(parse_json(std::string(128, '[') + std::string(128, ']')));
}

TEST_CASE("bad JSON is refused with its place and cause") {
  const auto refusal = [](const std::string& text) -> std::string {
    try {
      return dump(parse_json(text));
    } catch (const UnsupportedJson& error) {
      return std::string("unsupported: ") + error.what();
    } catch (const Error& error) {
      return error.what();
    }
  };
  CHECK(refusal(R"({"a":1,})") == "Not valid JSON at byte 8: unexpected '}'.");
  CHECK(refusal("{} {}") == "Not valid JSON at byte 4: unexpected '{'.");
  CHECK(refusal(R"({"a":"b)") == "Not valid JSON at byte 8: the text ends too soon.");
  CHECK(refusal("") == Mentions{"ends too soon"});
  CHECK(refusal("[\"a\nb\"]") == Mentions{"byte 4: a raw control character, U+000A"});
  CHECK(refusal(std::string("{}") + '\0' + "{}") == Mentions{"byte 3: a raw control character"});
  CHECK(refusal("[\"\xff\"]") == Mentions{"not UTF-8"});
  CHECK(refusal(R"(["\u12x4"])") == Mentions{"four hex digits"});
  CHECK(refusal("{'a':1}") == Mentions{"byte 2: a single quote"});
  CHECK(refusal("[\"\\\\\n\"]") == Mentions{"byte 5: a raw control character"});
  for (const char* padding : {"", "and a long way to go"}) {
    CHECK(refusal(fmt::format(R"("C:\Users{}")", padding)) == Mentions{"5: an unknown escape"});
    CHECK(refusal(fmt::format(R"({{"\n\\\d{}":1}})", padding)) == Mentions{"8: an unknown escape"});
    for (const char* half : {R"(\ud83d)", R"(\uDBFF\n)", R"(\ud83d\u0041)", R"(\udc00)"}) {
      CHECK(refusal(fmt::format(R"("{}{}")", half, padding)).starts_with("unsupported"));
    }
  }
  for (const char* number : {"1e400", "-1.8e308", "1e99999999999"}) {
    CHECK(refusal(number).starts_with("unsupported"));
    CHECK(refusal(number) == Mentions{"too large"});
  }
}

TEST_CASE("parsing agrees with nlohmann's on what is JSON, and on every digit") {
  const std::string sound =
      "\xef\xbb\xbf"
      R"([{"k\té":"a\"\u00e9\ud83d\ude00 日本😀 b"},0.1,2.2250738585072011e-308,-1e-400,true,)"
      R"(-9223372036854775808,9007199254740993,18446744073709551615,123456.789012345678,null])";
  constexpr std::string_view kBytes =
      "0123456789eE.-+\"\\u,:[]{} \n\x80\xa0\xbf\xc0\xe0\xed\xf0\xf4";
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    std::string text = sound;
    for (int edits = i % 3; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 2, 1, kBytes[random() % kBytes.size()]);
    }
    const auto ours = parse_json_if_valid(text);
    INFO(text);
    REQUIRE(ours.has_value() == Json::accept(text));
    if (ours) REQUIRE(dump(*ours) == dump(Json::parse(text)));
  }
}

TEST_CASE("base64 makes a round trip and rejects what is not base64") {
  std::mt19937 random(2);
  for (int i = 0; i < 200; ++i) {
    const std::string bytes = random_bytes(random, 40, 256);
    REQUIRE(from_base64(to_base64(bytes)) == bytes);
  }
  CHECK(from_base64("YQ") == "a");
  for (const char* bad : {"Y", "Y Q==", "YQ==YQ==", "é"}) CHECK_FALSE(from_base64(bad).has_value());
}

TEST_CASE("printable text cannot move the cursor or reorder a line") {
  CHECK(printable("a\x1b[2J\r\n\xc2\x9b\xff é") == "a\\x1b[2J\\x0d\\n\\u009b\\xff é");
  CHECK(printable(parse_json(R"("\u202e")").get<std::string>()) == "\\u202e");
  CHECK(abbreviate("ééé", 3) == "é…");
}

TEST_CASE("a shell reads a quoted word back as it was") {
  const TemporaryFolder folder;
  for (const std::string word : {"plain", "it's $(id) `id` \"x\" \\ *", "", "~", "a\nb"}) {
    const Command command{{"/bin/sh", "-c", "printf '[%s]' " + shell_quote(word)}, folder.path()};
    CHECK(run(command).out == "[" + word + "]\n");
  }
}

TEST_CASE("a mistaken name gets the near ones, or else all") {
  CHECK(suggest("nmae", {"id", "name", "age"}, "columns") == R"( Did you mean "name"?)");
  CHECK(suggest("USER", {"orders", "users"}, "tables") == R"( Did you mean "users"?)");
  CHECK(suggest("zzz", {"id", "name"}, "columns") == " The columns are: id, name.");
}

}  // namespace
}  // namespace rowtalk::test
