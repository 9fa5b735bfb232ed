#include "support/workspace.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/core.h>

#include "base/base64.hpp"
#include "base/text.hpp"

namespace rowtalk::test {
namespace {

constexpr int kBusyMilliseconds = 10'000;

std::string exact(const SQLite::Column& cell) {
  if (cell.isNull()) return "NULL";
  if (cell.isInteger()) return std::to_string(cell.getInt64());
  if (cell.isFloat()) return fmt::format("{:#}", cell.getDouble());
  if (cell.isBlob()) return "blob:" + to_base64(cell.getString());
  return enclose(cell.getString(), '\'');
}

std::string plain(const SQLite::Column& cell) { return cell.isNull() ? "NULL" : cell.getString(); }

std::string list(SQLite::Database& database, const std::string& sql,
                 std::string (*show)(const SQLite::Column&), const char* row_separator) {
  std::vector<std::string> rows;
  for (SQLite::Statement query(database, sql); query.executeStep();) {
    std::vector<std::string> cells;
    cells.reserve(static_cast<size_t>(query.getColumnCount()));
    for (int i = 0; i < query.getColumnCount(); ++i) cells.push_back(show(query.getColumn(i)));
    rows.push_back(join(cells, "|"));
  }
  return join(rows, row_separator);
}

}  // namespace

Outsider::Outsider(const std::filesystem::path& file)
    : database_(std::make_unique<SQLite::Database>(
          file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds)) {}

Outsider::~Outsider() = default;

void Outsider::run(const std::string& sql) { database_->exec(sql); }

std::string Outsider::rows(const std::string& sql) { return list(*database_, sql, plain, ";"); }

Workspace::Workspace(const std::string& setup_sql) { run("PRAGMA synchronous=OFF;" + setup_sql); }

std::string Workspace::write(const std::string& name, std::string_view contents) const {
  const std::filesystem::path file = folder() / name;
  make_private_folder(file.parent_path());
  write_private_file(file, contents);
  return file;
}

std::string Workspace::dump() const {
  SQLite::Database db(database(), SQLite::OPEN_READWRITE, kBusyMilliseconds);
  std::string text = list(db, "SELECT type, name, tbl_name, sql FROM sqlite_schema", exact, "\n");
  SQLite::Statement tables(db,
                           "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND "
                           "type IN ('table', 'shadow') AND name <> 'sqlite_schema' ORDER BY name");
  while (tables.executeStep()) {
    const std::string name = tables.getColumn(0);
    const bool has_rowid = tables.getColumn(1).getInt() == 0;
    const std::string sql = fmt::format("SELECT {}* FROM {} NOT INDEXED",
                                        has_rowid ? "_rowid_, " : "", enclose(name, '"'));
    text += fmt::format("\n-- {}\n{}", name, list(db, sql, exact, "\n"));
  }
  return text;
}

}  // namespace rowtalk::test
