#include "trials.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "restore.hpp"
#include "schema_change.hpp"
#include "stamps.hpp"
#include "undo_cost.hpp"

namespace rowtalk::postgres {
namespace {

using Cause = TableDelta::Cause;

/// All that it takes to make a temporary table or to empty another, as a trigger may for any role.
bool is_incidental(const std::string& catalog) {
  return has_name(
      {"pg_class", "pg_attribute", "pg_attrdef", "pg_constraint", "pg_depend", "pg_index",
       "pg_namespace", "pg_sequence", "pg_shdepend", "pg_statistic", "pg_type"},
      catalog);
}

class OpenTrial : public Trial {
 public:
  const Outline& outline() const override { return outline_; }
  std::string receipt() const override { return transaction_.receipt(); }
  void commit() override { transaction_.commit(); }

 protected:
  explicit OpenTrial(Session& session, const TableNames& exclusive = {})
      : transaction_(session, exclusive) {}

  /// Only an undo that has been seen to work is promised.
  void rehearse_undo(const Changes& changes) {
    outline_.why_not_undoable = why_undo_is_too_slow(transaction_, layouts_, changes);
    if (!outline_.why_not_undoable.empty()) return;
    Savepoint savepoint(transaction_);
    try {
      const Restored undone = restore(transaction_, layouts_, inverse(changes), {outline_.hints});
      for (const auto& [table, fields] : undone.stamps) {
        outline_.tables[index_of(table)].stamps.assign(fields.begin(), fields.end());
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::conflict) throw;
      outline_.why_not_undoable = error.what();
    }
    savepoint.roll_back();
  }

  void visit_rows(const Changes& changes, const Visitor& visit) const {
    for (const auto& [table, rows] : changes) {
      const size_t index = index_of(table);
      for (const RowChange& row : rows) visit({index, row.before, row.after});
    }
  }

  size_t index_of(Oid table) const {
    return static_cast<size_t>(std::ranges::find(oids_, table) - oids_.begin());
  }

  Transaction transaction_;
  Layouts layouts_{transaction_};
  Outline outline_;
  std::vector<Oid> oids_;  ///< Of the first of `outline_.tables`, which are those with rows.
};

class WriteTrial final : public OpenTrial {
 public:
  WriteTrial(Session& session, const TableNames& to_count)
      : OpenTrial(session, to_count), session_(session), sizes_(sizes_of(transaction_, to_count)) {}

  /// Returns the tables that must be counted first, in another try, if there are any.
  TableNames run(Statements& statements, RowSink& rows) {
    const ActivityMeter meter(transaction_);
    Sightings sightings;
    const Savepoint keeps_predicate_locks(transaction_);
    statements.run(transaction_, rows, sightings);
    transaction_.run("SET CONSTRAINTS ALL IMMEDIATE");
    transaction_.fix_formats();
    const Activity activity = meter.since_start();

    if (activity.catalogs.empty()) {
      trace_rows(activity, sightings);
    } else {
      session_.types().forget();
      const SchemaChange change(transaction_, transaction_.start());
      TableNames replaced = change.replaced();
      const auto is_counted = [&](const auto& table) { return sizes_.contains(table.first); };
      if (!std::ranges::all_of(replaced, is_counted)) return replaced;
      tell_schema_change(change, activity, statements.kind());
    }
    for (const std::string& table : activity.foreign_tables) {
      add_uncounted(table, fmt::format("{} is a foreign table", table));
    }
    list_tables(statements.targets());
    if (outline_.why_not_undoable.empty()) outline_.why_not_undoable = trace_.why_untraced;
    outline_.hints = trace_.hints;
    if (outline_.why_not_undoable.empty() && !trace_.changes.empty()) rehearse_undo(trace_.changes);
    return {};
  }

  void for_each_row(const Visitor& visit) const override { visit_rows(trace_.changes, visit); }

 private:
  void trace_rows(const Activity& activity, Sightings& sightings) {
    Savepoint savepoint(transaction_);
    try {
      trace_ = trace(transaction_, transaction_.start(), activity, layouts_, sightings);
    } catch (const ServerError& error) {
      if (!is_refusal(error)) throw;
      savepoint.roll_back();
      trace_ = tally(activity, fmt::format("PostgreSQL refused to show its rows (SQLSTATE {})",
                                           error.sqlstate));
    }
  }

  void tell_schema_change(const SchemaChange& change, const Activity& activity, SqlKind kind) {
    std::vector<SchemaNote>& notes = outline_.after.notes;
    notes = change.notes(sizes_);
    const bool is_told = !notes.empty();
    trace_ = tally(activity, "it makes a temporary table, or rewrites another");
    for (const auto& [table, deleted] : change.truncated(sizes_, activity)) {
      if (!deleted) add_uncounted(layouts_.of(table).name, "");
      if (deleted == 0) continue;
      int64_t& count = trace_.untraced[table].deleted;
      count = std::max(count, deleted.value_or(0));
      trace_.why_untraced = "TRUNCATE, unlike DELETE, keeps no rows to put back";
    }
    for (const std::string& catalog : activity.catalogs) {
      if (catalog == "pg_largeobject" || catalog == "pg_largeobject_metadata") {
        add_uncounted("large objects", "large objects are not journalled");
      } else if (catalog == "pg_description" && !is_told) {
        notes.push_back({SchemaNote::Verb::redefine, "a comment"});
      } else if (catalog == "pg_statistic" && !is_told) {
        notes.push_back({SchemaNote::Verb::refresh, "the planner's statistics"});
      } else if (!is_told && !is_incidental(catalog)) {
        notes.push_back({SchemaNote::Verb::redefine, "what PostgreSQL keeps in " + catalog});
      }
    }
    if (notes.empty() && trace_.untraced.empty() && kind == SqlKind::schema &&
        change.replaced().empty()) {
      notes.push_back({SchemaNote::Verb::redefine, "part of the schema"});
    }
    if (!notes.empty()) {
      trace_.why_untraced = "on PostgreSQL, changes to the schema are not journalled";
      if (!session_.grants().change_schema) refuse("change the schema");
    }
    transaction_.run("DISCARD TEMP");  // Behind a pooler the next client would find them.
  }

