#include "capture.hpp"

#include <algorithm>
#include <list>

#include <sqlite3.h>

#include "base/text.hpp"
#include "counters.hpp"
#include "dangling.hpp"
#include "engines/packing.hpp"
#include "engines/statement_error.hpp"
#include "engines/tokens.hpp"
#include "restore.hpp"
#include "restore_schema.hpp"
#include "row_diff.hpp"
#include "schema_diff.hpp"
#include "usability.hpp"
#include "user_sql.hpp"

namespace rowtalk::sqlite {
namespace {

using Kind = TableDelta::Kind;

/// Keeps a read transaction open, so that a run of lookups takes the file's lock once.
class Snapshot {
 public:
  explicit Snapshot(Connection& connection) : connection_(connection) { connection.begin("BEGIN"); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() { connection_.roll_back(); }

 private:
  Connection& connection_;
};

std::vector<std::string> shown_columns(const Layout& layout) {
  std::vector<std::string> columns = layout.columns;
  if (layout.starts_with_rowid) columns[0].clear();
  return columns;
}

/// Whether `write` drops a table that is there now, under its name or after a rename. With foreign
/// keys on, DROP TABLE deletes the rows first, and a cascade would empty the children of a table
/// that is only being rebuilt. The authorizer would tell too late: the copy made before it may
/// already need the keys off. A wrong yes is safe, since the keys are then checked at the end.
bool drops_a_table(const Write& write, const Schema& schema) {
  bool renames = false;
  bool drops = false;
  for (const Statement& statement : write.statements) {
    std::string_view rest = statement.sql;
    while (const auto token = next_token(rest)) {
      renames = renames || token->is("rename");
      if (!token->is("drop")) continue;
      if (const auto what = next_token(rest); !what || !what->is("table")) continue;
      drops = true;
      for (auto word = next_token(rest); word && !word->is(";"); word = next_token(rest)) {
        if (schema.object("table", word->as_name()) != nullptr) return true;
      }
    }
  }
  return drops && renames;
}

/// Whether `write` could leave other values under the old name of a table or column, where no hook
/// sees it: as by dropping a column and adding it again, or by swapping two names.
bool may_reuse_a_name(const Write& write) {
  int alters = 0;
  bool frees_a_name = false;
  for (const Statement& statement : write.statements) {
    std::string_view rest = statement.sql;
    while (const auto token = next_token(rest)) {
      alters += token->is("alter") ? 1 : 0;
      frees_a_name = frees_a_name || token->is_any({"drop", "rename"});
    }
  }
  return alters > 1 && frees_a_name;
}

class CapturedTrial : public Trial {
 public:
  CapturedTrial(const CaptureContext& context, const Write& write, RowSink& rows)
      : writer_(context.writer),
        transaction_(writer_->connection),
        before_(context.committed()),
        snapshot_(std::in_place, before_.connection()),
        tracker_(writer_->connection, before_) {
    const bool checks_keys_itself = context.grants.change_schema && drops_a_table(write, before_);
    writer_->connection.configure(SQLITE_DBCONFIG_ENABLE_FKEY, !checks_keys_itself);
    // SQLite compiles against the schema that it last read, and notices a newer one only on
    // running.
    writer_->connection.number("SELECT 1 FROM main.sqlite_schema");
    for (Connection* each : {&writer_->connection, &before_.connection()})
      each->watch_for_lost_text();
    writer_->connection.limit_growth();
    ScriptRunner runner(*writer_, context.grants);
    run(runner, context, write, rows);
    hold_off_merges(runner.intent());

    if (checks_keys_itself || Schema::current_version(writer_->connection) != before_.version()) {
      changed_schema_.emplace(writer_->connection);
      whole_ = diff_schemas(before_, *changed_schema_, runner.intent().reshaped, outline_);
      check_new_definitions();
    }
    for (Side* side : {&outline_.before, &outline_.after}) {
      side->notes.insert(side->notes.end(), runner.maintenance().begin(),
                         runner.maintenance().end());
    }
    for (const TouchedTable& table : tracker_.tables()) add_touched(table, runner.intent());
    if (!whole_.empty() && (checks_keys_itself || may_reuse_a_name(write))) {
      for (const std::string& table : whole_) add_rebuilt(table);
    }
    for (const std::string& table : whole_) add_whole(table);
    for (const char* table : kCounterTables) add_counters(table, runner.intent());
    changed_schema_ ? scan_references(checks_keys_itself) : note_dangling_rows();
    note_indexed_rows(before_, outline_.before);
    note_segments(before_.connection(), outline_, outline_.before);
    note_segments(writer_->connection, outline_, outline_.after);
    check_restorable();
  }

