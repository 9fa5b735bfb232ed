#include "uses.hpp"

#include <cctype>
#include <map>

#include "base/text.hpp"
#include "plpgsql.hpp"

namespace rowtalk::postgres {
namespace {

using Node = ParseTree::Node;

constexpr int kMostBodies = 8;
constexpr const char* kUsePsql =
    "It is beyond what Rowtalk can preview and contain. If it is needed, run it with psql.";

/// The statements that are allowed, by the parser's names for them.
const std::map<std::string_view, SqlKind> kStatements = {{"SelectStmt", SqlKind::read},
                                                         {"ExplainStmt", SqlKind::read},
                                                         {"VariableShowStmt", SqlKind::read},
                                                         {"ReturnStmt", SqlKind::read},
                                                         {"InsertStmt", SqlKind::write},
                                                         {"UpdateStmt", SqlKind::write},
                                                         {"DeleteStmt", SqlKind::write},
                                                         {"MergeStmt", SqlKind::write},
                                                         {"CallStmt", SqlKind::write},
                                                         {"DoStmt", SqlKind::write},
                                                         {"ConstraintsSetStmt", SqlKind::write},
                                                         {"LockStmt", SqlKind::write},
                                                         {"AlterDomainStmt", SqlKind::schema},
                                                         {"AlterEnumStmt", SqlKind::schema},
                                                         {"AlterObjectSchemaStmt", SqlKind::schema},
                                                         {"AlterSeqStmt", SqlKind::schema},
                                                         {"AlterTableStmt", SqlKind::schema},
                                                         {"CommentStmt", SqlKind::schema},
                                                         {"CompositeTypeStmt", SqlKind::schema},
                                                         {"CreateDomainStmt", SqlKind::schema},
                                                         {"CreateEnumStmt", SqlKind::schema},
                                                         {"CreateFunctionStmt", SqlKind::schema},
                                                         {"CreateSchemaStmt", SqlKind::schema},
                                                         {"CreateSeqStmt", SqlKind::schema},
                                                         {"CreateStatsStmt", SqlKind::schema},
                                                         {"CreateStmt", SqlKind::schema},
                                                         {"CreateTableAsStmt", SqlKind::schema},
                                                         {"CreateTrigStmt", SqlKind::schema},
                                                         {"DropStmt", SqlKind::schema},
                                                         {"IndexStmt", SqlKind::schema},
                                                         {"RefreshMatViewStmt", SqlKind::schema},
                                                         {"RenameStmt", SqlKind::schema},
                                                         {"TruncateStmt", SqlKind::schema},
                                                         {"ViewStmt", SqlKind::schema}};

/// What may be dropped, renamed, moved or commented on, after "OBJECT_".
const std::set<std::string_view> kObjects = {
    "ATTRIBUTE",     "COLUMN",    "DOMAIN",  "DOMCONSTRAINT", "FUNCTION", "INDEX",
    "MATVIEW",       "PROCEDURE", "ROUTINE", "SCHEMA",        "SEQUENCE", "STATISTIC_EXT",
    "TABCONSTRAINT", "TABLE",     "TRIGGER", "TYPE",          "VIEW"};

/// "CreateRoleStmt" as "CREATE ROLE".
std::string words_of(std::string_view statement) {
  std::string words;
  for (const char letter : statement.substr(0, statement.size() - 4)) {
    if (std::isupper(letter) != 0 && !words.empty()) words += ' ';
    words += static_cast<char>(std::toupper(letter));
  }
  return words;
}

[[noreturn]] void refuse_statement(std::string_view type) {
  if (type == "TransactionStmt") {
    throw Refusal("Transaction control", "Each call is one transaction, all or nothing.");
  }
  if (type == "VariableSetStmt") {
    throw Refusal("SET or RESET",
                  "Roles and settings cannot be changed. Name tables with their schemas, and use "
                  "AT TIME ZONE.");
  }
  if (type == "CopyStmt")
    throw Refusal("COPY", "It reaches outside the database. Use SELECT or INSERT.");
  throw Refusal(type == "VacuumStmt" ? "VACUUM or ANALYZE" : words_of(type), kUsePsql);
}

std::string last_name(const Node& list) {
  const std::vector<Node> parts = list.children();
  return parts.empty() ? "" : std::string(parts.back()["String"]["sval"].text());
}

void add_body(Uses& uses, std::string_view language, const std::string& body, int depth) {
  if (depth >= kMostBodies) throw Refusal("Code nested this deep", "It cannot be checked.");
  if (language == "plpgsql") return add_plpgsql_uses(uses, body, depth + 1);
  if (language != "sql") {
    throw Refusal(fmt::format("Code in the language {}", language),
                  "Only SQL and PL/pgSQL can be checked for what they reach.");
  }
  const ParseTree tree(body);
  for (const Node& statement : tree.statements()) add_uses(uses, statement, depth + 1);
}

/// Of a CREATE FUNCTION or a DO. One that exists already may have settings of its own.
void add_routine(Uses& uses, const Node& routine, bool is_new, int depth) {
  const bool is_block = routine.key() == "DoStmt";
  std::string_view language = is_block ? "plpgsql" : "sql";
  std::vector<std::string> bodies;
  for (const Node& item : routine[is_block ? "args" : "options"].children()) {
    const std::string_view option = item["DefElem"]["defname"].text();
    const Node value = item["DefElem"]["arg"];
    if (option == "language") language = value["String"]["sval"].text();
    if (option == "as") {
      bodies.push_back(is_block ? std::string(value["String"]["sval"].text())
                                : last_name(value["List"]["items"]));
    }
    const std::string setting = ascii_lower(value["VariableSetStmt"]["name"].text());
    const bool is_harmless =
        is_new ? setting == "search_path" : setting != "standard_conforming_strings";
    if (option == "set" && !is_harmless) refuse_statement("VariableSetStmt");
    if (option == "support") throw Refusal("A support function", kUsePsql);
  }
  for (const std::string& body : bodies) add_body(uses, language, body, depth);
  for (const char* part : {"parameters", "sql_body"}) {
    if (routine[part]) add_uses(uses, routine[part], depth);
  }
}

void add_fields(Uses& uses, const Node& list, size_t first) {
  const std::vector<Node> parts = list.children();
  for (size_t i = first; i < parts.size(); ++i) {
    if (const Node name = parts[i]["String"]["sval"]) uses.fields.emplace(name.text());
  }
}

void check_property(const Node& node) {
  const std::string_view key = node.key();
  const std::string_view text = node.text();
  if (text.starts_with("OBJECT_") && key != "relationType" &&
      (key.ends_with("Type") || key == "objtype") && !kObjects.contains(text.substr(7))) {
    throw Refusal(fmt::format("A change to an object of the kind {}", text.substr(7)), kUsePsql);
  }
  if ((key == "relpersistence" && text == "t") ||
      ((key == "schemaname" || key == "newschema") && text.starts_with("pg_temp"))) {
    throw Refusal("A temporary table or view",
                  "It would outlast the call. Use WITH, or an ordinary table.");
  }
  if (key == "subtype" && (text == "AT_ChangeOwner" || text.ends_with("GenericOptions"))) {
    throw Refusal("A change of owner or of foreign options", kUsePsql);
  }
}

/// Returns whether to look within `node` too.
bool add_statement(Uses& uses, const Node& node, int depth) {
  const std::string_view type = node.key();
  const auto allowed = kStatements.find(type);
  if (allowed == kStatements.end()) refuse_statement(type);
  uses.raise(allowed->second);
  if (type == "CreateFunctionStmt" || type == "DoStmt") {
    add_routine(uses, node, true, depth);
    return false;
  }
  if (type == "DropStmt") {  // To be rid of what is refused must stay possible.
    check_property(node["removeType"]);
    return false;
  }
  if (node["authrole"]) throw Refusal("AUTHORIZATION", kUsePsql);
  if (const Node name = node["relation"]["relname"]) uses.targets.emplace(name.text());
  if (type == "TruncateStmt") {
    for (const Node& table : node["relations"].children())
      uses.targets.emplace(table["RangeVar"]["relname"].text());
  }
  return true;
}

}  // namespace

Refusal::Refusal(const std::string& what_is_refused, const std::string& reason)
    : Error(ErrorKind::denied, fmt::format("{} is not allowed. {}", what_is_refused, reason)),
      thing(what_is_refused),
      why(reason) {}

void add_uses(Uses& uses, const Node& node, int depth) {
  for (size_t place = node.place(); place < node.end();) {
    const Node each = node.at(place++);
    const std::string_view key = each.key();
    if (key.empty()) continue;
    if (key.ends_with("Stmt") && std::isupper(key[0]) != 0) {
      if (!add_statement(uses, each, depth)) place = each.end();
    } else if (key == "relname") {
      uses.relations.emplace(each.text());
    } else if (key == "funcname" || key == "objname") {
      uses.functions.insert(last_name(each));
    } else if (key == "ColumnRef") {
      add_fields(uses, each["fields"], 1);
    } else if (key == "indirection") {
      add_fields(uses, each, 0);
    } else if (key == "intoClause") {
      uses.raise(SqlKind::schema);
    } else if (key == "lockingClause") {
      uses.raise(SqlKind::write);
    } else {
      check_property(each);
    }
  }
}

Uses uses_of_function(const std::string& definition) {
  Uses uses;
  const ParseTree tree(definition);
  for (const Node& statement : tree.statements()) {
    add_routine(uses, statement["stmt"]["CreateFunctionStmt"], false, 0);
  }
  return uses;
}

}  // namespace rowtalk::postgres
