#include "postgres/postgres_engine.hpp"

#include "base/text.hpp"
#include "engines/format.hpp"
#include "explain.hpp"
#include "reads.hpp"
#include "sampling.hpp"
#include "writes.hpp"

namespace rowtalk::postgres {
namespace {

class PostgresEngine : public Engine {
 public:
  explicit PostgresEngine(std::string url) : session_(std::move(url)) {}

  std::string dialect() const override {
    return "PostgreSQL " + session_.connection().version_text();
  }
  Traits traits() const override {
    return {.rich_values = true, .cased_names = true, .lexis = Lexis::postgres};
  }
  const std::string& location() const override { return session_.connection().location(); }
  void set_grants(const Grants& grants) override { session_.set_grants(grants); }
  void start_call(const Deadline& deadline) override { session_.start_call(deadline); }
  Catalog& catalog() override { return session_.catalog(); }
  Versions versions() override { return session_.versions(); }

  std::string spell_name(const std::string& name) const override {
    const Schema* schema = session_.last_schema();
    return schema == nullptr ? quote_name(printable(name)) : schema->spell(name);
  }

  std::string spell_table(const std::string& table) const override {
    const Schema* schema = session_.last_schema();
    const Relation* relation = schema == nullptr ? nullptr : schema->relation(table);
    return relation == nullptr ? spell_name(table) : schema->spell(*relation);
  }

  /// Under the collation "C" only ASCII has case. To go down and then up also folds ß and ς.
  std::string contains_condition(std::string_view column) const override {
    return fmt::format(
        "strpos(upper(lower(CAST({0} AS text) COLLATE {1})), upper(lower(CAST(? AS text) COLLATE "
        "{1}))) > 0",
        column, session_.connection().has_icu() ? R"("und-x-icu")" : R"("default")");
  }

  std::string like_condition(std::string_view column) const override {
    return fmt::format("CAST({} AS text) LIKE ? ESCAPE ''", column);
  }

  void read(const Statement& statement, RowSink& rows) override {
    explained(statement.sql, [&] { postgres::read(session_, statement, rows); });
  }

  SqlKind check(const std::string& sql) override {
    return explained(sql, [&] { return postgres::check(session_, sql); });
  }

  std::string format(std::string_view sql) const override {
    return format_sql(sql, Lexis::postgres);
  }

  Sample sample(const std::string& table, const std::vector<std::string>& columns, int64_t most,
                RowSink& rows) override {
    return sample_rows(session_, table_to_sample(catalog(), table, columns), columns, most, rows);
  }

  int64_t count_rows(const std::string& table, int64_t at_most) override {
    return postgres::count_rows(session_, table, at_most);
  }

  std::unique_ptr<Trial> attempt(const Write& write, RowSink& rows) override {
    return explained(write.statements[0].sql,
                     [&] { return postgres::attempt(session_, write, rows); });
  }

  std::unique_ptr<Trial> attempt(const Delta& delta) override {
    return explained("", [&] { return postgres::attempt(session_, delta); });
  }

  Fate fate(const std::string& receipt) override {
    return explained("", [&] { return postgres::fate(session_, receipt); });
  }

 private:
  template <typename Work>
  std::invoke_result_t<Work> explained(std::string_view sql, const Work& work) {
    try {
      return work();
    } catch (const ServerError& error) {
      session_.connection().roll_back();
      throw explain(error, sql, session_);
    } catch (const SyntaxError& error) {
      if (session_.connection().version() / 10000 <= grammar_version()) throw;
      fail(error.kind(), "{} Rowtalk takes only the syntax that PostgreSQL {} has.", error.what(),
           grammar_version());
    }
  }

  Session session_;
};

}  // namespace

bool recognises(const std::string& address) {
  const std::string scheme = ascii_lower(address.substr(0, address.find("://") + 3));
  return scheme == "postgresql://" || scheme == "postgres://";
}

std::unique_ptr<Engine> open(const std::string& url) {
  // libpq knows the scheme in lower case only.
  return std::make_unique<PostgresEngine>("postgresql" + url.substr(url.find("://")));
}

}  // namespace rowtalk::postgres
