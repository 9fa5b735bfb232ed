#include "agent/sql_in_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>
#include <utility>

#include "base/text.hpp"

namespace rowtalk::agent {
namespace {

using Text = std::string_view;

constexpr Text kFence = "```";

/// std::regex recurses for each byte that it matches, so it is shown only this many.
constexpr size_t kMaxMatchedBytes = 1000;

std::regex pattern(const char* text) { return std::regex(text, std::regex::icase); }

bool begins_with(Text text, const std::regex& start) {
  text = text.substr(0, kMaxMatchedBytes);
  return std::regex_search(text.begin(), text.end(), start, std::regex_constants::match_continuous);
}

bool is_upper(char byte) { return std::isupper(static_cast<unsigned char>(byte)) != 0; }
bool is_letter(char byte) { return std::isalpha(static_cast<unsigned char>(byte)) != 0; }
Text first_line(Text text) { return trim(text.substr(0, text.find('\n'))); }

/// By more than the first word, since "With" and "Update" begin sentences too.
bool begins_statement(Text text) {
  static const std::regex start = pattern(
      R"(select\b(?!`|\s+(statement|query|clause)\b)|values\s*\(|begin(\s+\w+){0,2}\s*;|)"
      R"(with\s+(recursive\s+)?("[^"]*"|[^\s(]+)\s*(\([^)]*\)\s*)?as\s*(not\s+)?(materialized\s*)?\(|)"
      R"((insert(\s+or\s+\w+)?|replace|merge)\s+into\s|delete\s+from\s|)"
      R"(update\s+(or\s+\w+\s+)?("[^"]*"|`[^`]*`|\[[^\]]*\]|\S+)(\s+as)?(\s+\w+)?\s+set\s|)"
      R"((create|alter|drop)\s+((or\s+replace|temp|temporary|unique|virtual)\s+)*)"
      R"((table|view|index|trigger)\s)");
  return begins_with(text, start);
}

/// The length of the literal, quoted name or comment that `sql` starts with. 1 if it is none.
size_t token_length(Text sql) {
  constexpr std::array<std::pair<Text, Text>, 6> kPairs = {
      {{"'", "'"}, {"\"", "\""}, {"[", "]"}, {"$$", "$$"}, {"/*", "*/"}, {"--", "\n"}}};
  for (const auto& [open, close] : kPairs) {
    if (!sql.starts_with(open)) continue;
    const size_t end = sql.find(close, open.size());
    if (end != Text::npos) return close == "\n" ? end : end + close.size();
  }
  return 1;
}

/// `sql` up to the first place, outside literals and comments, where `ends(before, rest)` holds.
Text take_until(Text sql, const auto& ends) {
  size_t at = 0;
  while (at < sql.size() && !ends(sql.substr(0, at), sql.substr(at))) {
    at += token_length(sql.substr(at));
  }
  return sql.substr(0, at);
}

std::vector<Text> fenced_blocks(Text text) {
  static const std::regex sql_label = pattern(R"((\w*sql\w*|postgres|duckdb)\s)");
  std::vector<Text> blocks;
  for (size_t at = 0; (at = text.find(kFence)) != Text::npos;) {
    text.remove_prefix(std::min(text.find_first_not_of('`', at), text.size()));
    const bool labelled = begins_with(text, sql_label);
    if (labelled) text.remove_prefix(text.find_first_of(" \t\r\n\f\v"));
    const auto at_fence = [](Text /*before*/, Text rest) { return rest.starts_with(kFence); };
    const Text code = trim(text);
    const bool is_sql = labelled || begins_statement(code) || code.starts_with("--");
    const Text block = is_sql ? take_until(text, at_fence) : text.substr(0, text.find(kFence));
    if (is_sql && !trim(block).empty() && std::ranges::count(blocks, trim(block)) == 0) {
      blocks.push_back(trim(block));
    }
    text.remove_prefix(std::min(text.find_first_not_of('`', block.size()), text.size()));
  }
  return blocks;
}

/// Whether `line` announces SQL, as "SELECT the user's name with:" does. One that ends in a literal
/// does not.
bool is_lead_in(Text line) {
  bool in_literal = false;
  for (size_t at = 1; at < line.size(); ++at) {
    if (line[at] == '\'') in_literal = !in_literal && !is_letter(line[at - 1]);
  }
  return line.ends_with(':') && !in_literal;
}

/// Where the first statement in prose begins: at a keyword in capitals, or one that is set apart.
size_t start_of_statement(Text text) {
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (!is_letter(text[at]) || (at > 0 && is_letter(text[at - 1]))) continue;
    const size_t before = text.substr(0, at).find_last_not_of(" \t");
    const bool set_apart = before == Text::npos || Text("\n:`").find(text[before]) != Text::npos;
    const Text rest = text.substr(at);
    if ((set_apart || is_upper(text[at + 1])) && begins_statement(rest) &&
        !is_lead_in(first_line(rest))) {
      return at;
    }
  }
  return Text::npos;
}

bool is_sentence(Text line) {
  static const std::regex clause = pattern(R"((where|and|or|limit)\b)");
  return line.size() > 1 && is_upper(line[0]) && !is_upper(line[1]) &&
         Text(".:!").find(line.back()) != Text::npos && line.find(';') == Text::npos &&
         !begins_with(line, clause);
}

/// Whether what follows a semicolon is more SQL: a statement, a comment or the end of a trigger.
bool goes_on(Text rest) {
  static const std::regex other = pattern(R"(--|/\*|(end|commit)\s*(;|$))");
  return begins_with(rest, other) || (begins_statement(rest) && !is_sentence(first_line(rest)));
}

/// Where a later piece of SQL begins: on a line of its own, or in backticks unless it only quotes a
/// part of `earlier`. A stray clause counts too, since `earlier` may be incomplete without it.
size_t start_of_another(Text text, Text earlier) {
  static const std::regex clause(R"((WHERE|AND|OR|LIMIT)\s)");
  for (size_t at = 0; (at = text.find_first_of("\n`", at)) != Text::npos;) {
    const bool in_backticks = text[at] == '`';
    const Text rest = text.substr(++at);
    const Text line = first_line(rest);
    if (in_backticks) {
      if (begins_statement(rest) && earlier.find(rest.substr(0, rest.find('`'))) == Text::npos)
        return at;
    } else if (line.size() > 1 && is_upper(line[1]) && !line.ends_with('.') &&
               (begins_statement(trim(rest)) || begins_with(line, clause))) {
      return at;
    }
  }
  return Text::npos;
}

std::vector<Text> statements_in_prose(Text text) {
  std::vector<Text> pieces;
  for (size_t start = start_of_statement(text); start != Text::npos;
       start = start_of_another(text, pieces.back())) {
    const bool in_backticks = text.substr(0, start).ends_with('`');
    const Text taken = take_until(text.substr(start), [&](Text before, Text rest) {
      if (in_backticks) return rest.starts_with('`');
      if (before.ends_with(';')) return !goes_on(trim(rest));
      return before.ends_with('\n') && is_sentence(first_line(rest));
    });
    text.remove_prefix(start + taken.size());
    Text& sql = pieces.emplace_back(trim(taken));
    if (sql.ends_with('.')) sql.remove_suffix(1);
  }
  return pieces;
}

}  // namespace

bool disowns_sql(Text lead_in) {
  static const std::regex refusal = pattern(
      R"(\b(cannot|can't|unable to|impossible to)\s+(be\s+)?answer|\b(do not|don't|never)\s+(run|use|execute)\W*$)");
  lead_in = lead_in.substr(lead_in.size() - std::min(lead_in.size(), kMaxMatchedBytes));
  return std::regex_search(lead_in.begin(), lead_in.end(), refusal);
}

std::vector<Text> sql_in_text(Text text) {
  const std::vector<Text> blocks = fenced_blocks(text);
  return blocks.empty() ? statements_in_prose(text) : blocks;
}

}  // namespace rowtalk::agent
