#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.hpp"
#include "engines/catalog.hpp"
#include "engines/delta.hpp"
#include "engines/grants.hpp"
#include "engines/tokens.hpp"
#include "engines/value.hpp"

namespace rowtalk {

/// SQL with a `?` for each of `params`.
struct Statement {
  std::string sql;
  std::vector<Value> params;

  /// Rowtalk built it, from quoted names that the role's catalog has and from `?` marks alone. An
  /// engine may run it for a role whose own SQL it would refuse.
  bool is_built = false;
};

/// Receives rows as the database produces them. Names and cells last only for the call.
class RowSink {
 public:
  virtual ~RowSink() = default;

  /// Starts a result, in place of any earlier one.
  virtual void begin(std::span<const std::string_view> columns) = 0;

  /// False when no more rows are wanted.
  virtual bool add(std::span<const Cell> row) = 0;

  /// `add` is sure to say no by this row, so a server need not make more.
  virtual size_t most_rows() const { return SIZE_MAX; }
};

/// Statements to run as one change.
struct Write {
  /// The `sql` of one without `params` may hold several statements.
  std::vector<Statement> statements;

  /// If set, a query to run at the end for each row that the statements returned, with that row as
  /// its params. Its rows become the result, and show what triggers made of the new rows.
  std::string read_back;
};

/// The most that some SQL would do, in rising order.
enum class SqlKind { read, write, schema };

/// What `Engine::sample` learnt of a table's size.
struct Sample {
  enum class Count { exact, estimated, at_least };

  int64_t rows = 0;
  Count count = Count::exact;
  bool is_whole = false;  ///< Every row was sent.
};

/// Each stays the same, in any process, only for as long as what it stands for does.
struct Versions {
  std::string schema;
  std::string data;  ///< It may also change when the data has not.
};

/// A change that has been made but not committed. It holds the database's write lock, and is rolled
/// back when destroyed.
class Trial : public Delta {
 public:
  /// After an Error of any kind but `failed`, it is certain that nothing was committed.
  virtual void commit() = 0;

  /// What `Engine::fate` takes. Empty if the database keeps no record of its commits.
  virtual std::string receipt() const { return {}; }
};

/// What became of a Trial whose commit was never answered.
enum class Fate { committed, rolled_back, unknown };

/// Where the shared code must tell engines apart.
struct Traits {
  bool rich_values = false;  ///< It has booleans, decimals, lists and records.
  bool cased_names = false;  ///< Two tables' names may differ in case alone.
  Lexis lexis = Lexis::sqlite;
};

/// One connection to one database, and all that is particular to its dialect. For one thread at a
/// time. Failures are thrown as Error, and leave no transaction open.
class Engine {
 public:
  virtual ~Engine() = default;

  /// For a model to read, such as "SQLite 3.40.1".
  virtual std::string dialect() const = 0;

  virtual Traits traits() const { return {}; }

  /// The name of a column or the like, and of a table in the catalog, as a model should write it in
  /// SQL: quoted only where it must be.
  virtual std::string spell_name(const std::string& name) const;
  virtual std::string spell_table(const std::string& table) const;

  /// The real path or address. Journals are keyed by it.
  virtual const std::string& location() const = 0;

  /// Until this is called, everything can be read and the schema cannot be changed. The engine
  /// enforces `read`, `hidden` and `change_schema`; the rest is judged from a Trial.
  virtual void set_grants(const Grants& grants) = 0;

  /// Puts all the work that follows under `deadline`.
  virtual void start_call(const Deadline& deadline) = 0;

  /// The schema as it is now. What it returns lasts until the next use of the engine.
  virtual Catalog& catalog() = 0;

  /// A condition that holds when `column` contains the text bound to its one `?`, in any case.
  virtual std::string contains_condition(std::string_view column) const = 0;

  /// The same for a LIKE pattern, whatever the column's type.
  virtual std::string like_condition(std::string_view column) const;

  /// Runs one statement that only reads, and stops as soon as `rows` has had enough.
  virtual void read(const Statement& statement, RowSink& rows) = 0;

  /// Compiles one statement or several against the schema as it is now, and runs nothing. Throws
  /// what running them would throw for their text alone. A role that may not read everything can
  /// check one read, and no more.
  virtual SqlKind check(const std::string& sql) = 0;

  /// `sql` laid out for people. Only the white space between its tokens differs.
  virtual std::string format(std::string_view sql) const = 0;

  /// Neither part is ever empty.
  virtual Versions versions() = 0;

  /// Sends at most `most` different rows, from all over a real table, in a time that does not grow
  /// with its size. `rows.begin` is not called. Throws if the role may not read the columns.
  virtual Sample sample(const std::string& table, const std::vector<std::string>& columns,
                        int64_t most, RowSink& rows) = 0;

  /// The committed rows in a table, counting no further than `at_most`. Works during a Trial.
  virtual int64_t count_rows(const std::string& table, int64_t at_most) = 0;

  /// Runs `write`. `rows` gets the result of the last statement that has one.
  virtual std::unique_ptr<Trial> attempt(const Write& write, RowSink& rows) = 0;

  /// Takes the database from the "before" of `delta` to its "after", with no trigger or cascade.
  /// Throws `conflict` if what `delta` touches is not as it was "before", or if that would break a
  /// reference; its message is a clause, such as "the table users has since been redefined".
  /// `delta` must outlive the Trial.
  virtual std::unique_ptr<Trial> attempt(const Delta& delta) = 0;

  /// Asks the database, from any process. Throws `busy` if the transaction has still not ended.
  virtual Fate fate(const std::string& /*receipt*/) { return Fate::unknown; }
};

}  // namespace rowtalk
