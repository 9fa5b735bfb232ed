#include "schema.hpp"

#include <algorithm>

#include <sqlite3.h>

#include "base/text.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

/// The values of the `hidden` column of PRAGMA table_xinfo.
enum Hidden : int64_t { kOrdinary = 0, kOfVirtualTable = 1, kGeneratedVirtual = 2 };

std::string index_key(std::string_view type, std::string_view name) {
  return std::string(type) + ' ' + ascii_lower(name);
}

Cursor pragma(Connection& connection, std::string_view name, std::string_view argument) {
  return connection.prepare(fmt::format("PRAGMA main.{}({})", name, quote_name(argument)));
}

/// Since 3.41, PRAGMA table_xinfo calls a view's column a BLOB when its source has no type.
void drop_implied_types(Connection& connection, Table& view) {
  if (std::ranges::find(view.columns, "BLOB", &Column::type) == view.columns.end()) return;
  const Cursor all = connection.prepare("SELECT * FROM " + in_main(view.name));
  for (int i = 0; Column & column : view.columns) {
    const bool is_declared = sqlite3_column_decltype(all.handle(), i++) != nullptr;
    if (column.type == "BLOB" && !is_declared) column.type.clear();
  }
}

/// PRAGMA table_list knows these too, but compiles every view in the database to answer.
std::vector<std::string> shadow_suffixes(std::string_view module) {
  if (module == "fts5") return {"config", "content", "data", "docsize", "idx"};
  if (module == "fts3" || module == "fts4")
    return {"content", "docsize", "segdir", "segments", "stat"};
  if (module.starts_with("rtree") || module == "geopoly") return {"node", "parent", "rowid"};
  return {};
}

/// `name(columns) WHERE ...` from a CREATE INDEX statement.
std::string index_summary(const SchemaObject& index, bool unique) {
  std::string_view rest = index.sql;
  for (auto token = next_token(rest); token && !token->is("(");) token = next_token(rest);
  return fmt::format("{}{}({}", unique ? "UNIQUE " : "", index.name, trim(rest));
}

std::string unless_default(std::string_view action) {
  return std::string(action == "NO ACTION" ? "" : action);
}

size_t position_in(const Layout& layout, const std::string& column) {
  return static_cast<size_t>(std::ranges::find(layout.columns, column) - layout.columns.begin());
}

void add_key_part(Layout& layout, const std::string& column, int cid, std::string_view collation) {
  layout.key.push_back({position_in(layout, column), cid, std::string(collation)});
}

void key_by_rowid(const Table& table, Layout& layout, bool has_key_index) {
  // Only an INTEGER PRIMARY KEY, which is the rowid, needs no index.
  if (table.kind == Table::Kind::table && table.primary_key.size() == 1 && !has_key_index) {
    layout.indexes.push_back(table.primary_key);
    return add_key_part(layout, table.primary_key[0], 0, "BINARY");
  }
  for (const std::string alias : {"rowid", "_rowid_", "oid"}) {
    if (has_name(table.column_names(), alias)) continue;
    layout.columns.insert(layout.columns.begin(), alias);
    layout.starts_with_rowid = true;
    return add_key_part(layout, alias, 0, "BINARY");
  }
}

}  // namespace

Schema::Schema(Connection& connection)
    : connection_(connection), version_(current_version(connection)) {
  Cursor rows = connection.query(
      "SELECT rowid, type, name, tbl_name, sql FROM main.sqlite_schema ORDER BY rowid");
  while (rows.next()) {
    const auto text = [&](int column) { return std::string(rows.text(column)); };
    object_index_[index_key(text(1), text(2))] = objects_.size();
    if (text(1) == "trigger") triggers_by_table_.emplace(ascii_lower(text(3)), objects_.size());
    objects_.push_back({rows.integer(0), text(1), text(2), text(3), text(4)});
  }
  for (const SchemaObject& each : objects_) {
    const bool is_relation = each.type == "table" || each.type == "view";
    if (is_relation && !is_reserved(each.name) && shadow_owner(each.name) == nullptr) {
      names_.push_back(each.name);
    }
    if (const std::string content = external_content(each); !content.empty()) {
      text_indexes_by_table_.emplace(content, static_cast<size_t>(&each - objects_.data()));
    }
  }
}

int64_t Schema::current_version(Connection& connection) {
  return connection.number("PRAGMA main.schema_version");
}

bool Schema::is_current() const {
  // To peek costs one system call; to ask costs as many as a whole query.
  return connection_.peek_schema_version() == version_ || current_version(connection_) == version_;
}

const SchemaObject* Schema::object(std::string_view type, std::string_view name) const {
  const auto found = object_index_.find(index_key(type, name));
  return found == object_index_.end() ? nullptr : &objects_[found->second];
}

