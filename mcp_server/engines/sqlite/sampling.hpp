#pragma once

#include "engines/engine.hpp"
#include "schema.hpp"

namespace rowtalk::sqlite {

/// As Engine::sample. A large table is read in runs spread over its rowids, which also tell how
/// many rows it has, so the cost does not grow with its size.
Sample sample_rows(Schema& schema, const std::string& table,
                   const std::vector<std::string>& columns, int64_t most, RowSink& rows);

}  // namespace rowtalk::sqlite
