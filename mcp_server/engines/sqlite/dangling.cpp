#include "dangling.hpp"

#include <algorithm>

#include <sqlite3.h>

#include "base/text.hpp"
#include "engines/packing.hpp"

namespace rowtalk::sqlite {
namespace {

std::string describe(const Reference& reference) {
  return fmt::format("rows in {} would refer to rows that are not in {}", reference.child,
                     reference.key->parent);
}

bool parent_columns_exist(Schema& schema, const ForeignKey& key) {
  const Table* parent = schema.find(key.parent);
  return parent != nullptr && key.parent_columns.size() == key.columns.size() &&
         std::ranges::all_of(key.parent_columns, std::bind_front(has_name, parent->column_names()));
}

bool leads_an_index(const std::vector<std::string>& columns, const Layout& layout) {
  return std::ranges::any_of(layout.indexes, [&](const std::vector<std::string>& index) {
    return index.size() >= columns.size() &&
           std::all_of(index.begin(), index.begin() + std::ssize(columns),
                       std::bind_front(has_name, columns));
  });
}

/// A condition on the row `c`: its parent exists. The unary plus leaves affinity and collation to
/// the parent's column, as a foreign key does.
std::string has_parent(Schema& schema, const ForeignKey& key,
                       const std::vector<std::string>& child_columns) {
  if (!parent_columns_exist(schema, key)) return "0";
  std::vector<std::string> matches;
  matches.reserve(child_columns.size());
  for (size_t i = 0; i < child_columns.size(); ++i) {
    matches.push_back(fmt::format("p.{} = +c.{}", quote_name(key.parent_columns[i]),
                                  quote_name(child_columns[i])));
  }
  return fmt::format("EXISTS (SELECT 1 FROM {} p WHERE {})", in_main(key.parent),
                     join(matches, " AND "));
}

/// A query for the values of the child rows `c` that meet `condition` and have no parent.
std::string orphan_query(Schema& schema, const Reference& reference, const std::string& condition) {
  std::vector<std::string> values;
  std::string complete;
  for (const std::string& column : reference.key->columns) {
    values.push_back(fmt::format("quote(c.{})", quote_name(column)));
    complete += fmt::format(" AND c.{} IS NOT NULL", quote_name(column));
  }
  return fmt::format("SELECT {} FROM {} c WHERE {}{} AND NOT {}", join(values, " || ',' || "),
                     in_main(reference.child), condition, complete,
                     has_parent(schema, *reference.key, reference.key->columns));
}

void tally(Cursor orphans, const std::string& description, Dangling& found) {
  while (orphans.next()) ++found[fmt::format("{}\n{}", description, orphans.text(0))];
}

/// `(c.a, c.b) = (?, ?)`
std::string equal_to_params(const std::vector<std::string>& columns) {
  return fmt::format("({}) = ({})", quote_names(columns, "c."),
                     join(std::vector<std::string>(columns.size(), "?"), ", "));
}

/// The packed values that children can refer to by `key` in the given rows, and could not before.
std::vector<std::string> new_parent_values(Connection& before, const ForeignKey& key,
                                           const RowStore& after,
                                           const std::vector<std::string>& keys) {
  const std::string select = fmt::format("SELECT {} FROM {} c WHERE ",
                                         quote_names(key.parent_columns), in_main(key.parent));
  const std::string by_key = select + after.key_condition();
  const std::string by_value = select + equal_to_params(key.parent_columns);
  std::vector<std::string> fresh;
  std::string values;
  for (const std::string& each : keys) {
    Cursor row = after.connection().query(by_key, unpack(each));
    if (!row.next()) continue;
    row.pack_row(values);
    if (!before.query(by_value, unpack(values)).next()) fresh.push_back(values);
  }
  return fresh;
}

std::string collation_of(Connection& connection, const std::string& table,
                         const std::string& column) {
  const char* collation = "BINARY";
  sqlite3_table_column_metadata(connection.handle(), "main", table.c_str(), column.c_str(), nullptr,
                                &collation, nullptr, nullptr, nullptr);
  return quote_name(collation);
}

}  // namespace

void merge(const Dangling& more, Dangling& found) {
  for (const auto& [what, count] : more) found[what] = std::max(found[what], count);
}

Dangling dangling_around(Schema& schema, const std::set<std::string>& tables) {
  std::map<const ForeignKey*, Reference> references;
  for (const std::string& name : tables) {
    for (const Reference& each : schema.references_to(name)) references.emplace(each.key, each);
    const Table* table = schema.find(name);
    if (table == nullptr) continue;
    for (const ForeignKey& key : table->foreign_keys) references[&key] = {table->name, &key};
  }
  Dangling found;
  for (const auto& [key, reference] : references) {
    tally(schema.connection().prepare(orphan_query(schema, reference, "1")), describe(reference),
          found);
  }
  return found;
}

std::set<std::string> tables_in(const Outline& outline) {
  std::set<std::string> tables;
  for (const TableDelta& table : outline.tables) tables.insert(ascii_lower(table.name));
  for (const Side* side : {&outline.before, &outline.after}) {
    for (const SchemaObject& object : side->objects) tables.insert(ascii_lower(object.table));
  }
  return tables;
}

void add_adopted(Schema& before, const std::string& table, const RowStore& after,
                 const std::vector<std::string>& keys, Dangling& found) {
  constexpr int64_t kAlwaysScanned = 1000;
  constexpr int64_t kScannedForEachKey = 20;
  Connection& connection = before.connection();
  for (const Reference& reference : before.references_to(table)) {
    const ForeignKey& key = *reference.key;
    if (!parent_columns_exist(before, key)) continue;
    const std::vector<std::string> fresh = new_parent_values(connection, key, after, keys);
    if (fresh.empty()) continue;
    const bool indexed = leads_an_index(key.columns, *before.layout(reference.child));
    const int64_t affordable =
        kAlwaysScanned + (indexed ? 0 : kScannedForEachKey * std::ssize(fresh));
    Dangling adopted;
    if (count_rows(connection, reference.child, affordable) < affordable) {
      tally(connection.query(orphan_query(before, reference, "1")), describe(reference), adopted);
    } else if (indexed) {
      const std::string sql = orphan_query(before, reference, equal_to_params(key.columns));
      for (const std::string& values : fresh) {
        Cursor orphans = connection.query(sql, unpack(values));
        sqlite3_stmt* statement = orphans.handle();
        tally(std::move(orphans), describe(reference), adopted);
        // An index in another collation is of no use after all.
        if (sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, 1) > 0) break;
      }
    }
    merge(adopted, found);
  }
}