  const Outline& outline() const override { return outline_; }

  void for_each_row(const Visitor& visit) const override {
    for (size_t table = 0; table < diffs_.size(); ++table) {
      diffs_[table].for_each_difference(
          [&](std::string_view before, std::string_view after) { visit({table, before, after}); });
    }
    if (writer_->connection.has_lost_text() || before_.connection().has_lost_text()) {
      outline_.why_not_undoable = "it touches UTF-16 text that is not valid Unicode";
    }
  }

  void commit() override {
    snapshot_.reset();  // Its lock would hold off the commit.
    transaction_.commit();
  }

 private:
  void run(ScriptRunner& runner, const CaptureContext& context, const Write& write, RowSink& rows) {
    Connection& connection = writer_->connection;
    try {
      runner.run(write, rows);
      // A savepoint makes full-text tables write out what they hold in memory.
      connection.number("SAVEPOINT flush");
      int violations = 0;
      int unused = 0;
      sqlite3_db_status(connection.handle(), SQLITE_DBSTATUS_DEFERRED_FKS, &violations, &unused, 0);
      if (violations != 0) {  // Otherwise only the commit would tell, after the person said yes.
        throw SqliteError(SQLITE_CONSTRAINT_FOREIGNKEY, "FOREIGN KEY constraint failed");
      }
    } catch (const SqliteError& error) {
      const std::optional<size_t> index = runner.index();
      const Error explained = context.explain(error, write.statements[index.value_or(0)].sql,
                                              runner.position(), runner.intent());
      if (index && explained.kind() == ErrorKind::invalid) throw StatementError(explained, *index);
      throw Error(explained);
    }
    if (runner.intent().uses_temp) context.retire_writer();
  }

  /// With `automerge`, FTS4 rewrites its index during the commit, too late for the journal. It
  /// keeps that setting in memory, so there it stays off when the stored one has been put back.
  void hold_off_merges(const Intent& intent) {
    for (const TouchedTable& touched : tracker_.tables()) {
      const SchemaObject* owner = before_.shadow_owner(touched.name);
      if (owner == nullptr || touched.name != owner->name + "_segments" ||
          before_.object("table", owner->name + "_stat") == nullptr ||
          intent.reshaped.contains(ascii_lower(owner->name))) {
        continue;
      }
      writer_->connection.run(
          fmt::format("SAVEPOINT s; INSERT INTO {}({}) VALUES ('automerge=0'); ROLLBACK TO s",
                      in_main(owner->name), quote_name(owner->name)));
    }
  }

  /// SQLite can drop or update much that it lacks the means to make again.
  void check_restorable() {
    const auto note = [&](const std::string& name, const std::string& why) {
      if (why.empty()) return;
      outline_.why_not_undoable =
          fmt::format("SQLite alone could not restore {} ({})", name, abbreviate(why, 200));
    };
    for (const TableDelta& table : outline_.tables) {
      if (table.kind == Kind::rows) note(table.name, before_.why_not_insertable(table.name));
    }
    for (const SchemaObject& object : outline_.before.objects) {
      if (object.type == "table" && !is_whole(object.name)) continue;
      note(object.name, why_not_definable(before_, object));
    }
  }

