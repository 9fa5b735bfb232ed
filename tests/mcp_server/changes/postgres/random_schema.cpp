#include "random_schema.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk::test {
namespace {

const std::vector<std::string> kOddColumns = {R"(json DEFAULT '{"a": 1,  "a":2}')",
                                              "point DEFAULT '(0.1,-0)'",
                                              "float8 DEFAULT 'NaN'",
                                              "float4 DEFAULT 1.1",
                                              "numeric DEFAULT 1.500",
                                              "bytea DEFAULT '\\x00ff5c'",
                                              R"(text[] DEFAULT '[0:1]={"a\"b",NULL}')",
                                              "timestamptz DEFAULT now()",
                                              "char(3) DEFAULT 'x'",
                                              "bool DEFAULT true",
                                              "int GENERATED ALWAYS AS (length(a)) STORED",
                                              "int GENERATED ALWAYS AS IDENTITY",
                                              "serial"};

}  // namespace

// Every table has the columns k, a and b, in some order and among others. Where b is a foreign key,
// its parent starts with the keys 1 to 4.

RandomSchema::RandomSchema(unsigned seed) : Dice(seed), tables_{"parent"} {
  setup_ =
      "CREATE TABLE log(id serial PRIMARY KEY, v text);"
      "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
      "$$BEGIN INSERT INTO log(v) VALUES (TG_OP); RETURN NULL; END$$;"
      "CREATE TABLE parent(k int PRIMARY KEY, a text, b int);"
      "INSERT INTO parent(k, b) VALUES (1, NULL), (2, 1), (3, 2), (4, 1);";
  for (unsigned i = 0, count = 1 + (random_() % 3); i < count; ++i) {
    add_table(fmt::format("t{}", i));
  }
  if (one_in(2)) setup_ += "ALTER TABLE parent ADD FOREIGN KEY (b)" + reference("parent") + ';';
  if (one_in(2)) setup_ += "ANALYZE parent, t0;";
}

std::string RandomSchema::reference(const std::string& parent) {
  const auto action = [&] {
    return pick({"CASCADE", "CASCADE", "SET NULL", "SET DEFAULT", "NO ACTION"});
  };
  std::string sql = " REFERENCES " + parent + "(k) ON DELETE " + action();
  sql += " ON UPDATE " + action();
  return sql + pick({"", "", " DEFERRABLE INITIALLY DEFERRED"});
}

void RandomSchema::add_table(const std::string& name) {
  const auto add = [&](std::string_view sql) { setup_ += fmt::format(fmt::runtime(sql), name); };
  const bool is_partitioned = one_in(4);
  std::vector<std::string> columns = {"k int", "a text", "b int" + pick({"", " DEFAULT 1"})};
  if (!one_in(4)) columns[2] += reference("parent");
  for (int i = 0; i < 2; ++i) columns.push_back(fmt::format("x{} {}", i, pick(kOddColumns)));
  std::ranges::shuffle(columns, random_);
  const std::string key = pick({"", "PRIMARY KEY (k)", "PRIMARY KEY (k)", "UNIQUE (k, b)",
                                "PRIMARY KEY (k, b)", "PRIMARY KEY (k) DEFERRABLE"});
  if (!key.empty()) columns.push_back(key);
  setup_ += fmt::format("CREATE TABLE {}({}){};", name, join(columns, ", "),
                        is_partitioned ? " PARTITION BY RANGE (k)" : "");
  if (is_partitioned) {
    add("CREATE TABLE {0}_low PARTITION OF {0} FOR VALUES FROM (MINVALUE) TO (3);"
        "CREATE TABLE {0}_rest PARTITION OF {0} DEFAULT;");
  } else if (one_in(4)) {
    add("CREATE UNIQUE INDEX ON {}(" + pick({"a", "lower(a)"}) + ");");
  } else if (one_in(4)) {
    add("CREATE TABLE {0}_heir(extra text DEFAULT 'mine') INHERITS ({0});");
  }
  add("INSERT INTO {0}(k, a, b) VALUES (1, 'p', 1), (2, 'q', 2), (3, NULL, 2), (4, 's', 4);"
      "SET CONSTRAINTS ALL IMMEDIATE;");
  if (key == "PRIMARY KEY (k)" && one_in(2)) {
    add("CREATE TABLE {0}_child(k int, a text, b int" + reference(name) +
        "); INSERT INTO {0}_child VALUES (1, 'twin', 1), (1, 'twin', 1), (2, NULL, 3);");
    tables_.push_back(name + "_child");
  }
  if (one_in(2)) add("CREATE INDEX ON {0}(b);");
  if (one_in(5)) {
    add("CREATE TRIGGER noted AFTER " + pick({"INSERT", "UPDATE", "DELETE", "INSERT OR DELETE"}) +
        " ON {0} FOR EACH ROW EXECUTE FUNCTION note();");
  }
  tables_.push_back(name);
  if (!one_in(4)) return;
  add("CREATE VIEW {0}_view AS SELECT b, a, k FROM {0};");
  tables_.push_back(name + "_view");
}

