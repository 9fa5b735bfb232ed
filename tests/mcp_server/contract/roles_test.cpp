#include "subject.hpp"

namespace rowtalk::test {
namespace {

struct Clinic {
  Subject subject{each_engine(), R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, city TEXT, illness TEXT CHECK (illness <> ''));
    INSERT INTO people VALUES (1, 'Oslo', 'gout'), (2, 'Oslo', 'gout'), (3, 'Oslo', 'gout');
    CREATE TABLE salaries(grade TEXT); INSERT INTO salaries VALUES ('Senior'), ('Senior'), ('Senior');
    CREATE VIEW places AS SELECT id, city FROM people;
    CREATE VIEW renamed AS SELECT id, illness AS note FROM people;
    CREATE VIEW stacked AS SELECT upper(note) AS loud FROM renamed;
    CREATE VIEW picked AS SELECT id FROM people WHERE illness LIKE 'g%';)"};
  Server clerk{subject.command(subject.as("clerk", R"(
    [roles.clerk.main]
    read = ["people", "places", "renamed", "stacked", "picked"]
    hide = { people = ["illness"] })"))};

  std::string read(const std::string& table, const std::string& more = "") {
    return clerk.call("read_records", fmt::format(R"({{"table":"{}"{}}})", table, more));
  }
};

TEST_CASE_FIXTURE(Clinic, "a role reads what it is granted, less the hidden columns") {
  for (const char* table : {"people", "places"}) {
    CHECK(read(table, R"(,"filters":{"id":1})") ==
          Mentions{R"(["id","city"],"rows":[[1,"Oslo"]])"});
  }
  for (const char* use : {R"(,"columns":"illness")", R"(,"filters":{"ILLNESS":"gout"})",
                          R"(,"order_by":"illness")"}) {
    CHECK(read("people", use) == Fails{"denied", "hidden"});
  }
  CHECK(read("salaries") == Fails{"denied", "clerk"});
  CHECK(call_for_hint(clerk, "read_records", R"({"table":"people","filters":{"city":"oslo"}})") ==
        Mentions{"'Oslo'"});
}

TEST_CASE_FIXTURE(Clinic, "no view gives a hidden column away") {
  CHECK(read("renamed") != Mentions{"gout"});
  CHECK(read("renamed", R"(,"filters":{"note":"gout"})") == Fails{"denied"});
  CHECK(read("stacked") == Fails{"denied"});
  CHECK(read("picked") == Fails{"denied"});
}

TEST_CASE_FIXTURE(Clinic, "neither the schema nor an error tells of what a role may not read") {
  const std::string all = clerk.call("describe_schema") +
                          clerk.call("describe_schema", R"({"search":"seniors with gouty ills"})") +
                          read("salary") + read("people", R"(,"columns":"ilness")");
  CHECK(all == Mentions{"city: 'Oslo'"});
  for (const char* unseen : {"illness", "'gout'", "salaries", "Senior"})
    CHECK(all != Mentions{unseen});
}

TEST_CASE_FIXTURE(Clinic, "a role's own SQL is held to its grants, or is refused") {
  for (const char* tool : {"query", "check_sql"}) {
    CHECK(clerk.call(tool, sql("SELECT illness FROM people")) == Fails{"denied"});
    CHECK(clerk.call(tool, sql("SELECT * FROM salaries")) == Fails{"denied"});
    const std::string allowed = clerk.call(tool, sql("SELECT city FROM people"));
    CHECK((allowed == Fails{"denied", "read_records"}) == (subject.brand != Brand::sqlite));
  }
}

TEST_CASE_FIXTURE(Clinic, "a hidden column that is renamed does not come into view") {
  CHECK(read("people") == Mentions{"Oslo"});
  subject.run(
      "DROP VIEW stacked; DROP VIEW renamed; DROP VIEW picked; ALTER TABLE people RENAME illness "
      "TO ailment");
  CHECK(read("people") == Fails{"denied", "renamed"});
}

TEST_CASE("a hidden column is hidden in the keys that refer to it, over any number of steps") {
  const Subject subject(each_engine(), R"(
    CREATE TABLE people(name TEXT, ssn TEXT UNIQUE);
    CREATE TABLE badges(colour TEXT, holder TEXT UNIQUE REFERENCES people(ssn));
    CREATE TABLE accesses(door TEXT, badge TEXT REFERENCES badges(holder));
    CREATE VIEW entries AS SELECT badge FROM accesses;
    INSERT INTO people VALUES ('Ada', 'SECRET'); INSERT INTO badges VALUES ('red', 'SECRET');
    INSERT INTO accesses VALUES ('north', 'SECRET');)");
  Server clerk(subject.command(
      subject.as("clerk", "[roles.clerk.main]\nread = ['*']\nhide = { people = ['ssn'] }")));
  CHECK(clerk.rows("read_records", R"({"table":"badges"})") == R"([["red"]])");
  CHECK(clerk.rows("read_records", R"({"table":"accesses"})") == R"([["north"]])");
  CHECK(clerk.call("read_records", R"({"table":"entries"})") == Fails{"denied"});
  CHECK(clerk.call("describe_schema", R"({"search":"secret"})") != Mentions{"SECRET"});
}

struct Shop {
  Subject subject{each_engine_that_writes(), R"(
    CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, tax_id TEXT);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers ON DELETE CASCADE);
    CREATE TABLE inbox(message TEXT);
    INSERT INTO customers VALUES (1, 'Ann', 'T-1'), (2, 'Bo', 'T-2'); INSERT INTO orders VALUES (10, 1);)"};
  std::string original = subject.dump();

