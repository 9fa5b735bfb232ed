#include "charts/chart.hpp"

#include "../terminal/shown.hpp"
#include "charts/drawing.hpp"
#include "charts/svg.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using namespace charts;

Chart chart_of(const std::string& columns, const std::string& rows, const Wishes& wishes = {}) {
  Data data;
  feed(data, columns, rows);
  return data.chart(wishes);
}

TEST_CASE("bars start from zero, either way, and ids are not drawn") {
  const Chart chart = chart_of(R"("id","city","net")",
                               R"([1,"Oslo",30],[2,"大阪",-10],[3,"Rome",null],[4,"Bern",0.1])");
  CHECK(shown(draw(chart, 28, false)) == R"(
 net by city
 Oslo     │████████████ 30
 大阪 ████│ -10
 Rome     │ –
 Bern     │▏ 0.1
)");
}

TEST_CASE("dates make a line, in order and to scale") {
  const Chart chart = chart_of(
      R"("day","n")", R"(["2026-01-11",4],["2026-01-01",1],["2026-01-02",2],["2026-01-06",3])");
  CHECK(chart.kind == Kind::line);
  CHECK(chart.positions == std::vector<double>{0, 0.1, 0.5, 1});
  const terminal::Lines lines = draw(chart, 40, false);
  CHECK(lines[1].text().starts_with(" 4 ┤    "));
  CHECK(lines[1].width() == 39);
  CHECK(lines[lines.size() - 3].text().starts_with(" 1 ┤⠎"));
  CHECK(lines.back().text() == "    2026-01-01               2026-01-11");
}

TEST_CASE("a second column of text splits repeated labels into series") {
  const Chart chart =
      chart_of(R"("q","kind","n")", R"(["Q1","tea",1],["Q1","gear",2],["Q2","gear",3])");
  CHECK(chart.labels == std::vector<std::string>{"Q1", "Q2"});
  REQUIRE(chart.series.size() == 2);
  CHECK(!chart.series[0].values[1]);
  CHECK(chart.series[1].values[1]->number == 3);
}

TEST_CASE("what cannot be drawn, or not in full, says why") {
  CHECK_THROWS_WITH(chart_of(R"("a")", ""), "There are no rows to draw.");
  CHECK_THROWS_WITH(chart_of(R"("a")", R"(["x"])"), "The result has no column of numbers to draw.");
  CHECK_THROWS_WITH(chart_of(R"("city","n")", R"(["x",1])", {.columns = {"citi"}}),
                    doctest::Contains("Did you mean \"city\""));
  const auto many = [](size_t count) {
    return terminal::repeated(R"(["x",1],)", count - 1) + R"(["x",1])";
  };
  CHECK(chart_of(R"("a","n")", many(60)).note == "Only the first 50 of 60 are drawn.");
  CHECK_THROWS_WITH(chart_of(R"("a","n")", many(kMaxRows + 1)),
                    doctest::Contains("up to 10000 rows"));
}

TEST_CASE("any numbers can be drawn at any width") {
  for (const char* rows : {"[1,0]", "[1,5],[1,5]", "[1,-3],[2,-3]", "[1,1e-320],[2,2e-320]",
                           "[1,1e149],[2,-1e308],[3,-1e149]", "[1,1.0000000000000002],[2,1]",
                           R"([1,{"number":"NaN"}],[null,2],[3,null])"}) {
    for (const Kind kind : {Kind::bar, Kind::line}) {
      const Chart chart = chart_of(R"("x","y")", rows, {.kind = kind});
      CAPTURE(std::string(rows));
      CHECK(!draw(chart, 1, true).empty());
      for (const terminal::Line& line : draw(chart, 60, true)) CHECK(line.width() <= 60);
      CHECK(to_svg(chart) != Mentions{"nan"});
    }
  }
}

TEST_CASE("in SVG, users' text stays text") {
  for (const Kind kind : {Kind::bar, Kind::line}) {
    const std::string svg =
        to_svg(chart_of(R"("a","<script>")", R"(["<b>&\u001b\uffff",1])", {.kind = kind}));
    CHECK(svg == Mentions{">&lt;b&gt;&amp;\\x1b\uFFFD<"});
    CHECK(svg != Mentions{"<script"});
  }
}

TEST_CASE("a line keeps its scale despite zones and NULL, and says what it leaves out") {
  const Chart chart = chart_of(
      R"("at","n")",
      R"(["2026-01-01T06:00:00.5Z",2],[null,9],["2026-01-01 10:00:00.5+05",1],)"
      R"(["2026-01-01T05:30:00.5-03:30",3],["2026-01-01 07:00:00.5",{"number":"Infinity"}])");
  CHECK(chart.positions == std::vector<double>{0, 0.25, 0.5, 1});
  CHECK(chart.series[0].values[0]->number == 1);
  CHECK(chart.note ==
        "Not drawn: 1 value of n (infinite, NaN or too large). Not drawn: 1 point labelled NULL.");
}

}  // namespace
}  // namespace rowtalk::test
