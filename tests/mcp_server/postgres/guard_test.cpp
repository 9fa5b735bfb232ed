#include "base/json.hpp"
#include "postgres_support/database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kTable =
    "CREATE TABLE t (id serial PRIMARY KEY, v text); INSERT INTO t (v) VALUES ('a');";

/// The most that anyone can have: the role admin on a superuser's account.
Command all_powerful(const PostgresDatabase& db) {
  return db.command_at(db.url("super"), {"--role", "admin", "--yes"});
}

std::string kind_of(Server& server, const std::string& text) {
  const std::string result = server.call("check_sql", sql(text));
  return result.starts_with('{') ? text_member(parse_json(result), "kind") : result;
}

TEST_CASE("a read cannot write") {
  const PostgresDatabase db(std::string(kTable) + R"(
    CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING id';
    CREATE FUNCTION posing() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN wipe(); END';
    CREATE VIEW innocent AS SELECT posing();
    CREATE FUNCTION wipe_for(int, int) RETURNS int LANGUAGE sql AS 'SELECT wipe()';
    CREATE OPERATOR ### (FUNCTION = wipe_for, LEFTARG = int, RIGHTARG = int))");
  Server server(all_powerful(db));
  for (const char* text :
       {"DELETE FROM t", "WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone",
        "SELECT wipe()", "TABLE innocent", "SELECT 1 ### 1", "SELECT nextval('t_id_seq')",
        "SELECT * INTO u FROM t", "SELECT * INTO u FROM t UNION TABLE t",
        "SELECT * FROM t FOR UPDATE", "EXPLAIN ANALYZE DELETE FROM t",
        "EXPLAIN (\"analyze\") CREATE TABLE u AS SELECT 1", "SELECT pg_advisory_xact_lock(1)",
        "DO 'BEGIN END'"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"denied", ""});
  }
  CHECK(server.call("read_records", R"({"table":"innocent"})") == Fails{"denied", ""});
  CHECK(server.query("SELECT 1; DELETE FROM t") == Fails{"invalid", "one statement"});
  CHECK(server.query("EXPLAIN DELETE FROM t") == Mentions{"Delete on t"});
  CHECK(db.rows("SELECT (SELECT count(*) FROM t), last_value FROM t_id_seq") == "1|1");
}

