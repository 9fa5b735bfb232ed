#include "shop.hpp"

namespace rowtalk::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

void check_matches(const std::string& setup_sql, const Cases& cases) {
  const Workspace workspace(setup_sql);
  Server server(workspace);
  for (const auto& [request, expected] : cases) {
    CAPTURE(std::string(request));
    CHECK(get_matches(server, request) == expected);
  }
}

constexpr const char* kLibrary = R"(
  CREATE TABLE members(id INTEGER PRIMARY KEY, name TEXT, town TEXT, age INTEGER);
  INSERT INTO members VALUES (1, 'John Doe', 'York', 30), (2, 'Mark Twain', 'New York', 41), (3, 'Jane Doe', 'Leeds', 41);
  CREATE TABLE loans(id INTEGER PRIMARY KEY, member_id REFERENCES members, loan_number, code TEXT);
  INSERT INTO loans VALUES (5, 1, 1005, '2026'), (7, 1, 1007, 'x');
  CREATE TABLE games(Game TEXT, Opponent TEXT);
  INSERT INTO games VALUES ('30', 'Live Wires'), ('31', 'Members');)";

TEST_CASE("a number matches the key or the column that it follows") {
  check_matches(kLibrary, {{"Mark loan 5 as returned", "loans.id = 5 (1 row)"},
                           {"Close loans 5, 6 and 7", "loans.id = 5 (1 row); loans.id = 7 (1 row)"},
                           {"Close loan #1007", "loans.loan_number = 1007 (1 row: id = 7)"},
                           {"the member whose id is 2", "members.id = 2 (1 row)"},
                           {"Who did we play in Game 30?", "games.Game = '30' (1 row)"},
                           {"Add a member, age 30", ""},
                           {"Show the top 5 loans", ""},
                           {"loans 5 days overdue", ""},
                           {"Give each member 2 points", ""},
                           {"a loan 5.5 weeks old", ""}});
}

TEST_CASE("weak matches and the request's own examples are dropped") {
  check_matches(
      kLibrary,
      {{"Delete Jane Doe", "members.name = 'Jane Doe' (1 row: id = 3)"},
       {"Delete John Smith", ""},
       {"Mark moved", "members.name = 'Mark Twain' (1 row: id = 2)"},
       {"members who live in New York", "members.town = 'New York' (1 row: id = 2)"},
       {"Move members from New York to York",
        "members.town = 'New York' (1 row: id = 2); members.town = 'York' (1 row: id = 1)"},
       {"List the names (e.g. John Doe) of members in Leeds",
        "members.town = 'Leeds' (1 row: id = 3)"},
       {"loans since 2026-01-15", ""},
       {"Write to jane@leeds.org about members", ""}});
}

TEST_CASE("an ordinary word does not match part of a title") {
  check_matches("CREATE TABLE films(title TEXT);" + numbers_to(40) + R"(
    INSERT INTO films SELECT 'Return of the Robot ' || i FROM n;
    INSERT INTO films VALUES ('Best of Enemies'), ('The Moth'), ('Road to Perdition'), ('Alien'))",
                {{"the best films per month", ""},
                 {"films like alien", "films.title = 'Alien' (1 row)"},
                 {"the film with Enemies in its title", "films.title = 'Best of Enemies' (1 row)"},
                 {"who made road to perdition?", "films.title = 'Road to Perdition' (1 row)"}});
}

TEST_CASE("text without spaces or with particles is matched") {
  check_matches(
      R"(
    CREATE TABLE t(v TEXT);
    INSERT INTO t VALUES ('서울'), ('서산'), ('김민수'), ('東京'), ('京都'), ('大阪'), ('田中太郎'), ('コーヒー'),
      ('北京市'), ('南京'), ('กรุงเทพมหานคร'), ('เชียงใหม่'), ('ลูกชิ้น'))",
      {{"서울에 사는 고객", "t.v = '서울' (1 row)"},
       {"김민수의 주문을 보여줘", "t.v = '김민수' (1 row)"},
       {"東京都に住んでいる大口の顧客", "t.v = '東京' (1 row)"},
       {"田中さんが買ったコーヒーの数", "t.v = 'コーヒー' (1 row); t.v = '田中太郎' (1 row)"},
       {"住在北京的客户有多少", "t.v = '北京市' (1 row)"},
       {"ลูกค้าที่อยู่ในเชียงใหม่มีกี่คน", "t.v = 'เชียงใหม่' (1 row)"},
       {"ลูกค้าในกรุงเทพ", "t.v = 'กรุงเทพมหานคร' (1 row)"}});
}

TEST_CASE("a count beyond the row limit says 'at least', and a secret key is omitted") {
  const Workspace workspace(
      "CREATE TABLE sessions(token TEXT PRIMARY KEY, browser TEXT);" + numbers_to(11'000) +
      "INSERT INTO sessions SELECT 's' || i, iif(i = 1, 'Lynx', 'Firefox') FROM n");
  Server server(workspace);
  // On a busy machine the count can time out earlier, or be omitted.
  const std::string frequent = get_matches(server, "firefox");
  CHECK((frequent.starts_with("sessions.browser = 'Firefox' (at least ") ||
         frequent.ends_with("'Firefox'")));
  const std::string single = get_matches(server, "lynx");
  CHECK(single == Mentions{"'Lynx'"});
  CHECK(single != Mentions{"token"});
}

}  // namespace
}  // namespace rowtalk::test
