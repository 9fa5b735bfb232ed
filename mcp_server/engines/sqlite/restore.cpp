#include "restore.hpp"

#include <map>

#include <sqlite3.h>

#include "base/text.hpp"
#include "counters.hpp"
#include "dangling.hpp"
#include "engines/packing.hpp"
#include "restore_schema.hpp"
#include "row_store.hpp"
#include "usability.hpp"

namespace rowtalk::sqlite {
namespace {

using Kind = TableDelta::Kind;

Connection& made_verbatim(Connection& connection) {
  // What triggers and cascades did is in the delta already, and what comes back may be older than
  // today's rules.
  set_verbatim(connection, true);
  connection.configure(SQLITE_DBCONFIG_DEFENSIVE, false);  // Shadow tables are written.
  return connection;
}

bool lists_segments(const TableDelta& table) {
  return table.kind == Kind::internal && table.name.ends_with("_segdir");
}

/// A key for Side::dangling, whose first line is the same in any state.
std::string segments_in(Connection& connection, const TableDelta& list) {
  return list.name + '\n' + digest_of(connection, "SELECT * FROM " + in_main(list.name));
}

/// One table while its rows are taken out or put in.
struct OpenTable {
  OpenTable(Schema& schema, const std::string& name)
      : store(schema.connection(), name, *schema.layout(name)), references(schema, name, store) {}

  RowStore store;
  RowReferences references;
  int64_t rows_seen = 0;
};

class RestoreTrial final : public Trial {
 public:
  RestoreTrial(std::unique_ptr<Connection> connection, const Delta& delta, bool may_show_keys)
      : connection_(std::move(connection)),
        transaction_(made_verbatim(*connection_)),
        delta_(delta),
        outline_(delta.outline()),
        may_show_keys_(may_show_keys),
        changes_schema_(!outline_.before.objects.empty() || !outline_.after.objects.empty()) {
    try {
      apply();
    } catch (const SqliteError& error) {
      if (error.kind() != ErrorKind::invalid) throw;
      if (!may_show_keys_) fail(ErrorKind::conflict, "it clashes with later work");
      fail(ErrorKind::conflict, "it clashes with later work ({})", error.said());
    }
  }

  const Outline& outline() const override { return outline_; }
  void commit() override { transaction_.commit(); }

  void for_each_row(const Visitor& visit) const override {
    delta_.for_each_row([&](RowDelta row) {
      if (!renumbered_.empty()) {
        const auto found = renumbered_.find({row.table, std::string(row.after)});
        if (found != renumbered_.end()) row.after = found->second;
      }
      visit(row);
    });
  }

 private:
  void apply() {
    load_schema();
    check_definitions();
    check_segments();
    std::optional<SchemaRestorer> definitions;
    if (changes_schema_) {
      definitions.emplace(*schema_, outline_);
      dangling_now_ = scan_references();
      note_indexed_rows(*schema_, outline_.before);
    }
    for (const char* table : kCounterTables) counters_.try_emplace(table, *schema_, table);

    // All out, then all in: rows may have traded unique values.
    delta_.for_each_row([&](const RowDelta& row) { take_out(row); });
    check_no_rows_added();
    if (definitions) {
      definitions->replace_tables();
      load_schema();
    }
    delta_.for_each_row([&](const RowDelta& row) { put_in(row); });
    for (auto& [table, counters] : counters_) counters.apply(*schema_);
    if (definitions) {
      definitions->finish();
      load_schema();
    }

    const std::string excess = first_excess(changes_schema_ ? scan_references() : check_rows(),
                                            {&dangling_now_, &outline_.after.dangling});
    if (!excess.empty()) throw Error(ErrorKind::conflict, excess);
    merge(dangling_now_, outline_.before.dangling);
  }

  void load_schema() {
    open_.clear();
    schema_.emplace(*connection_);
  }

  OpenTable& open(size_t table) {
    return open_.try_emplace(table, *schema_, outline_.tables[table].name).first->second;
  }

  void check_definitions() const {
    for (const TableDelta& table : outline_.tables) {
      if (table.definition.empty()) continue;
      const SchemaObject* now = schema_->object("table", table.name);
      if (now != nullptr && schema_->definition(table.name) == table.definition) continue;
      fail(ErrorKind::conflict, "the table {} has since been {}", table.name,
           now == nullptr ? "dropped or renamed" : "redefined, or given another full-text index");
    }
  }

  void check_segments() const {
    const Dangling& noted = outline_.before.dangling;
    for (const TableDelta& table : outline_.tables) {
      if (!lists_segments(table)) continue;
      const auto note = noted.lower_bound(table.name + '\n');  // Older journals have none.
      if (note == noted.end() || !note->first.starts_with(table.name + '\n')) continue;
      if (note->first == segments_in(*connection_, table)) continue;
      fail(ErrorKind::conflict, "{} has since been changed", shown_name(table));
    }
  }

  /// Whether references are checked row by row. A schema change has them scanned instead.
  bool checks_row(const RowDelta& row) const {
    return !changes_schema_ && outline_.tables[row.table].kind == Kind::rows;
  }

