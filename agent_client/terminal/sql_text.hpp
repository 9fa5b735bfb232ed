#pragma once

#include <string_view>
#include <vector>

#include "terminal/styled.hpp"

/// What a prompt needs to know of SQL, in any dialect. Nothing here decides what may run.
namespace rowtalk::terminal {

/// All of `sql`, coloured. A line that is wider than `width` is broken before its clauses.
Lines highlight_sql(std::string_view sql, size_t width);

/// Whether `text` begins as a statement may, and not as "Explain this: …" does.
bool starts_like_sql(std::string_view text);

/// Whether its first words are ones that a request in English is unlikely to have.
bool reads_as_sql(std::string_view text);

/// Whether it begins as no request would, even in lower case: "select *", "update t set a =", or
/// "delete from t" with no more.
bool is_plainly_sql(std::string_view text);

enum class SqlEnd {
  open,       ///< In a quote, a comment, brackets, a trigger or a transaction, or after a comma.
  bare,       ///< It could be whole.
  semicolon,  ///< Its last statement is closed.
};

SqlEnd end_of_sql(std::string_view sql);

/// The statements, without their semicolons. Those with only comments are left out.
std::vector<std::string_view> split_sql(std::string_view sql);

/// The keywords that are coloured and completed, in capitals.
const std::vector<std::string_view>& sql_keywords();

}  // namespace rowtalk::terminal