  Schema& after() { return changed_schema_ ? *changed_schema_ : before_; }

  void check_new_definitions() {
    for (const SchemaObject& object : outline_.after.objects) {
      const SchemaObject* old = before_.object(object.type, object.name);
      if (object.type == "table" && old != nullptr)
        refuse_quoted_typos(*after().find(object.name), object.sql, old->sql);
      if (object.type == "table" || object.type == "index" || old != nullptr) continue;
      refuse_quoted_typos(after(), object);
    }
  }

  bool is_whole(const std::string& table) const { return whole_.contains(ascii_lower(table)); }

  RowDiff& add(TableDelta delta, bool in_before, bool in_after) {
    RowDiff& diff = diffs_.emplace_back();
    if (in_before)
      diff.before.emplace(before_.connection(), delta.name, *before_.layout(delta.name));
    if (in_after) diff.after.emplace(writer_->connection, delta.name, *after().layout(delta.name));
    if (in_before || in_after) {
      delta.columns = shown_columns((in_before ? diff.before : diff.after)->layout());
    }
    outline_.tables.push_back(std::move(delta));
    return diff;
  }

  void add_touched(const TouchedTable& touched, const Intent& intent) {
    const SchemaObject* owner = after().shadow_owner(touched.name);
    if (owner == nullptr) owner = before_.shadow_owner(touched.name);
    if (owner == nullptr) return add_rows(touched.name, Kind::rows, touched, intent);

    add_rows(touched.name, Kind::internal, touched, intent);
    // These two have one row for each row of the virtual table, under the same rowid.
    const std::string content = owner->name + "_content";
    if (touched.name == content || touched.name == owner->name + "_rowid") {
      add_rows(owner->name, Kind::derived, touched, intent);
    }
    const bool stores_no_rows =
        module_of(*owner).starts_with("fts") &&
        (!after().find(content) || has_name(names_in(owner->sql), "contentless_unindexed"));
    if (stores_no_rows && intent.written.contains(ascii_lower(owner->name)) &&
        !is_whole(owner->name) && !has_name(outline_.uncounted, owner->name)) {
      outline_.uncounted.push_back(owner->name);
    }
  }

  void add_rows(const std::string& name, Kind kind, const TouchedTable& touched,
                const Intent& intent) {
    TableDelta delta{name, kind};
    const bool by_trigger = intent.written_by_trigger.contains(ascii_lower(name));
    if (kind == Kind::derived ? by_trigger : !touched.touched_directly) {
      delta.cause = by_trigger ? TableDelta::Cause::trigger : TableDelta::Cause::cascade;
    }
    const bool lasts = touched.layout != nullptr && !is_whole(name);
    if (!lasts || !can_copy(before_, name) || !within_limit()) {
      // A table that came and went under this name, as in a rebuild, is told of under its last.
      const bool is_passing = touched.layout == nullptr && after().object("table", name) == nullptr;
      if (kind == Kind::internal || is_passing) return;
      delta.kind = Kind::tally;
      delta.tally = touched.events;
      add(std::move(delta), false, false);
      return;
    }
    if (before_.definition(name) == after().definition(name))
      delta.definition = before_.definition(name);
    RowDiff& diff = add(std::move(delta), true, true);
    if (touched.keys_known) diff.follow(touched);
  }

  /// No hook tells what a rebuild did to the rows, so compare the columns that both tables have.
  void add_rebuilt(const std::string& name) {
    const auto is_this = [&](const TableDelta& each) {
      return equal_ignoring_ascii_case(each.name, name);
    };
    if (std::ranges::any_of(outline_.tables, is_this) || before_.shadow_owner(name)) return;
    std::optional<Layout> layout = common_layout(before_, after(), name);
    if (!layout) return;
    const Layout& common = common_layouts_.emplace_back(std::move(*layout));
    RowDiff& diff = add({before_.find(name)->name, Kind::derived}, false, false);
    diff.before.emplace(before_.connection(), name, common);
    diff.after.emplace(writer_->connection, name, common);
    outline_.tables.back().columns = shown_columns(common);
  }

