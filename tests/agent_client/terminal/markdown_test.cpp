#include "terminal/markdown.hpp"

#include "shown.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using namespace terminal;

constexpr std::string_view kSource = R"(# Sales

**Oslo** leads, by a margin that is too wide for one line.
See [this](http://a.example) &amp; <b>that</b>.

1. First
   - inner
2. Second

> Quoted

```sql
SELECT 1

FROM t
```

| city | total |
|---|---|
| Oslo | 1,200.5 |
| Rome | 7 |
)";

TEST_CASE("Markdown is laid out for the width") {
  CHECK(shown(render_markdown(kSource, 40)) == R"(
Sales

Oslo leads, by a margin that is too wide
for one line.
See this (http://a.example) &
<b>that</b>.

1. First
   - inner
2. Second

│ Quoted

│ SELECT 1
│
│ FROM t

 city │   total
──────┼─────────
 Oslo │ 1,200.5
 Rome │     7
)");
  CHECK(shown(render_markdown("**a** `b`", 40), true) == "\n\x1b[1ma\x1b[0m \x1b[36mb\x1b[0m\n");
}

TEST_CASE("stars and underscores that are not emphasis stay") {
  for (const std::string text :
       {"2*3*4 = 24", "count(*) and count(*)", "order_items and unit_price", "~5 to ~7"}) {
    CHECK(shown(render_markdown(text, 80)) == '\n' + text + '\n');
  }
}

TEST_CASE("however Markdown is cut into pieces, it ends up the same") {
  MarkdownStream stream;
  for (size_t size = 1; size < 40; ++size) {
    Lines all;
    const auto keep = [&](const Lines& lines) {
      all.insert(all.end(), lines.begin(), lines.end());
    };
    for (size_t at = 0; at < kSource.size(); at += size)
      keep(stream.add(kSource.substr(at, size), 40));
    CHECK(all.size() == 16);
    CHECK(shown(stream.draft()) == Mentions{"Rome"});
    keep(stream.finish(40));
    CHECK(all == render_markdown(kSource, 40));
  }
}

TEST_CASE("deep nesting and control characters are harmless") {
  const std::string text = shown(render_markdown(repeated("> - ", 2000) + "a\x1b[2J&#27;", 80));
  CHECK(text == Mentions{"a\\x1b[2J&#27;"});
  CHECK(text.size() < 200);
}

}  // namespace
}  // namespace rowtalk::test
