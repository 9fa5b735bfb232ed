#include "base/json.hpp"
#include "postgres_support/database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kShop = R"(
  CREATE SCHEMA sales;
  CREATE TYPE stage AS ENUM ('new', 'paid');
  CREATE DOMAIN code AS text CHECK (length(VALUE) = 2);
  CREATE TABLE "Customer" ("Id" int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "user" text, land code);
  CREATE TABLE customer (note text, "Note" text);
  CREATE TABLE "sales.orders" (decoy int);
  CREATE TABLE sales.orders (id serial, day date, who int REFERENCES "Customer" ON DELETE CASCADE,
                             stage stage, total numeric(8,2) CHECK (total > 0), PRIMARY KEY (id, day))
    PARTITION BY RANGE (day);
  CREATE TABLE sales.orders_all PARTITION OF sales.orders DEFAULT;
  CREATE INDEX by_stage ON sales.orders (stage) WHERE total > 1;
  CREATE VIEW paid AS SELECT id FROM sales.orders WHERE stage = 'paid';
  COMMENT ON TABLE sales.orders IS 'One for each invoice';
  COMMENT ON COLUMN sales.orders.total IS E'With freight\nin euros';
  INSERT INTO "Customer" ("user", land) VALUES ('Åse Berg', 'NO');
  INSERT INTO customer VALUES ('lower', 'upper');
  INSERT INTO sales.orders (day, who, stage, total) SELECT '2024-01-01', 1, 'paid', 1.5 * i FROM generate_series(1, 3) i;
)";

std::string of(const std::string& table) { return dump({{"table", table}}); }

TEST_CASE("the schema is shown as SQL must spell it") {
  const PostgresDatabase db(kShop);
  Server server(db.command());
  const std::string page = server.call("describe_schema");
  for (
      const char* part :
      {"PostgreSQL 1", ", 5 tables",
       R"("Customer"("Id" integer PK DEFAULT IDENTITY GENERATED, "user" text, land code DOMAIN(text CHECK (length(VALUE) = 2))) 1 row)",
       "\nsales.orders(id integer", R"(who integer -> "Customer"("Id") ON DELETE CASCADE)",
       "stage stage ENUM('new', 'paid')", "PK(id, day), CHECK(total > 0::numeric)) 3 rows",
       "partitioned by RANGE (day); comment: 'One for each invoice'",
       R"(total: 1.50 to 4.50; comment: 'With freight\nin euros')",
       "indexes: by_stage(stage) WHERE total > 1::numeric", "view paid(id integer)",
       R"("sales.orders"(decoy integer))"}) {
    CHECK(page == Mentions{part});
  }
  CHECK(page.find("orders_all") == std::string::npos);
  CHECK(server.call("describe_schema", R"({"search":"ase berg"})") ==
        Mentions{R"(Match: "Customer"."user" = 'Åse Berg')"});
}

TEST_CASE("search finds tables by their comments and enums") {
  std::string setup = kShop;
  for (int i = 0; i < 40; ++i)
    setup += fmt::format("CREATE TABLE filler_{} (a int, b int, c int);", i);
  const PostgresDatabase db(setup);
  Server server(db.command({"--max-bytes", "1500"}));
  for (const char* search : {"invoices", "freight"}) {
    CHECK(server.call("describe_schema", dump({{"search", search}})) ==
          Mentions{"\nsales.orders(id"});
  }
}

TEST_CASE("functions and policies are found by search; row security and index methods are shown") {
  const PostgresDatabase db(R"(
    CREATE TABLE notes (id int PRIMARY KEY, author text, tags text[], rating int);
    INSERT INTO notes VALUES (1, 'ann', '{}', 1);
    CREATE INDEX by_tag ON notes USING gin (tags);
    CREATE FUNCTION net_price(gross numeric, rate numeric DEFAULT 0.25) RETURNS numeric
      LANGUAGE sql AS 'SELECT gross / (1 + rate)';
    COMMENT ON FUNCTION net_price IS 'Removes sales tax';
    CREATE SCHEMA jobs;
    CREATE PROCEDURE jobs.archive_all() LANGUAGE sql AS 'SELECT 1';
    ALTER TABLE notes ENABLE ROW LEVEL SECURITY)");
  Server server(db.command());
  const auto search = [](Server& each, const char* text) {
    return each.call("describe_schema", dump({{"search", text}}));
  };
  const std::string page = server.call("describe_schema");
  CHECK(page == Mentions{"  row security: bypassed by this account\n"});
  CHECK(page == Mentions{"indexes: by_tag USING gin(tags)"});
  CHECK(page != Mentions{"net_price"});
  for (const char* text :
       {"Call net_price for 100", "remove the sales tax", "Which functions exist?"}) {
    CHECK(
        search(server, text) ==
        Mentions{"\nFunction: net_price(gross numeric, rate numeric DEFAULT 0.25) RETURNS numeric; "
                 "comment: 'Removes sales tax'\n"});
  }
  CHECK(search(server, "run archive_all") == Mentions{"\nProcedure: jobs.archive_all()\n"});
  CHECK(search(server, "the price of notes") != Mentions{"Function"});

  db.run("CREATE POLICY top_rated ON notes FOR SELECT USING (rating > 3)");
  CHECK(search(server, "Which policies restrict who can read the notes?") ==
        Mentions{"\nPolicy: top_rated ON notes FOR SELECT USING (rating > 3)\n"});
  CHECK(search(server, "count the notes") != Mentions{"Policy"});
}

