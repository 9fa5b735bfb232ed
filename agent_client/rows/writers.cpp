#include "rows/writers.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/json_text.hpp"
#include "base/text.hpp"

namespace rowtalk::rows {
namespace {

using Kind = Cell::Kind;

/// Gathers lines, so that the output is called seldom.
class Writer : public Sink {
 public:
  explicit Writer(Output output) : output_(std::move(output)) {}

  void end() override { output_(text_); }

 protected:
  std::string& text() { return text_; }

  void end_line() {
    constexpr size_t kPieceBytes = 60 << 10;
    text_ += '\n';
    if (text_.size() < kPieceBytes) return;
    output_(text_);
    text_.clear();
  }

 private:
  Output output_;
  std::string text_;
};

/// What has no plain spelling keeps its JSON, which is exact and cannot be taken for a formula.
std::string_view plain_text(const Cell& cell) {
  const bool is_plain = cell.kind == Kind::null || cell.kind == Kind::number ||
                        cell.kind == Kind::boolean || cell.kind == Kind::text;
  return is_plain ? cell.text : cell.json;
}

bool is_formula(std::string_view text) {
  if (text.empty() || (text[0] >= 'A' && text[0] <= 'z')) return false;
  if (text[0] == '\t' || text[0] == '\r') return true;
  text = trim(text);  // Some spreadsheets trim a field first.
  if (text.size() > 1 && text[0] == '-' && text.find_first_not_of("0123456789.", 1) == text.npos) {
    return false;
  }
  // Excel in Japanese also takes the full-width signs.
  return std::ranges::any_of(std::array{"=", "+", "-", "@", "＝", "＋", "－", "＠"},
                             [&](std::string_view sign) { return text.starts_with(sign); });
}

class CsvWriter : public Writer {
 public:
  CsvWriter(Output output, bool guard_formulas)
      : Writer(std::move(output)), guard_formulas_(guard_formulas) {}

  void begin(std::span<const std::string> columns) override {
    std::vector<Cell> names(columns.size());
    std::ranges::transform(columns, names.begin(),
                           [](const std::string& name) { return Cell{Kind::text, name}; });
    add(names);
  }

  void add(std::span<const Cell> row) override {
    for (const Cell& cell : row) {
      if (&cell != row.data()) text() += ',';
      if (cell.kind == Kind::number) {
        text() += cell.text;
      } else if (cell.kind != Kind::null || row.size() == 1) {  // Readers skip a blank line.
        add_field(plain_text(cell));
      }
    }
    end_line();
  }

 private:
  void add_field(std::string_view field) {
    // Where a spreadsheet splits at semicolons or tabs, a formula could follow one.
    const auto needs_quotes = [](char byte) {
      return byte == ',' || byte == '"' || byte == ';' || static_cast<unsigned char>(byte) < ' ';
    };
    if (guard_formulas_ && is_formula(field)) return add_field('\'' + std::string(field));
    if (field.empty() || field.front() == ' ' || field.back() == ' ' ||
        std::ranges::any_of(field, needs_quotes)) {
      text() += enclose(field, '"');
    } else {
      text() += field;
    }
  }

  bool guard_formulas_;
};

class JsonWriter : public Writer {
 public:
  using Writer::Writer;

  /// A repeated key would hide a column, so a second `name` becomes `name_2`.
  void begin(std::span<const std::string> columns) override {
    std::set<std::string> taken(columns.begin(), columns.end());
    std::map<std::string, int> seen;
    for (const std::string& name : columns) {
      std::string key = name;
      if (int& count = seen[name]; ++count > 1) {
        while (!taken.insert(key = name + '_' + std::to_string(count)).second) ++count;
      }
      std::string& start = starts_.emplace_back(starts_.empty() ? "" : ",");
      append_json_string(start, key);
      start += ':';
    }
    text() = "[";
  }

  void add(std::span<const Cell> row) override {
    if (std::exchange(has_rows_, true)) text() += ',';
    end_line();
    text() += '{';
    for (size_t i = 0; i < row.size(); ++i) text().append(starts_[i]).append(row[i].json);
    text() += '}';
  }

  void end() override {
    text() += has_rows_ ? "\n]\n" : "]\n";
    Writer::end();
  }

 private:
  std::vector<std::string> starts_;  ///< What goes before each value of a row.
  bool has_rows_ = false;
};

class MarkdownWriter : public Writer {
 public:
  using Writer::Writer;

  void begin(std::span<const std::string> columns) override {
    for (const std::string& name : columns) add_cell(name);
    end_row();
    blank_row_.resize(columns.size());
  }

  void add(std::span<const Cell> row) override {
    underline(row);
    for (const Cell& cell : row) {
      if (cell.kind == Kind::null) {
        text() += "| *NULL* ";
      } else {
        add_cell(plain_text(cell));
      }
    }
    end_row();
  }

  void end() override {
    underline(blank_row_);
    Writer::end();
  }

 private:
  /// The first row shows which columns hold numbers.
  void underline(std::span<const Cell> first) {
    if (std::exchange(underlined_, true)) return;
    for (const Cell& cell : first) text() += cell.kind == Kind::number ? "| ---: " : "| --- ";
    end_row();
  }

  void add_cell(std::string_view value) {
    constexpr std::string_view kMarkup = "\\|`*_[]<>&~$";
    text() += "| ";
    for (size_t end = 0; end != value.npos; value.remove_prefix(std::min(end + 1, value.size()))) {
      end = value.find('\n');
      for (const char letter : printable(value.substr(0, end))) {
        if (kMarkup.find(letter) != kMarkup.npos) text() += '\\';
        text() += letter;
      }
      text() += end == value.npos ? " " : "<br>";
    }
  }

  void end_row() {
    text() += '|';
    end_line();
  }

  std::vector<Cell> blank_row_;
  bool underlined_ = false;
};

}  // namespace

std::unique_ptr<Sink> csv_writer(Output output, bool guard_formulas) {
  return std::make_unique<CsvWriter>(std::move(output), guard_formulas);
}

std::unique_ptr<Sink> json_writer(Output output) {
  return std::make_unique<JsonWriter>(std::move(output));
}

std::unique_ptr<Sink> markdown_writer(Output output) {
  return std::make_unique<MarkdownWriter>(std::move(output));
}

}  // namespace rowtalk::rows
