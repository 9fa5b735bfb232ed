#pragma once

#include <optional>

#include "engines/engine.hpp"

namespace rowtalk::sqlite {

/// For a short SELECT with no params: the same statement with the integers that its WHERE compares
/// as params, so that a program's `id = 7`, `id = 8` and so on are compiled once. It has the same
/// rows, column names and plan. Nothing if there is no such integer.
std::optional<Statement> with_integers_bound(const Statement& statement);

}  // namespace rowtalk::sqlite
