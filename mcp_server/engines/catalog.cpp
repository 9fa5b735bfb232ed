#include "engines/catalog.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

/// The one of `names` that differs from `wanted` in case alone. `where` ends the error's sentence.
size_t match_ignoring_case(std::string_view wanted, const std::vector<std::string>& names,
                           std::string_view noun, std::string_view where) {
  const std::string folded = fold_case(wanted);
  const auto matches = [&](const std::string& name) { return fold_case(name) == folded; };
  const auto first = std::ranges::find_if(names, matches);
  if (first == names.end()) {
    fail(ErrorKind::invalid, "There is no {} \"{}\"{}.{}", noun, abbreviate(wanted, 100), where,
         wanted.find(',') != std::string_view::npos
             ? " Give several as an array of strings."
             : suggest(wanted, names, fmt::format("{}s", noun)));
  }
  if (const auto second = std::find_if(first + 1, names.end(), matches); second != names.end()) {
    fail(ErrorKind::invalid, R"("{}" could be the {} "{}" or "{}"{}. Spell it exactly.)", wanted,
         noun, *first, *second, where);
  }
  return static_cast<size_t>(first - names.begin());
}

}  // namespace

std::string Table::sql_name() const {
  return qualified_name.empty() ? quote_name(name) : qualified_name;
}

std::vector<std::string> Table::column_names() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& each : columns) names.push_back(each.name);
  return names;
}

const Column& Table::column(std::string_view wanted) const {
  if (const auto exact = std::ranges::find(columns, wanted, &Column::name);
      exact != columns.end()) {
    return *exact;
  }
  if (has_name(hidden_columns, wanted)) {
    fail(ErrorKind::denied, "{}.{} is hidden from this role. Leave it out.", name, wanted);
  }
  return columns[match_ignoring_case(wanted, column_names(), "column", " in " + name)];
}

const Table& Catalog::table(std::string_view wanted) {
  if (const Table* exact = find(wanted)) return *exact;
  deny_if_withheld(wanted);
  return *find(names()[match_ignoring_case(wanted, names(), "table", "")]);
}

std::string comparable(const Column& column) {
  if (column.compared_as.empty()) return quote_name(column.name);
  return fmt::format("CAST({} AS {})", quote_name(column.name), column.compared_as);
}

std::string quote_name(std::string_view name) { return enclose(name, '"'); }

std::string quote_names(const std::vector<std::string>& names, std::string_view prefix) {
  std::string list;
  for (const std::string& name : names) {
    list.append(list.empty() ? "" : ", ").append(prefix).append(quote_name(name));
  }
  return list;
}

bool has_name(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(
      names, [&](const std::string& each) { return equal_ignoring_ascii_case(each, name); });
}

}  // namespace rowtalk
