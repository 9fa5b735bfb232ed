#pragma once

#include <memory>

#include "session.hpp"

/// As the members of Engine with the same names.
namespace rowtalk::postgres {

int64_t count_rows(Session& session, const std::string& table, int64_t at_most);
std::unique_ptr<Trial> attempt(Session& session, const Write& write, RowSink& rows);
std::unique_ptr<Trial> attempt(Session& session, const Delta& delta);
Fate fate(Session& session, const std::string& receipt);

}  // namespace rowtalk::postgres
