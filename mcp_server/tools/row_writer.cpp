#include "row_writer.hpp"

#include <algorithm>

#include "base/json_text.hpp"

namespace rowtalk {
namespace {

/// No ending is longer. It spares working one out for each row.
constexpr size_t kLongestEnding = 256;

}  // namespace

std::string opening_of(std::span<const std::string_view> columns) {
  std::string text;
  text.reserve(512);
  text = R"({"columns":[)";
  for (const std::string_view& name : columns) {
    if (&name != columns.data()) text += ',';
    append_json_string(text, name);
  }
  text += R"(],"rows":[)";
  return text;
}

void append_row(std::string& text, std::span<const Cell> row, size_t max_cell_bytes,
                Decimals decimals) {
  text += '[';
  for (const Cell& cell : row) {
    if (&cell != row.data()) text += ',';
    append_value_cut(text, cell, max_cell_bytes, decimals);
  }
  text += ']';
}

std::string closing_of(size_t rows, std::string_view note) {
  std::string text = R"(],"row_count":)" + std::to_string(rows) + R"(,"truncated":)";
  if (note.empty()) return text += "false}";
  text += R"(true,"note":)";
  append_json_string(text, note);
  return text += '}';
}

void RowWriter::begin(std::span<const std::string_view> columns) {
  text_ = opening_of(columns);
  ends_.assign(1, text_.size());
  truncated_ = false;
}

bool RowWriter::add(std::span<const Cell> row) {
  const size_t start = text_.size();
  if (ends_.size() <= limits_.rows) {
    add_row(row, limits_.bytes);
    // A cut value is kept short, so that a page of such rows is of some use.
    for (size_t keep = limits_.bytes / 8; !fits_alone(start); keep /= 2) {
      text_.resize(start);
      add_row(row, std::max<size_t>(keep, 8));
      if (keep <= 8) break;
    }
    if (text_.size() <= limits_.bytes) {
      ends_.push_back(text_.size());
      return true;
    }
  }
  text_.resize(start);
  truncated_ = true;
  return false;
}

void RowWriter::add_row(std::span<const Cell> row, size_t max_cell_bytes) {
  if (ends_.size() > 1) text_ += ',';
  append_row(text_, row, max_cell_bytes, decimals_);
}

bool RowWriter::fits_alone(size_t start) const {
  const size_t size = ends_[0] + (text_.size() - start);
  return size + kLongestEnding <= limits_.bytes || size + ending(1, true).size() <= limits_.bytes;
}

std::string RowWriter::ending(size_t rows, bool truncated) const {
  return closing_of(rows, truncated ? advice_(rows) : "");
}

std::optional<std::string> RowWriter::finish(std::string_view members) {
  for (; !truncated_ || ends_.size() > 1; ends_.pop_back(), truncated_ = true) {
    const std::string end = ending(ends_.size() - 1, truncated_);
    if (members.size() + ends_.back() + end.size() <= limits_.bytes) {
      text_.resize(ends_.back());
      return std::move(text_.insert(1, members).append(end));
    }
    if (ends_.size() == 1) break;
  }
  return std::nullopt;
}

}  // namespace rowtalk