std::string Schema::definition(std::string_view name) const {
  std::vector<std::string> indexes;
  for (auto [each, end] = text_indexes_by_table_.equal_range(ascii_lower(name)); each != end;
       ++each) {
    indexes.push_back(";" + objects_[each->second].sql);
  }
  std::ranges::sort(indexes);
  return object("table", name)->sql + join(indexes, "");
}

const SchemaObject* Schema::shadow_owner(std::string_view name) const {
  const size_t split = name.rfind('_');
  if (split == std::string_view::npos) return nullptr;
  const SchemaObject* owner = object("table", name.substr(0, split));
  if (owner == nullptr) return nullptr;
  return has_name(shadow_suffixes(module_of(*owner)), name.substr(split + 1)) ? owner : nullptr;
}

const Table* Schema::find(std::string_view name) {
  Details* found = details(name);
  return found == nullptr ? nullptr : &found->table;
}

const Layout* Schema::layout(std::string_view name) {
  Details* found = details(name);
  return found == nullptr || found->table.kind == Table::Kind::view ? nullptr : &found->layout;
}

const std::string& Schema::why_not_insertable(std::string_view name) {
  std::optional<std::string>& why = details(name)->why_not_insertable;
  if (why) return *why;
  set_verbatim(connection_, true);
  const std::unique_ptr<Connection, void (*)(Connection*)> until_done(
      &connection_, [](Connection* connection) { set_verbatim(*connection, false); });
  try {
    connection_.define("EXPLAIN " + insert_sql(name, *layout(name)));
    return why.emplace();
  } catch (const SqliteError& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    return why.emplace(error.said());
  }
}

const std::vector<Reference>& Schema::references_to(std::string_view name) {
  if (!references_) {
    std::map<std::string, std::vector<Reference>> found;
    for (const SchemaObject& each : objects_) {
      if (each.type != "table" || ascii_lower(each.sql).find("references") == std::string::npos) {
        continue;
      }
      for (const ForeignKey& key : find(each.name)->foreign_keys) {
        found[ascii_lower(key.parent)].push_back({each.name, &key});
      }
    }
    references_ = std::move(found);
  }
  return (*references_)[ascii_lower(name)];
}

Schema::Details* Schema::details(std::string_view name) {
  const std::string key = ascii_lower(name);
  if (const auto known = details_.find(key); known != details_.end()) return &known->second;
  const SchemaObject* definition = object("table", name);
  if (definition == nullptr) definition = object("view", name);
  if (definition == nullptr) return nullptr;

  Details loaded{{.name = definition->name, .module = module_of(*definition)}};
  Table& table = loaded.table;
  if (definition->type == "view") table.kind = Table::Kind::view;
  if (!table.module.empty()) table.kind = Table::Kind::virtual_table;
  if (table.kind == Table::Kind::table) table.checks = expressions_after("check", definition->sql);
  for (auto [each, end] = triggers_by_table_.equal_range(key); each != end; ++each) {
    table.triggers.push_back(objects_[each->second].name);
  }
  try {
    load_columns(loaded);
    if (table.kind == Table::Kind::view) drop_implied_types(connection_, table);
    load_indexes(loaded);
    load_foreign_keys(table);
  } catch (const SqliteError& error) {
    if ((error.code() & 0xff) != SQLITE_ERROR) throw;
    table.problem = error.said();
  }
  return &details_.emplace(key, std::move(loaded)).first->second;
}

void Schema::load_columns(Details& details) {
  Table& table = details.table;
  std::map<int64_t, std::string> key_by_position;
  bool after_virtual_column = false;
  for (Cursor rows = pragma(connection_, "table_xinfo", table.name); rows.next();) {
    const std::string name(rows.text(1));
    const int64_t hidden = rows.integer(6);
    if (hidden == kOfVirtualTable) continue;
    table.columns.push_back({name, std::string(rows.text(2)), rows.integer(3) != 0,
                             hidden != kOrdinary, std::string(rows.text(4))});
    if (hidden == kOrdinary) details.layout.columns.push_back(name);
    after_virtual_column = after_virtual_column || hidden == kGeneratedVirtual;
    if (rows.integer(5) == 0) continue;
    key_by_position[rows.integer(5)] = name;
    if (after_virtual_column) details.layout.hook_knows_key = false;
  }
  for (auto& [position, name] : key_by_position) table.primary_key.push_back(std::move(name));
}

