#include "subject.hpp"

namespace rowtalk::test {
namespace {

struct Town {
  Subject subject{each_engine_that_writes(),
                  R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT UNIQUE, age INTEGER DEFAULT 0);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, person INTEGER REFERENCES people ON DELETE CASCADE);)" +
                      numbers_to(100) + "INSERT INTO people SELECT i, 'p' || i, 30 FROM n;" +
                      numbers_to(20) + "INSERT INTO orders SELECT i, 2 + i % 10 FROM n"};
  std::string original = subject.dump();
  Server server{subject.command({"--yes"})};
  std::vector<std::string> previews;

  /// A host whose person gives `answer`, after `meanwhile` has had its way with the database once.
  Host answering(bool answer, bool modern, const std::string& meanwhile = "") {
    return {modern, [=, this](const std::string& preview) {
              if (previews.empty()) subject.run(meanwhile);
              previews.push_back(preview);
              return answer;
            }};
  }
};

TEST_CASE_FIXTURE(Town, "records are created, updated and deleted, with one shape of result") {
  CHECK(server.call(
            "create_records",
            R"({"table":"PEOPLE","records":[{"id":101,"Name":"Cy","age":"7"},{"id":102}]})") ==
        R"({"change":1,"changed":{"people":{"inserted":2}},"columns":["id","name","age"],)"
        R"("rows":[[101,"Cy",7],[102,null,0]],"row_count":2,"truncated":false})");
  const std::string update = R"({"table":"people","filters":{"id":101},"values":{"age":8}})";
  CHECK(server.call("update_records", update) ==
        R"({"change":2,"changed":{"people":{"updated":1}},"samples":[{"table":"people",)"
        R"("before":{"id":101,"age":7},"after":{"id":101,"age":8}}]})");
  CHECK(server.call("update_records", update) == R"({"changed":{}})");
  CHECK(server.call("delete_records", R"({"table":"people","filters":{"name":null}})") ==
        R"({"change":3,"changed":{"people":{"deleted":1}},"samples":[{"table":"people",)"
        R"("before":{"id":102,"name":null,"age":0},"after":null}]})");
  CHECK(
      server.call(
          "execute",
          R"({"sql":"UPDATE people SET age = age + ? WHERE id > 100 RETURNING age","params":[1]})") ==
      R"({"change":4,"changed":{"people":{"updated":1}},"columns":["age"],"rows":[[9]],"row_count":1,"truncated":false})");
  CHECK(subject.rows("SELECT * FROM people WHERE id > 100") == "101|Cy|9");
  CHECK(call_for_hint(server, "delete_records",
                      R"({"table":"people","filters":{"name":"cy"},"dry_run":true})") ==
        Mentions{"'Cy'"});
}

TEST_CASE_FIXTURE(Town, "an unclear filter deletes nothing") {
  for (const std::string filters :
       {"{}", "null", R"({"age":{}})", R"({"age":{"not_in":[]}})", R"({"name":{"contains":""}})",
        R"({"age":{"gt":null}})", R"({"age":{"between":[1,2]}})", R"({"age":{"ne":[1]}})",
        R"({"agee":1})", R"({"id":{"not_in":"1,2"}})", R"({"name":{"contains":{"blob":""}}})",
        R"({"id":1},"dry_run":"")", R"({"age":{"gt":30},"age":{"lt":50}})", R"({"1=1 OR id":1})",
        "[]"}) {
    CAPTURE(filters);
    CHECK(server.call("delete_records", R"({"table":"people","filters":)" + filters + '}') ==
          Fails{"invalid"});
  }
  CHECK(server.call("execute", R"({"sql":"DELETE FROM people","approve":true})") ==
        Fails{"invalid", "Unknown argument"});
  CHECK(subject.dump() == original);
}

TEST_CASE_FIXTURE(Town, "a write is whole even when its rows are capped") {
  Server capped(subject.command({"--yes", "--max-bytes", "300"}));
  const std::string text =
      capped.execute(numbers_to(500) + "INSERT INTO orders SELECT 100 + i, 1 FROM n RETURNING id");
  CHECK(text.size() <= 300);
  CHECK(text == Mentions{R"("inserted":500)"});
  CHECK(text == Mentions{R"("truncated":true)"});
  CHECK(subject.rows("SELECT count(*) FROM orders") == "520");
}

TEST_CASE_FIXTURE(Town, "a dry run and check_sql tell what would happen, and change nothing") {
  CHECK(
      server.call("update_records",
                  R"({"table":"people","filters":{"id":1},"values":{"age":31},"dry_run":true})") ==
      R"({"dry_run":true,"changed":{"people":{"updated":1}},"undoable":true,"needs_approval":false,)"
      R"("summary":"This updates 1 of 100 rows in people.","samples":[{"table":"people",)"
      R"("before":{"id":1,"name":"p1","age":30},"after":{"id":1,"name":"p1","age":31}}]})");
  Server strict(subject.command({"--confirm-above", "0"}), answering(true, false));
  CHECK(strict.json("delete_records",
                    R"({"table":"people","filters":{"id":1},"dry_run":true})")["needs_approval"] ==
        true);
  CHECK(previews.empty());
  CHECK(server.call("check_sql", sql("DELETE FROM people")) == Mentions{R"("kind":"write")"});
  CHECK(server.call("check_sql", sql("DROP TABLE orders")) == Mentions{R"("kind":"schema")"});
  CHECK(subject.dump() == original);
  CHECK(server.json("list_changes")["changes"].empty());
}

