#include "connection.hpp"

#include <utility>

#include "base/text.hpp"
#include "libpq.hpp"

namespace rowtalk::postgres {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

constexpr Seconds kTimeToCommit{120};
constexpr Seconds kTimeToRollBack{5};

std::string reported(pg_conn* link, const char* setting) {
  const char* value = pq().PQparameterStatus(link, setting);
  return value == nullptr ? "" : value;
}

std::string reported_settings(pg_conn* link) {
  return reported(link, "standard_conforming_strings") + reported(link, "client_encoding") +
         reported(link, "DateStyle") + reported(link, "IntervalStyle");
}

/// The first two make the server read SQL as the guard does, and the next five make values exact
/// and unambiguous. The time zone and the order of day and month stay the database's own.
Settings settings_for(pg_conn* link) {
  // Such a database holds bytes of any kind, and would refuse to send those that are not UTF-8.
  const bool is_raw = reported(link, "server_encoding") == "SQL_ASCII";
  return {{"standard_conforming_strings", "on"},
          {"client_encoding", is_raw ? "SQL_ASCII" : "UTF8"},
          {"DateStyle", "ISO"},
          {"IntervalStyle", "postgres"},
          {"extra_float_digits", "3"},
          {"bytea_output", "hex"},
          {"array_nulls", "on"},
          {"lock_timeout", "5s"},
          {"client_min_messages", "error"},
          {"synchronize_seqscans", "off"}};  // Else a next page could start anywhere.
}

std::string script_of(const Settings& settings, std::string_view scope) {
  std::string script;
  for (const auto& [name, value] : settings) {
    script += fmt::format("; SET {} {} = '{}'", scope, name, value);
  }
  return script;
}

Query local_query_of(const Settings& settings) {
  std::vector<std::string> calls;
  for (const auto& [name, value] : settings) {
    calls.push_back(fmt::format("pg_catalog.set_config('{}', '{}', true)", name, value));
  }
  return {"SELECT " + join(calls, ", ")};
}

void append_pointers(std::vector<const Query*>& pointers, const std::vector<Query>& queries) {
  for (const Query& query : queries) pointers.push_back(&query);
}

}  // namespace

Connection::Connection(std::string url, const Deadline& deadline)
    : url_(std::move(url)), deadline_(deadline) {
  open();
  location_ = location_of(pipeline_->link());
}

void Connection::open() {
  pipeline_.reset();
  auto opened = std::make_unique<Pipeline>(connect(url_, deadline_));
  Pipeline& pipeline = *opened;
  pg_conn* link = pipeline.link();
  version_ = pq().PQserverVersion(link);
  version_text_ = reported(link, "server_version");
  version_text_.erase(std::min(version_text_.find(' '), version_text_.size()));
  if (version_ < 120000) {
    fail(ErrorKind::failed, "Rowtalk needs PostgreSQL 12 or later, and this is {}.", version_text_);
  }
  const Result facts = pipeline.run_script(
      "SELECT pg_backend_pid(), pg_is_in_recovery(), EXISTS (SELECT FROM pg_collation WHERE "
      "collname = 'und-x-icu' AND pg_collation_is_visible(oid)), version() LIKE '%linux%'",
      deadline_);
  // A pooler answers for the server with a process id of its own making.
  is_pooled_ = facts.integer(0, 0) != pq().PQbackendPID(link);
  is_replica_ = facts.flag(0, 1);
  has_icu_ = facts.flag(0, 2);

  Settings settings = settings_for(link);
  // So that a statement ends if Rowtalk is killed. Not every system has it.
  if (version_ >= 140000 && facts.flag(0, 3))
    settings.emplace_back("client_connection_check_interval", "1s");
  if (is_pooled_) {
    local_settings_ = local_query_of(settings);
    set_local_ = script_of(settings, "LOCAL");
  } else {
    set_local_.clear();
    pipeline.run_script(script_of(settings, "SESSION"), deadline_);
    pipeline.allow_kept_statements();
    reported_ = reported_settings(link);
  }
  pipeline_ = std::move(opened);
}

