#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

// Every hidden value has 555 in it.
struct Clinic {
  Workspace workspace{R"(
    CREATE TABLE owners(id INTEGER PRIMARY KEY, name TEXT, phone TEXT UNIQUE DEFAULT '555-0'
                        CHECK (phone <> '555-9' AND name <> 'Nobody'), area AS (substr(phone, 1, 3)));
    CREATE TABLE pets(id INTEGER PRIMARY KEY, owner REFERENCES owners, fee REAL);
    CREATE TABLE calls(id, number REFERENCES owners(phone));
    CREATE TABLE audit(was);
    CREATE TABLE vault(secret);
    CREATE VIEW contacts AS SELECT name, phone AS contact FROM owners;
    CREATE VIEW everything AS SELECT * FROM owners;
    CREATE VIEW nested AS SELECT contact FROM contacts;
    CREATE VIEW guessed AS SELECT name FROM owners JOIN (SELECT '555-1' AS phone) USING (phone);
    CREATE VIEW joined AS SELECT name FROM owners NATURAL JOIN vault;
    CREATE VIEW names AS SELECT name FROM owners;
    CREATE VIRTUAL TABLE book USING fts5(name, phone, content='owners');
    CREATE VIRTUAL TABLE words USING fts5vocab(book, row);
    CREATE VIRTUAL TABLE copied USING fts5(body);
    CREATE VIRTUAL TABLE notes USING fts5(body);
    CREATE TRIGGER a AFTER INSERT ON owners BEGIN
      INSERT INTO audit VALUES (new.phone); INSERT INTO copied VALUES (new.phone); END;
    CREATE TRIGGER b AFTER UPDATE ON owners WHEN new.name = 'Oops' BEGIN
      SELECT json_extract('{}', old.phone); END;
    INSERT INTO owners VALUES (1, 'Ann', '555-2'), (2, 'Bo', '555-1');
    INSERT INTO pets VALUES (1, 1, 10), (2, 1, 5); INSERT INTO calls VALUES (1, '555-1');
    INSERT INTO vault VALUES ('555'); INSERT INTO notes VALUES ('good dog');
    INSERT INTO book(book) VALUES ('rebuild'); ANALYZE;
    PRAGMA writable_schema = ON;
    CREATE TABLE IF NOT EXISTS sqlite_stat4(tbl,idx,neq,nlt,ndlt,sample);)"};
  std::string config = workspace.write("roles.toml", R"(
    [roles.support.main]
    read = ["*"]
    update = ["owners"]
    hide = { owners = ["phone"], vault = ["secret"] }
    [roles.narrow.main]
    read = ["pets", "names"])");
  std::string preview;
  Server server{workspace,
                {"--config", config, "--role", "support", "--confirm-above", "0"},
                {.approve = [this](const std::string& text) { return !(preview = text).empty(); }}};
};

TEST_CASE_FIXTURE(Clinic, "a role with hidden columns still joins, sums and searches") {
  const auto rows = [&](const std::string& text) { return server.rows("query", sql(text)); };
  CHECK(rows("SELECT o.name, sum(fee) FROM owners o JOIN pets ON owner = o.id") ==
        R"([["Ann",15.0]])");
  CHECK(rows("SELECT * FROM owners NATURAL JOIN names") == R"([[1,"Ann"],[2,"Bo"]])");
  CHECK(rows("SELECT body FROM notes('dog') ORDER BY rank") == R"([["good dog"]])");
  CHECK(rows("SELECT value FROM json_each('[4]')") == "[[4]]");
  CHECK(rows("SELECT * FROM calls") == "[[1]]");
  CHECK(server.rows("read_records", R"({"table":"owners"})") == R"([[1,"Ann"],[2,"Bo"]])");
}

