#include "view_sources.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::duckdb {
namespace {

void add_scan(const Json& scan, ViewSources& sources) {
  const std::string& function = text_member(scan, "name");
  if (function != "seq_scan") {
    // Others tell of the catalog, or of the least and greatest values in storage.
    sources.is_opaque |=
        !has_name({"generate_series", "json_each", "json_tree", "range", "unnest"}, function);
    return;
  }
  const Json& table = scan.at("function_data");
  const Json& names = scan.at("names");
  auto& columns =
      sources.columns[Schema::name_for(text_member(table, "schema"), text_member(table, "table"))];
  for (const Json& column : scan.at("column_indexes")) {
    const auto index = column.at("index").get<uint64_t>();
    if (index < names.size())
      columns.push_back(names[index].get<std::string>());  // Else the row id.
  }
}

void add_scans(const Json& plan, ViewSources& sources) {
  const std::string& type = text_member(plan, "type");
  if (type == "LOGICAL_GET") add_scan(plan, sources);
  for (const Json& child : plan.at("children")) add_scans(child, sources);
}

void add_named_views(const Table& view, Schema& schema, Connection& connection,
                     ViewSources& sources) {
  struct Definition {
    std::string sql;
    const Table* view = nullptr;
  };
  std::multimap<std::string, Definition> unnamed;
  for (const std::string& name : schema.names()) {
    const Table* other = schema.find(name);
    if (other->kind != Table::Kind::view || other == &view) continue;
    const Schema::Source& source = schema.source_of(*other);
    unnamed.emplace(ascii_lower(source.name), Definition{source.sql, other});
  }
  for (const auto& [name, sql] : schema.macros(connection)) unnamed.emplace(name, Definition{sql});
  std::vector<std::string> waiting = names_in(schema.source_of(view).sql, Lexis::postgres);
  while (!waiting.empty()) {
    // These leave no scan in the plan, or take a name as a text that could be made of parts.
    sources.is_opaque |= has_name({"describe", "query", "query_table", "show"}, waiting.back());
    const auto named = unnamed.extract(waiting.back());
    if (named.empty()) {
      waiting.pop_back();
      continue;
    }
    if (const Table* other = named.mapped().view)
      sources.columns[other->name] = other->column_names();
    std::ranges::move(names_in(named.mapped().sql, Lexis::postgres), std::back_inserter(waiting));
  }
}

}  // namespace

ViewSources sources_of(const Table& view, Schema& schema, Connection& connection) {
  const Rows rows = connection.query("SELECT json_serialize_plan(?::VARCHAR)",
                                     {Value::of_text("FROM " + view.qualified_name)});
  const Json result = Json::parse(rows[0][0].bytes, nullptr, false);
  if (!result.contains("plans")) return {.is_opaque = true};
  ViewSources sources;
  add_scans(result["plans"].at(0), sources);
  add_named_views(view, schema, connection, sources);
  return sources;
}

}  // namespace rowtalk::duckdb
