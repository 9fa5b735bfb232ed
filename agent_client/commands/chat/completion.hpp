#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "schema.hpp"
#include "terminal/line_editor.hpp"

namespace rowtalk::commands {

/// Those of `words` that the last word of `text` begins, in any case.
terminal::Completions complete_word(std::string_view text, const std::vector<std::string>& words);

/// What is in `folder` and begins with `text` from `start` on. A folder's name ends in a slash.
terminal::Completions complete_file(std::string_view text, size_t start,
                                    const std::filesystem::path& folder);

/// The tables and columns that could end `text`, and in SQL the keywords too. After FROM and the
/// like they are tables, and after a table's name or alias and a dot, its columns.
terminal::Completions complete_name(std::string_view text, const Schema& schema, bool in_sql);

}  // namespace rowtalk::commands
