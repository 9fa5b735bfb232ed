#include "sampling.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "reads.hpp"

namespace rowtalk::duckdb {
namespace {

constexpr int64_t kRuns = 10;
constexpr int64_t kMostCounted = 20'000'000;

/// Passes on all but the first column, which is there so that there is one.
class Sender : public RowSink {
 public:
  explicit Sender(RowSink& rows) : rows_(rows) {}

  void begin(std::span<const std::string_view> /*columns*/) override {}

  bool add(std::span<const Cell> row) override {
    ++sent;
    return goes_on = rows_.add(row.subspan(1));
  }

  int64_t sent = 0;
  bool goes_on = true;

 private:
  RowSink& rows_;
};

}  // namespace

// USING SAMPLE would read the whole table. A range of row ids reads only the groups that hold it.
Sample sample_rows(Connection& connection, const Table& table, int64_t row_ids,
                   const std::vector<std::string>& columns, int64_t most, RowSink& rows) {
  const std::string select = fmt::format("SELECT 0{}{} FROM {}", columns.empty() ? "" : ", ",
                                         quote_names(columns), table.sql_name());
  Sender sender(rows);
  const auto send = [&](const std::string& clause) {
    run_read(connection, {.sql = select + clause, .is_built = true}, &sender);
  };
  const int64_t count =
      row_ids <= kMostCounted
          ? connection.query("SELECT count(*) FROM " + table.sql_name())[0][0].integer
          : row_ids;
  if (count <= most || has_name(table.column_names(), "rowid")) {
    send(fmt::format(" LIMIT {}", most));
  } else {
    const int64_t length = most / kRuns;
    for (int64_t run = kRuns - 1; run >= 0 && sender.goes_on; --run) {
      const int64_t first = (row_ids - length) * run / (kRuns - 1);
      send(fmt::format(" WHERE rowid >= {} AND rowid < {}", first, first + length));
    }
  }
  return {count, row_ids <= kMostCounted ? Sample::Count::exact : Sample::Count::estimated,
          sender.sent == count};
}

}  // namespace rowtalk::duckdb
