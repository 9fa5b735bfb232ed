#include <algorithm>

#include "agent/sql_in_text.hpp"
#include "agent_client/conversations/format.hpp"
#include "agent_client/terminal/pastes.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "charts/drawing.hpp"
#include "charts/svg.hpp"
#include "rows/decoder.hpp"
#include "rows/writers.hpp"
#include "settings/dotenv.hpp"
#include "target.hpp"
#include "terminal/markdown.hpp"
#include "terminal/result_table.hpp"
#include "terminal/sql_text.hpp"

namespace rowtalk::fuzz {
namespace {

using terminal::Lines;

size_t width_for(Text input) { return 1 + (std::hash<Text>()(input) % 60); }

/// Checks that `parts` are pieces of `whole`, in order, and that none overlaps the next.
void require_parts_of(Text whole, const std::vector<Text>& parts) {
  const char* at = whole.data();
  for (const Text part : parts) {
    require(!part.empty() && part.data() >= at, "the parts are in order");
    at = part.data() + part.size();
  }
  require(at <= whole.data() + whole.size(), "the parts are of the text");
}

void check_dotenv(Text input) {
  for (const auto& [name, assignment] : settings::parse_dotenv(input)) {
    require(is_safe_to_show(name + assignment.problem), "a problem is safe to show");
    require(assignment.problem.empty() || assignment.value.empty(), "a bad line sets nothing");
  }
  if (input.find('\r') != Text::npos) return;
  std::string file = "A=\"";
  for (const char byte : input) file.append(byte == '"' || byte == '\\' ? "\\" : "") += byte;
  const settings::Assignments read = settings::parse_dotenv(file + "\"\n");
  require(read.size() == 1 && read.at("A").value == input, "a quoted value reads back");
}

void check_sql_in_text(Text input) {
  require_parts_of(input, agent::sql_in_text(input));
  agent::disowns_sql(input);
  if (input.find('`') != Text::npos) return;
  const std::string sql = "DELETE FROM t WHERE a = " + enclose(input, '\'');
  for (const std::string& reply : {"Run:\n```sql\n" + sql + "\n```\nDone.", sql + ".\nDone."}) {
    const std::vector<Text> found = agent::sql_in_text(reply);
    require(found.size() == 1 && found[0].starts_with(sql), "no literal cuts a statement short");
  }
}

void check_conversation(Text input) {
  unless_refused([&] { return conversations::decode_header(input); });
  const auto message = unless_refused([&] { return conversations::decode_message(input); });
  if (!message) return;
  const std::string line = conversations::encode_message(*message);
  require(line.find('\n') == line.size() - 1, "a message is one line");
  require_same(conversations::encode_message(conversations::decode_message(line)), line,
               "a message reads back");
}

/// Each line of the input is a piece of a result, and the last is its end.
bool decode_into(rows::Sink& sink, Text input) {
  const std::vector<Text> lines = split(input, '\n');
  const auto ended = unless_refused([&] {
    rows::Decoder decoder(sink);
    for (size_t i = 0; i + 1 < lines.size(); ++i) decoder.take_piece(lines[i], 1);
    return decoder.finish(lines.back()).has_value();
  });
  return ended == true;
}

void check_rows(Text input) {
  std::string out;
  const rows::Output keep = [&](Text text) { out += text; };
  const bool is_json =
      std::ranges::all_of(split(input, '\n'), [](Text line) { return Json::accept(line); });
  if (decode_into(*rows::json_writer(keep), input) && is_json) {
    require(Json::accept(out), "exported JSON is JSON");
  }
  decode_into(*rows::csv_writer(keep, true), input);

  out.clear();
  decode_into(*rows::markdown_writer(keep), input);
  for (const size_t width : {width_for(input), terminal::kUnlimited}) {
    terminal::ResultTable table({.width = width, .max_cell_lines = 3},
                                [&](const Lines& lines) { out += render(lines, false); });
    decode_into(table, input);
  }
  require(is_safe_to_show(out), "a table is safe to show");
}

void check_charts(Text input) {
  charts::Data data;
  if (!decode_into(data, input)) return;
  for (const auto kind : {charts::Kind::bar, charts::Kind::line}) {
    const auto chart = unless_refused([&] { return data.chart({kind}); });
    if (!chart) return;
    for (const double place : chart->positions) require(place >= 0 && place <= 1, "it is in view");
    for (const bool colour : {false, true}) {
      require(is_safe_to_show(render(charts::draw(*chart, width_for(input), colour), false)),
              "a chart is safe to show");
    }
    const std::string svg = charts::to_svg(*chart);
    require(is_safe_to_show(svg), "SVG is text");
    for (const Text piece : split(Text(svg).substr(1), '<')) {
      const Text tag = piece.substr(0, piece.find('>'));
      require(std::ranges::count(piece, '>') == 1, "no label makes a tag");
      require(tag.find("nan") == Text::npos && tag.find("inf") == Text::npos, "all has a place");
    }
  }
}

std::string streamed(const std::vector<Text>& pieces, size_t width) {
  terminal::MarkdownStream stream;
  std::string shown;
  for (const Text piece : pieces) shown += render(stream.add(piece, width), false);
  return shown + render(stream.finish(width), false);
}

void check_markdown(Text input) {
  const size_t width = width_for(input);
  const std::string shown = streamed({input}, width);
  require(is_safe_to_show(shown), "Markdown is safe to show");
  require_same(streamed(pieces_of(input), width), shown, "cuts change nothing that is shown");
}

void check_prompt(Text input) {
  const size_t width = width_for(input);
  const terminal::Line line(input, terminal::Style::bold);
  require_same(without_space(render(wrap(line, width), false)), without_space(line.text()),
               "wrapping loses only spaces");
  require(line.cut_to(width).width() <= width, "a line is cut to its width");

  require(is_safe_to_show(render(terminal::highlight_sql(input, width), false)),
          "SQL is safe to show");
  require_parts_of(input, terminal::split_sql(input));
  terminal::end_of_sql(input);
  terminal::starts_like_sql(input);

  if (input.find('\r') != Text::npos) return;
  terminal::Pastes pastes;
  require_same(pastes.unfold(pastes.fold(input, {.columns = width, .rows = 6})), input,
               "a paste reads back");
}

}  // namespace

Targets agent_targets() {
  return {
      {"dotenv",
       check_dotenv,
       {"# keys\r\nexport A = b # c\nB=\"x\\\"\ny\" #\nC='z'\u00a0\nD\nE=\"open\n"}},
      {"sql_in_text",
       check_sql_in_text,
       {"Do not run:\n```sql\nDELETE FROM t -- '\n```\n```\nselect '```'\n```",
        "Use `UPDATE t SET a = 1`.\nWITH t(a) AS (SELECT $$;$$) SELECT [a];\nEND;\nWHERE "
        "a\nDone."}},
      {"conversation",
       check_conversation,
       {R"({"rowtalk_conversation":1,"databases":"a"})",
        R"({"role":"assistant","text":"é\n","calls":[{"id":"a","name":"q","arguments":"{}","defect":"d"}],"source":"s","state":"{}"})"}},
      {"rows",
       check_rows,
       {R"({"token":1,"columns":["a","a"],"rows":[[1.5,"=x\n\u001b|"],[null,{"blob":"AA=="}]]})"
        "\n"
        R"({"rows":[[[true,{}],{"cut":"é","bytes":9}]],"row_count":3,"truncated":false})",
        R"({"columns":["日本"],"rows":[[{"number":"-1e9"}],[false]],"row_count":2,"truncated":true})"}},
      {"charts",
       check_charts,
       {R"({"columns":["day","n","id"],"rows":[["2024-02-29 10:00:00.5+01",1.5,1],["2024-03",-2e9,2],[null,null,3]],"row_count":3,"truncated":false})",
        R"({"columns":["<a>","b","n"],"rows":[[1,"x",0.123456],[1,"日本",{"number":"1e150"}],[2,"x",7]],"row_count":3,"truncated":false})"}},
      {"markdown",
       check_markdown,
       {"# A *b* **c** `d` 2*3*4 &amp; [e](f) ![g](h)\n\n> 1. i\n>    - 日本\x1b[0m\n\n---\n",
        "| a | b |\n|--:|---|\n| 1.5 | \\| |\n\n```sql\nSELECT 1\tFROM t\n```\n"}},
      {"prompt",
       check_prompt,
       {"BEGIN; CREATE TRIGGER g BEGIN SELECT ('a;', $x$;$x$) FROM \"t\"; END; -- é\n/* [#1 🇳🇴"}},
  };
}

}  // namespace rowtalk::fuzz
