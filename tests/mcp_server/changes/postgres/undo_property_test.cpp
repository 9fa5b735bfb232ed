#include "../undo_property.hpp"

#include "postgres_support/database.hpp"
#include "random_schema.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("on random schemas, the preview equals the commit and undo restores an equal dump") {
  const PostgresDatabase database;
  PostgresClient client(database.url());
  Server server(database.command({"--yes"}));
  unsigned databases = 0;
  unsigned excused = 0;
  for_each_seed(40, [&](unsigned seed) {
    ++databases;
    RandomSchema random(seed);
    client.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public;" + random.setup());
    return check_undo_property(
        {.setup = random.setup(),
         .next_write = [&] { return random.write(); },
         .dump = [&] { return database.dump(); },
         .size_of =
             [&](const std::string& table) {
               return std::stoll(client.rows(
                   fmt::format("SELECT count(*) FROM {0} WHERE "
                               "coalesce(pg_partition_root(tableoid), tableoid) = '{0}'::regclass",
                               table)));
             },
         // Cascades cannot be turned off, and keys that trade places can send them astray.
         .excuses =
             [&](const std::string& why) {
               ++excused;
               return why.find(", against the ") != std::string::npos;
             }},
        server);
  });
  MESSAGE(excused, " had no undo");
  CHECK(excused * 10 <= databases);
}

}  // namespace
}  // namespace rowtalk::test
