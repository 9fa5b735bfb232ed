#include "duckdb_support/owner.hpp"

#include <fstream>
#include <sstream>

#include "base/error.hpp"

namespace rowtalk::test {

using duckdb::api;
namespace c = duckdb::c;

Owner::Owner(const std::string& file) {
  c::Database* database = nullptr;
  char* why_not = nullptr;
  if (api().open_ext(file.c_str(), &database, nullptr, &why_not) != c::State::success) {
    throw Error(ErrorKind::busy, duckdb::take_text(why_not));
  }
  database_.reset(database);
  c::Connection* connection = nullptr;
  api().connect(database, &connection);
  connection_.reset(connection);
}

void Owner::run(const std::string& sql) {
  c::Result result{};
  const duckdb::Owned<c::Result> owned(&result);
  if (api().query(connection_.get(), sql.c_str(), &result) != c::State::success) {
    throw Error(ErrorKind::failed, api().result_error(&result));
  }
}

DuckdbFile::DuckdbFile(const std::string& setup_sql) {
  make_private_folder(workspace_.folder() / "data");
  run(setup_sql);
}

std::string DuckdbFile::dump() const {
  std::string text;
  for (const auto& entry : std::filesystem::directory_iterator(workspace_.folder() / "data")) {
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    text += fmt::format("{} {:x};", entry.path().filename().string(),
                        std::hash<std::string>()(bytes.str()));
  }
  return text;
}

Command DuckdbFile::command(const std::vector<std::string>& options) const {
  Command command = server_command(workspace_, options);
  command.arguments[1] = path();
  return command;
}

}  // namespace rowtalk::test