  void add_whole(const std::string& name) {
    for (const bool is_before : {true, false}) {
      Schema& schema = is_before ? before_ : after();
      const SchemaObject* table = schema.object("table", name);
      if (table == nullptr || !module_of(*table).empty() || !can_copy(schema, name)) continue;
      add({table->name, is_before ? Kind::whole_before : Kind::whole_after}, is_before, !is_before);
    }
  }

  void add_counters(const std::string& name, const Intent& intent) {
    // An insert moves a counter by itself, even if it is ignored. Nothing so moves the statistics.
    const bool may_differ = changed_schema_ || !outline_.after.notes.empty() ||
                            intent.written.contains(name) ||
                            intent.written_by_trigger.contains(name);
    if (!may_differ && name != "sqlite_sequence") return;
    if (after().object("table", name) == nullptr && before_.object("table", name) == nullptr)
      return;
    const RowDiff& diff = add({name, Kind::counters}, before_.object("table", name) != nullptr,
                              after().object("table", name) != nullptr);
    if (changed_schema_ || !intent.written.contains(name) || !outline_.after.notes.empty()) return;
    bool differs = false;
    diff.for_each_difference([&](auto /*before*/, auto /*after*/) { differs = true; });
    if (differs) outline_.uncounted.push_back(name);
  }

  bool can_copy(Schema& schema, const std::string& table) {
    if (!schema.layout(table)->key.empty()) return true;
    outline_.why_not_undoable = fmt::format(
        "the columns of {} take all three names of the rowid, so its rows cannot be told apart",
        table);
    return false;
  }

  bool within_limit() {
    if (!tracker_.overflowed()) return true;
    outline_.why_not_undoable = fmt::format("it touches more than {} rows", RowTracker::kMaxRows);
    return false;
  }

  /// Rows that had no parent before the change may be left without one by its undo.
  void note_dangling_rows() {
    Dangling& found = outline_.before.dangling;
    for (const bool as_child : {true, false}) {
      for (size_t i = 0; i < diffs_.size(); ++i) {
        const std::string& name = outline_.tables[i].name;
        const RowDiff& diff = diffs_[i];
        if (outline_.tables[i].kind != Kind::rows) continue;
        if (as_child && !before_.find(name)->foreign_keys.empty()) {
          const RowReferences references(before_, name, *diff.before);
          for (const std::string& key : diff.keys(true)) references.check_row(unpack(key), found);
        } else if (!as_child && !before_.references_to(name).empty()) {
          add_adopted(before_, name, *diff.after, diff.keys(false), found);
        }
      }
    }
  }

  void scan_references(bool must_add_none) {
    const std::set<std::string> tables = tables_in(outline_);
    outline_.before.dangling = dangling_around(before_, tables);
    if (must_add_none) {
      const std::string excess =
          first_excess(dangling_around(after(), tables), {&outline_.before.dangling});
      if (!excess.empty()) {
        fail(ErrorKind::invalid,
             "FOREIGN KEY constraint failed: {}. SQL that drops a table runs without cascades, so "
             "delete, change or drop those rows in the same call.",
             excess);
      }
    }
    add_unusable(before_, tables, outline_.before.dangling);
  }

  std::shared_ptr<GuardedConnection> writer_;
  WriteTransaction transaction_;
  Schema& before_;
  std::optional<Snapshot> snapshot_;
  RowTracker tracker_;
  std::optional<Schema> changed_schema_;
  std::set<std::string> whole_;
  std::list<Layout> common_layouts_;
  mutable Outline outline_;
  std::vector<RowDiff> diffs_;  ///< One for each of `outline_.tables`.
};

}  // namespace

std::unique_ptr<Trial> capture(const CaptureContext& context, const Write& write, RowSink& rows) {
  return std::make_unique<CapturedTrial>(context, write, rows);
}

}  // namespace rowtalk::sqlite