TEST_CASE_FIXTURE(Clinic, "no query reaches a hidden value") {
  for (const char* text : {"SELECT phone AS x FROM owners",
                           "SELECT area FROM owners",
                           "SELECT number FROM calls",
                           "SELECT id FROM owners WHERE phone LIKE '5%'",
                           "SELECT id FROM owners ORDER BY phone",
                           "SELECT id FROM owners JOIN (SELECT '555-1' AS phone) USING (phone)",
                           "SELECT * FROM contacts",
                           "SELECT * FROM everything",
                           "SELECT * FROM nested",
                           "SELECT * FROM guessed",
                           "SELECT * FROM joined",
                           "SELECT * FROM audit",
                           "SELECT * FROM vault",
                           "SELECT rowid FROM book WHERE book MATCH 'phone:555'",
                           "SELECT * FROM words",
                           "SELECT * FROM copied",
                           "SELECT * FROM copied_content",
                           "SELECT * FROM 'book_data'",
                           "SELECT sql FROM sqlite_master",
                           "SELECT 1 FROM 'sqlite_temp_schema'",
                           "SELECT * FROM sqlite_stat1",
                           "SELECT * FROM sqlite_stat4",
                           "PRAGMA table_info(owners)",
                           "SELECT dflt_value FROM pragma_table_info('owners', 'main')",
                           "EXPLAIN SELECT * FROM owners"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"denied"});
  }
  for (const char* text :
       {"SELECT * FROM main.owners", "SELECT * FROM dbstat", "SELECT * FROM sqlite_stmt",
        "SELECT 1 WHERE (2, 'Bo', '555-1', '555') IN owners"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"invalid"});
  }
  // A right guess and a wrong one get the same answer.
  const std::string guess = "SELECT id FROM owners NATURAL JOIN (SELECT '{}' AS phone)";
  CHECK(server.query(fmt::format(fmt::runtime(guess), "555-1")) ==
        server.query(fmt::format(fmt::runtime(guess), "000")));
  // The index on phone would put Bo first.
  CHECK(server.rows("query", sql("SELECT id FROM owners")) == "[[1],[2]]");
}

TEST_CASE_FIXTURE(Clinic, "no tool shows or tests a hidden value") {
  const auto update = [&](const std::string& rest) {
    return server.call("update_records", R"({"table":"owners",)" + rest + '}');
  };
  CHECK(server.call("read_records", R"({"table":"owners","filters":{"PHONE":"1"}})") ==
        Fails{"denied"});
  CHECK(server.call("read_records", R"({"table":"owners","order_by":["phone"]})") ==
        Fails{"denied"});
  CHECK(update(R"("filters":{"phone":"1"},"values":{"name":"x"})") == Fails{"denied"});
  CHECK(update(R"("filters":{"id":1},"values":{"phone":"1"})") == Fails{"denied"});

  Server(workspace, {"--yes"}).execute("UPDATE owners SET phone = '555-3' WHERE id = 1");
  CHECK(server.undo(1) == Fails{"denied"});
  const std::string rename = R"("filters":{"id":1},"values":{"name":)";
  const std::vector<std::string> shown = {
      server.call("describe_schema"),
      server.query("SELECT phon FROM owners"),
      update(rename + R"("Oops"})"),
      update(rename + R"("Nobody"})"),
      update(rename + R"("Al"},"dry_run":true)"),
      update(rename + R"("Al"})"),
      server.call("undo_change", R"({"change":2,"dry_run":true})"),
      preview};
  for (const std::string& text : shown) {
    CHECK(text != Mentions{"555"});
    CHECK(text != Mentions{"phone"});
  }
  CHECK(preview == Mentions{"+ id=1, name='Al'"});
  const std::string history = server.call("list_changes");
  CHECK(history == Mentions{R"("change":1)"});
  CHECK(history != Mentions{"555"});
}

TEST_CASE_FIXTURE(Clinic, "what is not granted is denied, but a granted view may read it") {
  Server narrow(workspace, {"--config", config, "--role", "narrow"});
  CHECK(narrow.rows("query", sql("SELECT count(*) FROM names")) == "[[2]]");
  CHECK(narrow.query("SELECT 1 FROM pets NATURAL JOIN owners") == Fails{"denied", "owners"});
  CHECK(narrow.call("describe_schema") != Mentions{"owners"});
  CHECK(narrow.query("SELECT * FROM ownerz") != Mentions{"owners"});
}

TEST_CASE_FIXTURE(Clinic, "to rename a hidden column does not expose it") {
  CHECK(server.query("SELECT * FROM owners") == Mentions{"Ann"});
  workspace.run("DROP VIEW guessed; ALTER TABLE owners RENAME phone TO mobile");
  CHECK(server.query("SELECT * FROM owners") == Fails{"denied", "owners.phone"});
}

/// A role that may do all to a table `c` and to `schema`, but for `c.phone` and `also_hidden`.
struct Hiding {
  explicit Hiding(const std::string& schema, const std::string& also_hidden = "",
                  const std::string& read = R"("*")")
      : workspace(R"(CREATE TABLE c(id INTEGER PRIMARY KEY, name, phone);
          INSERT INTO c VALUES (1, 'a', '555-9'), (2, 'b', '555-1'), (3, 'z', '555-5');)" +
                  schema),
        server(workspace, {"--yes", "--role", "r", "--config",
                           workspace.write("roles.toml", fmt::format(R"([roles.r.main]
                             read = [{}]
                             insert = ["*"]
                             hide = {{ c = ["phone"]{} }})",
                                                                     read, also_hidden))}) {}

  std::string rows(const std::string& text) { return server.rows("query", sql(text)); }
  auto all_of(const std::string& table) { return server.query("SELECT * FROM " + table); }

  Workspace workspace;
  Server server;
};

