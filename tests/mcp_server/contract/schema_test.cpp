#include "subject.hpp"

namespace rowtalk::test {
namespace {

struct Shop {
  Subject subject{each_engine(), R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, email TEXT UNIQUE);
    INSERT INTO people VALUES (1, 'Alice Smith', 'Oslo', 'alice@example.com'), (2, 'Alice Jones', 'Oslo', NULL),
      (3, 'Tomás Reis', 'Oslo', 'reis@example.com'), (4, 'Mei', 'Osaka', 'mei@example.com');
    CREATE TABLE orders(id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES people(id), placed DATE, total DOUBLE PRECISION);
    INSERT INTO orders VALUES (1, 1, '2026-01-15', 9.5), (2, 3, '2026-03-02', 120), (3, 3, '2026-02-01', 50);
    CREATE VIEW cities AS SELECT DISTINCT city FROM people;)"};
  Server server{subject.command()};

  std::string hint(const std::string& tool, const std::string& arguments) {
    return text_member(parse_json(call_for_hint(server, tool, arguments)), "hint");
  }

  std::string search(const std::string& text) {
    return server.call("describe_schema", dump({{"search", text}}));
  }
};

TEST_CASE_FIXTURE(Shop, "the schema has keys, counts, ranges and common values, and no rare text") {
  const std::string schema = server.call("describe_schema");
  CHECK(schema.starts_with(
      std::array{"SQLite 3.", "PostgreSQL 1", "DuckDB 1."}.at(static_cast<size_t>(subject.brand))));
  for (const char* part :
       {", 3 tables\n", " PK, name ", " NOT NULL, city ", " UNIQUE) 4 rows\n",
        " -> people(id), placed ", "view cities(city ", "  city: 'Oslo', …\n",
        "  total: 9.5 to 120.0\n", "  placed: YYYY-MM-DD, '2026-01-15' to '2026-03-02'\n"}) {
    CHECK(schema == Mentions{part});
  }
  for (const char* rare : {"Osaka", "Alice", "example.com"}) CHECK(schema != Mentions{rare});
  CHECK(server.call("describe_schema", R"({"tables":["ORDERS"]})") != Mentions{"email"});
  CHECK(server.rows("read_records", R"({"table":"cities","order_by":"city"})") ==
        R"([["Osaka"],["Oslo"]])");
  subject.run("CREATE TABLE later(kind TEXT); INSERT INTO later VALUES ('new'), ('new'), ('new')");
  CHECK(server.call("describe_schema") == Mentions{"  kind: 'new'\n"});
}

TEST_CASE_FIXTURE(Shop, "search finds values whatever their case, accents and typos") {
  CHECK(search("what did tomas REIS buy?") == Mentions{"people.name = 'Tomás Reis'"});
  CHECK(search("alice smiht") == Mentions{"people.name = 'Alice Smith'"});
  const std::string both = search("Delete Alice from the list of buyers");
  CHECK(both == Mentions{"'Alice Smith'"});
  CHECK(both == Mentions{"'Alice Jones'"});
  CHECK(search("Who has an email at example.com?") != Mentions{"@"});
  CHECK(search("Who is mei@example.com?") == Mentions{"email = 'mei@example.com'"});
}

TEST_CASE_FIXTURE(Shop, "a read that matches nothing hints at near values") {
  for (const char* text : {"SELECT * FROM people WHERE city = 'oslo'",
                           "SELECT count(*) FROM people AS p WHERE 'Olso' = p.city",
                           "SELECT 1 FROM orders, people p WHERE lower(p.city) IN ('x', 'olso')"}) {
    CHECK(hint("query", sql(text)) == Mentions{": 'Oslo'"});
  }
  CHECK(hint("query",
             R"({"sql":"SELECT 1 FROM people WHERE id > ? AND city = ?","params":[0,"OSLO"]})") ==
        Mentions{": 'Oslo'"});
  for (const std::string filter : {R"("oslo")", R"({"like":"Olso%"})", R"({"contains":"olso"})"}) {
    CAPTURE(filter);
    CHECK(hint("read_records", R"({"table":"people","filters":{"city":)" + filter + "}}") ==
          Mentions{": 'Oslo'"});
  }
  CHECK(hint("query", sql("SELECT 1 FROM people WHERE name = 'Alice'")) ==
        Mentions{"'Alice Jones', 'Alice Smith'"});
  CHECK(hint("query", sql("SELECT 1 FROM people WHERE city = 'Paris'")) ==
        Mentions{"people.city: 'Oslo', …"});
  CHECK(server.query("SELECT 1 FROM people WHERE city = 'Oslo' AND id = 99") != Mentions{"hint"});
  CHECK(server.query("SELECT 1 FROM people WHERE email = 'zed@example.com'") != Mentions{"hint"});
}

}  // namespace
}  // namespace rowtalk::test
