#include "postgres_support/database.hpp"

#include <thread>

#include <libpq-fe.h>

#include "base/error.hpp"

namespace rowtalk::test {
namespace {

std::string new_name() {
  static int count = 0;
  return fmt::format("test_{}", ++count);
}

void administer(const std::string& sql) {
  PostgresClient(Cluster::get().url("super", "postgres")).run(sql);
}

}  // namespace

PostgresClient::PostgresClient(const std::string& url) : link_(PQconnectdb(url.c_str()), PQfinish) {
  if (PQstatus(link_.get()) != CONNECTION_OK)
    fail(ErrorKind::failed, "{}", PQerrorMessage(link_.get()));
  PQsetNoticeProcessor(link_.get(), [](void*, const char*) {}, nullptr);
  PQsetClientEncoding(link_.get(), "UTF8");
}

std::string PostgresClient::rows(const std::string& sql) {
  const std::unique_ptr<PGresult, void (*)(PGresult*)> result(PQexec(link_.get(), sql.c_str()),
                                                              PQclear);
  if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR)
    fail(ErrorKind::failed, "{}", PQerrorMessage(link_.get()));
  std::string text;
  for (int row = 0; row < PQntuples(result.get()); ++row) {
    if (row > 0) text += ';';
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      if (column > 0) text += '|';
      text += PQgetisnull(result.get(), row, column) != 0 ? "NULL"
                                                          : PQgetvalue(result.get(), row, column);
    }
  }
  return text;
}

PostgresDatabase::PostgresDatabase(const std::string& setup_sql, const std::string& options)
    : name(new_name()) {
  administer(fmt::format("CREATE DATABASE {} OWNER app TEMPLATE template0 {}", name, options));
  if (!setup_sql.empty()) run(setup_sql);
}

PostgresDatabase::~PostgresDatabase() {
  try {
    administer(fmt::format("DROP DATABASE {} WITH (FORCE)", name));
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
  }
}

Command PostgresDatabase::command_at(const std::string& address,
                                     const std::vector<std::string>& options) const {
  Command made = server_command(workspace, options);
  made.arguments[1] = address;
  return made;
}

std::string PostgresDatabase::rows(const std::string& sql, const std::string& user) const {
  return PostgresClient(url(user)).rows(sql);
}

void PostgresDatabase::await(const std::string& sql, const std::string& wanted) const {
  const Deadline deadline(Seconds(60));
  PostgresClient client(url("super"));
  while (client.rows(sql) != wanted) {
    deadline.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::string PostgresDatabase::dump() const {
  PostgresClient client(url("super"));
  const std::string query = client.rows(R"(
    SELECT string_agg(format('SELECT %L || '' '' || ROW(t.*)::text FROM ONLY %s t', oid::regclass, oid::regclass), ' UNION ALL ')
    FROM pg_class WHERE oid >= 16384 AND relkind = 'r')");
  return query == "NULL" ? "" : client.rows(query + " ORDER BY 1");
}

}  // namespace rowtalk::test