TEST_CASE("a full-text table is judged by the columns that it really has") {
  Hiding role(R"(CREATE VIRTUAL TABLE f USING fts4(content="c");
    CREATE TABLE d(body); INSERT INTO d VALUES ('good dog');
    CREATE VIRTUAL TABLE g USING fts4(content="d"); INSERT INTO g(g) VALUES ('rebuild');
    CREATE VIRTUAL TABLE h USING fts4(name, content="c"); INSERT INTO h(h) VALUES ('rebuild');
    CREATE VIRTUAL TABLE own USING fts4(a, b);)",
              R"(, own = ["b"])");
  CHECK(role.rows("SELECT * FROM g WHERE g MATCH 'dog'") == R"([["good dog"]])");
  CHECK(role.rows("SELECT docid FROM h WHERE h MATCH 'z'") == "[[3]]");
  CHECK(role.all_of("c") == Mentions{"name"});
  CHECK(role.all_of("f") == Fails{"denied", "virtual table"});
  CHECK(role.all_of("own WHERE a MATCH 'b:555'") == Fails{"denied"});
}

TEST_CASE("a table that a trigger fills from a hidden column is withheld, by any route") {
  const std::string tables = R"(CREATE TABLE log(x UNIQUE); CREATE TABLE mid(x, y, z);
    CREATE VIEW v AS SELECT id, phone AS p FROM c; CREATE VIEW w AS SELECT * FROM c;
    CREATE TRIGGER onward AFTER INSERT ON mid BEGIN INSERT INTO log VALUES (new.z); END;
    CREATE VIEW over_log AS SELECT x FROM log; CREATE TRIGGER t )";
  for (const char* trigger :
       {"AFTER UPDATE ON c BEGIN INSERT INTO log SELECT p FROM v",
        "INSTEAD OF DELETE ON w BEGIN INSERT INTO log VALUES (old.phone)",
        "INSTEAD OF UPDATE ON v BEGIN REPLACE INTO log(x) VALUES (1), (\"new\".p)",
        "AFTER UPDATE ON c BEGIN INSERT INTO mid SELECT * FROM c",
        "AFTER UPDATE ON c BEGIN INSERT INTO mid SELECT k.* FROM log, main.c AS k",
        "AFTER UPDATE ON c BEGIN UPDATE OR IGNORE log SET x = phone FROM c",
        "AFTER UPDATE ON c BEGIN UPDATE log SET x = 1 IS DISTINCT FROM 2, (x) = (old.phone)",
        "UPDATE ON c BEGIN INSERT INTO log VALUES (1) ON CONFLICT DO UPDATE SET x = old.phone",
        "AFTER UPDATE ON c WHEN new.phone LIKE '5%' BEGIN INSERT INTO log VALUES (new.id)"}) {
    CAPTURE(trigger);
    Hiding role(tables + trigger + "; END");
    CHECK(role.all_of("log") == Fails{"denied", "the trigger "});
    CHECK(role.all_of("log") == Fails{"denied", "name log in the role's `read`"});
    CHECK(role.all_of("over_log") == Fails{"denied", "this view could show what is hidden in log"});
    CHECK(role.rows("SELECT * FROM c LIMIT 1") == R"([[1,"a"]])");
  }
  Hiding named(tables + "AFTER UPDATE ON c BEGIN INSERT INTO log VALUES (old.phone); END", "",
               R"("*", "log")");
  CHECK(named.rows("SELECT * FROM log, over_log") == "[]");
}

TEST_CASE("a trigger hides only what it fills from a hidden column") {
  Hiding role(R"(ALTER TABLE c ADD search; ALTER TABLE c ADD updated_at;
    CREATE TABLE lines(qty, price, total); CREATE TABLE stats(n, phone);
    CREATE VIEW w AS SELECT * FROM c;
    CREATE VIEW mixed AS SELECT s.*, name FROM stats s, (SELECT * FROM (SELECT name FROM c));
    CREATE TRIGGER a AFTER UPDATE ON c BEGIN
      UPDATE c SET search = new.name || ' ' || new.phone, name = trim(name) WHERE id = new.id; END;
    CREATE TRIGGER b AFTER UPDATE OF phone ON c WHEN old.phone IS NOT new.phone BEGIN
      UPDATE c SET updated_at = CURRENT_TIMESTAMP WHERE phone = new.phone;
      UPDATE stats SET n = (SELECT count(*) FROM c); END;
    CREATE TRIGGER d AFTER INSERT ON lines BEGIN
      UPDATE lines SET total = new.qty * new.price; UPDATE c SET updated_at = 2 * 3; END;
    CREATE TRIGGER e INSTEAD OF INSERT ON w BEGIN
      INSERT INTO c(name, phone) VALUES (new.name, new.phone); END;)");
  CHECK(role.rows("SELECT id, name, updated_at FROM c LIMIT 1") == R"([[1,"a",null]])");
  CHECK(role.server.query("SELECT search FROM c") == Fails{"denied"});
  CHECK(role.rows("SELECT total, stats.phone, mixed.phone FROM lines, stats, mixed") == "[]");
}