  void take_out(const RowDelta& row) {
    const TableDelta& table = outline_.tables[row.table];
    if (table.kind == Kind::counters) return counters_.at(table.name).plan(row);
    if (table.kind == Kind::derived || row.before.empty()) return;
    OpenTable& rows = open(row.table);
    const std::vector<Cell> key = rows.store.key_of(row.before);
    rows.store.fetch(key, image_);
    if (image_ != row.before) {
      report_row(row.table, row.before,
                 image_.empty() ? "has since been deleted" : "has since been changed");
    }
    ++rows.rows_seen;
    if (checks_row(row)) {
      rows.references.check_row(key, dangling_now_);
      rows.references.note_leaving(key);
    }
    if (table.kind != Kind::whole_before) rows.store.remove(key);
  }

  void check_no_rows_added() {
    for (size_t i = 0; i < outline_.tables.size(); ++i) {
      const TableDelta& table = outline_.tables[i];
      if (table.kind != Kind::whole_before) continue;
      if (count_rows(*connection_, table.name) == open(i).rows_seen) continue;
      fail(ErrorKind::conflict, "rows have since been added to {}", shown_name(table));
    }
  }

  void put_in(const RowDelta& row) {
    const Kind kind = outline_.tables[row.table].kind;
    if (kind == Kind::counters || kind == Kind::derived || row.after.empty()) return;
    const RowStore& store = open(row.table).store;
    const std::vector<Cell> key = store.key_of(row.after);
    if (store.fetch(key, image_)) {
      // A rowid that is no column means nothing to anyone, and SQLite hands it out again.
      if (kind == Kind::rows && store.layout().starts_with_rowid && image_ != row.after) {
        return put_in_renumbered(row, store);
      }
      report_row(row.table, row.after, "has since been replaced by another with that key");
    }
    store.insert(unpack(row.after));
    if (!store.fetch(key, image_) || image_ != row.after) {
      report_row(row.table, row.after, "would not be stored exactly as it was");
    }
  }

  void put_in_renumbered(const RowDelta& row, const RowStore& store) {
    std::vector<Cell> cells = unpack(row.after);
    cells[0] = Cell();
    store.insert(cells);
    const Cell rowid = Cell::of_integer(sqlite3_last_insert_rowid(connection_->handle()));
    store.fetch({&rowid, 1}, renumbered_[{row.table, std::string(row.after)}]);
  }

  Dangling check_rows() {
    Dangling found;
    for_each_row([&](const RowDelta& row) {
      if (!checks_row(row) || row.after.empty()) return;
      OpenTable& rows = open(row.table);
      rows.references.check_row(rows.store.key_of(row.after), found);
    });
    for (auto& [table, rows] : open_) rows.references.check_left_behind(found);
    return found;
  }

  Dangling scan_references() {
    const std::set<std::string> tables = tables_in(outline_);
    Dangling found = dangling_around(*schema_, tables);
    set_verbatim(*connection_, false);
    add_unusable(*schema_, tables, found);
    set_verbatim(*connection_, true);
    return found;
  }

  std::string shown_name(const TableDelta& table) const {
    const SchemaObject* owner = schema_->shadow_owner(table.name);
    return owner == nullptr ? table.name : "the index " + owner->name;
  }

  [[noreturn]] void report_row(size_t index, std::string_view image, std::string_view what) {
    const TableDelta& table = outline_.tables[index];
    if (schema_->shadow_owner(table.name) != nullptr) {
      fail(ErrorKind::conflict, "{} has since been changed", shown_name(table));
    }
    if (!may_show_keys_) fail(ErrorKind::conflict, "a row of {} {}", table.name, what);
    const Layout& layout = open(index).store.layout();
    const std::vector<Cell> row = unpack(image);
    std::vector<std::string> parts;
    for (const size_t column : layout.identity.empty() ? std::vector<size_t>{0} : layout.identity) {
      parts.push_back(layout.columns[column] + '=' + display(row[column], 60));
    }
    fail(ErrorKind::conflict, "the row {} of {} {}", join(parts, ", "), table.name, what);
  }

  std::unique_ptr<Connection> connection_;
  WriteTransaction transaction_;
  const Delta& delta_;
  Outline outline_;
  bool may_show_keys_;
  bool changes_schema_;
  Dangling dangling_now_;
  std::optional<Schema> schema_;
  std::map<size_t, OpenTable> open_;
  std::map<std::string, CounterRestorer> counters_;
  /// By table and image in the delta, the image of a row that had to take another rowid.
  std::map<std::pair<size_t, std::string>, std::string> renumbered_;
  std::string image_;
};

}  // namespace

std::unique_ptr<Trial> restore(std::unique_ptr<Connection> connection, const Delta& delta,
                               bool may_show_keys) {
  return std::make_unique<RestoreTrial>(std::move(connection), delta, may_show_keys);
}

void note_segments(Connection& connection, const Outline& outline, Side& side) {
  for (const TableDelta& table : outline.tables) {
    if (lists_segments(table)) side.dangling[segments_in(connection, table)] = 1;
  }
}

}  // namespace rowtalk::sqlite
