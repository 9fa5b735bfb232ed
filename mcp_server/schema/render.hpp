#pragma once

#include <map>
#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "profile.hpp"

namespace rowtalk {

/// A stored text in quotes and on one line, so that it cannot pass for anything else.
std::string literal(std::string_view text);

/// Text from a definition or the config file, with its lines joined.
std::string one_line(std::string_view text);

/// What follows a column's type, such as " NOT NULL DEFAULT 0".
std::string traits_of(const Engine& engine, const Table& table, const Column& column);

/// What cannot be said on one column.
std::vector<std::string> constraints_of(const Engine& engine, const Table& table);

/// What is known of a table beyond its definition. The maps are by column; "" is the table itself.
struct Annotations {
  const Profile* profile = nullptr;
  std::map<std::string, std::string> notes;
  std::map<std::string, std::string> joins;  ///< What a column seems to refer to.
};

/// One table or view as compact text for a model, ending in a line end.
std::string render(const Engine& engine, const Table& table, const Annotations& annotations);

/// Starts each line of `render_ddl` that gives a join condition.
inline constexpr std::string_view kJoinLinePrefix = "-- JOIN ON ";

/// As `render`, in the form that small models know best: a CREATE statement, and then comment
/// lines that each name their table. Omits what changes with every write, such as counts.
std::string render_ddl(const Engine& engine, const Table& table, const Annotations& annotations);

/// One line, such as `Function: tax(amount numeric) RETURNS numeric`.
std::string render(const Definition& definition);

}  // namespace rowtalk