TEST_CASE("tables go by their names, with or without schemas and quotes") {
  const PostgresDatabase db(kShop);
  Server server(db.command());
  for (const char* name : {"sales.orders", "SALES.Orders", R"("sales"."orders")",
                           "sales.orders_all", "public.paid", "PAID"}) {
    CAPTURE(name);
    CHECK(server.call("read_records", of(name)) == Mentions{R"("row_count":3)"});
  }
  CHECK(server.call("read_records", of(R"("sales.orders")")) == Mentions{"decoy"});
  CHECK(server.call("read_records", of("Customer")) == Mentions{"Åse"});
  CHECK(server.rows("read_records", R"({"table":"customer","columns":["Note","note"]})") ==
        R"([["upper","lower"]])");
  CHECK(server.call("read_records", of("CUSTOMER")) == Fails{"invalid", "Spell it exactly"});
  CHECK(server.call("read_records", R"({"table":"customer","columns":["NOTE"]})") ==
        Fails{"invalid", "Spell it exactly"});
  CHECK(server.call("read_records", of("orders")) == Fails{"invalid", "sales.orders"});
  CHECK(server.call("describe_schema", R"({"tables":["Customer"]})") == Mentions{"land code"});
  CHECK(server.call("describe_schema", R"({"tables":["customer"]})") == Mentions{"note text"});
  CHECK(server.call("describe_schema", R"({"tables":["sales.orders_all"]})") ==
        Fails{"invalid", "a partition"});
}

TEST_CASE("errors carry PostgreSQL's own fixes") {
  const PostgresDatabase db(kShop);
  Server server(db.command());
  CHECK(server.query("TABLE orders") == Fails{"invalid", "Write it as sales.orders."});
  CHECK(server.query("TABLE piad") == Fails{"invalid", R"(Did you mean "paid")"});
  CHECK(server.query(R"(SELECT c.Id FROM "Customer" c)") ==
        Fails{"invalid", R"(Write it as "Id")"});
  CHECK(server.query("SELECT totl FROM sales.orders") ==
        Fails{"invalid", R"(Did you mean "total")"});
  CHECK(server.query("SELECT id FROM sales.orders WHERE stage = 'Paid'") ==
        Fails{"invalid", R"(Did you mean "paid")"});
  CHECK(server.query("SELECT strftime('%Y', now())") == Fails{"invalid", "This is PostgreSQL"});
  CHECK(server.query("SELECT 1\nFROM t\nWHERE ORDER") ==
        Fails{"invalid", R"(line 3: syntax error at or near "ORDER")"});
  CHECK(server.query(R"(SELECT * FROM "Customer" WHERE land = 'no')") ==
        Mentions{R"(Values of \"Customer\".land near 'no': 'NO')"});
  CHECK(server.call("read_records",
                    R"({"table":"Customer","filters":{"user":{"contains":"ase"}}})") ==
        Mentions{"Åse Berg"});
}

TEST_CASE("a change to the schema is seen by the next call") {
  const PostgresDatabase db(
      "CREATE TYPE p AS (x int); CREATE TABLE t (a p); INSERT INTO t VALUES (ROW(1))");
  for (const std::string& url : {db.url(), db.pooled_url()}) {
    Server server(db.command_at(url));
    for (int i = 0; i < 3; ++i) CHECK(server.rows("query", sql("TABLE t")) == R"([[{"x":1}]])");
    CHECK(server.rows("read_records", of("t")) == R"([[{"x":1}]])");
    db.run("ALTER TABLE t ADD b int DEFAULT 2; ALTER TYPE p RENAME ATTRIBUTE x TO y");
    CHECK(server.rows("query", sql("TABLE t")) == R"([[{"y":1},2]])");
    CHECK(server.rows("read_records", of("t")) == R"([[{"y":1},2]])");
    db.run("COMMENT ON TABLE t IS 'fresh'");
    CHECK(server.call("describe_schema") == Mentions{"fresh"});
    db.run(
        "ALTER TABLE t DROP b; ALTER TYPE p RENAME ATTRIBUTE y TO x; COMMENT ON TABLE t IS NULL");
  }
}

TEST_CASE("a large table is sampled from all over, and a locked one is not waited for") {
  const PostgresDatabase db(R"(
    CREATE UNLOGGED TABLE big (half text, pad char(800)) WITH (fillfactor = 50);
    INSERT INTO big SELECT CASE WHEN i < 6000 THEN 'early' ELSE 'late' END, '' FROM generate_series(1, 12000) i;
    CREATE TABLE held (a int))");
  PostgresClient other(db.url());
  other.run("BEGIN; LOCK held");
  Server server(db.command());
  const std::string page = server.call("describe_schema");
  for (const char* part :
       {") about 1", "values from a sample", "'early'", "'late'", "held(a integer)\n"})
    CHECK(page == Mentions{part});
}

}  // namespace
}  // namespace rowtalk::test