Pipeline& Connection::idle_pipeline() {
  const bool is_open = pipeline_ && pipeline_->link() != nullptr;
  // A trigger may have changed a setting for good.
  if (!is_open || (!is_pooled_ && reported_settings(pipeline_->link()) != reported_)) open();
  return *pipeline_;
}

Pipeline& Connection::open_pipeline() {
  if (!in_transaction_ || !pipeline_ || pipeline_->link() == nullptr) {
    throw ConnectionLost("its transaction has ended");
  }
  return *pipeline_;
}

/// Calls `start`, which opens a transaction; and again if the connection turns out to have been
/// dead before it.
template <typename Start>
auto Connection::starting_afresh(const Start& start) {
  for (bool is_retry = false;; is_retry = true) {
    Pipeline& pipeline = idle_pipeline();
    try {
      return start(pipeline);
    } catch (const ConnectionLost&) {
      if (is_retry || pipeline.was_answered()) throw;
    } catch (...) {
      end_transaction();
      throw;
    }
  }
}

std::vector<Result> Connection::fetch(const std::vector<Query>& queries, const Stream* stream) {
  if (in_transaction_) return run(queries, stream);
  static const Query kBegin{
      "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY", {}, Query::Mode::kept};
  static const Query kRollBack{"ROLLBACK", {}, Query::Mode::kept};
  return starting_afresh([&](Pipeline& pipeline) {
    std::vector<const Query*> all = {&kBegin};
    if (is_pooled_) all.push_back(&local_settings_);
    const size_t first = all.size();
    append_pointers(all, queries);
    all.push_back(&kRollBack);
    std::optional<Stream> shifted;
    if (stream != nullptr) shifted = {first + stream->query, std::ref(stream->take)};
    try {
      std::vector<Result> results = pipeline.run(all, shifted ? &*shifted : nullptr, deadline_);
      end_transaction();
      results.pop_back();
      results.erase(results.begin(), results.begin() + static_cast<ptrdiff_t>(first));
      return results;
    } catch (ServerError& error) {
      error.query -= first;
      throw;
    }
  });
}

Result Connection::fetch_one(Query query) { return std::move(fetch({std::move(query)})[0]); }

void Connection::begin(const std::string& statement) {
  roll_back();
  starting_afresh(
      [&](Pipeline& pipeline) { return pipeline.run_script(statement + set_local_, deadline_); });
  in_transaction_ = true;
}

std::vector<Result> Connection::run(const std::vector<Query>& queries, const Stream* stream) {
  std::vector<const Query*> all;
  append_pointers(all, queries);
  return open_pipeline().run(all, stream, deadline_);
}

Result Connection::run_one(Query query) { return std::move(run({std::move(query)})[0]); }

Result Connection::run_script(const std::string& sql) {
  return open_pipeline().run_script(sql, deadline_);
}

Result Connection::commit() {
  try {
    Result result = open_pipeline().run_script("COMMIT", Deadline(kTimeToCommit));
    roll_back();
    return result;
  } catch (...) {
    roll_back();
    throw;
  }
}

void Connection::roll_back() noexcept {
  if (std::exchange(in_transaction_, false)) ++transactions_ended_;
  end_transaction();
}

void Connection::end_transaction() noexcept {
  if (!pipeline_ || pipeline_->link() == nullptr) return;
  try {
    if (pq().PQtransactionStatus(pipeline_->link()) != PQTRANS_IDLE) {
      pipeline_->run_script("ROLLBACK", Deadline(kTimeToRollBack));
    }
    if (pipeline_->is_swollen()) pipeline_->close();
  } catch (const std::exception&) {
    pipeline_->close();
  }
}

}  // namespace rowtalk::postgres
