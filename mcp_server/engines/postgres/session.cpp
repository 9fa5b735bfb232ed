#include "session.hpp"

namespace rowtalk::postgres {
namespace {

/// A pooler accepts a connection at once, and may then keep it waiting for a server.
constexpr Seconds kTimeToOpen{60};

}  // namespace

Session::Session(std::string url)
    : deadline_(kTimeToOpen), connection_(std::move(url), deadline_) {}

void Session::set_grants(const Grants& grants) {
  visibility_.reset();
  grants_ = grants;
  grants_.read.cased = grants_.insert.cased = true;
}

void Session::start_call(const Deadline& deadline) {
  deadline_ = deadline;
  checked_at_.reset();
}

Schema& Session::schema() {
  if (schema_ &&
      (connection_.in_transaction() || checked_at_ == connection_.transactions_ended())) {
    return *schema_;
  }
  // It stays the same for as long as nothing at all is committed, and costs next to nothing.
  const std::string snapshot =
      connection_
          .fetch_one({"SELECT txid_current_snapshot()::text || ' ' || extract(epoch FROM "
                      "pg_postmaster_start_time())::text",
                      {},
                      Query::Mode::kept})
          .string(0, 0);
  if (!schema_ || (snapshot != snapshot_ && connection_.fetch_one(fingerprint_query()).text(0, 0) !=
                                                schema_->fingerprint())) {
    visibility_.reset();
    if (types_.has_composites()) types_.forget();
    schema_.emplace(connection_);
  }
  snapshot_ = snapshot;
  checked_at_ = connection_.transactions_ended();
  return *schema_;
}

Catalog& Session::catalog() {
  Schema& whole = schema();
  if (grants_.reads_everything()) return whole;
  if (!visibility_) visibility_.emplace(connection_, whole, grants_);
  return *visibility_;
}

Versions Session::versions() {
  std::string fingerprint = schema().fingerprint();
  return {std::move(fingerprint), snapshot_};
}

void Session::require_raw_sql() const {
  if (grants_.reads_everything()) return;
  fail(ErrorKind::denied,
       "The role \"{}\" may not read everything, so on PostgreSQL it may not send SQL. Use the "
       "record tools.",
       grants_.role);
}

}  // namespace rowtalk::postgres
