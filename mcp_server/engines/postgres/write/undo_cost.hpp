#pragma once

#include <string>

#include "changes.hpp"

namespace rowtalk::postgres {

/// A clause, if to undo `changes` would take too long to be tried. For each row that is deleted,
/// PostgreSQL reads the whole of every table that refers to it and has no index to look in, so a
/// quick insert can have an undo that takes hours.
std::string why_undo_is_too_slow(Transaction& transaction, Layouts& layouts,
                                 const Changes& changes);

}  // namespace rowtalk::postgres
