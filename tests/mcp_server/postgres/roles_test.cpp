#include "base/json.hpp"
#include "postgres_support/database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kStaff = R"(
  CREATE TABLE staff (id int, name text, ssn text, tail text GENERATED ALWAYS AS (right(ssn, 6)) STORED,
                      copied text, UNIQUE (id, ssn), CHECK (ssn <> '')) PARTITION BY RANGE (id);
  CREATE TABLE staff_all PARTITION OF staff DEFAULT;
  COMMENT ON TABLE staff IS 'Each has an ssn.';
  COMMENT ON COLUMN staff.ssn IS 'SECRET remark';
  CREATE TABLE passes (holder int, number text, FOREIGN KEY (holder, number) REFERENCES staff (id, ssn));
  CREATE TABLE people (name text, pin text);
  CREATE TABLE guests (room int) INHERITS (people);
  CREATE TABLE audit (what jsonb);
  CREATE TABLE visits (who text);
  CREATE FUNCTION keep(r jsonb) RETURNS void LANGUAGE sql AS 'INSERT INTO public.audit VALUES (r)';
  CREATE FUNCTION copy() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN NEW.copied := NEW.ssn; PERFORM keep(to_jsonb(NEW)); RETURN NEW; END';
  CREATE TRIGGER copy BEFORE INSERT ON staff FOR EACH ROW EXECUTE FUNCTION copy();
  CREATE FUNCTION visit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO visits VALUES (NEW.name); RETURN NEW; END';
  CREATE TRIGGER visit AFTER INSERT ON staff FOR EACH ROW EXECUTE FUNCTION visit();
  INSERT INTO staff (id, name, ssn) VALUES (1, 'Ada', '1-SECRET');
  INSERT INTO passes VALUES (1, '1-SECRET');
  INSERT INTO guests VALUES ('Bo', 'SECRET', 7);
  CREATE FUNCTION peek() RETURNS text LANGUAGE sql AS 'SELECT ssn FROM staff';
  CREATE VIEW names AS SELECT name FROM staff;
  CREATE VIEW renamed AS SELECT ssn AS x FROM staff;
  CREATE VIEW layered AS SELECT upper(x) FROM renamed;
  CREATE VIEW probing AS SELECT name FROM staff WHERE ssn LIKE '1%';
  CREATE VIEW whole AS SELECT to_jsonb(s) FROM staff s;
  CREATE VIEW part AS SELECT tail FROM staff_all;
  CREATE VIEW called AS SELECT peek();
  CREATE VIEW counted AS SELECT most_common_vals::text FROM pg_stats;
  CREATE MATERIALIZED VIEW stored AS SELECT pin FROM people;
)";

Command as_role(const PostgresDatabase& db, const std::string& grants) {
  return db.command({"--config", db.workspace.write("roles.toml", "[roles.desk.main]\n" + grants),
                     "--role", "desk"});
}

std::string of(const std::string& table) { return dump({{"table", table}}); }

TEST_CASE("a hidden column is hidden wherever the schema takes it") {
  const PostgresDatabase db(kStaff);
  Server server(as_role(db, "read = ['*']\nhide = { staff = ['ssn'], guests = ['pin'] }"));
  for (const auto& [table, rows] : {std::pair("staff", R"([[1,"Ada"]])"),
                                    {"staff_all", R"([[1,"Ada"]])"},
                                    {"passes", "[[1]]"},
                                    {"people", R"([["Bo"]])"},
                                    {"guests", R"([["Bo",7]])"},
                                    {"names", R"([["Ada"]])"},
                                    {"visits", R"([["Ada"]])"}}) {
    CHECK(server.rows("read_records", of(table)) == rows);
  }
  for (const char* table : {"renamed", "layered", "probing", "whole", "part", "called", "counted",
                            "stored", "audit", "public.audit"}) {
    CAPTURE(table);
    CHECK(server.call("read_records", of(table)) == Fails{"denied", "may not read"});
  }
  CHECK(server.call("read_records", R"({"table":"staff_all","filters":{"SSN":{"like":"1%"}}})") ==
        Fails{"denied", "hidden"});
  CHECK(server.call("read_records", of("pg_stats")) == Fails{"invalid", "no table"});
  for (const char* arguments : {"{}", R"({"search":"secret"})"}) {
    const std::string page = server.call("describe_schema", arguments);
    CHECK(page == Mentions{"staff(id integer, name text)"});
    for (const char* word : {"SECRET", "ssn", "pin"}) CHECK(page.find(word) == std::string::npos);
  }
  CHECK(server.query("SELECT 1") == Fails{"denied", ""});

  db.run("CREATE OR REPLACE VIEW names AS SELECT ssn AS name FROM staff");
  CHECK(server.call("read_records", of("names")) == Fails{"denied", "hidden"});
  db.run("ALTER TABLE staff RENAME ssn TO code");
  CHECK(server.call("read_records", of("staff")) == Fails{"denied", "renamed"});
}

