#pragma once

#include <set>
#include <string>
#include <string_view>

#include "connection.hpp"
#include "engines/catalog.hpp"

namespace rowtalk::sqlite {

/// What `error` says is missing, without any qualifier; "" if it is not that kind of error.
std::string missing_table(const SqliteError& error);

/// Adds the fix to an error in `sql`: the nearest real names, or the foreign keys at stake in the
/// `written` tables. It names only what `catalog` shows, and throws `denied` for what that hides.
Error explain(const SqliteError& error, std::string_view sql, Catalog& catalog,
              const std::set<std::string>& written = {});

}  // namespace rowtalk::sqlite
