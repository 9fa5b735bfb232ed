#pragma once

#include <string>

#include "base/json.hpp"
#include "postgres_support/database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {

/// A database, and a server that may do anything to it.
struct Served : PostgresDatabase {
  explicit Served(const std::string& setup_sql) : PostgresDatabase(setup_sql) {}

  Json preview(const std::string& text) {
    return server.json("execute", rowtalk::dump({{"sql", text}, {"dry_run", true}}));
  }

  int64_t commit(const std::string& text) { return server.json("execute", sql(text)).at("change"); }

  /// Previews, commits, undoes, redoes and undoes a write, judged by dumps. Returns its counts.
  std::string round_trip(const std::string& text) {
    INFO(text);
    const std::string before = dump();
    const Json previewed = preview(text);
    REQUIRE(text_member(previewed, "why_not_undoable") == "");
    REQUIRE(dump() == before);
    Json result = server.json("execute", sql(text));
    std::string counts = rowtalk::dump(result.at("changed"));
    CHECK(rowtalk::dump(previewed.at("changed")) == counts);
    const std::string after = dump();
    for (const std::string* state : {&before, &after, &before}) {
      result = server.json("undo_change", rowtalk::dump({{"change", result.at("change")}}));
      REQUIRE(dump() == *state);
    }
    return counts;
  }

  Server server{command({"--role", "admin", "--yes"})};
};

/// `body` runs for each row, as in `trigger("AFTER DELETE ON t", "...")`.
inline std::string trigger(const std::string& name, const std::string& when,
                           const std::string& body) {
  return fmt::format(
      "CREATE FUNCTION {0}() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS $$BEGIN {2}; "
      "RETURN coalesce(NEW, OLD); END$$;"
      "CREATE TRIGGER {0} {1} FOR EACH ROW EXECUTE FUNCTION {0}();",
      name, when, body);
}

inline constexpr const char* kShop = R"(
  CREATE TABLE people(id serial PRIMARY KEY, name text UNIQUE, boss int REFERENCES people ON DELETE CASCADE);
  CREATE TABLE orders(id serial PRIMARY KEY, person int REFERENCES people ON DELETE CASCADE ON UPDATE CASCADE);
  CREATE TABLE notes(author int REFERENCES people ON DELETE SET NULL ON UPDATE CASCADE,
                     editor int DEFAULT 3 REFERENCES people ON DELETE SET DEFAULT ON UPDATE CASCADE);
  INSERT INTO people(name, boss) VALUES ('Ada', NULL), ('Bo', 1), ('Cy', NULL), ('Di', NULL);
  INSERT INTO orders(person) VALUES (1), (2), (4);
  INSERT INTO notes VALUES (1, 1), (1, 1), (4, 4);)";

}  // namespace rowtalk::test