std::string first_excess(const Dangling& found, std::initializer_list<const Dangling*> allowed) {
  for (const auto& entry : found) {
    const bool known = std::ranges::any_of(allowed, [&](const Dangling* each) {
      const auto match = each->find(entry.first);
      return match != each->end() && match->second >= entry.second;
    });
    if (!known) return entry.first.substr(0, entry.first.find('\n'));
  }
  return {};
}

RowReferences::RowReferences(Schema& schema, const std::string& table, const RowStore& store)
    : schema_(schema), table_(table), store_(store) {
  for (const ForeignKey& key : schema.find(table)->foreign_keys) {
    const Reference reference{table, &key};
    outbound_.push_back(
        {describe(reference), orphan_query(schema, reference, store.key_condition("c."))});
  }
}

void RowReferences::check_row(RowStore::Key key, Dangling& found) const {
  for (const Probe& probe : outbound_) {
    tally(schema_.connection().query(probe.sql, key), probe.description, found);
  }
}

void RowReferences::note_leaving(RowStore::Key key) {
  if (!inbound_) prepare_inbound();
  for (const Inbound& each : *inbound_) schema_.connection().query(each.remember, key).next();
}

void RowReferences::check_left_behind(Dangling& found) {
  if (!inbound_) return;
  Connection& connection = schema_.connection();
  Dangling left;
  for (const Inbound& each : *inbound_) {
    connection.run(each.forget_present);
    if (connection.number(each.count_gone) == 0) continue;  // Spares a scan of the children.
    tally(connection.prepare(each.probe.sql), each.probe.description, left);
  }
  merge(left, found);
}

void RowReferences::prepare_inbound() {
  Connection& connection = schema_.connection();
  inbound_.emplace();
  for (const Reference& reference : schema_.references_to(table_)) {
    const ForeignKey& key = *reference.key;
    if (!parent_columns_exist(schema_, key)) continue;
    const std::string gone = "temp." + quote_name(fmt::format("{} {}", inbound_->size(), table_));
    const std::string select =
        fmt::format("SELECT {} FROM {}", quote_names(key.parent_columns), in_main(table_));
    connection.run(fmt::format("CREATE TABLE {} AS {} WHERE 0", gone, select));

    std::vector<std::string> values;
    values.reserve(key.columns.size());
    for (size_t i = 0; i < key.columns.size(); ++i) {
      values.push_back(fmt::format("c.{} COLLATE {}", quote_name(key.columns[i]),
                                   collation_of(connection, table_, key.parent_columns[i])));
    }
    const std::string refers_to_gone =
        fmt::format("({}) IN (SELECT * FROM {})", join(values, ", "), gone);
    inbound_->push_back(
        {fmt::format("INSERT INTO {} {} WHERE {}", gone, select, store_.key_condition()),
         fmt::format("DELETE FROM {} AS c WHERE {}", gone,
                     has_parent(schema_, key, key.parent_columns)),
         "SELECT count(*) FROM " + gone,
         {describe(reference), orphan_query(schema_, reference, refers_to_gone)}});
  }
}

}  // namespace rowtalk::sqlite
