#include "duckdb/duckdb_engine.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "engines/format.hpp"
#include "errors.hpp"
#include "reads.hpp"
#include "sampling.hpp"
#include "visibility.hpp"

namespace rowtalk::duckdb {
namespace {

namespace fs = std::filesystem;

class DuckdbEngine : public Engine {
 public:
  explicit DuckdbEngine(const std::string& path) : database_(Database::at(path)) {
    grants_.read.all = true;
    database_->lease(deadline_);
  }

  std::string dialect() const override {
    const std::string_view version = api().library_version();
    return fmt::format("DuckDB {}", version.substr(version.starts_with('v') ? 1 : 0));
  }

  Traits traits() const override { return {.rich_values = true, .lexis = Lexis::postgres}; }

  std::string spell_name(const std::string& name) const override {
    return schema_ && schema_->is_reserved(name) ? quote_name(name) : Engine::spell_name(name);
  }

  std::string spell_table(const std::string& table) const override {
    const Table* found = schema_ ? schema_->find(table) : nullptr;
    if (found == nullptr) return spell_name(table);
    const Schema::Source& source = schema_->source_of(*found);
    if (source.schema == "main") return spell_name(source.name);
    const bool is_ambiguous = has_name({schema_->database_name(), "system", "temp"}, source.schema);
    return (is_ambiguous ? spell_name(schema_->database_name()) + '.' : "") +
           spell_name(source.schema) + '.' + spell_name(source.name);
  }

  const std::string& location() const override { return database_->path(); }

  void set_grants(const Grants& grants) override {
    visibility_.reset();
    grants_ = grants;
  }

  void start_call(const Deadline& deadline) override { deadline_ = deadline; }

  Catalog& catalog() override {
    Connection connection = connect();
    return catalog_on(connection);
  }

  std::string contains_condition(std::string_view column) const override {
    return fmt::format("contains(lower(upper(CAST({} AS VARCHAR))), lower(upper(?)))", column);
  }

  std::string like_condition(std::string_view column) const override {
    return fmt::format("CAST({} AS VARCHAR) LIKE ?", column);
  }

  void read(const Statement& statement, RowSink& rows) override { read_into(statement, &rows); }

  SqlKind check(const std::string& sql) override {
    read_into({sql}, nullptr);
    return SqlKind::read;
  }

  std::string format(std::string_view sql) const override {
    return format_sql(sql, Lexis::postgres);
  }

  Versions versions() override {
    catalog();
    return {schema_->fingerprint(), schema_->stamp()};
  }

  Sample sample(const std::string& table, const std::vector<std::string>& columns, int64_t most,
                RowSink& rows) override {
    Connection connection = connect();
    const Table& found = table_to_sample(catalog_on(connection), table, columns);
    return sample_rows(connection, *schema_->find(found.name), schema_->source_of(found).row_ids,
                       columns, most, rows);
  }

  // These three are asked only about a change.
  int64_t count_rows(const std::string& /*table*/, int64_t /*at_most*/) override {
    throw Error(ErrorKind::denied, kOnlyReads);
  }

  std::unique_ptr<Trial> attempt(const Write& /*write*/, RowSink& /*rows*/) override {
    throw Error(ErrorKind::denied, kOnlyReads);
  }

  std::unique_ptr<Trial> attempt(const Delta& /*delta*/) override {
    throw Error(ErrorKind::denied, kOnlyReads);
  }

 private:
  Connection connect() { return {*database_, deadline_}; }

  Catalog& catalog_on(Connection& connection) {
    if (!schema_ || schema_->stamp() != connection.stamp()) {
      visibility_.reset();
      schema_ = std::make_unique<Schema>(connection);
    }
    if (grants_.reads_everything()) return *schema_;
    if (!visibility_) visibility_.emplace(connection, *schema_, grants_);
    return *visibility_;
  }

  /// Without `rows`, the statement is only compiled.
  void read_into(const Statement& statement, RowSink* rows) {
    if (!grants_.reads_everything() && !statement.is_built) {
      fail(ErrorKind::denied,
           "The role \"{}\" may not send SQL to DuckDB, which could not hold it to its grants. Use "
           "read_records.",
           grants_.role);
    }
    Connection connection = connect();
    if (!grants_.reads_everything() && (!visibility_ || schema_->stamp() != connection.stamp())) {
      // The names in the statement were judged by a schema that may be gone.
      const std::string judged = schema_ ? schema_->fingerprint() : "";
      catalog_on(connection);
      if (schema_->fingerprint() != judged)
        fail(ErrorKind::busy, "The schema has just changed. Try again.");
    }
    try {
      run_read(connection, statement, rows);
    } catch (const DuckdbError& error) {
      if (error.kind() != ErrorKind::invalid) throw;
      throw error.explained(statement.sql, catalog_on(connection));
    }
  }

  std::shared_ptr<Database> database_;
  Grants grants_;
  Deadline deadline_ = Deadline::never();
  std::unique_ptr<Schema> schema_;
  std::optional<Visibility> visibility_;
};

}  // namespace

bool recognises(const fs::path& file) {
  constexpr std::string_view kMagic = "DUCK";
  constexpr off_t kAfterChecksum = 8;
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string magic(kMagic.size(), '\0');
  return ::pread(opened.get(), magic.data(), magic.size(), kAfterChecksum) > 0 && magic == kMagic;
}

std::unique_ptr<Engine> open(const fs::path& file) {
  std::error_code error;
  // Being absolute, the path cannot be taken for ":memory:" or a URL.
  const fs::path path = fs::canonical(file, error);
  if (error) fail(ErrorKind::invalid, "Cannot open {}: {}.", file.string(), error.message());
  if (!recognises(path)) fail(ErrorKind::invalid, "{} is not a DuckDB file.", path.string());
  if (path.string().find('?') != std::string::npos) {
    fail(ErrorKind::invalid, "DuckDB takes the ? in {} for part of a URL. Rename it.",
         path.string());
  }
  return std::make_unique<DuckdbEngine>(path);
}

}  // namespace rowtalk::duckdb
