#include "transaction.hpp"

#include <algorithm>
#include <thread>

#include "../literals.hpp"
#include "../writes.hpp"

namespace rowtalk::postgres {
namespace {

constexpr Seconds kTimeToEnd{5};

/// Changes with a crash or a failover, after which the id of a lost transaction may be used again.
constexpr const char* kEra =
    "extract(epoch FROM coalesce((SELECT stats_reset FROM pg_stat_archiver), "
    "pg_postmaster_start_time()))::text";

/// The series is in a select list so that it is not made ahead. An answer that would cost the
/// connection is held back.
std::string declaration_of(int past) {
  return fmt::format(
      "DECLARE rowtalk_past_{} NO SCROLL CURSOR FOR "
      "SELECT CASE WHEN pg_catalog.octet_length(answer) < {} THEN answer END FROM ("
      "SELECT pg_catalog.query_to_xml(current_setting('rowtalk.query'), false, true, '')::text "
      "FROM (SELECT generate_series(1, 1000000000000)) calls) answers(answer)",
      past, most_piece_bytes() - (1 << 20));
}

std::vector<Query> one_query(std::string sql, std::vector<std::string> params, Query::Mode mode) {
  std::vector<Query> one(1, {std::move(sql), {}, mode});
  for (std::string& param : params) one[0].params.push_back({std::move(param)});
  return one;
}

Texts texts_of(const Result& result, int row) {
  Texts fields;
  fields.resize(static_cast<size_t>(result.columns()));
  for (int column = 0; std::optional<std::string> & field : fields) {
    if (!result.is_null(row, column)) field = result.text(row, column);
    ++column;
  }
  return fields;
}

std::vector<Texts> rows_of(const Result& result) {
  std::vector<Texts> rows(static_cast<size_t>(result.rows()));
  for (int row = 0; Texts & fields : rows) fields = texts_of(result, row++);
  return rows;
}

}  // namespace

std::vector<Texts> Past::select(std::string_view columns, std::string_view from) const {
  return records(fmt::format("SELECT ROW({})::text AS r FROM {}", columns, from));
}

std::vector<Texts> Past::records(const std::string& sql) const {
  const std::vector<Result> results =
      connection_.run({{"SELECT FROM set_config('rowtalk.query', $1, true)", {{sql}}},
                       {fmt::format("FETCH rowtalk_past_{}", number_)}});
  if (results[1].is_null(0, 0)) throw Oversized();
  return records_in(results[1].text(0, 0));
}

Transaction::Transaction(Session& session, const TableNames& exclusive)
    : schema_(session.schema()),
      connection_(&session.connection(), [](Connection* connection) { connection->roll_back(); }) {
  begin();
  for (const auto& [oid, name] : exclusive) {
    Savepoint savepoint(*this);
    try {
      run(fmt::format("LOCK TABLE ONLY {0}; RELEASE rowtalk_{1}", name, names_given_));
    } catch (const ServerError& error) {
      if (!is_refusal(error)) throw;
      savepoint.roll_back();
    }
  }
  const Texts facts = query_often(
      fmt::format("SELECT pg_current_xact_id(), {}, current_setting('track_counts')::bool, "
                  "current_schemas(false)",
                  kEra))[0];
  if (!facts.flag(2)) {
    fail(ErrorKind::denied,
         "Rowtalk needs PostgreSQL's track_counts setting to tell what a change does. Turn it on.");
  }
  receipt_ = facts.text(0) + ' ' + facts.text(1);
  search_path_ = texts_in(facts.text(3));
  // The planner expects all the rows of a cursor to be fetched, and would compile it first.
  run("SET LOCAL jit = off; " + declaration_of(0));
}

void Transaction::begin() {
  if (connection_->version() < 140000) {
    fail(ErrorKind::denied, "Rowtalk changes PostgreSQL 14 or later, and this is {}.",
         connection_->version_text());
  }
  try {
    connection_->begin(
        "BEGIN ISOLATION LEVEL SERIALIZABLE; "
        "SET LOCAL idle_in_transaction_session_timeout = '2min'");
  } catch (const ServerError& error) {
    if (error.sqlstate != "0A000") throw;  // No standby has serializable transactions.
    fail(ErrorKind::denied, "This database is a read replica. Changes go to its primary.");
  }
}

std::vector<Texts> Transaction::query(std::string sql, std::vector<std::string> params) {
  return rows_of(
      connection_->run(one_query(std::move(sql), std::move(params), Query::Mode::once))[0]);
}

std::vector<Texts> Transaction::query_often(std::string sql, std::vector<std::string> params) {
  return rows_of(
      connection_->run(one_query(std::move(sql), std::move(params), Query::Mode::kept))[0]);
}

void Transaction::for_each_row(std::string sql, std::vector<std::string> params,
                               const std::function<void(Texts)>& visit) {
  const Stream visitor{0, [&](const Result& some) {
                         for (int row = 0; row < some.rows(); ++row) visit(texts_of(some, row));
                         return true;
                       }};
  connection_->run(one_query(std::move(sql), std::move(params), Query::Mode::once), &visitor);
}

Past Transaction::mark() {
  run(declaration_of(++names_given_));
  return Past(*connection_, names_given_);
}

void Transaction::fix_formats() {
  run("SET LOCAL TimeZone = 'UTC'; SET LOCAL lc_monetary = 'C'; SET LOCAL xmloption = content; "
      "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; "
      "SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex");
}

std::string Transaction::table_name(const std::string& schema, const std::string& name) const {
  if (const Relation* relation = schema_.relation(schema, name)) return relation->table.name;
  return std::ranges::count(search_path_, schema) > 0 ? name : schema + '.' + name;
}

void Transaction::commit() {
  try {
    if (connection_->commit().tag() == "COMMIT") return;
  } catch (const ServerError& error) {
    if (error.sqlstate.starts_with("40") && error.sqlstate != "40003") throw;
    fail(ErrorKind::failed, "PostgreSQL answered with SQLSTATE {}.", error.sqlstate);
  } catch (const Error& error) {
    throw Error(ErrorKind::failed, error.what());  // Also a timeout.
  }
  fail(ErrorKind::busy, "PostgreSQL rolled the change back. Try again.");
}

Savepoint::Savepoint(Transaction& transaction)
    : transaction_(transaction), name_(fmt::format("rowtalk_{}", ++transaction.names_given_)) {
  transaction.run("SAVEPOINT " + name_);
}

void Savepoint::roll_back() {
  transaction_.run(fmt::format("ROLLBACK TO {0}; RELEASE {0}", name_));
}

bool is_refusal(const ServerError& error) {
  return error.kind() == ErrorKind::invalid || error.kind() == ErrorKind::denied;
}

Fate fate(Session& session, const std::string& receipt) {
  if (receipt.empty()) return Fate::unknown;
  const size_t space = receipt.find(' ');
  const Query ask{fmt::format("SELECT pg_xact_status($1), {} = $2", kEra),
                  {{receipt.substr(0, space)}, {receipt.substr(space + 1)}}};
  for (const Deadline patience(kTimeToEnd); !patience.passed();) {
    Result answer;
    try {
      answer = session.connection().fetch_one(ask);
    } catch (const ServerError& error) {
      if (error.sqlstate != "22023") throw;
      return Fate::rolled_back;  // The id is in the future, so a crash left no trace of it.
    }
    if (answer.text(0, 0) == "aborted") return Fate::rolled_back;
    if (answer.is_null(0, 0) || !answer.flag(0, 1)) return Fate::unknown;
    if (answer.text(0, 0) == "committed") return Fate::committed;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  fail(ErrorKind::busy,
       "PostgreSQL has not yet ended the transaction of the last change, whose commit was cut "
       "off. Try again in two minutes.");
}

}  // namespace rowtalk::postgres
