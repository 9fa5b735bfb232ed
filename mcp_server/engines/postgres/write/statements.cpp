#include "statements.hpp"

#include <algorithm>

#include "../literals.hpp"
#include "../parameters.hpp"
#include "engines/sql_checks.hpp"
#include "engines/statement_error.hpp"

namespace rowtalk::postgres {
namespace {

constexpr size_t kMostInABatch = 1000;
constexpr int kPlaceColumns = 2;

/// With a rule, row security or no right to read, RETURNING could change what a statement does.
constexpr const char* kTakeReturning = R"(
SELECT name FROM unnest($1::text[]) name JOIN pg_class c ON c.oid = to_regclass(name)
WHERE relkind IN ('r', 'p') AND NOT relhasrules AND has_table_privilege(c.oid, 'SELECT')
  AND NOT row_security_active(c.oid))";

std::string sql_name(const Command::Target& target) {
  return (target.schema.empty() ? "" : quote_name(target.schema) + '.') + quote_name(target.name);
}

/// Passes on rows without their last `extra` columns. A result with the same columns as the last
/// goes on from it, if it `continues`.
class Trimmer : public RowSink {
 public:
  explicit Trimmer(RowSink& sink) : sink_(sink) {}

  void begin(std::span<const std::string_view> columns) override {
    columns = columns.first(columns.size() - extra);
    if (continues && std::ranges::equal(columns, columns_)) return;
    columns_.assign(columns.begin(), columns.end());
    sink_.begin(columns);
    wants_more_ = true;
  }

  bool add(std::span<const Cell> row) override {
    return wants_more_ = wants_more_ && sink_.add(row.first(row.size() - extra));
  }

  bool wants_more() const { return wants_more_; }

  size_t extra = 0;
  bool continues = false;

 private:
  RowSink& sink_;
  std::vector<std::string> columns_;
  bool wants_more_ = true;
};

}  // namespace

class Statements::Run {
 public:
  Run(Statements& statements, Transaction& transaction, RowSink& rows, Sightings& sightings)
      : statements_(statements),
        session_(statements.session_),
        binder_(session_.connection(), session_.types()),
        most_rows_(rows.most_rows()),
        rows_(rows),
        sightings_(sightings) {
    std::set<std::string> names;
    for (const Command& command : statements.commands_) {
      if (command.target) names.insert(sql_name(*command.target));
    }
    if (names.empty() || statements.kind_ == SqlKind::schema) return;
    for (const Texts& row : transaction.query_often(kTakeReturning, {array_of(names)})) {
      take_returning_.insert(row.text(0));
    }
  }

  void all() {
    const Write& write = statements_.write_;
    for (size_t index = 0; index < write.statements.size(); ++index) {
      const Statement& statement = write.statements[index];
      const auto [first, end] = statements_.spans_.at(statement.sql);
      for (size_t i = first; i < end; ++i) {
        add({&statements_.commands_[i],
             write.statements.size() > 1 ? std::optional(index) : std::nullopt,
             end - first > 1 ? i - first + 1 : 0},
            statement);
      }
    }
    flush();
    statements_.place_ = {statements_.place_.command};
    if (!write.read_back.empty()) read_back(number_marks(write.read_back));
  }

 private:
  struct Step : Place {
    bool has_places;
  };

  /// Rowtalk's own inserts return one row each, so they go many to a round trip.
  void add(const Place& place, const Statement& statement) {
    const Command& command = *place.command;
    const bool is_record = statement.is_built && command.type == "InsertStmt";
    if (!is_record || steps_.size() == kMostInABatch) flush();
    const Step step{place, command.target && command.type != "MergeStmt" &&
                               take_returning_.contains(sql_name(*command.target))};
    std::string sql = command.sql;
    if (step.has_places) {
      const Command::Target& target = *command.target;
      sql += fmt::format("\n{0} {1}.tableoid, {1}.ctid", command.has_returning ? "," : "RETURNING",
                         quote_name(target.alias.empty() ? target.name : target.alias));
    }
    statements_.place_ = place;
    Query query = binder_.bind(std::move(sql), statement.params, statement.is_built);
    if (!is_record) return stream(query, step);
    queries_.push_back(std::move(query));
    steps_.push_back(step);
  }

  void flush() {
    if (steps_.empty()) return;
    std::vector<Result> results;
    try {
      results = session_.connection().run(std::exchange(queries_, {}));
    } catch (const ServerError& error) {
      statements_.place_ = Place(steps_[error.query]);
      throw;
    }
    for (size_t i = 0; i < steps_.size(); ++i) {
      see(results[i], steps_[i]);
      deliver({&results[i], 1}, steps_[i].has_places, true);
    }
    steps_.clear();
  }