  Command as(const std::string& role) const {
    return subject.command(subject.as(role, R"(
      [roles.clerk.main]
      read = ["customers", "orders"]
      insert = ["orders", "inbox"]
      delete = ["customers"]
      hide = { customers = ["tax_id"] })"));
  }
};

TEST_CASE_FIXTURE(Shop, "a reader cannot write, and only an admin changes the schema") {
  for (const char* role : {"reader", "clerk"}) {
    CHECK(Server(as(role)).execute("DELETE FROM orders") == Fails{"denied", role});
  }
  Server editor(as("editor"));
  for (const std::string ddl : {"DROP TABLE inbox", "ALTER TABLE inbox ADD x INTEGER",
                                "DELETE FROM orders; CREATE INDEX i ON inbox(message)"}) {
    CAPTURE(ddl);
    CHECK(editor.execute(ddl) == Fails{"denied", "admin"});
  }
  CHECK(subject.dump() == original);
  CHECK(Server(as("admin")).execute("DROP TABLE inbox") == Mentions{R"("change":1)"});
}

TEST_CASE_FIXTURE(Shop, "a grant is needed for all that a change really does") {
  Server clerk(as("clerk"));
  CHECK(clerk.call("create_records", R"({"table":"customers","records":[{"id":3}]})") ==
        Fails{"denied", "insert into customers"});
  CHECK(
      clerk.call("delete_records", R"({"table":"customers","filters":{"id":1},"dry_run":true})") ==
      Fails{"denied", "delete from orders"});
  CHECK(subject.dump() == original);
  const std::string preview =
      clerk.call("delete_records", R"({"table":"customers","filters":{"id":2},"dry_run":true})");
  CHECK(preview == Mentions{R"("before":{"id":2,"name":"Bo"})"});
  CHECK(preview != Mentions{"T-2"});
  CHECK(clerk.call("delete_records", R"({"table":"customers","filters":{"id":2}})") ==
        Mentions{R"("change":1)"});
  CHECK(clerk.undo(1) == Mentions{R"("inserted":1)"});
  CHECK(subject.dump() == original);
}

TEST_CASE_FIXTURE(Shop, "a role may add to a table that it cannot read") {
  Server clerk(as("clerk"));
  CHECK(clerk.call("create_records", R"({"table":"inbox","records":[{"message":"hi"}]})") ==
        R"({"change":1,"changed":{"inbox":{"inserted":1}}})");
  CHECK(clerk.call("read_records", R"({"table":"inbox"})") == Fails{"denied"});
  CHECK(clerk.query("SELECT count(*) FROM inbox") == Fails{"denied"});
}

TEST_CASE_FIXTURE(Shop, "a role undoes what it could have done, and redoes that") {
  Server editor(as("editor"));
  Server clerk(as("clerk"));
  editor.execute("DELETE FROM orders");
  CHECK(clerk.undo(1) == Fails{"denied", "delete from orders"});
  clerk.json("create_records", R"({"table":"orders","records":[{"id":11,"customer":2}]})");
  CHECK(clerk.undo(2) == Mentions{R"("deleted":1)"});
  CHECK(clerk.undo(3) == Mentions{R"("inserted":1)"});
}

}  // namespace
}  // namespace rowtalk::test