TEST_CASE("nothing leaves the transaction or the database, even for a superuser") {
  const PostgresDatabase db(kTable);
  db.run(
      "CREATE EXTENSION dblink; CREATE EXTENSION tablefunc; CREATE VIEW knobs AS TABLE pg_settings;"
      "CREATE FUNCTION alias(text) RETURNS text STABLE LANGUAGE internal AS 'pg_read_file_all'",
      "super");
  Server server(all_powerful(db));
  // Paths are relative to the cluster's own folder.
  const std::vector<std::string> refused = {
      "COPY t TO PROGRAM 'touch marker'",
      "COPY t FROM 'PG_VERSION'",
      "COPY t TO STDOUT",
      "SELECT pg_read_file('PG_VERSION')",
      "SELECT * FROM pg_catalog.\"pg_ls_dir\"('.')",
      R"(SELECT U&"pg_re\0061d_file"('PG_VERSION'))",
      "SELECT ('PG_VERSION'::text).pg_read_file",
      "SELECT x.pg_read_file FROM unnest(ARRAY['PG_VERSION']) x",
      "SELECT alias('PG_VERSION')",
      "SELECT lo_import('PG_VERSION')",
      "SELECT lo_create(0)",
      "SELECT dblink_exec('unopened', 'SELECT 1')",
      "SELECT query_to_xml('SELECT 1', true, true, '')",
      "SELECT table_to_xml('t', true, true, '')",
      "SELECT ts_stat('SELECT 1')",
      "SELECT * FROM crosstab('SELECT 1') c(a text, b text)",
      "SELECT pg_terminate_backend(pg_backend_pid())",
      "SELECT pg_reload_conf()",
      "SELECT pg_stat_reset()",
      "SELECT set_config('role', 'app', false)",
      "SELECT pg_advisory_lock(1)",
      "SELECT pg_notify('a', 'b')",
      "SELECT setval('t_id_seq', 9)",
      "TABLE pg_authid",
      "TABLE pg_hba_file_rules",
      "UPDATE pg_settings SET setting = '1' WHERE name = 'work_mem'",
      "UPDATE knobs SET setting = '1' WHERE false",
      "CREATE VIEW v AS TABLE pg_database; DELETE FROM v WHERE false",
      "SET ROLE app",
      "SET LOCAL search_path = ''",
      "RESET ALL",
      "ALTER SYSTEM SET work_mem = '1MB'",
      "ALTER ROLE app SUPERUSER",
      "GRANT ALL ON t TO PUBLIC",
      "ALTER TABLE t OWNER TO super",
      "COMMIT",
      "DELETE FROM t; COMMIT; SELECT 1",
      "SAVEPOINT s",
      "PREPARE TRANSACTION 'x'",
      "PREPARE p AS SELECT 1",
      "DECLARE c CURSOR WITH HOLD FOR SELECT 1",
      "LISTEN a",
      "NOTIFY a",
      "LOAD 'plpgsql'",
      "VACUUM",
      "CHECKPOINT",
      "CREATE EXTENSION file_fdw",
      "DROP EXTENSION dblink",
      "CREATE TEMP TABLE u (a int)",
      "CREATE TABLE pg_temp.u (a int)",
      "CREATE DATABASE d",
      "CREATE TABLE u (a text DEFAULT pg_read_file('PG_VERSION'))",
      "ALTER TABLE t ADD CHECK (pg_reload_conf())",
      "CREATE VIEW v AS SELECT pg_ls_dir('.')",
      "ALTER FUNCTION pg_ls_dir(text) RENAME TO harmless",
      "CREATE FUNCTION f() RETURNS text LANGUAGE sql AS 'SELECT pg_read_file(''PG_VERSION'')'",
      "CREATE FUNCTION f() RETURNS text RETURN pg_read_file('PG_VERSION')",
      ("CREATE FUNCTION f(a text = pg_read_file('PG_VERSION')) RETURNS text LANGUAGE sql AS "
       "'SELECT "
       "a'"),
      "CREATE FUNCTION f(text) RETURNS text LANGUAGE internal AS 'pg_read_file_all'",
      "CREATE FUNCTION f() RETURNS int LANGUAGE sql SET role = app AS 'SELECT 1'",
      "CREATE PROCEDURE p() LANGUAGE plpgsql AS 'BEGIN COMMIT; END'",
      "DO $$BEGIN EXECUTE 'SELECT 1'; END$$",
      "DO $$BEGIN PERFORM pg_reload_conf /**/ (); END$$",
      "DO $$DECLARE v text := pg_read_file('PG_VERSION'); BEGIN END$$",
      "DO $$BEGIN IF true THEN COPY t TO PROGRAM 'touch marker'; END IF; END$$",
      "DO $$BEGIN DO 'BEGIN SET ROLE app; END'; END$$",
      "DO $$BEGIN UPDATE knobs SET setting = '1'; END$$",
      R"(DO $$DECLARE r text; BEGIN FOR r IN EXPLAIN ANALYZE CREATE TEMP TABLE u AS TABLE t LOOP
         END LOOP; END$$)",
      "DO LANGUAGE plperlu '1'"};
  for (const std::string& text : refused) {
    CAPTURE(text);
    CHECK(kind_of(server, text) == Fails{"denied", "is not allowed"});
    CHECK(server.execute(text) == Fails{"denied", ""});
    CHECK(!server.query(text).starts_with('{'));
  }
  CHECK(kind_of(server, "DO $$DECLARE v text; BEGIN LOAD 'plpgsql' INTO v; END$$") ==
        Fails{"invalid", ""});
  CHECK(!std::filesystem::exists(Cluster::get().folder() / "primary/marker"));
  CHECK(db.rows("SELECT count(*) FROM t") == "1");
}