  void stream(const Query& query, const Step& step) {
    std::vector<Result> kept;  // A new type cannot be looked up while rows are arriving.
    const size_t most = step.has_places && !step.command->has_returning ? 0 : most_rows_;
    size_t bytes = 0;
    bool is_cut = false;
    const Stream keeper{0, [&](Result& some) {
                          see(some, step);
                          if (is_cut || kept.size() > most) return true;
                          bytes += some.bytes();
                          is_cut = !kept.empty() && some.rows() > 0 && bytes > kMaxPieceMiB << 20;
                          if (!is_cut) kept.push_back(std::move(some));
                          return true;
                        }};
    session_.connection().run({query}, &keeper);
    deliver(kept, step.has_places, false);
    if (is_cut && rows_.wants_more()) {
      fail(ErrorKind::invalid,
           "The rows that the statement returns are over the limit of {} MiB. Return less.",
           kMaxPieceMiB);
    }
  }

  void see(const Result& some, const Step& step) {
    const int first = some.columns() - kPlaceColumns;
    for (int row = 0; step.has_places && row < some.rows(); ++row) {
      sightings_.add(some.text(row, first), some.text(row, first + 1),
                     step.command->type == "DeleteStmt");
    }
  }

  void deliver(std::span<const Result> results, bool has_places, bool continues) {
    const int extra = has_places ? kPlaceColumns : 0;
    if (results.empty() || results[0].columns() == extra) return;
    if (statements_.write_.read_back.empty()) {
      const bool has_any = results[0].rows() > 0;
      if (has_any || !has_rows_) show(results, extra, continues);
      has_rows_ = has_rows_ || has_any;
      return;
    }
    for (const Result& some : results) {
      for (int row = 0; row < some.rows() && keys_.size() <= most_rows_; ++row) {
        std::vector<Parameter>& key = keys_.emplace_back();
        for (int i = 0; i < some.columns() - extra; ++i) key.push_back({some.string(row, i)});
      }
    }
  }

  void show(std::span<const Result> results, int extra, bool continues) {
    session_.types().learn(column_types(results[0]));
    RowDecoder decoder(session_.types(), results[0]);
    rows_.extra = static_cast<size_t>(extra);
    rows_.continues = continues;
    decoder.begin(results[0], rows_);
    for (const Result& some : results) decoder.send(some, rows_);
  }

  void read_back(const std::string& sql) {
    for (size_t first = 0; first < keys_.size(); first += kMostInABatch) {
      std::vector<Query> queries;
      for (size_t i = first; i < std::min(first + kMostInABatch, keys_.size()); ++i) {
        queries.push_back({sql, std::move(keys_[i])});
      }
      show(session_.connection().run(queries), 0, true);
    }
  }

  Statements& statements_;
  Session& session_;
  Binder binder_;
  size_t most_rows_;
  Trimmer rows_;
  Sightings& sightings_;
  std::set<std::string> take_returning_;
  bool has_rows_ = false;
  std::vector<Query> queries_;  ///< Waiting to be sent, one for each of `steps_`.
  std::vector<Step> steps_;
  std::vector<std::vector<Parameter>> keys_;
};

Statements::Statements(Session& session, const Write& write) : session_(session), write_(write) {
  for (size_t index = 0; index < write.statements.size(); ++index) {
    try {
      parse(write.statements[index]);
    } catch (const Error& error) {
      if (write.statements.size() == 1) throw;
      throw StatementError(error, index);
    }
  }
  place_.command = &commands_.at(0);
  follow_new_views(commands_);
  session.guard().vet(commands_);
  for (const Command& command : commands_) {
    kind_ = std::max(kind_, command.kind());
    targets_.insert(command.uses.targets.begin(), command.uses.targets.end());
  }
  if (kind_ == SqlKind::schema && !session.grants().change_schema) {
    throw Error(ErrorKind::denied, schema_refusal(session.grants().role));
  }
}

void Statements::parse(const Statement& statement) {
  if (!statement.is_built) session_.require_raw_sql();
  const auto [known, is_new] = spans_.try_emplace(statement.sql);
  auto& [first, end] = known->second;
  if (is_new) {
    first = commands_.size();
    std::ranges::move(parse_script(statement.sql), std::back_inserter(commands_));
    end = commands_.size();
  }
  check_params(std::span(commands_).subspan(first, end - first), statement.params.size());
}

void Statements::blame(const Error& error) const {
  const std::string number = place_.number == 0 ? "" : fmt::format("Statement {}: ", place_.number);
  if (!place_.index) throw Error(error.kind(), number + error.what());
  throw StatementError({error.kind(), number + error.what()}, *place_.index);
}

void Statements::run(Transaction& transaction, RowSink& rows, Sightings& sightings) {
  Run(*this, transaction, rows, sightings).all();
}

}  // namespace rowtalk::postgres
