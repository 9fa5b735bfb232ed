#include "schema_change.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.hpp"
#include "engines/catalog.hpp"

namespace rowtalk::postgres {
namespace {

using Verb = SchemaNote::Verb;

constexpr const char* kColumns = "id, kind, o.oid, owner, nspname, name, member, shape, file";

/// It reads the system tables themselves: functions such as pg_get_indexdef ignore the snapshot.
/// The key of a table is "r" and its oid.
constexpr const char* kObjects = R"((
SELECT 'r' || c.oid AS id,
       CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'S' THEN 'sequence'
         WHEN 'f' THEN 'foreign table' WHEN 'c' THEN 'type' WHEN 'i' THEN 'index'
         WHEN 'I' THEN 'index' ELSE 'table' END AS kind, c.oid,
       coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = c.oid),
                (SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid AND relispartition),
                (SELECT refobjid FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid
                   AND refclassid = c.tableoid AND relkind = 'S' LIMIT 1), 0) AS owner,
       relnamespace AS schema, relname::text AS name, '' AS member,
       concat(relrowsecurity, relforcerowsecurity, relpersistence, reloptions, relispartition,
              relowner, relacl, CASE relkind WHEN 'S' THEN relfilenode END,
              (SELECT r.xmin FROM pg_rewrite r WHERE ev_class = c.oid AND ev_type = '1')) AS shape,
       relfilenode AS file
FROM pg_class c WHERE relkind <> 't' AND relpersistence <> 't' AND NOT EXISTS (
  SELECT FROM pg_constraint WHERE conindid = c.oid AND contype IN ('p', 'u', 'x'))
UNION ALL
SELECT m.id, m.kind, c.oid, c.oid, relnamespace, relname, m.name, m.shape, 0 FROM (
  SELECT 'a' || attrelid || ' ' || attnum AS id, 'column' AS kind, attrelid AS owner,
         attname AS name,
         concat_ws(' ', atttypid, atttypmod, attnotnull, attidentity, attgenerated, d.oid) AS shape
  FROM pg_attribute LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
  WHERE attrelid >= 16384 AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT 'c' || oid, 'constraint', conrelid, conname, concat(convalidated, condeferrable)
  FROM pg_constraint WHERE conparentid = 0 AND contype <> 'n'
  UNION ALL SELECT 't' || oid, 'trigger', tgrelid, tgname, concat(tgenabled, tgfoid, tgtype)
  FROM pg_trigger WHERE NOT tgisinternal
  UNION ALL SELECT 'p' || oid, 'policy', polrelid, polname, xmin::text FROM pg_policy
  UNION ALL SELECT 'w' || oid, 'rule', ev_class, rulename, xmin::text FROM pg_rewrite
  WHERE ev_type <> '1'
) m JOIN pg_class c ON c.oid = m.owner
WHERE relpersistence <> 't'
  AND (m.kind <> 'column' OR relkind IN ('r', 'p', 'f', 'c') AND NOT relispartition)
UNION ALL
SELECT 'f' || oid, 'function', oid, 0, pronamespace, proname, '', xmin::text, 0 FROM pg_proc
UNION ALL
SELECT 'y' || oid, 'type', oid, 0, typnamespace, typname, '',
       (SELECT string_agg(enumlabel, ' ' ORDER BY enumsortorder) FROM pg_enum
        WHERE enumtypid = t.oid), 0
FROM pg_type t WHERE typtype IN ('e', 'd', 'r')
UNION ALL
SELECT 'n' || oid, 'schema', oid, 0, 0, nspname, '', '', 0 FROM pg_namespace WHERE nspname !~ '^pg_'
) o LEFT JOIN pg_namespace n ON n.oid = schema
WHERE o.oid >= 16384 AND coalesce(nspname, '') !~ '^pg_')";

std::string key_of(Oid table) { return fmt::format("r{}", table); }

std::string in_words(std::optional<int64_t> rows) {
  return rows ? count_of(*rows, "row") : "rows unknown";
}

}  // namespace

Sizes sizes_of(Transaction& transaction, const TableNames& tables) {
  Sizes sizes;
  for (const auto& [oid, name] : tables) {
    Savepoint savepoint(transaction);
    try {
      // An heir's rows are its own, while a partition's are its parent's too.
      const Texts row = transaction.query(
          fmt::format("SELECT row_security_active({0}), count(*) FROM {1} WHERE tableoid = {0} OR "
                      "(SELECT relkind = 'p' FROM pg_class WHERE oid = {0})",
                      oid, name))[0];
      sizes[oid] = row.flag(0) ? std::nullopt : std::optional(row.number(1));
    } catch (const ServerError& error) {
      if (!is_refusal(error)) throw;
      sizes[oid] = std::nullopt;
    }
    savepoint.roll_back();
  }
  return sizes;
}

