#include "sqlite/sqlite_engine.hpp"

#include <algorithm>

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "capture.hpp"
#include "check.hpp"
#include "engines/format.hpp"
#include "explain.hpp"
#include "masking.hpp"
#include "restore.hpp"
#include "row_store.hpp"
#include "sampling.hpp"
#include "user_sql.hpp"
#include "versions.hpp"

namespace rowtalk::sqlite {
namespace {

namespace fs = std::filesystem;

void prepare_for_writing(Connection& connection) {
  // To spill pages takes the exclusive lock of a rollback-journal database, which would shut out
  // the connection that reads the old rows. So changed pages stay in memory, and freed pages are
  // not zeroed, as some builds would do, since then to drop a table would hold all of it there.
  Cursor mode = connection.prepare("SELECT journal_mode = 'wal' FROM pragma_journal_mode");
  const bool is_wal = mode.next() && mode.integer(0) != 0;
  mode.reset();
  // The size limit has a log shrink again after a large change or preview. With less than EXTRA, a
  // power cut could bring back a rollback journal, and take back a change that is listed as done.
  connection.run(fmt::format(
      "PRAGMA cache_spill = {}; PRAGMA secure_delete = FAST; PRAGMA synchronous = EXTRA;"
      "PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 67108864",
      is_wal ? "ON" : "OFF"));
}

class SqliteEngine : public Engine {
 public:
  explicit SqliteEngine(std::string path) : path_(std::move(path)) {
    grants_.read.all = true;
    deadline_ = Deadline(Seconds(0.05));
    try {
      reader().connection.number("SELECT 1 FROM sqlite_schema");
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::busy && error.kind() != ErrorKind::timeout) throw;
    }
    deadline_ = Deadline::never();
  }

  std::string dialect() const override { return std::string("SQLite ") + sqlite3_libversion(); }
  const std::string& location() const override { return path_; }

  void set_grants(const Grants& grants) override {
    forget_schema();
    grants_ = grants;
  }

  void start_call(const Deadline& deadline) override {
    deadline_ = deadline;
    call_start_ = std::chrono::steady_clock::now();
    if (reader_ && !reader_->connection.is_stale()) return;
    forget_schema();
    writer_.reset();
    reader_.reset();
    if (!fs::exists(path_)) fail(ErrorKind::failed, "{} has been moved or deleted.", path_);
  }

  Catalog& catalog() override {
    Schema& whole = schema();
    if (grants_.reads_everything()) return whole;
    if (!visibility_) visibility_.emplace(whole, grants_);
    return *visibility_;
  }

  std::string contains_condition(std::string_view column) const override {
    return fmt::format("rowtalk_contains({}, ?)", column);
  }

  void read(const Statement& statement, RowSink& rows) override { read_into(statement, &rows); }

  SqlKind check(const std::string& sql) override {
    if (grants_.reads_everything()) return check_script(reader(), schema(), sql);
    // Compiling a write would tell of hidden columns, constraints and triggers.
    if (std::string_view rest = sql; const auto keyword = next_token(rest)) {
      if (keyword->is_any({"insert", "replace", "update", "delete", "create", "alter", "drop"})) {
        fail(ErrorKind::denied,
             "The role \"{}\" may not send SQL that writes, even to check it. To preview a change, "
             "use a record tool with dry_run.",
             grants_.role);
      }
    }
    read_into({sql}, nullptr);
    return SqlKind::read;
  }

  std::string format(std::string_view sql) const override { return format_sql(sql, Lexis::sqlite); }

  Versions versions() override { return {schema_fingerprint(schema()), data_fingerprint(path_)}; }

  Sample sample(const std::string& table, const std::vector<std::string>& columns, int64_t most,
                RowSink& rows) override {
    const Table& found = table_to_sample(catalog(), table, columns);
    return sample_rows(*schema_, found.name, columns, most, rows);
  }

  int64_t count_rows(const std::string& table, int64_t at_most) override {
    if (schema().object("table", table) == nullptr) return 0;
    return sqlite::count_rows(reader().connection, table, at_most);
  }

