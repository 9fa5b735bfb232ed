#include "reads.hpp"

#include <algorithm>

#include "engines/sql_checks.hpp"
#include "explain.hpp"
#include "parameters.hpp"

namespace rowtalk::postgres {
namespace {

constexpr int kMostTries = 4;

[[noreturn]] void refuse_as_write(const Command& command, const Grants& grants) {
  fail(ErrorKind::denied, "This SQL {}, and query only reads.{}",
       command.type == "SelectStmt" ? "writes or locks rows, itself or through a function"
                                    : "makes a change",
       grants.write_sql ? " Use execute." : "");
}

/// Returns the types of the columns if it had to stop, before any row, because one of them is new.
std::vector<Oid> stream(Session& session, const std::vector<Query>& queries, RowSink& rows) {
  const Types& types = session.types();
  std::optional<RowDecoder> decoder;
  std::vector<Oid> unknown;
  const Stream taker{
      queries.size() - 1, [&](const Result& some) {
        if (!decoder) {
          std::vector<Oid> oids = column_types(some);
          if (oids.empty())
            fail(ErrorKind::invalid, "The query has no columns. Say what to select.");
          if (!std::ranges::all_of(oids, [&](Oid oid) { return types.knows(oid); })) {
            unknown = std::move(oids);
            return false;
          }
          decoder.emplace(types, some).begin(some, rows);
        }
        return decoder->send(some, rows);
      }};
  session.connection().fetch(queries, &taker);
  return unknown;
}

}  // namespace

void read(Session& session, const Statement& statement, RowSink& rows) {
  if (!statement.is_built) session.require_raw_sql();
  Command command = session.known_reads().parse(statement.sql);
  check_params({&command, 1}, statement.params.size());
  if (command.kind() != SqlKind::read) refuse_as_write(command, session.grants());
  if (command.takes_limit && rows.most_rows() < INT32_MAX)
    command.sql += fmt::format("\nLIMIT {}", rows.most_rows());
  if (session.types().has_composites()) session.schema();  // Finds out if they have changed.
  session.types().learn_usual();
  Binder binder(session.connection(), session.types());
  for (int tries = 1; tries <= kMostTries; ++tries) {
    std::vector<Query> queries = {session.guard().vet_from_memory(command)};
    if (command.kind() != SqlKind::read) refuse_as_write(command, session.grants());
    queries.push_back(binder.bind(command.sql, statement.params, statement.is_built));
    try {
      std::vector<Oid> unknown = stream(session, queries, rows);
      if (unknown.empty()) return;
      session.types().learn(std::move(unknown));
    } catch (const ServerError& error) {
      if (error.query != 0 || error.sqlstate != "22P02") throw;
      session.guard().forget();
    }
  }
  fail(ErrorKind::busy, "What the query uses keeps being redefined. Try again.");
}

SqlKind check(Session& session, const std::string& sql) {
  session.require_raw_sql();
  std::vector<Command> commands = parse_script(sql);
  session.guard().vet(commands);
  SqlKind kind = SqlKind::read;
  std::vector<Query> queries;
  for (const Command& command : commands) {
    if (kind != SqlKind::schema) queries.push_back({command.sql, {}, Query::Mode::described});
    kind = std::max(kind, command.kind());
  }
  if (kind == SqlKind::read && commands.size() > 1) refuse_several_reads();
  try {
    session.connection().fetch(queries);
  } catch (const ServerError& error) {
    if (error.sqlstate == "42P18") return kind;  // A param's value would give it a type.
    if (commands.size() == 1 || error.query >= queries.size()) throw;
    const Error explained = explain(error, queries[error.query].sql, session);
    fail(explained.kind(), "Statement {}: {}", error.query + 1, explained.what());
  }
  return kind;
}

}  // namespace rowtalk::postgres
