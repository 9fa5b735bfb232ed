#pragma once

#include "session.hpp"

namespace rowtalk::postgres {

/// As Engine::sample, once the role's right to the columns is settled. Long texts are cut short.
Sample sample_rows(Session& session, const Table& table, const std::vector<std::string>& columns,
                   int64_t most, RowSink& rows);

}  // namespace rowtalk::postgres
