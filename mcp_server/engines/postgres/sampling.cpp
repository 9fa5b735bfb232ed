#include "sampling.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rowtalk::postgres {
namespace {

/// A table of up to 16 MB is counted. Of a larger one, this many pages are read.
constexpr double kPagesCounted = 2000;
constexpr double kPagesForEstimate = 500;

/// With its partitions and children. Their sizes are not taken from statistics, which may be stale.
constexpr const char* kPagesSql = R"(
WITH RECURSIVE family(oid) AS (SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
SELECT sum(pg_relation_size(oid))::int8 / 8192, bool_or(relkind = 'f') FROM family JOIN pg_class USING (oid))";

/// A table that is locked is described without a sample, not waited for.
Result fetch_unless_locked(Session& session, Query query, const Stream* stream = nullptr) {
  try {
    return std::move(session.connection().fetch(
        {{"SET LOCAL lock_timeout = 100"}, std::move(query)}, stream)[1]);
  } catch (const ServerError& error) {
    throw Error(error.kind() == ErrorKind::busy ? ErrorKind::failed : error.kind(), error.what());
  }
}

/// What is longer than this, or nested, is of no use to a profile, and may be huge.
std::string shortened(const Column& column) {
  std::string name = quote_name(column.name);
  if (column.is_nested || column.type.find("bytea") != std::string::npos) return "NULL";
  const bool may_be_long = has_name({"text", "character varying", "xml", "tsvector"}, column.type);
  return may_be_long ? fmt::format("left({}::text, 200)", name) : name;
}

}  // namespace

Sample sample_rows(Session& session, const Table& table, const std::vector<std::string>& columns,
                   int64_t most, RowSink& rows) {
  std::vector<std::string> list(columns.size());
  std::ranges::transform(columns, list.begin(),
                         [&](const auto& name) { return shortened(table.column(name)); });
  const std::string name = table.sql_name();
  const auto share = [&](std::string_view method, double fraction) {
    if (fraction >= 1) return std::string(name);
    return fmt::format("{} TABLESAMPLE {} ({:.9f}) REPEATABLE (0)", name, method, 100 * fraction);
  };

  const Result size = fetch_unless_locked(session, {kPagesSql, {{name}}, Query::Mode::kept});
  if (size.flag(0, 1)) fail(ErrorKind::failed, "Part of {} is on another server.", table.name);
  const auto pages = static_cast<double>(size.integer(0, 0));
  const bool is_small = pages <= kPagesCounted;
  const double counted_share = is_small ? 1 : kPagesForEstimate / pages;
  const int64_t counted =
      fetch_unless_locked(session, {"SELECT count(*) FROM " + share("SYSTEM", counted_share)})
          .integer(0, 0);
  const double total = static_cast<double>(counted) / counted_share;

  // Aiming below `most` keeps the limit from cutting off the end of the table.
  const bool is_whole = is_small && counted <= most;
  const double wanted = 0.9 * static_cast<double>(most) / std::max(total, 1.0);
  const std::string source = is_small ? share("BERNOULLI", is_whole ? 1 : wanted)
                                      : share("SYSTEM", std::min(wanted, kPagesCounted / pages));
  const std::string sql = fmt::format("SELECT {} FROM {} LIMIT {}", join(list, ", "), source, most);
  const Result shape = fetch_unless_locked(session, {sql, {}, Query::Mode::described});
  session.types().learn(column_types(shape));
  RowDecoder decoder(session.types(), shape);
  bool has_sent_all = true;
  const Stream sender{1, [&](Result& some) { return has_sent_all = decoder.send(some, rows); }};
  fetch_unless_locked(session, {sql}, &sender);
  return {static_cast<int64_t>(total), is_small ? Sample::Count::exact : Sample::Count::estimated,
          is_whole && has_sent_all};
}

}  // namespace rowtalk::postgres