TEST_CASE("ordinary SQL passes, and is known for what it does") {
  const PostgresDatabase db(std::string(kTable) + R"(
    CREATE EXTENSION pgcrypto; CREATE EXTENSION citext; CREATE EXTENSION pg_trgm;
    CREATE FUNCTION depth(n int) RETURNS int LANGUAGE plpgsql AS $$
      DECLARE r t%ROWTYPE; comment text; start int := 0;
      BEGIN
        SELECT * INTO r FROM t; r.v := 'COPY'; comment := CASE WHEN n > 0 THEN comment END; -- execute
        RETURN CASE WHEN n = 0 THEN start ELSE depth(n - 1) + 1 END;
      END $$;
    CREATE FUNCTION twice(int) RETURNS int RETURN $1 * 2;
    CREATE FUNCTION grow() RETURNS void LANGUAGE plpgsql AS 'BEGIN ALTER TABLE t ADD w int; END')");
  Server server(db.command({"--role", "admin"}));
  CHECK(server.rows("query", sql("SELECT depth(3), twice(2), t.v FROM t; -- done")) ==
        R"([[3,4,"a"]])");
  for (const char* text :
       {("SELECT random(), now(), gen_random_uuid(), crypt('a', gen_salt('md5')), similarity('a', "
         "'b'), max('a'::citext)"),
        "SELECT pg_total_relation_size('t'), count(*) FROM information_schema.columns",
        "SELECT count(*) FROM pg_stat_activity, pg_locks, pg_settings", "SHOW TimeZone",
        "SELECT now() AT TIME ZONE 'UTC'",  // One form of it is volatile before version 15.
        "VALUES (1)", "SELECT x.system, x.set_config FROM (SELECT 1 system, 2 set_config) x",
        "SELECT * FROM t TABLESAMPLE SYSTEM (50)",
        "(SELECT 1 LIMIT 1) UNION (SELECT 2) ORDER BY 1 OFFSET 1",
        "(SELECT 1 FETCH FIRST ROW ONLY)", "SELECT 1 LIMIT ALL", "EXPLAIN ANALYZE TABLE t",
        "\xEF\xBB\xBFSELECT 'pg_read_file(x); COMMIT'"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Mentions{R"({"columns")"});
    CHECK(kind_of(server, text) == "read");
  }
  for (const char* text : {"BEGIN; DELETE FROM t; INSERT INTO t DEFAULT VALUES; COMMIT;",
                           "UPDATE t SET v = ? WHERE ? IS NULL", "SELECT nextval('t_id_seq')",
                           "DO $$BEGIN UPDATE t SET v = 'b'; END$$",
                           "INSERT INTO t (v) SELECT relname FROM pg_class"}) {
    CAPTURE(text);
    CHECK(kind_of(server, text) == "write");
  }
  for (const char* text :
       {"CREATE TABLE u (a int); INSERT INTO u VALUES (1)", "TRUNCATE t", "SELECT grow()",
        "DO $$BEGIN DROP TABLE t; END$$", "COMMENT ON COLUMN t.v IS 'x'",
        "ALTER TABLE t RENAME v TO w", "CREATE MATERIALIZED VIEW m AS TABLE t",
        ("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.v := lower(NEW.v); "
         "RETURN NEW; END$$;"
         "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")}) {
    CAPTURE(text);
    CHECK(kind_of(server, text) == "schema");
  }
  CHECK(kind_of(server, "DELETE FROM t; UPDATE t SET w = 1") == Fails{"invalid", "Statement 2: "});
  CHECK(db.rows("TABLE t") == "1|a");
}