std::string RandomSchema::row() {
  return '(' +
         join({pick({"1", "2", "5", "6", "7", "8", "9"}),
               pick({"'u'", "'U'", "''", "NULL::text", R"('a,"(b)\ <&>')", "E'\\r\\n\\x01é'"}),
               pick({"1", "2", "3", "NULL::int"})},
              ", ") +
         ')';
}

std::string RandomSchema::insert(const std::string& table) {
  std::vector<std::string> rows(1 + (random_() % 2));
  for (std::string& each : rows) each = row();
  return fmt::format("INSERT INTO {}(k, a, b) VALUES {}", table, join(rows, ", "));
}

std::string RandomSchema::assignment() {
  return pick({"a = a || 'x'", "a = NULL", "a = a", "b = 3", "k = k - 1", "k = k + 10", "k = -k",
               "k = 5 - k", "k = k + 4, a = 'moved'"});
}

std::string RandomSchema::condition() {
  if (one_in(3)) return "";
  return " WHERE " +
         join({pick({"k", "k", "b"}), pick({"=", "=", ">", "<>"}), pick({"1", "2", "3"})}, " ");
}

std::string RandomSchema::statement() {
  const std::string table = pick(tables_);
  std::string update = join({"UPDATE", table, "SET", assignment(), condition()}, " ");
  const std::string remove = "DELETE FROM " + table + condition();
  switch (random_() % 12) {
    case 0:
    case 1:
      return insert(table) + pick({"", " RETURNING *", " ON CONFLICT DO NOTHING"});
    case 2:
      return insert(table) + " ON CONFLICT (k) DO UPDATE SET a = 'again'";
    case 3:
    case 4:
      return remove + pick({"", " RETURNING a"});
    case 5:
      return fmt::format(
          "WITH gone AS ({} RETURNING k, a, b) INSERT INTO {}(k, a, b) SELECT k + 20, a, b FROM "
          "gone",
          remove, pick(tables_));
    case 6:
      return join({"MERGE INTO", table, "t USING (VALUES", row(), ") s(k, a, b) ON t.k = s.k",
                   "WHEN MATCHED THEN", pick({"DELETE", "UPDATE SET a = s.a", "UPDATE SET k = 30"}),
                   "WHEN NOT MATCHED THEN INSERT (k, a, b) VALUES (s.k, s.a, s.b)"},
                  " ");
    case 7:  // Two rows trade their values.
      return fmt::format(
          "UPDATE {0} SET {1} = '-9' WHERE {1} = '{2}'; UPDATE {0} SET {1} = '{2}' WHERE {1} = "
          "'{3}';"
          "UPDATE {0} SET {1} = '{3}' WHERE {1} = '-9'",
          table, table == "parent" ? "k" : "a", table == "parent" ? "1" : "p",
          table == "parent" ? "2" : "q");
    default:
      return update;
  }
}

std::string RandomSchema::write() {
  std::string sql = statement();
  while (one_in(3)) sql += "; " + statement();
  return sql;
}

}  // namespace rowtalk::test
