#include "completion.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "terminal/sql_text.hpp"

namespace rowtalk::commands {
namespace {

using Tables = std::vector<const Schema::Table*>;

constexpr std::string_view kSeparators = " \t\n,;()=<>+-*/|?!'";

std::string comparable(std::string_view name) {
  std::string folded = fold_case(name);
  std::erase(folded, '"');
  return folded;
}

terminal::Completions matching(std::string_view text, size_t start,
                               const std::vector<std::string>& words) {
  const std::string typed = comparable(text.substr(start));
  std::set<std::string> found;
  for (const std::string& word : words) {
    // A name with a control character could not be shown as it would be sent.
    if (comparable(word).starts_with(typed) && printable(word) == word) found.insert(word);
  }
  return {start, {found.begin(), found.end()}};
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(kSeparators), text.size());
    if (end > 0) words.push_back(comparable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  std::erase(words, "as");
  return words;
}

/// The tables among `words`; if `alias` is given, only those of that name or followed by it.
Tables tables_named(const Schema& schema, const std::vector<std::string>& words,
                    const std::string& alias) {
  std::set<std::string> names{alias};
  for (size_t i = 0; i < words.size(); ++i) {
    if (alias.empty() || (i + 1 < words.size() && words[i + 1] == alias)) names.insert(words[i]);
  }
  Tables tables;
  for (const Schema::Table& table : schema.tables) {
    if (names.contains(comparable(table.name))) tables.push_back(&table);
  }
  return tables;
}

}  // namespace

terminal::Completions complete_word(std::string_view text, const std::vector<std::string>& words) {
  return matching(text, text.find_last_of(" \n") + 1, words);
}

terminal::Completions complete_file(std::string_view text, size_t start,
                                    const std::filesystem::path& folder) {
  const std::string_view typed = text.substr(start);
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    // In the case that was typed, or Tab would turn a new name into another file's.
    if (name.starts_with(typed) && !(typed.empty() && name.starts_with('.')))
      names.push_back(entry->is_directory(error) ? name + '/' : name);
  }
  return matching(text, start, names);
}

terminal::Completions complete_name(std::string_view text, const Schema& schema, bool in_sql) {
  const bool in_quotes = in_sql && std::ranges::count(text, '"') % 2 == 1;
  size_t start =
      text.substr(0, in_quotes ? text.rfind('"') : text.size()).find_last_of(kSeparators) + 1;
  const std::string_view typed = text.substr(start);
  const std::vector<std::string> earlier = words_of(text.substr(0, start));
  std::vector<std::string> names;
  names.reserve(schema.tables.size());
  for (const Schema::Table& table : schema.tables) names.push_back(in_sql ? table.sql : table.name);
  const std::set<std::string> before_tables = {"from", "join", "into", "update", "table"};
  if (in_sql && !earlier.empty() && before_tables.contains(earlier.back()))
    return matching(text, start, names);

  const size_t dot = typed.rfind('.');
  const bool qualified = dot != std::string_view::npos;
  Tables tables = tables_named(schema, earlier, qualified ? comparable(typed.substr(0, dot)) : "");
  if (tables.empty() || (!in_sql && !qualified)) {
    tables.clear();
    for (const Schema::Table& table : schema.tables) tables.push_back(&table);
  }
  if (qualified) {
    names.clear();
    start += dot + 1;
  } else if (in_sql && !typed.empty()) {
    const bool lower = std::islower(static_cast<unsigned char>(typed[0])) != 0;
    for (const std::string_view keyword : terminal::sql_keywords()) {
      names.push_back(lower ? ascii_lower(keyword) : std::string(keyword));
    }
  }
  for (const Schema::Table* table : tables) {
    for (const Schema::Column& column : table->columns)
      names.push_back(in_sql ? column.sql : column.name);
  }
  return matching(text, start, names);
}

}  // namespace rowtalk::commands
