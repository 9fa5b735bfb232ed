#pragma once

#include <string_view>
#include <vector>

namespace rowtalk::agent {

/// The pieces of SQL in a model's reply, as written: its fenced blocks, or if it has none, the
/// statements in its prose. Where their end is in doubt, too much is taken and left for the
/// database to refuse, because a DELETE that has lost its WHERE is still valid.
std::vector<std::string_view> sql_in_text(std::string_view text);

/// Whether the words before a piece of SQL say that it is not the answer: that the question cannot
/// be answered, or that the SQL is not to be run.
bool disowns_sql(std::string_view lead_in);

}  // namespace rowtalk::agent