TEST_CASE("a trigger whose SQL cannot be read costs the tables that it is likely to fill") {
  const PostgresDatabase db(R"(
    CREATE TABLE staff (name text, ssn text) PARTITION BY LIST (name);
    CREATE TABLE staff_all PARTITION OF staff DEFAULT;
    CREATE TABLE staff_history (LIKE staff);
    CREATE SCHEMA past; CREATE TABLE past.staff (LIKE staff);
    CREATE TABLE ledger (LIKE staff);
    CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
      EXECUTE format('INSERT INTO %I SELECT ($1).*', TG_TABLE_NAME || '_history') USING OLD;
      EXECUTE format('INSERT INTO past.%I SELECT ($1).*', TG_TABLE_NAME) USING OLD;
      EXECUTE format('INSERT INTO %I SELECT ($1).*', TG_ARGV[0]) USING OLD;
      RETURN NEW; END$$;
    CREATE TRIGGER keep AFTER UPDATE ON staff FOR EACH ROW EXECUTE FUNCTION keep('ledger');
    CREATE TABLE cards (pin text, colour text);
    CREATE TABLE cards_lost (colour text);
    CREATE TABLE versions (LIKE cards);
    CREATE TRIGGER compiled BEFORE UPDATE ON cards FOR EACH ROW
      EXECUTE FUNCTION suppress_redundant_updates_trigger('public.versions'))");
  Server server(as_role(db, "read = ['*']\nhide = { staff = ['ssn'], cards = ['pin'] }"));
  for (const std::string table : {"staff_history", "past.staff", "ledger", "versions"}) {
    CAPTURE(table);
    CHECK(server.call("read_records", of(table)) == Fails{"denied", "may not read"});
  }
  for (const char* table : {"staff", "staff_all", "cards", "cards_lost"}) {
    CHECK(server.rows("read_records", of(table)) == "[]");
  }
}

TEST_CASE("a grant is for one table, not for another of a like name") {
  const PostgresDatabase db(
      R"(CREATE TABLE "Pay" (a int); CREATE TABLE pay (b int); CREATE SCHEMA hr; CREATE TABLE hr."Pay" (c int))");
  Server server(as_role(db, "read = ['Pay']"));
  CHECK(server.call("read_records", of("Pay")) == Mentions{R"(["a"])"});
  CHECK(server.call("read_records", of("pay")) == Fails{"denied", ""});
  CHECK(server.call("read_records", of("hr.Pay")) == Fails{"denied", ""});
}

TEST_CASE("an error shows a limited role its own values and no others") {
  const PostgresDatabase db(
      "CREATE TABLE vault (id int, v text); INSERT INTO vault VALUES (1, 'SECRET');"
      "CREATE VIEW broken AS SELECT id, v::int FROM vault");
  Server server(as_role(db, "read = ['broken']"));
  const std::string error = server.call("read_records", of("broken"));
  CHECK(error == Fails{"invalid", "withheld"});
  CHECK(error.find("SECRET") == std::string::npos);
  CHECK(server.call("read_records", R"({"table":"broken","filters":{"id":"one"}})") ==
        Fails{"invalid", R"("one")"});
}

TEST_CASE("PostgreSQL's own privileges decide what an account is shown") {
  const PostgresDatabase db;
  db.run(
      "CREATE TABLE closed (a int); CREATE TABLE partly (a int, b int); INSERT INTO partly VALUES "
      "(1, 2); GRANT SELECT (a) ON partly TO app",
      "super");
  Server server(db.command());
  CHECK(server.call("describe_schema") == Mentions{"1 table\npartly(a integer) 1 row"});
  CHECK(server.rows("read_records", of("partly")) == "[[1]]");
  CHECK(server.query("SELECT b FROM partly") == Fails{"denied", "lacks that privilege"});
  CHECK(server.call("read_records", of("closed")) == Fails{"denied", "permission denied"});
}

TEST_CASE("a table whose rows are filtered by row security is marked") {
  const PostgresDatabase db;
  db.run(R"(
    CREATE TABLE notes (id int, body text); INSERT INTO notes VALUES (1, 'a');
    ALTER TABLE notes ENABLE ROW LEVEL SECURITY; GRANT SELECT ON notes TO app;
    CREATE POLICY by_body ON notes USING (body = 'b'))",
         "super");
  CHECK(Server(db.command()).call("describe_schema") ==
        Mentions{") 0 rows\n  row security: only rows visible to this account are counted\n"});
  Server limited(as_role(db, "read = ['notes']\nhide = { notes = ['body'] }"));
  CHECK(limited.call("describe_schema", R"({"search":"policies of notes"})") != Mentions{"body"});
}

TEST_CASE("the record tools need no privilege that the same SQL would not") {
  const PostgresDatabase db;
  db.run(R"(
    CREATE TABLE keyed (id int PRIMARY KEY DEFAULT 2, city text); INSERT INTO keyed VALUES (1, 'Oslo');
    CREATE TABLE inbox (id int PRIMARY KEY, message text);
    GRANT SELECT (city), INSERT ON keyed TO app; GRANT INSERT ON inbox TO app)",
         "super");
  Server server(db.command({"--yes"}));
  CHECK(server.rows("read_records", of("keyed")) == R"([["Oslo"]])");
  CHECK(server.rows("create_records", R"({"table":"keyed","records":[{"city":"Rome"}]})") ==
        R"([["Rome"]])");
  CHECK(server.call("create_records", R"({"table":"inbox","records":[{"id":1,"message":"hi"}]})") ==
        Mentions{R"("changed":{"inbox":{"inserted":1}})"});
  CHECK(server.call("describe_schema") == Mentions{"message text) insert only"});
}

}  // namespace
}  // namespace rowtalk::test
