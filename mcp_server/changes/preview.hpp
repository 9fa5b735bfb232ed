#pragma once

#include <string>
#include <string_view>

#include "changes/summary.hpp"

/// A Summary, after `add_context`, in words. Stored text in them is quoted and made printable, so
/// that a row can neither pose as a line of the preview nor move the cursor.
namespace rowtalk {

/// One sentence: "This deletes 99 of 100 rows in people, and 240 of 300 in orders by cascade."
std::string headline(const Summary& summary);

/// What a person approves: the headline, `action` (the SQL), a few rows as lines that start with
/// "- " for old and "+ " for new, and whether it can be undone.
std::string preview_text(const Summary& summary, std::string_view action);

}  // namespace rowtalk
