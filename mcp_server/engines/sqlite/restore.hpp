#pragma once

#include <memory>

#include "connection.hpp"
#include "engines/engine.hpp"

namespace rowtalk::sqlite {

/// Applies `delta`, as Engine::attempt describes. `connection` must be new: one that has used a
/// full-text index keeps part of it in memory, and would call the restored index corrupt.
/// A conflict gives the key of the row, or SQLite's own words, only if `may_show_keys`.
std::unique_ptr<Trial> restore(std::unique_ptr<Connection> connection, const Delta& delta,
                               bool may_show_keys);

/// Notes in `side`, whose state `connection` sees, a digest of the list of segments of each FTS3 or
/// FTS4 index that `outline` writes. Later work need not touch the same rows of that list, but to
/// take a segment from under a later one would damage the index.
void note_segments(Connection& connection, const Outline& outline, Side& side);

}  // namespace rowtalk::sqlite
