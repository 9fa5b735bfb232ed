#include <filesystem>

#include "shop.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> cache_files(const Workspace& workspace) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(workspace.folder())) {
    if (entry.path().parent_path().filename() == "index") files.push_back(entry);
  }
  return files;
}

/// Profiles of a file that was written a moment ago are not kept.
void age(const Workspace& workspace) {
  fs::last_write_time(workspace.database(),
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
}

TEST_CASE("the index is made on first use, is private, and serves the next server") {
  const Workspace workspace(kShop);
  age(workspace);
  Server first(workspace);
  first.query("SELECT * FROM people");
  CHECK(cache_files(workspace).empty());
  const std::string schema = first.call("describe_schema");
  const fs::path file = cache_files(workspace).at(0);
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  const auto long_ago = fs::last_write_time(file) - std::chrono::hours(1);
  fs::last_write_time(file, long_ago);
  CHECK(Server(workspace).call("describe_schema") == schema);
  CHECK((fs::last_write_time(file) == long_ago));

  fs::resize_file(file, fs::file_size(file) - 9);
  CHECK(Server(workspace).call("describe_schema") == schema);
  fs::remove_all(file.parent_path());
  write_private_file(file.parent_path(), "not a folder");
  CHECK(Server(workspace).call("describe_schema") == schema);
}

TEST_CASE("what is shown follows every change, whoever makes it") {
  for (const std::string mode : {"DELETE", "WAL"}) {
    CAPTURE(mode);
    const Workspace workspace("PRAGMA journal_mode = " + mode + ';' + kShop + filler_tables());
    age(workspace);
    Server server(workspace, {"--yes"});
    CHECK(search(server, "osaka") == Mentions{"'Osaka'"});
    workspace.run("UPDATE people SET city = 'Quito' WHERE id = 4");
    CHECK(search(server, "osaka") != Mentions{"Osaka"});
    CHECK(search(server, "quito") == Mentions{"'Quito'"});
    server.execute("INSERT INTO zq399(name) VALUES ('Zebulon'); DELETE FROM people WHERE id = 2");
    CHECK(search(server, "zebulon") == Mentions{"zq399.name = 'Zebulon'"});
    Server other(workspace);
    CHECK(search(other, "alice") != Mentions{"Jones"});
    CHECK(search(other, "people") == Mentions{") 3 rows"});
    workspace.run("ALTER TABLE people RENAME city TO town");
    CHECK(search(server, "quito") == Mentions{"people.town = 'Quito'"});
  }
}

TEST_CASE("a role gains nothing from another's index") {
  const Workspace workspace(kShop);
  age(workspace);
  CHECK(Server(workspace).call("describe_schema") == Mentions{"'gout'"});
  Server clerk(workspace, as_clerk(workspace));
  const std::string seen = clerk.call("describe_schema") + search(clerk, "gout senior salary");
  CHECK(seen == Mentions{"'Oslo'"});
  for (const char* kept : {"gout", "illness", "Senior", "salaries", "7001"})
    CHECK(seen != Mentions{kept});
  CHECK(Server(workspace).call("describe_schema") == Mentions{"'gout'"});
}

}  // namespace
}  // namespace rowtalk::test
