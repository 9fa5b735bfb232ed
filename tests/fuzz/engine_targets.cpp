#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "engines/format.hpp"
#include "engines/packing.hpp"
#include "mcp_server/changes/delta_codec.hpp"
#include "mcp_server/engines/postgres/literals.hpp"
#include "mcp_server/engines/postgres/parameters.hpp"
#include "mcp_server/engines/postgres/script.hpp"
#include "mcp_server/engines/postgres/write/texts.hpp"
#include "mcp_server/schema/dates.hpp"
#include "mcp_server/schema/index_file.hpp"
#include "mcp_server/schema/question.hpp"
#include "mcp_server/schema/words.hpp"
#include "mcp_server/tools/json_values.hpp"
#include "target.hpp"

namespace rowtalk::fuzz {
namespace {

using namespace std::string_view_literals;

std::string spelt(const std::vector<Token>& tokens) {
  std::string text;
  for (const Token& token : tokens) text.append(token.text) += "·";
  return text;
}

void check_sql_format(Text input) {
  for (const Lexis lexis : {Lexis::sqlite, Lexis::postgres}) {
    const std::vector<Token> tokens = tokenize(input, lexis);
    for (const Token& token : tokens) {
      require(!token.text.empty() && token.unquoted().size() <= token.text.size(), "it is a token");
    }
    comma_list(tokens, 0);
    for (const char mark : {'\'', '"'}) {
      const std::string quoted = enclose(input, mark);
      const std::vector<Token> one = tokenize(quoted, lexis);
      require(one.size() == 1 && one[0].unquoted() == input, "quoted text is one token");
    }
    const std::string formatted = format_sql(input, lexis);
    if (input.find("\xef\xbb\xbf") != Text::npos) continue;  // That counts as space.
    require_same(spelt(tokenize(formatted, lexis)), spelt(tokens), "formatting keeps the tokens");
    require_same(without_space(formatted), without_space(input), "formatting keeps the comments");
  }
}

/// The parse tree, without the places of its parts.
std::string meaning_of(const std::string& sql) {
  const postgres::ParseTree tree(sql);
  std::string meaning;
  for (const auto& statement : tree.statements()) {
    const auto node = statement["stmt"];
    for (size_t place = node.place(); place < node.end(); ++place) {
      meaning += fmt::format("{}={} ", node.at(place).key(), node.at(place).text());
    }
  }
  return meaning;
}

void check_postgres_sql(Text input) {
  const std::string numbered = postgres::number_marks(input);
  require_same(postgres::number_marks(numbered), numbered, "marks are numbered once");
  const auto commands = unless_refused([&] { return postgres::parse_script(input); });
  for (const postgres::Command& command : commands.value_or(std::vector<postgres::Command>())) {
    require(postgres::ParseTree(command.sql).statements().size() == 1,
            "a command is one statement");
  }
  const auto meaning = unless_refused([&] { return meaning_of(std::string(input)); });
  // Rowtalk takes a byte order mark for space, and the "?" of "a=?" for a param.
  if (!meaning || input.find("\xef\xbb\xbf") != Text::npos || input.find('?') != Text::npos) return;
  require_same(meaning_of(format_sql(input, Lexis::postgres)), *meaning,
               "PostgreSQL reads formatted SQL as it did before");
}

void check_postgres_literals(Text input) {
  postgres::texts_in(input);
  postgres::record_fields(input);
  postgres::records_in(input);
  postgres::numbers_in(input);

  const std::vector<Text> texts = split(input, '\n');
  std::string array = postgres::array_of(texts);
  require(std::ranges::equal(postgres::texts_in(array), texts), "an array reads back");
  array.front() = '(';
  array.back() = ')';
  const auto holds = [](const postgres::Element& field, Text text) { return field.text == text; };
  require(std::ranges::equal(postgres::record_fields(array), texts, holds), "a record reads back");

  const std::string constant = postgres::literal(input);
  const std::vector<Token> one = tokenize(constant, Lexis::postgres);
  require(one.size() == 1 && one[0].unquoted() == input, "a constant is one token");
}

std::string json_of(const Cell& cell, size_t max_bytes = SIZE_MAX) {
  std::string json;
  append_value_cut(json, cell, max_bytes, Decimals::tagged);
  return json;
}

/// Types that are not given a connection, and so take each part of an array or a record for text.
/// They use one only to learn.
const postgres::Types& unlearned_types() {
  static union Room {
    Room() : nothing() {}
    ~Room() {}
    char nothing;
    postgres::Connection connection;
  } room;
  static const postgres::Types kTypes(room.connection);
  return kTypes;
}

void check_postgres_values(Text input) {
  using Kind = postgres::Type::Kind;
  const postgres::Types& types = unlearned_types();
  require_same(postgres::bytea_in(postgres::bytea_text(input)), input, "bytea reads back");
  for (const postgres::Type& type :
       std::vector<postgres::Type>{{Kind::boolean},
                                   {Kind::integer},
                                   {Kind::real},
                                   {Kind::bytes},
                                   {Kind::array},
                                   {Kind::array, 0, ';'},
                                   {.kind = Kind::composite, .fields = {{"a", 0}, {"b", 0}}}}) {
    std::string scratch;
    const Cell read = types.decode(type, input, scratch);
    const std::string json = json_of(read);
    require(Json::accept(json), "a value is JSON");
    const auto sent = unless_refused([&] { return types.encode(type, read); });
    if (!sent || type.kind == Kind::boolean) continue;  // PostgreSQL answers "t" for our "true".
    require_same(json_of(types.decode(type, *sent, scratch)), json, "what was read can be written");
  }
  const auto given = unless_refused(
      [&] { return decode_value(parse_json(input), "x", Traits{.rich_values = true}); });
  if (!given || given->is_null()) return;
  const auto text = unless_refused([&] { return types.encode({Kind::json}, given->view()); });
  if (!text || given->type != ValueType::record) return;
  require(text->find('\0') == Text::npos, "a param is not cut short");
}

void check_values(Text input) {
  const auto json = unless_refused([&] { return parse_json(input); });
  if (!json) return;
  for (const Traits traits : {Traits{}, Traits{.rich_values = true}}) {
    const auto value = unless_refused([&] { return decode_value(*json, "x", traits); });
    if (!value) continue;
    require(is_safe_to_show(display(value->view(), 40)), "a value is safe to show");
    const std::string sent = json_of(value->view());
    const auto again = unless_refused([&] { return parse_json(sent); });
    if (!again && sent.size() > kMaxJsonDepth) continue;  // Its tags have made it too deep.
    require(again && decode_value(*again, "x", traits) == *value, "a value reads back: " + sent);
    require(Json::accept(json_of(value->view(), input.size() / 4)), "a cut value is JSON");
  }
}

void check_packing(Text input) {
  if (const auto cells = unless_refused([&] { return unpack(input); })) {
    std::string packed;
    for (const Cell& cell : *cells) pack(packed, cell);
    std::string again;
    for (const Cell& cell : unpack(packed)) pack(again, cell);
    require_same(again, packed, "packed values read back");
    for (const Cell& cell : *cells) {
      if (cell.type != ValueType::real || !std::isfinite(cell.real)) continue;
      const Json read = parse_json(json_of(cell));
      require(read.is_number_float() && read.get<double>() == cell.real, "a real reads back");
    }
  }
  if (const auto outline = unless_refused([&] { return decode_outline(input); })) {
    std::string stored;
    encode(stored, *outline);
    Text rest = stored;
    std::string again;
    encode(again, decode_outline(rest));
    require_same(again, stored, "an outline reads back");
  }
  if (const auto row = unless_refused([&] { return decode_row(input); })) {
    std::string stored;
    encode(stored, *row);
    Text rest = stored;
    const RowDelta again = decode_row(rest);
    require(rest.empty() && again.table == row->table && again.before == row->before &&
                again.after == row->after,
            "a row reads back");
  }
}

/// The input is what follows the first line, whose checksum no fuzzer would find.
void check_index_file(Text input) {
  static const TemporaryFolder kFolder;
  const std::filesystem::path file = kFolder.path() / "index";
  const auto saved = [&](const std::vector<IndexedTable>& tables) {
    save_index(file, "1", tables);
    std::ifstream stream(file);
    return std::string(std::istreambuf_iterator<char>(stream), {});
  };
  const auto loaded = [&](Text bytes) {
    write_private_file(file, bytes);
    return load_index(file, "1");
  };
  const std::string sound = saved({{.name = "t"}});
  const auto with_header = [&](Text body) {
    return fmt::format("{} {:016x}\n{}", sound.substr(0, sound.rfind(' ', sound.find('\n'))),
                       std::hash<Text>()(body), body);
  };
  require_same(with_header(sound.substr(sound.find('\n') + 1)), sound, "this is how files start");

  std::string stored = saved(loaded(with_header(input)));
  require(load_index(file, "2").empty(), "the index of another schema is not used");
  require_same(saved(loaded(stored)), stored, "an index reads back");
  stored[std::hash<Text>()(input) % stored.size()] ^= 1;
  require(loaded(stored).empty(), "a damaged index is not used");
}

void check_words(Text input) {
  for (const Text word : split_words(input)) {
    require(!word.empty() && (!is_utf8(input) || is_utf8(word)), "a word splits no character");
    require(is_typo(word, input) == is_typo(input, word), "a typo goes both ways");
  }
  name_stems(input);
  const double share = Question(input).overlap(search_key(input)).share();
  require(share >= 0 && share <= 1, "a share is from 0 to 1");
  require(is_safe_to_show(describe_dates(split(input, '\n'))), "dates are safe to show");
}

}  // namespace

Targets engine_targets() {
  const std::vector<Text> sql = {
      "with t as (select a,b from \"u\" where x>=-1.5e-3 and y between 1 and 2 -- why\n) select "
      "case when a<>b then 'it''s' end, j->>'k' from t left join v on a=b /* c */ order by 1;",
      "select E'a\\'b'\n'c', $x$ ; $x$, a::int[], U&'d', x'00', j @> k, f(a:=1, b=>2) /* /* */ */",
      "create temp table t([a] int, `b` text); create trigger g after insert on t begin delete "
      "from t; end; insert into t values (?,:a,$1) on conflict do update set a=1 returning *",
      "do $$ declare n int := 1; begin if n > 0 then update t set a = f(n); end if; for r in "
      "select 1 loop perform g(); end loop; return; end $$",
      "begin; create function f() returns int language sql as 'select 1'; explain analyze delete "
      "from s.t where a = ?; commit"};
  return {
      {"sql_format", check_sql_format, sql},
      {"postgres_sql", check_postgres_sql, sql},
      {"postgres_literals",
       check_postgres_literals,
       {R"({{1,NULL},{"a\"b","c\\"}})", "<r>(1,,\"a\"\"&amp;&#x0d;\",\"(0,1)\")</r>\n<r>()</r>"}},
      {"postgres_values",
       check_postgres_values,
       {R"({{1,NULL},{"a\"b","c\\";""}})", R"x((,"a""b"))x", "\\x00ff", "-1.5e-300", "-Infinity",
        R"({"a":[1.5,null,"\u0000",{"number":"1e400"}]})"}},
      {"values",
       check_values,
       {R"({"number":"-9007199254740993"})", R"({"number":"1.5e-7"})", R"({"blob":"AP8="})",
        R"([0.25,true,null,"é",{"a":{"bad_text":"/w=="}},{"record":{"cut":1,"bytes":2}}])"}},
      {"packing",
       check_packing,
       {"\0\1\x81\1\2\x80\x80\x80\x80\x80\x80\x80\xf8\x3f\3\2hi\7\2\5\1"sv,
        "\1\1\4\1t\1\0\1\0\4\0\1\1\4\1a\1\1\1\0\1\0\1\0\1\0\1\0\1\0\1\0\1\1\4\1k\1\2\1\0\4\0"sv}},
      {"index_file",
       check_index_file,
       {"\1\1\4\1t\1\1\4\1k\4\1k\1\0\1\0\1\1\4\0\4\1v\4\1s\1\1\4\1k\4\0\4\0\1\1"sv}},
      {"words",
       check_words,
       {"Which InvoiceLines' cafés sold 3 東京 categories?", "2021-01-31T10:00:00.5Z\n2025-12-22"}},
  };
}

}  // namespace rowtalk::fuzz
