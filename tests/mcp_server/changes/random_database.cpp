#include "random_database.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk::test {

// Every table has the columns k, a and b, in some order and among others.

RandomDatabase::RandomDatabase(unsigned seed) : Dice(seed) {
  setup_ = fmt::format(
      "PRAGMA journal_mode = {}; BEGIN; CREATE TABLE log(id INTEGER PRIMARY KEY AUTOINCREMENT, v);"
      "CREATE TABLE parent(k PRIMARY KEY, a, b); INSERT INTO parent(k) VALUES (1), (2), (3), "
      "('a');",
      seed % 2 == 0 ? "WAL" : "DELETE");
  for (unsigned i = 0, count = 1 + (random_() % 3); i < count; ++i) {
    const std::string name = fmt::format("t{}", i);
    setup_ += create_table(name, true);
    for (int row = 0; row < 3; ++row) setup_ += insert(name, "OR IGNORE");
    setup_ += extras_for(name);
    tables_.push_back(name);
  }
  tables_.emplace_back("parent");
  if (one_in(4)) {
    setup_ += fmt::format("CREATE VIRTUAL TABLE text USING {}(k, a, b);", pick({"fts5", "fts4"}));
    setup_ += insert(tables_.emplace_back("text"), "");
  }
  if (one_in(5)) setup_ += "ANALYZE;";
  setup_ += "COMMIT;";
}

std::string RandomDatabase::create_table(const std::string& name, bool may_be_child) {
  const auto type = [&] {
    return pick({"", " INT", " REAL", " TEXT", " NUMERIC", " TEXT COLLATE NOCASE"});
  };
  std::vector<std::string> columns = {"k" + type(), "a" + type(), "b" + type()};
  if (one_in(4)) columns[1] += pick({" UNIQUE", " UNIQUE ON CONFLICT REPLACE"});
  if (may_be_child && one_in(2)) {
    columns[2] += " REFERENCES parent" + pick({" ON DELETE CASCADE", " ON DELETE SET NULL"}) +
                  pick({"", " ON UPDATE CASCADE"});
  }
  if (one_in(3)) columns.push_back("g AS (typeof(a))" + pick({" VIRTUAL", " STORED"}));
  if (one_in(10)) columns.emplace_back("rowid DEFAULT 7");
  std::ranges::shuffle(columns, random_);

  const std::string key = pick({"", "k", "k", "k, a", "a DESC, k COLLATE BINARY"});
  if (!key.empty()) columns.push_back("PRIMARY KEY (" + key + ')');
  std::string sql = fmt::format("CREATE TABLE {}({}){};", name, join(columns, ", "),
                                !key.empty() && one_in(2) ? " WITHOUT ROWID" : "");
  if (key.empty() && one_in(2)) {
    sql.insert(sql.find('(') + 1, "id INTEGER PRIMARY KEY" + pick({", ", " AUTOINCREMENT, "}));
  }
  return sql;
}

std::string RandomDatabase::extras_for(const std::string& name) {
  const auto about = [&](std::string_view sql) { return fmt::format(fmt::runtime(sql), name); };
  std::string sql;
  if (one_in(3)) sql += about("ALTER TABLE {} ADD COLUMN added DEFAULT 'later';");
  if (one_in(4)) sql += about("CREATE INDEX {0}_b ON {0}(b);");
  if (one_in(6)) sql += about("CREATE VIEW {0}_view AS SELECT k, b FROM {0};");
  if (one_in(3)) {
    sql += about("CREATE TRIGGER {0}_log AFTER " + pick({"INSERT", "UPDATE", "DELETE"}) +
                 " ON {0} BEGIN INSERT INTO log(v) VALUES ('{0}'); END;");
  }
  if (one_in(4)) {
    sql += about(
        "CREATE VIRTUAL TABLE {0}_text USING fts5(a);"
        "CREATE TRIGGER {0}_in AFTER INSERT ON {0} BEGIN INSERT INTO {0}_text VALUES (new.a); END;"
        "CREATE TRIGGER {0}_out AFTER DELETE ON {0} BEGIN DELETE FROM {0}_text WHERE a = old.a; "
        "END;");
  }
  return sql;
}

std::string RandomDatabase::value() {
  return pick({"1", "1", "2", "3", "4", "NULL", "2.0", "-0.5", "'a'", "'A'", "'1'", "''", "x'00ff'",
               "9007199254740993", "9007199254740992", "1e300", "CAST(x'ff' AS TEXT)"});
}

std::string RandomDatabase::condition() {
  if (one_in(3)) return "";
  return " WHERE " + pick({"k", "a", "b"}) + pick({" = ", " > ", " IS NOT "}) + value();
}

std::string RandomDatabase::insert(const std::string& table, const std::string& on_conflict) {
  std::vector<std::string> rows(1 + (random_() % 3));
  for (std::string& row : rows) {
    row = '(' + join({value(), value(), pick({"1", "2", "3", "NULL"})}, ", ") + ')';
  }
  return fmt::format("INSERT {} INTO {}(k, a, b) VALUES {};", on_conflict, table, join(rows, ", "));
}

std::string RandomDatabase::row_change(const std::string& table) {
  const std::string on_conflict = pick({"", "OR REPLACE", "OR REPLACE", "OR IGNORE"});
  switch (random_() % 6) {
    case 0:
      return insert(table, on_conflict);
    case 1:
      return fmt::format("INSERT {} INTO {}(k, a, b) SELECT k, a, b FROM {};", on_conflict, table,
                         pick(tables_));
    case 2:
      return "DELETE FROM " + table + condition() + ';';
    case 3:
      return fmt::format(
          "INSERT INTO {}(k, a) VALUES ({}, 1) ON CONFLICT DO UPDATE SET a = a || 'x';", table,
          value());
    default:
      return "UPDATE " + on_conflict + ' ' + table + " SET " +
             pick({"a = " + value(), "k = k + 1", "k = a, a = k", "k = upper(k)", "b = 2",
                   "a = a"}) +
             condition() + ';';
  }
}

std::string RandomDatabase::schema_change(const std::string& table) {
  return fmt::format(
      fmt::runtime(pick({"DROP TABLE {0};", "ALTER TABLE {0} DROP COLUMN b;",
                         "ALTER TABLE {0} ADD z DEFAULT 5;", "ALTER TABLE {0} RENAME TO renamed;",
                         "ALTER TABLE {0} RENAME k TO key;", "CREATE INDEX {0}_a ON {0}(a);",
                         "CREATE TABLE copy AS SELECT * FROM {0};",
                         create_table("fresh", false) +
                             "INSERT OR IGNORE INTO fresh(k, a, b) SELECT k, a, b FROM {0};"
                             "DROP TABLE {0}; ALTER TABLE fresh RENAME TO {0};"})),
      table);
}

std::string RandomDatabase::write() {
  std::string sql;
  do {
    const std::string table = pick(tables_);
    sql += one_in(8) ? schema_change(table) : row_change(table);
  } while (one_in(3));
  return sql;
}

}  // namespace rowtalk::test