void Schema::load_indexes(Details& details) {
  Table& table = details.table;
  Layout& layout = details.layout;
  if (table.kind == Table::Kind::view) return;
  bool has_key_index = false;
  for (Cursor list = pragma(connection_, "index_list", table.name); list.next();) {
    const std::string_view origin = list.text(3);
    has_key_index = has_key_index || origin == "pk";
    std::vector<std::string> columns;
    for (Cursor parts = pragma(connection_, "index_info", list.text(1)); parts.next();) {
      columns.emplace_back(parts.text(2));
    }
    if (list.integer(4) == 0) layout.indexes.push_back(columns);
    if (const SchemaObject* index = object("index", list.text(1)); index && origin == "c") {
      table.indexes.insert(table.indexes.begin(), index_summary(*index, list.integer(2) != 0));
    } else if (origin == "u") {
      table.unique.insert(table.unique.begin(), std::move(columns));
    }
  }
  // Given a table's name, this lists the key of a WITHOUT ROWID table, and nothing for any other.
  for (Cursor parts = pragma(connection_, "index_xinfo", table.name); parts.next();) {
    layout.without_rowid = true;
    if (parts.integer(5) == 0) continue;
    add_key_part(layout, std::string(parts.text(2)), static_cast<int>(parts.integer(1)),
                 parts.text(4));
  }
  if (!layout.without_rowid) {
    layout.hook_knows_key = true;
    key_by_rowid(table, layout, has_key_index);
  }
  for (const std::string& column : table.primary_key)
    layout.identity.push_back(position_in(layout, column));
  if (table.kind == Table::Kind::virtual_table) layout.identity = {0};
  if (table.kind != Table::Kind::table) return;
  for (const Layout::KeyPart& part : layout.key)
    table.row_key.push_back(layout.columns[part.column]);
}

void Schema::load_foreign_keys(Table& table) {
  for (Cursor rows = pragma(connection_, "foreign_key_list", table.name); rows.next();) {
    if (rows.integer(1) == 0) {  // They come last first.
      table.foreign_keys.insert(table.foreign_keys.begin(),
                                {.parent = std::string(rows.text(2)),
                                 .on_delete = unless_default(rows.text(6)),
                                 .on_update = unless_default(rows.text(5))});
    }
    ForeignKey& key = table.foreign_keys.front();
    key.columns.emplace_back(rows.text(3));
    if (!rows.cell(4).is_null()) key.parent_columns.emplace_back(rows.text(4));
  }
  for (ForeignKey& key : table.foreign_keys) {
    const SchemaObject* parent = object("table", key.parent);
    if (parent == nullptr) continue;
    key.parent = parent->name;
    if (!key.parent_columns.empty()) continue;
    Details of_parent{{.name = parent->name}};  // Not `details`: keys can form a cycle.
    load_columns(of_parent);
    key.parent_columns = of_parent.table.primary_key;
  }
}

std::string insert_sql(std::string_view table, const Layout& layout) {
  // OR ABORT overrules a table's own ON CONFLICT REPLACE, which would delete the row in the way.
  return fmt::format("INSERT OR ABORT INTO {}({}) VALUES({})", in_main(table),
                     quote_names(layout.columns),
                     join(std::vector<std::string>(layout.columns.size(), "?"), ","));
}

void set_verbatim(Connection& connection, bool verbatim) {
  connection.configure(SQLITE_DBCONFIG_ENABLE_TRIGGER, !verbatim);
  connection.configure(SQLITE_DBCONFIG_ENABLE_FKEY, !verbatim);
  // It takes effect as it is compiled, so a timeout cannot keep it from doing so.
  sqlite3_exec(connection.handle(),
               fmt::format("PRAGMA ignore_check_constraints = {}", verbatim).c_str(), nullptr,
               nullptr, nullptr);
}

std::vector<std::string> expressions_after(std::string_view keyword, std::string_view sql) {
  const std::vector<Token> tokens = tokenize(sql);
  std::vector<std::string> found;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (!tokens[i].is(keyword) || !tokens[i + 1].is("(")) continue;
    for (const std::string_view each : comma_list(tokens, i + 2)) found.emplace_back(each);
  }
  return found;
}

std::string module_of(const SchemaObject& object) {
  std::string_view rest = object.sql;
  if (!rest.starts_with("CREATE VIRTUAL TABLE")) return {};
  for (auto token = next_token(rest); token && !token->is("using");) token = next_token(rest);
  const auto module = next_token(rest);
  return module ? module->as_name() : "";
}

std::string external_content(const SchemaObject& object) {
  if (!module_of(object).starts_with("fts")) return {};
  const std::vector<Token> tokens = tokenize(object.sql);
  for (size_t i = 2; i < tokens.size(); ++i) {
    if (tokens[i - 2].is("content") && tokens[i - 1].is("=")) return tokens[i].as_name();
  }
  return {};
}

bool is_reserved(std::string_view name) {
  return equal_ignoring_ascii_case(name.substr(0, 7), "sqlite_");
}

bool is_schema_table(std::string_view name) {
  return name == "sqlite_schema" || name == "sqlite_master" || name == "sqlite_temp_schema" ||
         name == "sqlite_temp_master";
}

std::string in_main(std::string_view name) { return "main." + quote_name(name); }

}  // namespace rowtalk::sqlite
