#include "engines/sql_checks.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace rowtalk {

void refuse_nul_or_excess(std::string_view sql, Lexis lexis) {
  if (sql.find('\0') != std::string_view::npos) {
    fail(ErrorKind::invalid, "The SQL has a NUL character in it. Send such text in params.");
  }
  // PostgreSQL's parser, which is also DuckDB's, takes up to 700 bytes for a token.
  const size_t most = lexis == Lexis::sqlite ? 8'000'000 : 1'000'000;
  if (sql.size() <= most) return;
  for (size_t count = 1; next_token(sql, lexis); ++count) {
    if (count > most) {
      fail(ErrorKind::invalid,
           "The SQL is over the limit of {} words, values and signs. Send it in parts.", most);
    }
  }
}

void refuse_empty_sql() { fail(ErrorKind::invalid, "The SQL is empty. Send a statement."); }

void refuse_several_reads() {
  fail(ErrorKind::invalid, "A read is one statement. Send them one at a time. Nothing was run.");
}

void refuse_params_for_script() {
  fail(ErrorKind::invalid, "params is for one statement, and the SQL has several.");
}

std::string schema_refusal(std::string_view role) {
  return fmt::format(R"(The role "{}" may not change the schema; that takes the role "admin".)",
                     role);
}

void check_param_count(size_t placeholders, size_t params) {
  if (placeholders == params) return;
  fail(ErrorKind::invalid, "The statement has {}, but params has {}.",
       count_of(static_cast<int64_t>(placeholders), "placeholder"),
       count_of(static_cast<int64_t>(params), "value"));
}

}  // namespace rowtalk