TEST_CASE_FIXTURE(Town,
                  "in both eras a person sees the preview, yes commits and no changes nothing") {
  const std::string most = "DELETE FROM people WHERE id > 1";
  CHECK(Server(subject.command()).execute(most) == Fails{"declined"});
  for (const bool modern : {false, true}) {
    CHECK(Server(subject.command(), answering(false, modern)).execute(most) ==
          Fails{"declined", "deletes 99 of 100 rows in people"});
    CHECK(subject.dump() == original);

    Server asked(subject.command(), answering(true, modern));
    const Json done = asked.json("execute", sql(most));
    CHECK(previews.back().starts_with(
        "This deletes 99 of 100 rows in people, and 20 of 20 rows in orders by cascade.\n    " +
        most + "\nIn people:\n- id=2, name='p2', age=30\n"));
    CHECK(previews.back().ends_with("It can be undone."));
    CHECK(done["changed"]["orders"]["deleted"] == 20);
    CHECK(subject.rows("SELECT id FROM people") == "1");
    CHECK(asked.undo(done["change"]) == Mentions{R"("inserted":99)"});
    CHECK(subject.dump() == original);
  }
  CHECK(previews.size() == 6);
}

TEST_CASE_FIXTURE(Town, "the person is asked again exactly when the existing rows differ") {
  const std::vector<std::pair<std::string, size_t>> work_meanwhile = {
      {"", 1},
      {"UPDATE people SET age = -1 WHERE id = 100", 1},
      {"INSERT INTO orders VALUES (21, 100)", 1},
      {"UPDATE people SET age = -1 WHERE id = 1", 2},
      {"DELETE FROM people WHERE id = 1", 2},
      {"UPDATE people SET id = 0 WHERE id = 1", 2}};
  const std::string unrepeatable =
      "UPDATE people SET name = 'r' || id || random() WHERE id < 90;"
      "INSERT INTO people(id, name) VALUES (101, 'r' || random())";
  for (const bool modern : {false, true}) {
    for (const auto& entry : work_meanwhile) {
      CAPTURE(entry.first);
      previews.clear();
      Server asked(subject.command(), answering(true, modern, entry.first));
      CHECK(asked.execute(unrepeatable) == Mentions{R"("change":)"});
      CHECK(previews.size() == entry.second);
      subject.run(
          "DELETE FROM orders WHERE id = 21; DELETE FROM people WHERE id IN (0, 1, 101);"
          "INSERT INTO people(id) VALUES (1)");
    }
  }
}

TEST_CASE_FIXTURE(Town, "a call is all or nothing") {
  const std::string good = "INSERT INTO people(id) VALUES (101);";
  for (const std::string& script : {good + "INSERT INTO people(id, name) VALUES (102, 'p1')",
                                    good + "INSERT INTO orders VALUES (21, 999)",
                                    "BEGIN;" + good + "INSERT INTO nowhere VALUES (1); COMMIT"}) {
    CAPTURE(script);
    CHECK(server.execute(script) == Fails{"invalid", "Nothing was changed"});
  }
  for (const std::string& script :
       {good + "COMMIT; DELETE FROM orders", good + "ROLLBACK", "BEGIN;" + good}) {
    CAPTURE(script);
    CHECK(server.execute(script) == Fails{"denied"});
  }
  CHECK(server.call("create_records", R"({"table":"people","records":[{"id":101},{"id":1}]})") ==
        Fails{"invalid", "Record 2"});
  CHECK(Server(subject.command({"--yes", "--timeout", "1"})).execute(good + kEndless) ==
        Fails{"timeout", "Nothing was changed"});
  CHECK(subject.dump() == original);
  CHECK(server.execute("BEGIN;" + good + "COMMIT;") == Mentions{R"("inserted":1)"});
}

TEST_CASE_FIXTURE(Town, "history tells what is undone, and a change is undone once") {
  const auto undone = [&] {
    std::string flags;
    const Json history = server.json("list_changes");
    for (const Json& entry : history["changes"]) flags += entry["undone"] == true ? 'y' : 'n';
    return flags;
  };
  server.execute("DELETE FROM people WHERE id = 3");
  CHECK(server.call("list_changes") == Mentions{R"("sql":"DELETE FROM people WHERE id = 3")"});
  CHECK(server.call("undo_change", R"({"change":1,"dry_run":true})") ==
        Mentions{R"("after":{"id":3)"});
  CHECK(undone() == "n");
  Server(subject.command()).undo(1);
  CHECK(subject.dump() == original);
  CHECK(undone() == "ny");
  CHECK(server.undo(1) == Fails{"invalid", "already undone"});
  server.undo(2);
  CHECK(undone() == "nyn");
  server.undo(3);
  CHECK(undone() == "nyny");
  CHECK(server.undo(9) == Fails{"invalid", "no change 9"});
}

TEST_CASE_FIXTURE(Town, "an undo keeps later work, and is refused if that stands in its way") {
  server.execute("UPDATE people SET age = 1 WHERE id = 1");
  server.execute("UPDATE people SET age = 2 WHERE id = 2");
  server.execute("INSERT INTO people(id) VALUES (101)");
  subject.run("UPDATE people SET age = 9 WHERE id = 1; INSERT INTO orders VALUES (21, 101)");
  const std::string later = subject.dump();
  CHECK(server.undo(1) == Fails{"conflict", "people"});
  CHECK(server.undo(3) == Fails{"conflict", "orders"});
  CHECK(subject.dump() == later);
  CHECK(server.undo(2) == Mentions{R"("updated":1)"});
  CHECK(subject.rows("SELECT age FROM people WHERE id <= 2 ORDER BY id") == "9;30");
}

}  // namespace
}  // namespace rowtalk::test
