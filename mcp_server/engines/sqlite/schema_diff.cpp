#include "schema_diff.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engines/tokens.hpp"
#include "row_store.hpp"

namespace rowtalk::sqlite {
namespace {

using Verb = SchemaNote::Verb;
using Objects = std::vector<SchemaObject>;

bool is_unchanged(const SchemaObject& object, const Schema& other) {
  const SchemaObject* twin = other.object(object.type, object.name);
  return twin != nullptr && twin->sql == object.sql;
}

Objects differing(const Schema& schema, const Schema& other, const std::set<std::string>& whole) {
  // To drop a table or a view drops what belongs to it, so that has to be put back with it.
  std::set<std::string> owners = whole;
  for (const SchemaObject& object : schema.objects()) {
    if (object.type == "view" && !is_unchanged(object, other))
      owners.insert(ascii_lower(object.name));
  }
  Objects objects;
  for (const SchemaObject& object : schema.objects()) {
    if (is_reserved(object.table)) continue;
    if (owners.contains(ascii_lower(object.table)) || !is_unchanged(object, other)) {
      objects.push_back(object);
    }
  }
  return objects;
}

/// Says in words how to get from one schema to the other.
class Narrator {
 public:
  Narrator(Schema& from, Schema& to, const std::set<std::string>& whole)
      : from_(from), to_(to), whole_(whole) {}

  std::vector<SchemaNote> narrate(const Objects& old_objects, const Objects& new_objects) {
    for (const SchemaObject& object : new_objects) {
      if (is_told(to_, object) && twin(from_, object) == nullptr) created_.push_back(&object);
    }
    for (const SchemaObject& object : old_objects) {
      if (!is_told(from_, object)) continue;
      if (const SchemaObject* now = twin(to_, object)) {
        tell_kept(object, *now);
      } else if (!tell_renamed(object)) {
        notes_.push_back({Verb::drop, with_size(from_, object)});
      }
    }
    for (const SchemaObject* object : created_) {
      notes_.push_back({Verb::create, with_size(to_, *object)});
    }
    return std::move(notes_);
  }

 private:
  static bool is_told(const Schema& schema, const SchemaObject& object) {
    return !object.sql.empty() && (object.type != "table" || !schema.shadow_owner(object.name));
  }

  static const SchemaObject* twin(const Schema& schema, const SchemaObject& object) {
    return schema.object(object.type, object.name);
  }

  static std::string size(Schema& schema, const SchemaObject& table) {
    try {
      return count_of(count_rows(schema.connection(), table.name), "row");
    } catch (const SqliteError& error) {  // As from a full-text index whose table has gone.
      if (error.kind() != ErrorKind::invalid) throw;
      return "rows unknown";
    }
  }

  static std::string with_size(Schema& schema, const SchemaObject& object) {
    const std::string title = object.type + ' ' + object.name;
    return object.type == "table" ? fmt::format("{} ({})", title, size(schema, object)) : title;
  }

  /// The definition from its first parenthesis on, which leaves out the name.
  static std::string_view body(const SchemaObject& table) {
    std::string_view rest = table.sql;
    for (auto token = next_token(rest); token && !token->is("(");) token = next_token(rest);
    return rest;
  }

  bool tell_renamed(const SchemaObject& old) {
    // ALTER TABLE ... RENAME leaves a table in its place in sqlite_schema.
    const auto renamed = std::ranges::find_if(created_, [&](const SchemaObject* now) {
      return old.type == "table" && now->type == "table" && now->position == old.position &&
             body(*now) == body(old) && size(to_, *now) == size(from_, old);
    });
    if (renamed == created_.end()) return false;
    notes_.push_back({Verb::rename, fmt::format("table {} to {}", old.name, (*renamed)->name)});
    created_.erase(renamed);
    return true;
  }

  void tell_kept(const SchemaObject& old, const SchemaObject& now) {
    if (old.type != "table" || !whole_.contains(ascii_lower(old.name))) {
      if (old.sql != now.sql) notes_.push_back({Verb::redefine, old.type + ' ' + old.name});
      return;
    }
    const std::string old_size = size(from_, old);
    const std::string new_size = size(to_, now);
    const size_t told = notes_.size();
    tell_columns(old.name, old_size);
    if (notes_.size() > told && old_size == new_size) return;
    notes_.push_back({Verb::redefine,
                      fmt::format("table {} ({} before, {} after)", old.name, old_size, new_size)});
  }

