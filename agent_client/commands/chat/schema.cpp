#include "schema.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "terminal/table.hpp"

namespace rowtalk::commands {
namespace {

using terminal::Line;
using terminal::Lines;
using terminal::Style;

terminal::Table table_on(terminal::Terminal& terminal, const std::vector<Line>& headings,
                         size_t max_cell_lines) {
  return {headings, {terminal.width(), max_cell_lines}, [&terminal](const Lines& lines) {
            terminal.print(lines);
          }};
}

}  // namespace

Schema fetch_schema(Session& session, const std::string& database, const std::string& table,
                    bool with_sizes) {
  Json arguments = {{"sizes", with_sizes}};
  if (!table.empty()) arguments["table"] = table;
  const auto [text, error] =
      session.toolbox()
          .call_on(database, servers::kListTables.name, arguments, session.interrupt())
          .result;
  if (error) throw Error(*error, text);
  const Json json = parse_json(text);
  Schema schema{text_member(json, "dialect")};
  for (const Json& each : member(json, "tables")) {
    Schema::Table& added = schema.tables.emplace_back(
        Schema::Table{text_member(each, "name"), text_member(each, "sql"),
                      text_member(each, "kind"), text_member(each, "size")});
    for (const Json& column : member(each, "columns")) {
      added.columns.push_back({text_member(column, "name"), text_member(column, "sql"),
                               text_member(column, "type"), text_member(column, "traits"),
                               member(column, "key") == true, text_member(column, "parent")});
    }
    for (const Json& remark : member(each, "remarks")) {
      if (remark.is_string()) added.remarks.push_back(remark.get<std::string>());
    }
  }
  return schema;
}

void show_tables(terminal::Terminal& terminal, const Schema& schema) {
  if (schema.tables.empty()) return terminal.print("There are no tables.");
  terminal::Table out = table_on(terminal, {Line("table"), Line("size"), Line("columns")}, 1);
  for (const Schema::Table& table : schema.tables) {
    std::vector<std::string> names;
    names.reserve(table.columns.size());
    for (const Schema::Column& column : table.columns) names.push_back(column.name);
    out.add({{Line(table.name)},
             {table.kind == "table" ? Line(table.size) : Line(table.kind, Style::dim)},
             {Line(join(names, ", "), Style::dim)}});
  }
  out.flush();
}

void show_columns(terminal::Terminal& terminal, const Schema& schema) {
  if (schema.tables.empty()) return terminal.print("There are no tables.");
  for (const Schema::Table& table : schema.tables) {
    if (&table != &schema.tables.front()) terminal.print("");
    const std::string about = table.kind + (table.size.empty() ? "" : ", " + table.size);
    terminal.print(
        {Line(" ").add(table.name, Style::bold | Style::cyan).add("  " + about, Style::dim)});
    terminal::Table out = table_on(terminal, {Line("column"), Line("type"), Line("constraints")},
                                   terminal::kUnlimited);
    for (const Schema::Column& column : table.columns) {
      out.add({{Line(column.name)}, {Line(column.type)}, {Line(column.traits)}});
    }
    if (!table.columns.empty()) out.flush();
    if (table.kind.empty())
      terminal.print(" Name it after /schema to see its columns.", Style::dim);
    Lines remarks;
    for (const std::string& remark : table.remarks)
      hang(remarks, {Line(remark)}, Line(" "), Line("   "), terminal.width());
    terminal.print(remarks);
  }
}

}  // namespace rowtalk::commands
