#pragma once

#include <memory>

#include "statements.hpp"

namespace rowtalk::postgres {

/// Each makes one try at what the Engine::attempt with the same purpose does.
std::unique_ptr<Trial> try_write(Session& session, Statements& statements, RowSink& rows);
std::unique_ptr<Trial> try_delta(Session& session, const Delta& delta);

}  // namespace rowtalk::postgres