SchemaChange::SchemaChange(Transaction& transaction, const Past& past)
    : transaction_(transaction),
      before_(objects_in(past.select(kColumns, kObjects))),
      after_(objects_in(transaction.query(fmt::format("SELECT {} FROM {}", kColumns, kObjects)))) {}

SchemaChange::Objects SchemaChange::objects_in(const std::vector<Texts>& rows) const {
  Objects objects;
  for (const Texts& row : rows) {
    std::string name = row[4] ? transaction_.table_name(row.text(4), row.text(5)) : row.text(5);
    if (!row.text(6).empty()) name += '.' + row.text(6);
    objects[row.text(0)] = {row.text(1),
                            static_cast<Oid>(row.number(2)),
                            static_cast<Oid>(row.number(3)),
                            std::move(name),
                            quote_name(row[4].value_or("")) + '.' + quote_name(row.text(5)),
                            row[7].value_or(""),
                            row.text(8)};
  }
  return objects;
}

TableNames SchemaChange::replaced() const {
  TableNames tables;
  for (const auto& [key, old] : before_) {
    const auto now = after_.find(key);
    if (old.has_rows() && (now == after_.end() || now->second.file != old.file)) {
      tables[old.oid] = old.sql_name;
    }
  }
  return tables;
}

std::optional<int64_t> SchemaChange::size_now(Oid table) const {
  return sizes_of(transaction_, {{table, after_.at(key_of(table)).sql_name}}).at(table);
}

std::vector<SchemaNote> SchemaChange::notes(const Sizes& sizes) const {
  // What belongs to a table that comes or goes is not told of.
  const auto is_alone = [](const Object& object, const Objects& other) {
    return object.owner == 0 || other.contains(key_of(object.owner));
  };
  std::multimap<std::string, const Object*> created;
  for (const auto& [key, now] : after_) {
    if (before_.contains(key) || !(is_alone(now, before_))) continue;
    created.emplace(now.kind + ' ' + now.name, &now);
  }
  std::vector<SchemaNote> notes;
  for (const auto& [key, old] : before_) {
    const std::string title = old.kind + ' ' + old.name;
    if (const auto found = after_.find(key); found != after_.end()) {
      const Object& now = found->second;
      const bool moves_with_owner =
          old.owner != 0 && !old.has_rows() && after_.contains(key_of(old.owner)) &&
          before_.contains(key_of(old.owner)) &&
          before_.at(key_of(old.owner)).name != after_.at(key_of(old.owner)).name;
      if (now.name != old.name && !moves_with_owner) {
        notes.push_back({Verb::rename, fmt::format("{} to {}", title, now.name)});
      }
      if (now.shape != old.shape) {
        notes.push_back({Verb::redefine, now.kind + ' ' + now.name});
      } else if (old.kind == "materialized view" && now.file != old.file) {
        notes.push_back({Verb::refresh, title});
      }
    } else if (!is_alone(old, after_)) {
      continue;
    } else if (old.has_rows() || old.kind == "column") {
      const auto known = sizes.find(old.oid);
      const auto rows = known != sizes.end() ? known->second : size_now(old.oid);
      notes.push_back({Verb::drop, fmt::format("{} ({})", title, in_words(rows))});
    } else {
      notes.push_back({created.erase(title) == 0 ? Verb::drop : Verb::redefine, title});
    }
  }
  for (const auto& [title, now] : created) {
    notes.push_back(
        {now->kind == "column" || now->kind == "constraint" ? Verb::add : Verb::create,
         now->has_rows() ? fmt::format("{} ({})", title, in_words(size_now(now->oid))) : title});
  }
  // Not by oid, which differs between a preview and its commit.
  std::ranges::sort(notes, {}, [](const SchemaNote& note) {
    return std::tuple(note.verb != Verb::drop, note.verb, std::string_view(note.object));
  });
  return notes;
}

Sizes SchemaChange::truncated(const Sizes& sizes, const Activity& activity) const {
  Sizes deleted;
  for (const auto& [oid, name] : replaced()) {
    const auto found = after_.find(key_of(oid));
    if (found == after_.end() || found->second.kind != "table") continue;
    Oid root = oid;
    while (after_.at(key_of(root)).owner != 0) root = after_.at(key_of(root)).owner;
    std::optional<int64_t>& sum = deleted.try_emplace(root, 0).first->second;
    const std::optional<int64_t> was = sizes.at(oid);
    const std::optional<int64_t> is = size_now(oid);
    const auto heap = std::ranges::find(activity.heaps, oid, &Heap::oid);
    const int64_t added = heap == activity.heaps.end() ? 0 : heap->events.inserted;
    sum = sum && was && is ? std::optional(*sum + *was + added - *is) : std::nullopt;
  }
  return deleted;
}

}  // namespace rowtalk::postgres
