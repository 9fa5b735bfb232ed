#include "undo_cost.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace rowtalk::postgres {
namespace {

constexpr int64_t kMaxPagesRead = 4'000'000;  // About ten seconds' work.
constexpr int64_t kFewRows = 30;              // So that a small change costs no further query.

/// The foreign keys to a table that no index serves, with the pages of their tables, largest first.
constexpr const char* kUnindexed = R"(
SELECT conname, relname, pg_relation_size(conrelid) / current_setting('block_size')::int
FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
WHERE contype = 'f' AND confrelid = $1 AND NOT EXISTS (
  SELECT FROM pg_index WHERE indrelid = conrelid AND indisvalid AND indkey[0] = ANY (conkey))
ORDER BY 3 DESC, 1)";

}  // namespace

std::string why_undo_is_too_slow(Transaction& transaction, Layouts& layouts,
                                 const Changes& changes) {
  int64_t pages = 0;
  for (const auto& [table, rows] : changes) {
    const int64_t inserted =
        std::ranges::count_if(rows, [](const RowChange& row) { return row.before.empty(); });
    if (inserted <= kFewRows) continue;
    const std::vector<Texts> keys = transaction.query(kUnindexed, {std::to_string(table)});
    for (const Texts& key : keys) pages += inserted * key.number(2);
    if (pages <= kMaxPagesRead) continue;
    return fmt::format(
        "for each new row of {}, PostgreSQL would read all of {}, which has no index for its "
        "foreign key {}",
        layouts.of(table).name, keys[0].text(1), keys[0].text(0));
  }
  return {};
}

}  // namespace rowtalk::postgres
