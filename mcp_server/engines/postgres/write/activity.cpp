#include "activity.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engines/catalog.hpp"

namespace rowtalk::postgres {
namespace {

constexpr const char* kCounts = R"(
SELECT * FROM (
  SELECT oid, pg_stat_get_xact_tuples_inserted(oid) AS inserted,
         pg_stat_get_xact_tuples_updated(oid) AS updated,
         pg_stat_get_xact_tuples_deleted(oid) AS deleted
  FROM pg_class WHERE relkind IN ('r', 'm') AND relpersistence <> 't') counts
WHERE inserted + updated + deleted > 0)";

constexpr const char* kDetails = R"(
SELECT w.*, nspname, relname, relkind, root,
       has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'),
       row_security_active(c.oid), has_table_privilege(root, 'SELECT'), row_security_active(root)
FROM ({} UNION ALL
      SELECT DISTINCT relation, 0, 0, 0 FROM pg_locks JOIN pg_foreign_table ON ftrelid = relation
      WHERE pid = pg_backend_pid() AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')) w
JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace,
     coalesce(pg_partition_root(c.oid)::oid, c.oid) root
ORDER BY w.oid)";

/// What the transaction has used that is new, rewritten or wider than in its snapshot. The two
/// functions see the latest definitions.
constexpr const char* kOvertaken = R"(
SELECT relation FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
WHERE pid = pg_backend_pid() AND relation >= 16384 AND mode <> 'SIReadLock'
  AND (pg_relation_filenode(relation) IS DISTINCT FROM nullif(relfilenode, 0)
       OR has_column_privilege(relation, (relnatts + 1)::int2, 'SELECT') IS NOT NULL))";

Oid oid_in(const Texts& row, size_t field) { return static_cast<Oid>(row.number(field)); }
Counts counts_in(const Texts& row) { return {row.number(1), row.number(2), row.number(3)}; }

}  // namespace

ActivityMeter::ActivityMeter(Transaction& transaction) : transaction_(transaction) {
  for (const Texts& row : transaction.query_often(kCounts)) start_[oid_in(row, 0)] = counts_in(row);
}

Activity ActivityMeter::since_start() const {
  if (!transaction_.query_often(kOvertaken).empty()) throw Overtaken();
  Activity activity;
  for (const Texts& row : transaction_.query_often(fmt::format(kDetails, kCounts))) {
    const Oid oid = oid_in(row, 0);
    if (row.text(6) == "f") {
      activity.foreign_tables.push_back(transaction_.table_name(row.text(4), row.text(5)));
      continue;
    }
    Counts events = counts_in(row);
    if (const auto start = start_.find(oid); start != start_.end()) {
      for (const auto member : {&Counts::inserted, &Counts::updated, &Counts::deleted}) {
        events.*member = std::max<int64_t>(events.*member - start->second.*member, 0);
      }
    }
    if (events.total() == 0) continue;
    if (oid < kFirstUserOid) {
      activity.catalogs.push_back(row.text(5));
      continue;
    }
    activity.heaps.push_back({oid, oid_in(row, 7),
                              quote_name(row.text(4)) + '.' + quote_name(row.text(5)), events,
                              row.flag(8), row.flag(9), row.flag(10), row.flag(11)});
  }
  return activity;
}

}  // namespace rowtalk::postgres
