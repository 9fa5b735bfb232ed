#include "served.hpp"

/// Triggers, rules, privileges and schema changes: where an undo may be impossible.
namespace rowtalk::test {
namespace {

/// The reason, once it is seen that the change would need approval.
std::string why_not(const PostgresDatabase& database, const std::string& write) {
  const Json preview = Server(database.command({"--role", "admin"}))
                           .json("execute", dump({{"sql", write}, {"dry_run", true}}));
  CHECK(preview["undoable"] == false);
  CHECK(preview["needs_approval"] == true);
  return text_member(preview, "summary") + ' ' + text_member(preview, "why_not_undoable");
}

TEST_CASE("what triggers and functions write is undone too") {
  Served shop(
      std::string(kShop) +
      "CREATE TABLE audit(id serial PRIMARY KEY, what text); CREATE TABLE total AS SELECT 3 AS "
      "orders;" +
      trigger("log", "AFTER INSERT OR UPDATE OR DELETE ON orders",
              "INSERT INTO audit(what) VALUES (TG_OP)") +
      trigger("recount", "AFTER INSERT OR DELETE ON orders",
              "UPDATE total SET orders = orders + CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END") +
      "CREATE FUNCTION hire(who text) RETURNS void LANGUAGE plpgsql AS $$BEGIN INSERT INTO "
      "people(name) VALUES (who); "
      "EXCEPTION WHEN unique_violation THEN UPDATE people SET boss = 4 WHERE name = who; END$$");
  CHECK(shop.preview("DELETE FROM orders WHERE id = 1")["summary"] ==
        "This deletes 1 of 3 rows in orders, inserts 1 row into audit by trigger, and updates 1 of "
        "1 row in total by trigger.");
  CHECK(shop.round_trip("DELETE FROM orders") ==
        R"({"orders":{"deleted":3},"audit":{"inserted":3},"total":{"updated":1}})");
  CHECK(shop.round_trip("SELECT hire('Ed'), hire('Cy')") ==
        R"({"people":{"inserted":1,"updated":1}})");
}

TEST_CASE("where a trigger or a rule would spoil the undo, the preview says so") {
  Served shop(std::string(kShop) + "ALTER TABLE people ADD seen text;" +
              trigger("touch", "BEFORE UPDATE ON people", "NEW.seen = now()") +
              trigger("keep", "BEFORE DELETE ON orders", "RAISE 'no'") +
              "CREATE RULE stay AS ON DELETE TO notes DO INSTEAD NOTHING");
  CHECK(why_not(shop, "UPDATE people SET name = 'Al' WHERE id = 1") ==
        Mentions{"updates 1 of 4 rows in people. a trigger on people (touch)"});
  CHECK(why_not(shop, "INSERT INTO orders(person) VALUES (1)") == Mentions{"a trigger refuses"});
  CHECK(why_not(shop, "INSERT INTO notes VALUES (1)") == Mentions{"a rule"});
  CHECK(shop.round_trip("INSERT INTO people(name) VALUES ('Ed')") ==
        R"({"people":{"inserted":1}})");
  CHECK(shop.server.undo(shop.commit("INSERT INTO orders(person) VALUES (1)")) ==
        Fails{"invalid", "cannot be undone"});
}

TEST_CASE("what the account cannot read or reverse is counted, and has no undo") {
  Served shop(kShop);
  shop.run(
      "CREATE TABLE vault(v text); CREATE TABLE inbox(v text); GRANT INSERT, SELECT ON inbox TO "
      "app;"
      "CREATE TABLE mine(id int PRIMARY KEY, person int REFERENCES people ON DELETE CASCADE, shown "
      "bool);"
      "INSERT INTO mine VALUES (1, 3, true), (2, 3, false); GRANT ALL ON mine TO app;"
      "ALTER TABLE mine ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON mine USING (shown);" +
          trigger("log", "AFTER UPDATE ON orders", "INSERT INTO vault VALUES ('x')"),
      "super");
  CHECK(why_not(shop, "UPDATE orders SET person = 3 WHERE id = 1") ==
        Mentions{"1 row into vault by trigger. this account may not read all of vault"});
  CHECK(why_not(shop, "INSERT INTO inbox VALUES ('x')") ==
        Mentions{"permission denied for table inbox"});
  CHECK(why_not(shop, "DELETE FROM people WHERE id = 3") ==
        Mentions{"2 rows in mine by cascade. row security"});
  CHECK(shop.round_trip("DELETE FROM mine") == R"({"mine":{"deleted":1}})");

  const int64_t change = shop.commit("INSERT INTO people VALUES (9, 'Ed')");
  shop.run("INSERT INTO mine VALUES (3, 9, false)", "super");
  CHECK(shop.server.undo(change) == Fails{"conflict", "could not be verified"});
}

TEST_CASE("a schema change says what it drops, and has no undo") {
  Served shop(std::string(kShop) +
              "CREATE VIEW bosses AS SELECT boss FROM people; CREATE MATERIALIZED VIEW kept AS "
              "TABLE orders");
  const auto notes = [&](const std::string& write) { return dump(shop.preview(write)["schema"]); };
  CHECK(
      notes("DROP TABLE people CASCADE") ==
      R"js(["dropped constraint notes.notes_author_fkey","dropped constraint notes.notes_editor_fkey","dropped constraint orders.orders_person_fkey","dropped table people (4 rows)","dropped view bosses"])js");
  CHECK(
      notes("ALTER TABLE notes DROP editor, ADD at date") ==
      R"js(["dropped column notes.editor (3 rows)","dropped constraint notes.notes_editor_fkey","added column notes.at"])js");
  CHECK(notes("ALTER TABLE people RENAME TO folk") == R"(["renamed table people to folk"])");
  CHECK(notes("ALTER TABLE people ALTER name TYPE varchar(9)") ==
        Mentions{"redefined column people.name"});
  CHECK(notes("CREATE TABLE t(id serial PRIMARY KEY); INSERT INTO t DEFAULT VALUES; CREATE INDEX "
              "by_person ON orders(person)") ==
        R"js(["created index by_person","created table t (1 row)"])js");
  CHECK(notes("COMMENT ON TABLE people IS 'x'") == R"(["redefined a comment"])");
  CHECK(notes("REFRESH MATERIALIZED VIEW kept") == R"(["refreshed materialized view kept"])");
  CHECK(why_not(shop, "DROP TABLE notes") == Mentions{"changes to the schema are not journalled"});
  CHECK(why_not(shop, "TRUNCATE people CASCADE") ==
        Mentions{"deletes 4 of 4 rows in people, 3 of 3 rows in orders by cascade, and 3 of 3 rows "
                 "in notes by cascade. TRUNCATE"});
  shop.run(trigger("log", "AFTER UPDATE ON orders", "NULL"));
  CHECK(why_not(shop, "TRUNCATE orders, people CASCADE") ==
        Mentions{"deletes 4 of 4 rows in people, 3 of 3 rows in orders, and"});
  CHECK(shop.server.execute("CREATE TABLE IF NOT EXISTS people()") == R"({"changed":{}})");

  int questions = 0;
  Server asking(shop.command({"--role", "admin"}),
                {.approve = [&](const std::string&) { return ++questions == 1; }});
  CHECK(asking.execute("DROP TABLE notes; CREATE TABLE notes(id serial PRIMARY KEY)") ==
        Mentions{"dropped table notes (3 rows)"});
  CHECK(Server(shop.command({"--yes"})).execute("DROP TABLE notes") == Fails{"denied", "schema"});
}

TEST_CASE("a role needs the grant for all that a cascade or a trigger does") {
  const PostgresDatabase shop(kShop);
  const std::string config = shop.workspace.write("roles.toml", R"([roles.clerk.main]
read = ["people", "orders"]
insert = ["people"]
delete = ["people", "orders"]
update = ["orders"])");
  Server clerk(shop.command({"--config", config, "--role", "clerk", "--yes"}));
  CHECK(clerk.call("delete_records", R"({"table":"people","filters":{"id":4}})") ==
        Fails{"denied", "update notes"});
  shop.run(trigger("wipe", "AFTER INSERT ON people", "TRUNCATE notes") +
           trigger("grow", "AFTER UPDATE ON orders", "CREATE TABLE extra()"));
  const std::string original = shop.dump();
  CHECK(clerk.call("create_records", R"({"table":"people","records":[{}]})") ==
        Fails{"denied", "delete from notes"});
  CHECK(clerk.call("update_records",
                   R"({"table":"orders","filters":{"id":1},"values":{"person":3}})") ==
        Fails{"denied", "change the schema"});
  CHECK(shop.dump() == original);
}

}  // namespace
}  // namespace rowtalk::test
