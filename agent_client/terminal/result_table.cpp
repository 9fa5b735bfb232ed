#include "terminal/result_table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rowtalk::terminal {
namespace {

int64_t bytes_in_base64(std::string_view text) {
  return static_cast<int64_t>((text.find_last_not_of('=') + 1) * 3 / 4);
}

}  // namespace

void ResultTable::begin(std::span<const std::string> columns) {
  std::vector<Line> headings;
  for (const std::string& name : columns) headings.emplace_back(name);
  table_.emplace(headings, options_, output_);
}

void ResultTable::add(std::span<const rows::Cell> row) {
  if (++rows_ > max_rows_) return;
  std::vector<Table::Cell> cells;
  cells.reserve(row.size());
  for (const rows::Cell& cell : row) cells.push_back(shown(cell));
  table_->add(std::move(cells));
}

void ResultTable::end() { table_->flush(); }

Table::Cell ResultTable::shown(const rows::Cell& cell) const {
  using Kind = rows::Cell::Kind;
  if (cell.kind == Kind::null) return {.text = Line("NULL", Style::dim), .absent = true};
  if (cell.kind == Kind::number) return {.text = Line(cell.text), .number = true};
  const bool on_screen = options_.width != kUnlimited;
  if (cell.kind == Kind::blob || cell.kind == Kind::bad_text) {
    const std::string what = cell.kind == Kind::blob ? "<blob, " : "<not UTF-8, ";
    const std::string value = on_screen ? count_of(bytes_in_base64(cell.text), "byte")
                                        : "base64 " + std::string(cell.text);
    return {.text = Line(what + value + '>', Style::dim)};
  }
  // It must differ from NULL where there is no colour, too.
  if (cell.text == "NULL") return {.text = Line("'NULL'")};
  // In a pipe a row is a line, and a line end in a value is spelt \n.
  if (!on_screen && cell.kind != Kind::cut) return {.text = Line(cell.text)};
  Lines lines = lines_of(cell.text);
  if (cell.kind == Kind::cut) lines.back().add("…", Style::dim);
  Line first = std::move(lines.front());
  lines.erase(lines.begin());
  return {.text = std::move(first), .more = std::move(lines)};
}

}  // namespace rowtalk::terminal
