#include "connection.hpp"

#include <algorithm>

#include "cells.hpp"
#include "errors.hpp"
#include "params.hpp"

namespace rowtalk::duckdb {
namespace {

constexpr Seconds kWatchInterval{0.01};

/// DuckDB works ahead of its reader until it has this much to give, by default a megabyte.
constexpr const char* kSmallBuffer = "SET streaming_buffer_size = '1KB'";

class AllRows : public RowSink {
 public:
  void begin(std::span<const std::string_view> /*columns*/) override {}

  bool add(std::span<const Cell> row) override {
    std::vector<Value>& values = rows.emplace_back();
    for (const Cell& cell : row)
      values.push_back({cell.type, cell.integer, cell.real, std::string(cell.bytes)});
    return true;
  }

  Rows rows;
};

Owned<c::Connection> connect(c::Database* instance) {
  c::Connection* connection = nullptr;
  if (api().connect(instance, &connection) != c::State::success) {
    fail(ErrorKind::failed, "DuckDB refused a connection.");
  }
  api().query(connection, kSmallBuffer, nullptr);
  return Owned<c::Connection>(connection);
}

/// False if `rows` has had enough.
bool send(c::Chunk* chunk, const std::vector<Type>& types, RowSink& rows) {
  std::vector<CellReader> readers;
  readers.reserve(types.size());
  for (const Type& type : types)
    readers.emplace_back(type, api().data_chunk_get_vector(chunk, readers.size()));
  std::vector<Cell> cells(types.size());
  for (size_t row = 0, count = api().data_chunk_get_size(chunk); row < count; ++row) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = readers[i].at(row);
    if (!rows.add(cells)) return false;
  }
  return true;
}

}  // namespace

Connection::Watchdog::Watchdog(c::Connection* connection, const Deadline& deadline) {
  if (!deadline.can_pass()) return;
  thread_ = std::async(std::launch::async, [connection, deadline, done = done_.get_future()] {
    // Again and again, since the start of each statement forgets an interruption.
    while (done.wait_for(kWatchInterval) == std::future_status::timeout) {
      if (deadline.passed()) api().interrupt(connection);
    }
  });
}

Connection::Watchdog::~Watchdog() { done_.set_value(); }

Connection::Connection(Database& database, const Deadline& deadline)
    : database_(database),
      deadline_(deadline),
      lease_(database.lease(deadline)),
      handle_(connect(lease_.instance.get())),
      watchdog_(handle_.get(), deadline) {}

Connection::Parsed Connection::parse(const std::string& sql) {
  deadline_.check();
  c::Extracted* statements = nullptr;
  const size_t count = api().extract_statements(handle_.get(), sql.c_str(), &statements);
  Parsed parsed{Owned<c::Extracted>(statements), count};
  if (const char* said = api().extract_statements_error(statements)) fail_with(said);
  return parsed;
}

Owned<c::Prepared> Connection::prepare(const Parsed& parsed, size_t index) {
  c::Prepared* made = nullptr;
  const c::State state =
      api().prepare_extracted_statement(handle_.get(), parsed.statements.get(), index, &made);
  Owned<c::Prepared> statement(made);
  if (state != c::State::success) fail_with(api().prepare_error(made));
  return statement;
}

std::optional<Unreadable> Connection::run(c::Prepared* statement, const std::vector<Value>& params,
                                          RowSink& rows) {
  bind_params(statement, params);
  c::Result result{};
  const Owned<c::Result> owned(&result);
  if (api().execute_prepared_streaming(statement, &result) != c::State::success) {
    fail_with(api().result_error(&result));
  }
  std::vector<std::string_view> names;
  std::vector<Type> types;
  std::vector<bool> is_readable;
  for (uint64_t i = 0; i < api().column_count(&result); ++i) {
    names.emplace_back(api().column_name(&result, i));
    is_readable.push_back(types.emplace_back(api().column_logical_type(&result, i)).is_readable());
  }
  if (std::ranges::find(is_readable, false) != is_readable.end()) {
    return Unreadable{{names.begin(), names.end()}, is_readable};
  }
  rows.begin(names);
  while (const Owned<c::Chunk> chunk{api().fetch_chunk(result)}) {
    if (!send(chunk.get(), types, rows)) return std::nullopt;
  }
  if (const char* said = api().result_error(&result)) fail_with(said);
  return std::nullopt;
}

Rows Connection::query(const std::string& sql, const std::vector<Value>& params) {
  AllRows all;
  run(prepare(parse(sql), 0).get(), params, all);
  return std::move(all.rows);
}

void Connection::fail_with(const char* said) {
  const std::string_view text = said == nullptr ? "INTERNAL Error: it gave no reason" : said;
  if (DuckdbError(text).needs_reopening()) database_.forget();
  deadline_.check();
  throw DuckdbError(text);
}

}  // namespace rowtalk::duckdb
