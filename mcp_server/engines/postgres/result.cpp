#include "result.hpp"

#include "base/text.hpp"
#include "libpq.hpp"
#include "literals.hpp"

namespace rowtalk::postgres {
namespace {

/// A message may quote a value of any size, of which far less than this is ever shown.
std::string field(const Result& result, int code) {
  constexpr size_t kMostBytes = 64 << 10;
  const char* text = pq().PQresultErrorField(result.handle(), code);
  return text == nullptr ? "" : std::string(utf8_prefix(text, kMostBytes));
}

/// The codes are those of appendix A of PostgreSQL's manual.
ErrorKind kind_of(std::string_view sqlstate) {
  const auto is_any = [&](std::initializer_list<std::string_view> starts) {
    for (const std::string_view start : starts) {
      if (sqlstate.starts_with(start)) return true;
    }
    return false;
  };
  if (is_any({"57014"})) return ErrorKind::timeout;
  if (is_any({"40", "53300", "55006", "55P03"})) return ErrorKind::busy;
  if (is_any({"25001", "25006", "2D", "42501"})) return ErrorKind::denied;
  if (is_any({"08", "25", "28", "53", "57", "58", "F0", "XX"})) return ErrorKind::failed;
  return ErrorKind::invalid;
}

Error in_plain_words(const Result& result) {
  const ErrorKind kind = kind_of(field(result, PG_DIAG_SQLSTATE));
  std::string said = abbreviate(field(result, PG_DIAG_MESSAGE_PRIMARY), 500);
  if (said.ends_with('.')) said.pop_back();
  if (kind == ErrorKind::busy) {
    return {kind, fmt::format("Other work on the database is in the way ({}). Try again.", said)};
  }
  return {kind,
          fmt::format("{}: {}.", kind == ErrorKind::invalid ? "SQL error" : "PostgreSQL", said)};
}

}  // namespace

void Result::Clearer::operator()(pg_result* result) const { pq().PQclear(result); }

int Result::rows() const { return pq().PQntuples(handle()); }
int Result::columns() const { return pq().PQnfields(handle()); }
std::string_view Result::name(int column) const { return pq().PQfname(handle(), column); }
Oid Result::type(int column) const { return pq().PQftype(handle(), column); }
bool Result::is_null(int row, int column) const {
  return pq().PQgetisnull(handle(), row, column) != 0;
}

std::string_view Result::text(int row, int column) const {
  const Libpq& library = pq();
  return {library.PQgetvalue(handle(), row, column),
          static_cast<size_t>(library.PQgetlength(handle(), row, column))};
}

int64_t Result::integer(int row, int column) const { return number_in<int64_t>(text(row, column)); }
size_t Result::bytes() const { return pq().PQresultMemorySize(handle()); }
std::string_view Result::tag() const { return pq().PQcmdStatus(handle()); }
int64_t Result::affected() const { return number_in<int64_t>(pq().PQcmdTuples(handle())); }
Oid Result::parameter_type(int parameter) const { return pq().PQparamtype(handle(), parameter); }

ServerError::ServerError(const Result& result, size_t index)
    : Error(in_plain_words(result)),
      sqlstate(field(result, PG_DIAG_SQLSTATE)),
      said(field(result, PG_DIAG_MESSAGE_PRIMARY)),
      detail(field(result, PG_DIAG_MESSAGE_DETAIL)),
      hint(field(result, PG_DIAG_MESSAGE_HINT)),
      context(field(result, PG_DIAG_CONTEXT)),
      schema(field(result, PG_DIAG_SCHEMA_NAME)),
      table(field(result, PG_DIAG_TABLE_NAME)),
      column(field(result, PG_DIAG_COLUMN_NAME)),
      constraint(field(result, PG_DIAG_CONSTRAINT_NAME)),
      query(index) {}

ConnectionLost::ConnectionLost(const std::string& cause)
    : Error(ErrorKind::failed,
            fmt::format("The connection to PostgreSQL was lost ({}). The next call connects again.",
                        abbreviate(cause, 200))) {}

}  // namespace rowtalk::postgres