  void tell_columns(const std::string& table, const std::string& rows) {
    const std::vector<std::string> old_names = from_.find(table)->column_names();
    const std::vector<std::string> new_names = to_.find(table)->column_names();
    const auto only_in = [](std::vector<std::string> names,
                            const std::vector<std::string>& others) {
      std::erase_if(names, [&](const std::string& name) { return has_name(others, name); });
      return names;
    };
    const std::vector<std::string> gone = only_in(old_names, new_names);
    const std::vector<std::string> added = only_in(new_names, old_names);
    if (gone.size() == 1 && added.size() == 1 && values_kept(table, gone[0], added[0])) {
      notes_.push_back({Verb::rename, fmt::format("column {}.{} to {}", table, gone[0], added[0])});
      return;
    }
    for (const std::string& name : gone) {
      notes_.push_back({Verb::drop, fmt::format("column {}.{} ({})", table, name, rows)});
    }
    for (const std::string& name : added) {
      notes_.push_back({Verb::add, fmt::format("column {}.{}", table, name)});
    }
  }

  /// A drop and an add can look just like a rename; only the data can tell.
  bool values_kept(const std::string& table, const std::string& gone, const std::string& added) {
    const auto values = [&](Schema& schema, const std::string& column) {
      return schema.connection().prepare(
          fmt::format("SELECT {} FROM {} NOT INDEXED", quote_name(column), in_main(table)));
    };
    Cursor old_values = values(from_, gone);
    Cursor new_values = values(to_, added);
    while (old_values.next()) {
      if (!new_values.next() || old_values.cell(0) != new_values.cell(0)) return false;
    }
    return true;
  }

  Schema& from_;
  Schema& to_;
  const std::set<std::string>& whole_;
  std::vector<const SchemaObject*> created_;
  std::vector<SchemaNote> notes_;
};

}  // namespace

std::set<std::string> diff_schemas(Schema& before, Schema& after,
                                   const std::set<std::string>& reshaped, Outline& outline) {
  std::set<std::string> whole;
  for (const auto& [schema, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const SchemaObject& object : schema->objects()) {
      if (object.type != "table" || is_reserved(object.name)) continue;
      const std::string name = ascii_lower(object.name);
      if (reshaped.contains(name) || other->object("table", name) == nullptr) whole.insert(name);
    }
  }
  outline.before.objects = differing(before, after, whole);
  outline.after.objects = differing(after, before, whole);
  outline.after.notes =
      Narrator(before, after, whole).narrate(outline.before.objects, outline.after.objects);
  outline.before.notes =
      Narrator(after, before, whole).narrate(outline.after.objects, outline.before.objects);
  return whole;
}

std::optional<Layout> common_layout(Schema& before, Schema& after, const std::string& name) {
  const Table* old_table = before.find(name);
  const Table* new_table = after.find(name);
  for (const Table* table : {old_table, new_table}) {
    if (table == nullptr || table->kind != Table::Kind::table) return std::nullopt;
  }
  const Layout& old_layout = *before.layout(name);
  const Layout& new_layout = *after.layout(name);
  const bool keeps_key =
      !old_table->primary_key.empty() && old_table->primary_key == new_table->primary_key;
  const bool has_rowids = !old_layout.without_rowid && !new_layout.without_rowid &&
                          !has_name(old_table->column_names(), "rowid") &&
                          !has_name(new_table->column_names(), "rowid");
  if (!keeps_key && !has_rowids) return std::nullopt;

  Layout common{.starts_with_rowid = !keeps_key};
  if (!keeps_key) common.columns.emplace_back("rowid");
  for (const Column& column : old_table->columns) {
    if (!column.generated && has_name(new_table->column_names(), column.name)) {
      common.columns.push_back(column.name);
    }
  }
  for (size_t i = 0; i < common.columns.size(); ++i) {
    if (keeps_key ? has_name(old_table->primary_key, common.columns[i]) : i == 0)
      common.key.push_back({i});
  }
  return common;
}

}  // namespace rowtalk::sqlite
