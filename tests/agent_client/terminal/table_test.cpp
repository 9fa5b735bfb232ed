#include "shown.hpp"
#include "support/checks.hpp"
#include "terminal/result_table.hpp"

namespace rowtalk::test {
namespace {

using namespace terminal;

std::string table_of(const std::string& columns, const std::string& rows,
                     Table::Options options = {}) {
  Lines all;
  ResultTable table(options,
                    [&](const Lines& lines) { all.insert(all.end(), lines.begin(), lines.end()); });
  feed(table, columns, rows);
  return shown(all);
}

TEST_CASE("columns line up, numbers on their points, and NULL differs from its name") {
  CHECK(table_of(R"("id","name","price")",
                 R"([1,"日本🙂",14.5],[20,"NULL",9.75],[300,null,null],[4,"",{"number":"120"}])") ==
        R"(
  id │ name   │  price
─────┼────────┼────────
   1 │ 日本🙂 │  14.5
  20 │ 'NULL' │   9.75
 300 │ NULL   │   NULL
   4 │        │ 120
)");
}

TEST_CASE("the widest text wraps to fit, and is cut only if that is asked for") {
  const std::string row = R"([1,"the quick brown fox jumps over\nthe dog"])";
  CHECK(table_of(R"("n","text")", row, {.width = 22}) == R"(
 n │ text
───┼──────────────────
 1 │ the quick brown
   │ fox jumps over
   │ the dog
)");
  CHECK(table_of(R"("n","text")", row, {.width = 22, .max_cell_lines = 2}) ==
        Mentions{"│ fox jumps over…\n"});
}

TEST_CASE("rows too wide for columns become blocks") {
  CHECK(table_of(R"("id","first","second")", R"([1,"abcdefghijklmnop","qrstuvwxyzabcdef"])",
                 {.width = 30}) == R"(
─ row 1 ──────────────────
 id     │ 1
 first  │ abcdefghijklmnop
 second │ qrstuvwxyzabcdef
)");
}

TEST_CASE("into a pipe a row is one line, nothing is cut, and a long value pads no other row") {
  const std::string text(5000, 'x');
  const std::string table =
      table_of(R"("a","b")", "[\"" + text + R"(",1],["x\ny\u001b",{"blob":"AAE="}])");
  CHECK(table == Mentions{text + " │"});
  CHECK(table == Mentions{"\n x\\ny\\x1b "});
  CHECK(table == Mentions{"<blob, base64 AAE=>"});
  CHECK(table.size() < 6000);
  CHECK(table_of(R"("b")", R"([{"blob":"AAE="}])", {.width = 80}) == Mentions{"<blob, 2 bytes>"});
}

TEST_CASE("rows go out before the end, under one heading, and a column grows when it must") {
  Lines all;
  Table table({Line("n")}, {},
              [&](const Lines& lines) { all.insert(all.end(), lines.begin(), lines.end()); });
  for (int n = 1; n <= 10000; ++n) table.add({{.text = Line(std::to_string(n)), .number = true}});
  CHECK(all.size() > 9000);
  table.flush();
  CHECK(all.size() == 10002);
  CHECK(all[2].text() == "    1");
  CHECK(all.back().text() == " 10000");
}

}  // namespace
}  // namespace rowtalk::test
