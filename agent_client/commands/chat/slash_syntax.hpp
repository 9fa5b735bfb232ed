#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// How the commands that begin with a slash are written.
namespace rowtalk::commands {

/// Whether `text` is meant as one, known or not. A path such as /tmp/x is not.
bool is_slash_command(std::string_view text);

/// Respells a command that is typed out of habit, as psql's \dt, sqlite3's .tables or a bare
/// "exit", with a slash. Other text stays as it is.
std::string with_usual_command(std::string_view text);

/// Whether it is one of the ways to leave.
bool asks_to_leave(std::string_view text);

/// What follows /sql, if `text` is that command.
std::optional<std::string_view> sql_after_slash(std::string_view text);

/// The first word, in lower case.
std::string name_in(std::string_view text);

/// What follows that.
std::string_view rest_of(std::string_view text);

/// Split at spaces, but for those in quotes.
std::vector<std::string> words_in(std::string_view text);

/// For a command with one argument, which then needs no quotes.
std::string unquoted(std::string_view text);

}  // namespace rowtalk::commands
