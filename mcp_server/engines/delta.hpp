#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// The exact difference between two states of a database, "before" and "after". It is what a
/// preview summarises, what the journal stores, and, inverted, what an undo applies.
/// The numbers of the enums here are stored in journals.
namespace rowtalk {

struct Counts {
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;

  int64_t total() const { return inserted + updated + deleted; }
};

/// The rows of one table in a Delta.
struct TableDelta {
  enum class Kind {
    rows = 0,          ///< The rows that differ.
    internal = 1,      ///< The same, of a table that the database keeps for itself. Not counted.
    derived = 2,       ///< The same, as a virtual table shows its `internal` rows. Only counted.
    counters = 3,      ///< Bookkeeping, restored only if untouched since. Not counted.
    whole_before = 4,  ///< Every row of a table that was dropped or reshaped, as it was.
    whole_after = 5,   ///< Every row of a table that was created or reshaped, as it became.
    tally = 6,         ///< No rows; only `tally` says what happened to them.
  };
  enum class Cause { direct = 0, cascade = 1, trigger = 2 };

  std::string name;
  Kind kind = Kind::rows;
  Cause cause = Cause::direct;
  std::string definition;            ///< The SQL that must still define the table; "" for any.
  std::vector<std::string> columns;  ///< What each row image holds. "" is a row id with no column.
  Counts tally;

  /// The `columns` that an undo cannot put back, since a trigger sets them to a time of its own.
  /// Known only to a Trial, and not stored.
  std::vector<size_t> stamps;
};

/// One row that differs. Each image is packed (see packing.hpp), and empty if the row is absent.
struct RowDelta {
  size_t table;  ///< An index into Outline::tables.
  std::string_view before;
  std::string_view after;
};

/// A table, index, view or trigger as the database defines it.
struct SchemaObject {
  int64_t position = 0;  ///< Its place in the order of definitions.
  std::string type;
  std::string name;
  std::string table;  ///< What it belongs to; its own name for a table or a view.
  std::string sql;
};

/// One step of a schema change, for people: "dropped" "table x (1200 rows)".
struct SchemaNote {
  enum class Verb { create = 0, drop = 1, add = 2, rename = 3, redefine = 4, refresh = 5 };

  Verb verb = Verb::create;
  std::string object;
};

/// How many references lead nowhere. The key is a sentence that says which, a line end, and the
/// values that have no match. On SQLite some keys are digests of what an undo must find unchanged.
using Dangling = std::map<std::string, int64_t>;

/// What is known of one of the two states.
struct Side {
  std::vector<SchemaObject> objects;  ///< Those that are different, or absent, on the other side.
  std::vector<SchemaNote> notes;      ///< What it takes to get here from the other side.
  Dangling dangling;                  ///< What a return to this state may leave dangling.
};

/// All of a Delta but its rows.
struct Outline {
  std::vector<TableDelta> tables;
  Side before;
  Side after;
  std::vector<std::string> uncounted;  ///< Tables changed in a way that counts do not show.
  std::string why_not_undoable;  ///< Empty if it can be. Final only once the rows have been read.
  std::string hints;             ///< The engine's own note of where rows lie. It may go stale.
};

class Delta {
 public:
  using Visitor = std::function<void(const RowDelta&)>;

  virtual ~Delta() = default;

  virtual const Outline& outline() const = 0;

  /// Streams the rows, as often as asked. Images last only until `visit` returns.
  virtual void for_each_row(const Visitor& visit) const = 0;
};

/// `original` with before and after exchanged. The original must outlive it.
class InverseDelta : public Delta {
 public:
  explicit InverseDelta(const Delta& original);

  const Outline& outline() const override { return outline_; }
  void for_each_row(const Visitor& visit) const override;

 private:
  const Delta& original_;
  Outline outline_;
};

}  // namespace rowtalk
