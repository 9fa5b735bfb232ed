#include "subject.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kClinic = R"(
  CREATE TABLE patients(id INTEGER PRIMARY KEY, name TEXT, city TEXT, days TEXT, fee TEXT, ward TEXT, api_token TEXT);
  INSERT INTO patients VALUES
    (1, 'Ana Silva', 'Porto', 'mon,wed', '€ 200m', '30', 't1'), (2, 'Ana Costa', 'Porto', 'mon,wed,fri', '€ 150m', '31', 't2'),
    (3, 'Kim Lee', '서울', 'wed,fri', '€ 75m', '32', 't3'), (4, 'Bo Chen', 'Braga', 'mon', '€ 900m', '33', 't4');
  CREATE TABLE visits(patient INTEGER, seq INTEGER, reason TEXT, created_at BIGINT, PRIMARY KEY (patient, seq));
  INSERT INTO visits VALUES (1, 1, 'Migraine', 1600000000), (1, 2, 'Checkup', 1700000000), (2, 1, 'Checkup', 1710000000);)";

std::string search(Server& server, const std::string& text) {
  return server.call("describe_schema", dump({{"search", text}}));
}

TEST_CASE("a match has its row count, and the key of a single row") {
  const Subject subject(each_engine(), kClinic);
  Server server(subject.command());
  for (const auto& [request, expected] : std::vector<std::pair<std::string, std::string>>{
           {"Where does Ana Silva live?", "patients.name = 'Ana Silva' (1 row: id = 1)"},
           {"patients in Porto", "patients.city = 'Porto' (2 rows)"},
           {"visits for migraine", "visits.reason = 'Migraine' (1 row: patient = 1, seq = 1)"},
           {"Rename patient 4", "patients.id = 4 (1 row)"},
           {"Who is in ward 30?", "patients.ward = '30' (1 row: id = 1)"},
           {"서울에 사는 고객", "patients.city = '서울' (1 row: id = 3)"}}) {
    CHECK(search(server, request) == Mentions{" tables\nMatch: " + expected + "\n"});
  }
  CHECK(search(server, "Rename patient 99999999999") != Mentions{"Match:"});
}

TEST_CASE("a match does not reveal a hidden key or column") {
  const Subject subject(each_engine(), kClinic);
  Server server(subject.command(subject.as("clerk", R"(
    [roles.clerk.main]
    read = ["patients"]
    hide = { patients = ["id", "ward"] })")));
  CHECK(search(server, "Ana Silva") == Mentions{"Match: patients.name = 'Ana Silva' (1 row)\n"});
  CHECK(search(server, "patient 4 in ward 30") != Mentions{"Match:"});
}

TEST_CASE("free text is described by its shape, and plain names are not") {
  const Subject subject(each_engine(), kClinic);
  const std::string page = Server(subject.command()).call("describe_schema");
  for (const char* expected :
       {"  days: list of 'mon', 'wed', … joined by ','\n", "  fee: shaped '€ ###m'\n",
        "  ward: numbers as text\n", "  created_at: Unix seconds, 1600000000 to 1710000000\n"}) {
    CHECK(page == Mentions{expected});
  }
  for (const char* absent : {"  name:", "  api_token:", "200m"}) CHECK(page != Mentions{absent});
}

constexpr const char* kEpochHint = "2023-01-01 00:00 UTC is 1672531200";

TEST_CASE("a read that compares an epoch column with date text gets the number to use") {
  const Subject subject(each_engine(), kClinic);
  Server server(subject.command());
  CHECK(server.query("SELECT reason FROM visits WHERE created_at >= '2023-01-01'") ==
        Mentions{kEpochHint});
  CHECK(server.call("read_records",
                    R"({"table":"visits","filters":{"created_at":{"lt":"2023-01-01"}}})") ==
        Mentions{kEpochHint});
}

TEST_CASE("a write that compares an epoch column with date text is refused") {
  const Subject subject(each_engine_that_writes(), kClinic);
  Server server(subject.command({"--yes"}));
  const Fails expected{"invalid", kEpochHint};
  CHECK(server.execute("DELETE FROM visits WHERE created_at < '2023-01-01'") == expected);
  CHECK(
      server.call(
          "execute",
          R"({"sql":"DELETE FROM visits WHERE seq > ? AND created_at < ?","params":[0,"2023-01-01"]})") ==
      expected);
  CHECK(server.call("delete_records",
                    R"({"table":"visits","filters":{"created_at":{"lt":"2023-01-01"}}})") ==
        expected);
  CHECK(subject.rows("SELECT count(*) FROM visits") == "3");
  CHECK(server.execute("DELETE FROM visits WHERE created_at < 1672531200") ==
        Mentions{R"("deleted":1)"});
}

TEST_CASE("a small write returns its rows before and after, without hidden or secret columns") {
  const Subject subject(each_engine_that_writes(), kClinic);
  Server server(subject.command({"--yes"}));
  CHECK(server.execute("UPDATE patients SET city = 'Faro', api_token = 'new' WHERE id = 4") ==
        R"({"change":1,"changed":{"patients":{"updated":1}},"samples":[{"table":"patients",)"
        R"("before":{"id":4,"city":"Braga"},"after":{"id":4,"city":"Faro"}}]})");
  CHECK(server.execute("UPDATE patients SET fee = NULL") ==
        R"({"change":2,"changed":{"patients":{"updated":4}}})");
  Server clerk(subject.command(subject.as("clerk", R"(
    [roles.clerk.main]
    read = ["patients"]
    delete = ["patients"]
    hide = { patients = ["days", "fee", "ward"] })")));
  CHECK(clerk.call("delete_records", R"({"table":"patients","filters":{"id":4}})") ==
        Mentions{R"("before":{"id":4,"name":"Bo Chen","city":"Faro"},"after":null})"});
}

}  // namespace
}  // namespace rowtalk::test
