#include "shop.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("addresses, secrets and long values are not listed, however common") {
  const Workspace workspace(
      "CREATE TABLE t(contact, password, digest_text, kind);" + numbers_to(5) +
      "INSERT INTO t SELECT 'a@b.org', 'hunter2', '5f4dcc3b5aa765d61d8327deb882cf99', 'x''\ny(z)' "
      "FROM n;"
      "CREATE TABLE u(name); INSERT INTO u VALUES ('Zed'); CREATE VIEW v AS SELECT name FROM u, t");
  Server server(workspace);
  const std::string schema = server.call("describe_schema");
  for (const char* kept : {"a@b.org", "hunter2", "5f4d", "Zed"}) CHECK(schema != Mentions{kept});
  CHECK(schema == Mentions{R"(  kind: 'x''\ny(z)')"});
  CHECK(search(server, "hunter2") != Mentions{"hunter2"});
}

TEST_CASE("date formats are named") {
  const Workspace workspace(R"(CREATE TABLE t(a, b, c, created_at); INSERT INTO t VALUES
    ('31/01/2020', '01/02/2020', '2020-01-01T10:00:00Z', 1600000000),
    ('05/05/2020', '01/02/2020', '2020-01-01T11:00:00Z', 1650000000),
    ('01/02/2021', '03/04/2020', '2020-01-02T10:00:00Z', 1700000000))");
  const std::string schema = Server(workspace).call("describe_schema");
  CHECK(schema == Mentions{"a: DD/MM/YYYY, '31/01/2020' to '01/02/2021'"});
  CHECK(schema == Mentions{"b: DD/MM/YYYY or MM/DD/YYYY\n"});
  CHECK(schema == Mentions{"c: YYYY-MM-DDTHH:MM:SSZ"});
  CHECK(schema == Mentions{"created_at: Unix seconds"});
}

TEST_CASE("a large table is sampled from end to end, and says so") {
  const Workspace workspace("CREATE TABLE t(n, era);" + numbers_to(600'000) +
                            "INSERT INTO t SELECT i, iif(i < 300000, 'old', 'new') FROM n");
  const std::string schema = Server(workspace).call("describe_schema");
  CHECK(schema == Mentions{"about 600000 rows, values from a sample\n  n: 1 to 600000\n"});
  CHECK(schema == Mentions{"'old'"});
  CHECK(schema == Mentions{"'new'"});
}

TEST_CASE("the ends of the rowid's range, WITHOUT ROWID and a failing column are coped with") {
  const Workspace workspace(
      "CREATE TABLE t(id INTEGER PRIMARY KEY); CREATE TABLE w(k PRIMARY KEY) WITHOUT ROWID;" +
      numbers_to(12'000) +
      "INSERT INTO t SELECT i FROM n; INSERT INTO w SELECT id FROM t;"
      "INSERT INTO t VALUES (-9223372036854775808), (9223372036854775807);"
      "CREATE TABLE g(a); INSERT INTO g VALUES ('{'); ALTER TABLE g ADD b AS (json(a))");
  const std::string schema = Server(workspace).call("describe_schema");
  CHECK(schema == Mentions{"t(id INTEGER PK) 12002 rows"});
  CHECK(schema == Mentions{"w(k PK) 12000 rows"});
  CHECK(schema == Mentions{"g(a, b GENERATED)\n"});
}

TEST_CASE("secrets are known by any word of their name, and a range needs three values") {
  const Workspace workspace(R"(
    CREATE TABLE a(api_key, privateKey, password1, token_value, card_number, sort_key);
    INSERT INTO a SELECT 'sk_live', 'sk_live', 'sk_live', 'sk_live', 4111 + column1, 'plain' FROM (VALUES (1), (2), (3));
    CREATE TABLE one(born, weight); INSERT INTO one VALUES ('1980-02-03', 7777))");
  Server server(workspace);
  const std::string shown = server.call("describe_schema") +
                            server.call("describe_schema", R"({"search":"live"})") +
                            server.query("SELECT 1 FROM a WHERE api_key = 'sk_'");
  for (const char* secret : {"sk_live", "411", "1980", "7777"}) CHECK(shown != Mentions{secret});
  CHECK(shown == Mentions{"'plain'"});
  CHECK(shown == Mentions{"YYYY-MM-DD"});
}

}  // namespace
}  // namespace rowtalk::test