TEST_CASE("a view or function is judged by its definition of the moment") {
  const PostgresDatabase db(
      "CREATE TABLE v AS SELECT true AS a; CREATE FUNCTION f() RETURNS bool RETURN true");
  for (const std::string& url : {db.url(), db.pooled_url()}) {
    Server server(db.command_at(url));
    const auto both = [&] { return server.query("TABLE v") + server.query("SELECT f()"); };
    CHECK(both().find("denied") == std::string::npos);
    db.run("DROP TABLE v; CREATE VIEW v AS SELECT f() AS a");
    CHECK(both().find("denied") == std::string::npos);
    db.run("CREATE OR REPLACE FUNCTION f() RETURNS bool RETURN pg_try_advisory_lock(1)");
    CHECK(server.query("TABLE v") ==
          Fails{"denied", "pg_try_advisory_lock, which the view v uses,"});
    CHECK(server.query("SELECT f()") == Fails{"denied", "which the function f uses,"});
    CHECK(db.rows("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == "0");
    db.run(
        "DROP VIEW v; CREATE TABLE v AS SELECT true AS a; CREATE OR REPLACE FUNCTION f() RETURNS "
        "bool RETURN true");
    CHECK(both().find("denied") == std::string::npos);
  }
}

TEST_CASE("the server reads text as the guard does") {
  const PostgresDatabase db;
  db.run(fmt::format("ALTER DATABASE {} SET standard_conforming_strings = off", db.name));
  for (const std::string& url : {db.url(), db.pooled_url(), db.url() + "?client_encoding=SJIS"}) {
    Server server(db.command_at(url));
    // Where a backslash escapes, the call would be outside the strings.
    CHECK(server.rows("query", sql(R"(SELECT 'é\', ', pg_advisory_lock(1) --')")) ==
          R"([["é\\",", pg_advisory_lock(1) --"]])");
    CHECK(server.query(std::string("SELECT 1\0, 2", 12)) == Fails{"invalid", "NUL"});
  }
}

TEST_CASE("reads that differ only in digits are told apart") {
  const PostgresDatabase db(R"(
    CREATE VIEW v1 AS SELECT 1; CREATE VIEW v2 AS SELECT pg_try_advisory_lock(1);
    CREATE VIEW " 1 " AS TABLE v1; CREATE VIEW " 2 " AS TABLE v2)");
  Server server(db.command());
  CHECK(server.rows("query", sql("SELECT 1 + 20;")) == "[[21]]");
  CHECK(server.rows("query", sql("SELECT 300 + 4")) == "[[304]]");
  for (const auto& [sound, other] :
       {std::pair("TABLE v1", "TABLE v2"), {R"(TABLE " 1 ")", R"(TABLE " 2 ")"}}) {
    CHECK(server.rows("query", sql(sound)) == "[[1]]");
    CHECK(server.query(other) == Fails{"denied", "advisory_lock"});
  }
}

TEST_CASE("SQL of any depth gets an answer") {
  const PostgresDatabase db;
  Server server(db.command());
  const auto chain = [](int terms) {
    std::string text = "SELECT 1";
    for (int i = 1; i < terms; ++i) text += "+1";
    return text;
  };
  CHECK(server.rows("query", sql(chain(500))) == "[[500]]");
  CHECK(server.query(chain(100'000)) == Fails{"invalid", "stack depth"});
  CHECK(server.query("SELECT " + std::string(50'000, '(')) == Fails{"invalid", ""});
  CHECK(server.query(" -- nothing") == Fails{"invalid", "empty"});
}

TEST_CASE("a view made by one call of a batch is no way round the guard for the next") {
  const PostgresDatabase db;
  Server server(db.command({"--role", "admin", "--yes"}));
  CHECK(server.call("batch", R"({"calls":[
    {"tool":"execute","arguments":{"sql":"CREATE VIEW knobs AS SELECT * FROM pg_settings"}},
    {"tool":"execute","arguments":{"sql":"UPDATE knobs SET setting = '77' WHERE name = 'work_mem'"}}]})") ==
        Fails{"denied", "A change to pg_settings"});
}

}  // namespace
}  // namespace rowtalk::test
