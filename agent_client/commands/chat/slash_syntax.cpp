#include "slash_syntax.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace rowtalk::commands {

bool is_slash_command(std::string_view text) {
  return text.starts_with('/') &&
         std::ranges::all_of(name_in(text).substr(1), [](unsigned char byte) {
           return std::isalpha(byte) != 0 || byte == '?';
         });
}

std::string with_usual_command(std::string_view text) {
  std::string word = ascii_lower(text.substr(0, text.size() - (text.ends_with(';') ? 1 : 0)));
  if (word == "exit" || word == "quit" || word == "help" || word == "?") return '/' + word;
  word = name_in(word);
  if (word.size() < 2 || (word[0] != '\\' && word[0] != '.')) return std::string(text);
  if (word.ends_with('+')) word.pop_back();
  const std::string rest(rest_of(text));
  if (word == "\\q") return "/exit";
  if (word == "\\dt" || (word == "\\d" && rest.empty())) return "/tables " + rest;
  if (word == "\\d") return "/schema " + rest;
  word[0] = '/';
  return is_slash_command(word) ? word + ' ' + rest : std::string(text);
}

bool asks_to_leave(std::string_view text) {
  const std::string name = name_in(text);
  return name == "/exit" || name == "/quit";
}

std::optional<std::string_view> sql_after_slash(std::string_view text) {
  return name_in(text) == "/sql" ? std::optional(rest_of(text)) : std::nullopt;
}

std::string name_in(std::string_view text) {
  return ascii_lower(text.substr(0, text.find_first_of(" \t\n")));
}

std::string_view rest_of(std::string_view text) { return trim(text.substr(name_in(text).size())); }

std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words;
  while (!(text = trim(text)).empty()) {
    const bool quoted =
        (text[0] == '"' || text[0] == '\'') && text.find(text[0], 1) != std::string_view::npos;
    const size_t end =
        std::min(quoted ? text.find(text[0], 1) : text.find_first_of(" \t\n"), text.size());
    words.emplace_back(quoted ? text.substr(1, end - 1) : text.substr(0, end));
    text.remove_prefix(quoted ? end + 1 : end);
  }
  return words;
}

std::string unquoted(std::string_view text) {
  const std::vector<std::string> words = words_in(text);
  return words.size() == 1 ? words[0] : std::string(text);
}

}  // namespace rowtalk::commands
