#pragma once

#include <deque>
#include <string>

#include "restore.hpp"

/// A stamp is a date or time, such as `updated_at`, that a trigger sets whatever it is told. No
/// account can put one back without locking the table, and it should not cost the undo of the rest.
/// Other types do not count: a trigger that hashes a password would hash the old hash.
namespace rowtalk::postgres {

/// Finds the rows for which `tried` set only times, and `rest` would set the same ones again.
/// `restored` then wants those as they are. Returns whether there were any.
bool accept_stamps(const Changes& tried, const Changes& rest, Layouts& layouts, Restored& restored);

/// Where a row differs from what `wanted` expects in stamps alone, as after the undo of a later
/// change, expects it as it is. New images go into `images`.
void allow_for_stamps(Transaction& transaction, Layouts& layouts, Changes& wanted,
                      std::deque<std::string>& images);

}  // namespace rowtalk::postgres
