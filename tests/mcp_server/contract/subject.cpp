#include "subject.hpp"

#include <doctest/doctest.h>

#include "duckdb_support/owner.hpp"
#include "postgres_support/database.hpp"

namespace rowtalk::test {

class Subject::Store {
 public:
  virtual ~Store() = default;
  virtual std::string address() const = 0;
  virtual void run(const std::string& sql) = 0;
  virtual std::string rows(const std::string& sql) = 0;
  virtual std::string dump() = 0;
};

namespace {

class SqliteStore : public Subject::Store {
 public:
  std::string address() const override { return file_.database(); }
  std::string rows(const std::string& sql) override { return file_.rows(sql); }
  std::string dump() override { return file_.dump(); }

  void run(const std::string& sql) override {
    std::string own = sql;
    for (size_t at = 0; (at = own.find("BYTEA")) != std::string::npos;) own.replace(at, 5, "BLOB");
    file_.run(own);
  }

 private:
  Workspace file_;
};

class PostgresStore : public Subject::Store {
 public:
  std::string address() const override { return database_.url(); }
  void run(const std::string& sql) override { database_.run(sql); }
  std::string rows(const std::string& sql) override { return database_.rows(sql); }
  std::string dump() override { return database_.dump(); }

 private:
  PostgresDatabase database_;
};

class DuckdbStore : public Subject::Store {
 public:
  std::string address() const override { return file_.path(); }
  void run(const std::string& sql) override { file_.run(sql); }
  std::string rows(const std::string& /*sql*/) override { throw std::logic_error("Use dump."); }
  std::string dump() override { return file_.dump(); }

 private:
  DuckdbFile file_;
};

std::unique_ptr<Subject::Store> store_for(Brand brand) {
  if (brand == Brand::postgres) return std::make_unique<PostgresStore>();
  if (brand == Brand::duckdb) return std::make_unique<DuckdbStore>();
  return std::make_unique<SqliteStore>();
}

}  // namespace

Brand each_engine_that_writes() {
  Brand brand = Brand::sqlite;
  SUBCASE("SQLite") { brand = Brand::sqlite; }
  SUBCASE("PostgreSQL") { brand = Brand::postgres; }
  return brand;
}

Brand each_engine() {
  Brand brand = each_engine_that_writes();
  SUBCASE("DuckDB") { brand = Brand::duckdb; }
  return brand;
}

std::string numbers_to(int count) {
  return fmt::format(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) ", count);
}

std::string call_for_hint(Server& server, const std::string& tool, const std::string& arguments) {
  for (int tries = 1;; ++tries) {
    std::string result = server.call(tool, arguments);
    if (result == Mentions{R"("hint":)"} || tries == 20) return result;
  }
}

Subject::Subject(Brand engine, const std::string& setup_sql)
    : brand(engine), store_(store_for(engine)) {
  run(setup_sql);
}

Subject::~Subject() = default;

Command Subject::command(const std::vector<std::string>& options) const {
  Command command = server_command(workspace, options);
  command.arguments[1] = store_->address();
  return command;
}

std::vector<std::string> Subject::as(const std::string& role, const std::string& toml) const {
  return {"--config", workspace.write("config.toml", toml), "--role", role, "--yes"};
}

void Subject::run(const std::string& sql) const {
  if (!sql.empty()) store_->run(sql);
}

std::string Subject::rows(const std::string& sql) const { return store_->rows(sql); }
std::string Subject::dump() const { return store_->dump(); }

}  // namespace rowtalk::test