TEST_CASE("a hidden INTEGER PRIMARY KEY is hidden as the rowid too") {
  Hiding role(R"(CREATE TABLE p(ssn INTEGER PRIMARY KEY, n); CREATE TABLE log(x);
    CREATE VIEW v AS SELECT oid AS r FROM p; CREATE VIRTUAL TABLE f USING fts5(n, content='p');
    CREATE TRIGGER t AFTER INSERT ON p BEGIN INSERT INTO log VALUES (new.rowid); END;)",
              R"(, p = ["ssn"])");
  for (const char* table : {"v", "f", "log"}) CHECK(role.all_of(table) == Fails{"denied"});
  CHECK(role.server.query("SELECT rowid FROM p") == Fails{"invalid", "rowid"});
  CHECK(role.server.query("SELECT name FROM c WHERE rowid = 1") == Fails{"invalid", "rowid"});
}

TEST_CASE("neither errors nor insert-only views name a hidden column") {
  Hiding role(R"(CREATE TABLE e(n UNIQUE, "a tok" DEFAULT 1 UNIQUE); INSERT INTO e(n) VALUES (1);
    CREATE TABLE p(n, tok NOT NULL); CREATE TABLE k(n UNIQUE); INSERT INTO k VALUES (1);
    CREATE VIEW w AS SELECT * FROM c;)",
              R"(, e = ["a tok"], p = ["tok"])");
  const auto insert = [&](const std::string& table, int n) {
    return role.server.call("create_records",
                            fmt::format(R"({{"table":"{}","records":[{{"n":{}}}]}})", table, n));
  };
  CHECK(insert("e", 2) == Fails{"invalid", "withheld"});
  CHECK(insert("p", 2) == Fails{"invalid", "withheld"});
  CHECK(insert("k", 1) == Fails{"invalid", "k.n"});
  CHECK(role.server.call("describe_schema") == Mentions{"view w(id INTEGER, name) insert only"});
}

TEST_CASE("rows never come in the order of an index on a hidden column") {
  const std::string schema = R"(CREATE INDEX i ON c(phone, name);
    ALTER TABLE c ADD pad VARCHAR(999); CREATE VIEW v AS SELECT name FROM c -- Why not.
    ; CREATE VIEW nested(n) AS SELECT * FROM v; CREATE VIEW pinned AS SELECT name FROM main.c;
    CREATE TABLE k(id PRIMARY KEY, tok, pad VARCHAR(999)) WITHOUT ROWID; CREATE INDEX j ON k(tok);
    INSERT INTO k(id, tok) VALUES (1, 9), (2, 1);)";
  Hiding role(schema, R"(, k = ["tok"])");
  for (const std::string table : {"v", "nested"}) {
    CHECK(role.rows("SELECT * FROM " + table) == R"([["a"],["b"],["z"]])");
  }
  CHECK(role.rows("SELECT id FROM k") == "[[1],[2]]");
  CHECK(role.all_of("pinned") == Fails{"denied"});
}

TEST_CASE("the name of a schema table may be compared with") {
  Hiding role("");
  CHECK(role.rows("SELECT id FROM c WHERE name = 'sqlite_master'") == "[]");
  CHECK(role.all_of("c, 'sqlite_master'") == Fails{"denied"});
}

TEST_CASE("a placeholder with parentheses does not hide what follows it") {
  Hiding role("");
  for (const char* placeholder : {"$a(')", "@a::b(/*)", ":a::(--)", "#a([)"}) {
    CAPTURE(placeholder);
    CHECK(role.server.call("query", fmt::format(R"({{"sql":"SELECT {}, sql FROM sqlite_master",
                                                    "params":[1]}})",
                                                placeholder)) == Fails{"denied", "sqlite_schema"});
  }
}

TEST_CASE_FIXTURE(Clinic, "an undo that clashes names no hidden column") {
  Server role(workspace, {"--role", "r", "--config", workspace.write("r.toml", R"([roles.r.main]
                          read = ["*"]
                          delete = ["*"]
                          hide = { owners = ["phone"] })")});
  workspace.run("DELETE FROM calls");
  role.json("delete_records", R"({"table":"owners","filters":{"id":2}})");
  workspace.run("INSERT INTO owners VALUES (3, 'Cy', '555-1')");
  const std::string refusal = role.undo(1);
  CHECK(refusal == Fails{"conflict", "clashes"});
  CHECK(refusal != Mentions{"phone"});
}

}  // namespace
}  // namespace rowtalk::test