  std::unique_ptr<Trial> attempt(const Write& write, RowSink& rows) override {
    // One that was opened read-only stays so, even after the permissions have been put right.
    if (!writer_ || sqlite3_db_readonly(writer_->connection.handle(), "main") == 1) {
      auto opened = std::make_shared<GuardedConnection>(path_, deadline_);
      prepare_for_writing(opened->connection);
      writer_ = std::move(opened);
    }
    writer_->connection.set_time_waited(time_in_call());
    const auto explain_write = [&](const SqliteError& error, std::string_view sql,
                                   const std::string& position, const Intent& intent) -> Error {
      if (error.kind() != ErrorKind::invalid) return {error.kind(), error.what()};
      if (!may_show(error)) {
        return {ErrorKind::invalid,
                "A rule of the database rejected the change. Its message is withheld from this "
                "role, since it could show hidden data."};
      }
      return {ErrorKind::invalid, position + explain(error, sql, catalog(), intent.written).what()};
    };
    return capture({writer_, grants_, [this]() -> Schema& { return schema(); }, explain_write,
                    [this] { writer_.reset(); }},
                   write, rows);
  }

  std::unique_ptr<Trial> attempt(const Delta& delta) override {
    auto connection = std::make_unique<Connection>(path_, deadline_);
    prepare_for_writing(*connection);
    connection->set_time_waited(time_in_call());
    return restore(std::move(connection), delta, grants_.reads_everything());
  }

 private:
  Seconds time_in_call() const { return std::chrono::steady_clock::now() - call_start_; }

  /// Without `rows`, the statement is only compiled.
  void read_into(const Statement& statement, RowSink* rows) {
    try {
      if (grants_.reads_everything()) return run_read(reader(), statement, true, rows);
      catalog();
      if (!masked_) masked_.emplace(*schema_, *visibility_, path_);
      masked_->read(statement, rows);
    } catch (const SqliteError& error) {
      if (error.kind() != ErrorKind::invalid) throw;
      throw explain(error, statement.sql, catalog());
    }
  }

  GuardedConnection& reader() {
    if (!reader_) {
      auto opened = std::make_unique<GuardedConnection>(path_, deadline_);
      opened->connection.run("PRAGMA query_only = ON");
      reader_ = std::move(opened);
    }
    return *reader_;
  }

  Schema& schema() {
    if (!schema_ || !schema_->is_current()) {
      forget_schema();
      schema_.emplace(reader().connection);
    }
    return *schema_;
  }

  void forget_schema() {
    masked_.reset();
    visibility_.reset();
    schema_.reset();
  }

  /// Whether the message of a failed write is sure to hold nothing hidden from the role.
  bool may_show(const SqliteError& error) {
    if (grants_.reads_everything()) return true;
    catalog();
    return visibility_->may_show(error);
  }

  std::string path_;
  Grants grants_;
  Deadline deadline_ = Deadline::never();
  std::chrono::steady_clock::time_point call_start_ = std::chrono::steady_clock::now();
  std::unique_ptr<GuardedConnection> reader_;
  std::shared_ptr<GuardedConnection> writer_;  ///< A Trial may outlast its place here.
  std::optional<Schema> schema_;
  std::optional<Visibility> visibility_;
  std::optional<MaskedReader> masked_;
};

}  // namespace

std::unique_ptr<Engine> open(const fs::path& file) {
  std::error_code error;
  // Being absolute, the path cannot be taken for ":memory:" or a URI.
  const fs::path path = fs::canonical(file, error);
  if (error == std::errc::no_such_file_or_directory) {
    fail(ErrorKind::invalid,
         "There is no database at {}. Check the path, or add --create to make a new one.",
         fs::absolute(file).string());
  }
  if (error) fail(ErrorKind::invalid, "Cannot open {}: {}.", file.string(), error.message());
  if (!fs::is_regular_file(path)) {
    fail(ErrorKind::invalid, "{} is not a file. Name a SQLite file.", path.string());
  }
  return std::make_unique<SqliteEngine>(path);
}

void create(const fs::path& file, const std::string& script) {
  if (fs::exists(file)) return;
  const TemporaryFolder workshop(fs::absolute(file).parent_path());
  const fs::path draft = workshop.path() / "draft.db";
  try {
    SQLite::Database database(draft.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    database.exec("PRAGMA synchronous = OFF;" + script);
    if (sqlite3_get_autocommit(database.getHandle()) == 0) database.exec("COMMIT");
  } catch (const SQLite::Exception& error) {
    throw Error(ErrorKind::invalid, error.what());
  }
  // Unlike a rename, a link does not replace what another process has made meanwhile.
  std::error_code error;
  fs::create_hard_link(draft, file, error);
  if (error && error != std::errc::file_exists) fs::copy_file(draft, file);
}

}  // namespace rowtalk::sqlite
