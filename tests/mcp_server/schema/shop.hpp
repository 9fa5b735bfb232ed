#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {

inline constexpr const char* kShop = R"(
  CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT, city TEXT, email TEXT, illness TEXT);
  INSERT INTO people(name, city, email, illness) VALUES
    ('Alice Smith', 'Oslo', 'alice@example.com', 'gout'), ('Alice Jones', 'Oslo', NULL, 'gout'),
    ('Tomás Reis', 'Oslo', 'reis@example.com', 'gout'), ('Mei', 'Osaka', 'mei@example.com', NULL);
  CREATE TABLE orders(id INTEGER PRIMARY KEY, buyer REFERENCES people, placed TEXT, total REAL);
  INSERT INTO orders VALUES (1, 1, '2026-01-15', 9.5), (2, 3, '2026-03-02', 120),
                            (3, 3, '2026-02-01', 50);
  CREATE TABLE salaries(grade TEXT, amount);
  INSERT INTO salaries VALUES ('Senior', 7001), ('Senior', 7002), ('Senior', 7003);)";

/// Options for a role that sees neither people.illness nor salaries.
inline std::vector<std::string> as_clerk(const Workspace& workspace, const std::string& more = "") {
  const std::string config = more + R"(
    [roles.clerk.main]
    read = ["people", "orders"]
    update = ["people"]
    hide = { people = ["illness"] })";
  return {"--config", workspace.write("clerk.toml", config), "--role", "clerk"};
}

inline std::string search(Server& server, const std::string& text) {
  return server.call("describe_schema", dump({{"search", text}}));
}

/// The `Match:` lines for a search, without that prefix, joined by "; ".
inline std::string get_matches(Server& server, const std::string& text) {
  constexpr std::string_view kPrefix = "\nMatch: ";
  const std::string page = search(server, text);
  std::string matches;
  for (size_t start = 0; (start = page.find(kPrefix, start)) != std::string::npos;) {
    start += kPrefix.size();
    matches += (matches.empty() ? "" : "; ") + page.substr(start, page.find('\n', start) - start);
  }
  return matches;
}

/// SQL for more tables than a result can hold.
inline std::string filler_tables() {
  std::string script = "BEGIN;";
  for (int i = 0; i < 400; ++i) {
    script += fmt::format("CREATE TABLE zq{}(id INTEGER PRIMARY KEY, name TEXT, wx REAL);", i);
  }
  return script + "COMMIT;";
}

/// The start of a statement that can select from `n(i)`, the numbers from 1 to `count`.
inline std::string numbers_to(int count) {
  return fmt::format(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) ", count);
}

}  // namespace rowtalk::test
