#include "sampling.hpp"

#include <algorithm>

#include "row_store.hpp"

namespace rowtalk::sqlite {
namespace {

constexpr int64_t kRuns = 50;
constexpr int64_t kMostCounted = 500'000;

/// Sends all but the first column of each row, and notes the last value of the first.
struct Sender {
  RowSink& rows;
  int64_t last_key = 0;
  bool stopped = false;

  int64_t send(Cursor cursor) {
    std::vector<Cell> cells(static_cast<size_t>(cursor.column_count()) - 1);
    int64_t count = 0;
    for (; !stopped && cursor.next(); ++count) {
      last_key = cursor.integer(0);
      for (int i = 0; Cell & cell : cells) cell = cursor.cell(++i);
      stopped = !rows.add(cells);
    }
    return count;
  }
};

Sample counted(Connection& connection, const std::string& table) {
  const int64_t count = count_rows(connection, table, kMostCounted);
  return {count, count < kMostCounted ? Sample::Count::exact : Sample::Count::at_least};
}

}  // namespace

Sample sample_rows(Schema& schema, const std::string& table,
                   const std::vector<std::string>& columns, int64_t most, RowSink& rows) {
  Connection& connection = schema.connection();
  const std::string list = (columns.empty() ? "" : ", ") + quote_names(columns);
  const std::string from = fmt::format(" FROM {} NOT INDEXED", in_main(table));
  const Layout* layout = schema.layout(table);
  Sender sender{rows};

  const bool is_small =
      !connection.prepare(fmt::format("SELECT 1{} LIMIT 1 OFFSET {}", from, most)).next();
  if (is_small || layout->without_rowid || layout->key.empty()) {
    const int64_t sent =
        sender.send(connection.prepare(fmt::format("SELECT 0{}{} LIMIT {}", list, from, most)));
    if (is_small && !sender.stopped) return {sent, Sample::Count::exact, true};
    return counted(connection, table);
  }

  const std::string key = quote_name(layout->columns[layout->key[0].column]);
  const auto end = [&](std::string_view which) {
    return static_cast<long double>(
        connection.number(fmt::format("SELECT {}({}){}", which, key, from)));
  };
  const long double first = end("min");
  const long double width = (end("max") - first + 1) / kRuns;
  const int64_t length = most / (kRuns + 1);
  const std::string select = fmt::format("SELECT {}{}{}", key, list, from);
  const std::string run_sql =
      fmt::format("{0} WHERE {1} BETWEEN ? AND ? ORDER BY {1} LIMIT {2}", select, key, length);
  // The newest rows hold the end of a range of dates.
  sender.send(connection.prepare(fmt::format("{} ORDER BY {} DESC LIMIT {}", select, key, length)));
  const int64_t newest = sender.last_key;  // No row may be sent twice, to be counted twice.
  long double estimate = 0;
  for (int64_t run = 0; run < kRuns; ++run) {
    const auto start = static_cast<int64_t>(first + width * run);
    const auto last = std::min(static_cast<int64_t>(first + width * (run + 1) - 1), newest - 1);
    const int64_t sent =
        sender.send(connection.query(run_sql, {Cell::of_integer(start), Cell::of_integer(last)}));
    if (sent < length) {
      estimate += sent;
    } else {
      estimate += sent * width / (static_cast<long double>(sender.last_key) - start + 1);
    }
  }
  // Rowids that come in clusters, as times do, mislead; then only a count can be believed.
  const bool is_dense = estimate > width * kRuns / 4;
  if (is_dense && estimate > kMostCounted && width * kRuns < 1e10 && !sender.stopped) {
    return {static_cast<int64_t>(estimate), Sample::Count::estimated};
  }
  return counted(connection, table);
}

}  // namespace rowtalk::sqlite
