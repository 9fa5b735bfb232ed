#include "errors.hpp"

#include "base/nearest.hpp"
#include "base/text.hpp"
#include "engines/advice.hpp"

namespace rowtalk::duckdb {
namespace {

constexpr size_t kMostBytesSaid = 700;

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// What stands between two markers; "" if either is missing.
std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return has(text, after) ? std::string(text.substr(0, text.find(after))) : "";
}

/// On one line, with a full stop, and without the class of error or the copy of the SQL.
std::string sentences(std::string_view said) {
  constexpr std::string_view kEndOfClass = "Error: ";
  if (has(said, kEndOfClass)) said.remove_prefix(said.find(kEndOfClass) + kEndOfClass.size());
  std::string text;
  for (const char byte : trim(said.substr(0, said.find("\nLINE ")))) {
    const bool is_space = byte == '\n' || byte == '\t' || byte == ' ';
    if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : byte;
  }
  if (text.ends_with('!') || text.ends_with('.')) text.pop_back();
  return abbreviate(text, kMostBytesSaid) + (text.ends_with('?') ? "" : ".");
}

std::string first_sentence(std::string_view said) {
  return sentences(said.substr(0, said.find('\n')));
}

Error in_plain_words(std::string_view said) {
  const auto is = [&](std::string_view kind) {
    return said.starts_with(fmt::format("{} Error", kind));
  };
  if (is("Permission")) {
    return {ErrorKind::denied,
            "DuckDB is not allowed to reach files, the network or extensions here. Only what is "
            "stored in this database can be read."};
  }
  if (is("Invalid Input") && has(said, "read-only mode")) return {ErrorKind::denied, kOnlyReads};
  if (is("Missing Extension") || is("Extension Autoloading") ||
      (is("Catalog") && has(said, "it exists in the"))) {
    return {ErrorKind::denied, first_sentence(said) + " Extensions are not loaded here."};
  }
  if (is("Out of Memory")) {
    return {ErrorKind::failed,
            fmt::format("The SQL needs more memory than DuckDB may use. Work on fewer rows or "
                        "smaller values, or raise {} for the server.",
                        kMemoryVariable)};
  }
  if (is("IO") && has(said, "Could not set lock")) {
    return {ErrorKind::busy,
            "The database is locked by another program. Try again when it has finished."};
  }
  if (is("IO") && has(said, "database file with version number")) {
    return {ErrorKind::failed,
            "Another version of DuckDB wrote it, in a format that this one cannot read. In that "
            "version, make a copy: ATTACH 'copy.duckdb' AS c (STORAGE_VERSION 'v1.5.0'); COPY FROM "
            "DATABASE name "
            "TO c."};
  }
  if (is("IO") || is("FATAL") || is("INTERNAL") || is("Serialization")) {
    return {ErrorKind::failed, "DuckDB failed: " + first_sentence(said)};
  }
  return {ErrorKind::invalid, "SQL error: " + sentences(said)};
}

}  // namespace

DuckdbError::DuckdbError(std::string_view said) : Error(in_plain_words(said)), said_(said) {}

bool DuckdbError::needs_reopening() const {
  // Memory that it was refused stays counted against its limit.
  return said_.starts_with("FATAL") || said_.starts_with("INTERNAL") ||
         (said_.starts_with("Out of Memory") && has(said_, "bad allocation"));
}

// The guesses run to DuckDB's system tables, and know nothing of roles.
std::string DuckdbError::cause() const { return first_sentence(said_); }

Error DuckdbError::explained(std::string_view sql, Catalog& catalog) const {
  const std::string opening = "SQL error: " + cause();
  std::string table = between(said_, "Catalog Error: Table with name ", " does not exist");
  if (!table.empty()) {
    std::erase(table, '"');
    for (const std::string& name : catalog.names()) {
      if (!ascii_lower(name).ends_with('.' + ascii_lower(table))) continue;
      return {kind(), fmt::format("{} Name it with its schema: {}.", opening, name)};
    }
    return {kind(), opening + suggest(table, catalog.names(), "tables")};
  }
  std::string column = between(said_, "Binder Error: Referenced column \"", "\" ");
  if (column.empty()) column = between(said_, "does not have a column named \"", "\"");
  const std::string advice =
      column.empty() ? "" : column_advice(column, sql, catalog, Lexis::postgres);
  return {kind(), advice.empty() ? what() : opening + advice};
}

}  // namespace rowtalk::duckdb
