#pragma once

#include <string>
#include <vector>

#include "changes/effect.hpp"
#include "engines/delta.hpp"
#include "engines/engine.hpp"

namespace rowtalk {

/// A change whose row images come to more than this cannot be undone.
inline constexpr int64_t kMaxUndoBytes = int64_t{512} << 20;

struct TableSummary {
  /// Packed images, as in RowDelta.
  struct Sample {
    std::string before;
    std::string after;
  };

  std::string name;
  TableDelta::Cause cause = TableDelta::Cause::direct;
  Counts counts;
  std::vector<std::string> columns;  ///< Of the samples. "" marks one that is not to be shown.
  std::vector<Sample> samples;
  std::vector<size_t> stamps;  ///< As in TableDelta.

  // These two are set by `add_context`.
  int64_t size = 0;     ///< Rows before the change.
  bool larger = false;  ///< The count stopped at `size`, and there are more.
};

/// A Delta, boiled down to what a person decides on.
struct Summary {
  std::vector<TableSummary> tables;  ///< Those with counts; the directly changed first.
  std::vector<SchemaNote> schema;
  std::vector<std::string> uncounted;
  std::string why_not_undoable;
  bool changes_anything = false;

  /// Covers the counts, the schema notes, and the existing rows touched with their old values. New
  /// keys and values are left out, so that the clock and random() do not void an approval.
  uint64_t fingerprint = 0;

  Effect effect() const;

  /// What an undo would not put back, such as "users.updated_at". Hidden names are left out by
  /// `add_context`.
  std::vector<std::string> stamps() const;
};

Summary summarize(const Delta& delta);

/// Whether a person has to approve, when up to `confirm_above` rows need nobody.
bool needs_approval(const Summary& summary, int64_t confirm_above, Engine& engine);

/// Removes from the samples whatever the role may not read. Returns the table as the role sees it,
/// or null if it may not read it.
const Table* redact_samples(TableSummary& table, Catalog& catalog);

/// Readies a summary to be shown: adds the sizes of the tables, and takes out of the samples
/// whatever the role may not read.
void add_context(Summary& summary, Engine& engine);

/// "drops table x (1200 rows)", or in the past tense "dropped table x (1200 rows)".
std::string in_words(const SchemaNote& note, bool past);

}  // namespace rowtalk
