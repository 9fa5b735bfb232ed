#include "restore_schema.hpp"

#include <map>

#include <sqlite3.h>

#include "base/text.hpp"
#include "row_store.hpp"

namespace rowtalk::sqlite {
namespace {

bool is_virtual(const SchemaObject& object) { return !module_of(object).empty(); }

std::set<const SchemaObject*> find_all(const Schema& schema,
                                       const std::vector<SchemaObject>& objects) {
  std::set<const SchemaObject*> found;
  for (const SchemaObject& object : objects) {
    const SchemaObject* now = schema.object(object.type, object.name);
    if (now == nullptr || now->sql != object.sql) {
      fail(ErrorKind::conflict, "the {} {} has since been {}", object.type, object.name,
           now == nullptr ? "dropped or renamed" : "redefined");
    }
    found.insert(now);
  }
  return found;
}

/// A key for Side::dangling that stands for the rows which the full-text table `index` is of.
std::string indexed_rows(Schema& schema, const SchemaObject& index) {
  const std::string content = external_content(index);
  const Layout* layout = schema.layout(content);
  const bool has_rowid = layout != nullptr && layout->starts_with_rowid;
  std::string key = fmt::format("the rows of the index {}\n", index.name);
  try {
    key += digest_of(schema.connection(),
                     fmt::format("SELECT {}, * FROM {}", has_rowid ? layout->columns[0] : "0",
                                 in_main(content)));
  } catch (const SqliteError& error) {  // As when the table has gone.
    if (error.kind() != ErrorKind::invalid) throw;
  }
  return key;
}

/// The table that a restored full-text index is of may have moved on without it.
void check_text_index(Schema& schema, const SchemaObject& object, const Dangling& known) {
  const std::string content = external_content(object);
  if (content.empty() || known.contains(indexed_rows(schema, object))) return;
  Connection& connection = schema.connection();
  const bool is_fts5 = module_of(object) == "fts5";
  try {
    connection.run(fmt::format("INSERT INTO {}({}{}) VALUES ('integrity-check'{})",
                               in_main(object.name), quote_name(object.name),
                               is_fts5 ? ", rank" : "", is_fts5 ? ", 1" : ""));
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_CORRUPT_VTAB) throw;
    fail(ErrorKind::conflict, "the index {} would not match the rows that {} has now", object.name,
         content);
  }
}

}  // namespace

void note_indexed_rows(Schema& schema, Side& side) {
  for (const SchemaObject& object : side.objects) {
    if (!external_content(object).empty()) side.dangling[indexed_rows(schema, object)] = 1;
  }
}

SchemaRestorer::SchemaRestorer(Schema& current, const Outline& outline)
    : connection_(current.connection()), outline_(outline) {
  for (const SchemaObject& object : outline.before.objects) {
    if (object.type == "table" && !is_virtual(object)) in_place_.insert(ascii_lower(object.name));
  }
  for (const TableDelta& table : outline.tables) {
    if (table.kind == TableDelta::Kind::whole_before) in_place_.erase(ascii_lower(table.name));
  }

  const std::set<const SchemaObject*> leaving = find_all(current, outline.before.objects);
  for (const SchemaObject& object : current.objects()) {
    const SchemaObject* owner = current.object("table", object.table);
    if (owner == nullptr) owner = current.object("view", object.table);
    if (leaving.contains(owner) && !leaving.contains(&object) && !is_redefined_in_place(*owner)) {
      fail(ErrorKind::conflict, "the {} {} has since been created on {}", object.type, object.name,
           object.table);
    }
  }
  for (const SchemaObject& object : outline.after.objects) {
    const SchemaObject* now = current.object(object.type, object.name);
    if (now != nullptr && !leaving.contains(now)) {
      fail(ErrorKind::conflict, "another {} named {} has since been created", now->type, now->name);
    }
  }
}

bool SchemaRestorer::is_redefined_in_place(const SchemaObject& object) const {
  return object.type == "table" && in_place_.contains(ascii_lower(object.name));
}

void SchemaRestorer::replace_tables() {
  // A virtual table takes its shadow tables with it, and cannot be dropped without them.
  for (const bool virtual_tables : {true, false}) {
    for (const SchemaObject& object : outline_.before.objects) {
      if (is_virtual(object) != virtual_tables || object.sql.empty()) continue;
      if (is_redefined_in_place(object)) continue;
      connection_.run(fmt::format("DROP {} IF EXISTS {}", object.type, in_main(object.name)));
    }
  }
  for (const SchemaObject& object : outline_.after.objects) {
    if (object.type == "table" && !is_virtual(object) && !is_redefined_in_place(object)) {
      connection_.define(object.sql);
    }
  }
}

void SchemaRestorer::finish() {
  for (const SchemaObject& object : outline_.after.objects) {
    if (object.type != "table" && !object.sql.empty()) connection_.define(object.sql);
  }
  connection_.run("PRAGMA writable_schema = ON");
  edit_definitions(Schema(connection_));
  restore_order(Schema(connection_));
  // The new version makes every connection read the schema again. This one does so now, which
  // proves, while a rollback is still possible, that SQLite accepts it.
  connection_.run(fmt::format("PRAGMA main.schema_version = {}; PRAGMA writable_schema = RESET",
                              Schema::current_version(connection_) + 1));
  Schema restored(connection_);
  find_all(restored, outline_.after.objects);
  for (const SchemaObject& object : outline_.after.objects) {
    check_text_index(restored, object, outline_.after.dangling);
  }
}

/// What no statement can do: declare a virtual table over shadow tables that are already full, as
/// a dump does; and give back its old text to a foreign key that a rename rewrote, or to a
/// definition that was edited by hand and which CREATE has tidied.
void SchemaRestorer::edit_definitions(const Schema& schema) {
  for (const SchemaObject& object : outline_.after.objects) {
    const SchemaObject* now = schema.object(object.type, object.name);
    if (is_virtual(object)) {
      connection_.number("INSERT INTO main.sqlite_schema VALUES ('table', ?1, ?1, 0, ?2)",
                         {Cell::of_text(object.name), Cell::of_text(object.sql)});
    } else if (now != nullptr && now->sql != object.sql) {
      connection_.number("UPDATE main.sqlite_schema SET sql = ? WHERE rowid = ?",
                         {Cell::of_text(object.sql), Cell::of_integer(now->position)});
    }
  }
}

/// The order shows in a dump, and decides which of two triggers fires first.
void SchemaRestorer::restore_order(const Schema& schema) {
  std::map<const SchemaObject*, int64_t> places;
  for (const SchemaObject& object : schema.objects()) places[&object] = object.position;
  for (const SchemaObject& object : outline_.after.objects) {
    if (const SchemaObject* now = schema.object(object.type, object.name)) {
      places[now] = object.position;
    }
  }
  // If later work has taken a place, or an index or trigger would come before its table, leave the
  // restored objects at the end.
  std::set<int64_t> taken;
  for (const auto& [object, place] : places) {
    const SchemaObject* owner = schema.object("table", object->table);
    if (owner == nullptr) owner = schema.object("view", object->table);
    if (!taken.insert(place).second || (owner != nullptr && places.at(owner) > place)) return;
  }
  for (const auto& [object, place] : places) {
    if (place == object->position) continue;
    connection_.number("UPDATE main.sqlite_schema SET rowid = -?1 WHERE rowid = ?2",
                       {Cell::of_integer(place), Cell::of_integer(object->position)});
  }
  connection_.run("UPDATE main.sqlite_schema SET rowid = -rowid WHERE rowid < 0");
}

}  // namespace rowtalk::sqlite