  /// Whatever was done to `table`, the role must have been allowed to do.
  void add_uncounted(const std::string& table, const std::string& why) {
    const Grants& grants = session_.grants();
    for (const TableSet* granted : {&grants.insert, &grants.update, &grants.remove}) {
      if (!granted->contains(table)) refuse("change " + table + " freely");
    }
    if (!has_name(outline_.uncounted, table)) outline_.uncounted.push_back(table);
    if (!why.empty()) outline_.why_not_undoable = why;
  }

  [[noreturn]] void refuse(const std::string& action) const {
    fail(ErrorKind::denied, R"(The role "{}" may not {}, which this change would do.)",
         session_.grants().role, action);
  }

  void list_tables(const std::set<std::string>& targets) {
    std::set<Oid> touched;
    for (const auto& [table, rows] : trace_.changes) touched.insert(table);
    for (const auto& [table, counts] : trace_.untraced) touched.insert(table);
    for (const auto& [table, rows] : trace_.changes) {
      const Layout& layout = layouts_.of(table);
      TableDelta& added =
          outline_.tables.emplace_back(layout.name, TableDelta::Kind::rows,
                                       cause_of(layout, touched, targets), layout.definition());
      for (const Layout::Field& field : layout.fields) added.columns.push_back(field.name);
      oids_.push_back(table);
    }
    for (const auto& [table, counts] : trace_.untraced) {
      const Layout& layout = layouts_.of(table);
      outline_.tables.push_back({.name = layout.name,
                                 .kind = TableDelta::Kind::tally,
                                 .cause = cause_of(layout, touched, targets),
                                 .tally = counts});
    }
  }

  /// PostgreSQL does not say, so this is the likeliest. It only chooses the preview's words.
  Cause cause_of(const Layout& layout, const std::set<Oid>& touched,
                 const std::set<std::string>& targets) {
    const auto is_named = [&](const std::string& target) {
      return layout.sql_name.ends_with('.' + quote_name(target));
    };
    const auto cascades = [&](const Layout::Reference& reference) {
      return reference.acts && reference.parent != layout.oid && touched.contains(reference.parent);
    };
    const auto fires = [&](Oid table) {
      return table != layout.oid && !layouts_.of(table).triggers.empty();
    };
    if (std::ranges::any_of(targets, is_named)) return Cause::direct;
    if (std::ranges::any_of(layout.references, cascades)) return Cause::cascade;
    return std::ranges::any_of(touched, fires) ? Cause::trigger : Cause::direct;
  }

  Session& session_;
  Sizes sizes_;
  Trace trace_;
};

class DeltaTrial final : public OpenTrial {
 public:
  DeltaTrial(Session& session, const Delta& delta) : OpenTrial(session) {
    outline_ = delta.outline();
    transaction_.fix_formats();
    for (TableDelta& table : outline_.tables) {
      const Layout* layout = layouts_.named_in(table.definition);
      if (layout == nullptr || layout->definition() != table.definition) {
        fail(ErrorKind::conflict, "the table {} has since been {}", table.name,
             layout == nullptr ? "dropped or renamed" : "redefined");
      }
      // Grants were checked by name, and the search path may since have given it to another table.
      if (layout->name != table.name && !session.grants().write_sql) {
        fail(ErrorKind::conflict, "the table {} now goes by {}", table.name, layout->name);
      }
      table.name = layout->name;
      oids_.push_back(layout->oid);
    }
    Changes changes;
    size_t bytes = 0;
    delta.for_each_row([&](const RowDelta& row) {
      bytes += row.before.size() + row.after.size();
      changes[oids_[row.table]].push_back(
          {images_.emplace_back(row.before), images_.emplace_back(row.after)});
    });
    // What a journal holds has been promised its undo, whatever the limits on a new change.
    constexpr size_t kGrowthAsText = 5;
    const LargerPieces room(bytes * kGrowthAsText);
    allow_for_stamps(transaction_, layouts_, changes, images_);
    made_ = restore(transaction_, layouts_, changes,
                    {outline_.hints, session.grants().reads_everything()});
    outline_.hints = made_.hints;
    rehearse_undo(made_.changes);
  }

  void for_each_row(const Visitor& visit) const override { visit_rows(made_.changes, visit); }

 private:
  std::deque<std::string> images_;
  Restored made_;
};

}  // namespace

std::unique_ptr<Trial> try_write(Session& session, Statements& statements, RowSink& rows) {
  for (TableNames to_count;;) {
    auto trial = std::make_unique<WriteTrial>(session, to_count);
    TableNames more = trial->run(statements, rows);
    if (more.empty()) return trial;
    to_count.merge(more);
  }
}

std::unique_ptr<Trial> try_delta(Session& session, const Delta& delta) {
  return std::make_unique<DeltaTrial>(session, delta);
}

}  // namespace rowtalk::postgres
