#include "script.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engines/sql_checks.hpp"
#include "parameters.hpp"

namespace rowtalk::postgres {
namespace {

using Node = ParseTree::Node;

/// A plain BEGIN or COMMIT, with no option that would be lost with it.
bool is_plain(const Node& statement, std::initializer_list<std::string_view> kinds) {
  const Node control = statement["stmt"]["TransactionStmt"];
  return std::ranges::count(kinds, control["kind"].text()) > 0 && !control["options"] &&
         !control["chain"];
}

/// The `$1` in the body of a function is its own argument.
size_t highest_param(const Node& node) {
  size_t highest = 0;
  if (node.key() == "CreateFunctionStmt") return highest;
  for (size_t place = node.place(); place < node.end(); ++place) {
    if (node.at(place).key() == "ParamRef")
      highest = std::max(highest, node.at(place)["number"].number());
  }
  return highest;
}

Command command_of(const Node& statement, std::string_view sql) {
  const Node node = statement.at(statement["stmt"].place() + 1);
  const size_t length = statement["stmt_len"].number();
  sql = sql.substr(statement["stmt_location"].number(), length == 0 ? sql.size() : length);
  Command command{std::string(sql), std::string(node.key())};
  add_uses(command.uses, node);
  command.params = highest_param(node);
  if (has_name({"InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt"}, command.type)) {
    const Node relation = node["relation"];
    command.target = {std::string(relation["schemaname"].text()),
                      std::string(relation["relname"].text()),
                      std::string(relation["alias"]["aliasname"].text())};
  }
  command.has_returning = static_cast<bool>(node["returningList"]);
  command.takes_limit = command.type == "SelectStmt" && !node["limitCount"];
  command.only_plans = command.type == "ExplainStmt" &&
                       std::ranges::none_of(node["options"].children(), [](const Node& option) {
                         return option["DefElem"]["defname"].text() == "analyze";
                       });
  return command;
}

}  // namespace

void follow_new_views(std::vector<Command>& commands) {
  Uses::Names written;
  for (const Command& command : commands) {
    if (command.uses.kind == SqlKind::write || command.type == "CreateFunctionStmt" ||
        command.type == "DoStmt") {
      written.insert(command.uses.targets.begin(), command.uses.targets.end());
    }
  }
  if (written.empty()) return;
  for (Command& command : commands) {
    if (command.uses.kind != SqlKind::schema || command.type == "CreateTableAsStmt") continue;
    command.uses.targets.insert(command.uses.relations.begin(), command.uses.relations.end());
  }
}

std::vector<Command> parse_script(std::string_view sql) {
  refuse_nul_or_excess(sql, Lexis::postgres);
  const std::string numbered = number_marks(without_bom(sql));
  const ParseTree tree(numbered);
  const std::vector<Node> all = tree.statements();
  std::span<const Node> statements = all;
  if (all.size() > 2 && is_plain(all.front(), {"TRANS_STMT_BEGIN", "TRANS_STMT_START"}) &&
      is_plain(all.back(), {"TRANS_STMT_COMMIT"})) {
    statements = statements.subspan(1, all.size() - 2);
  }
  if (statements.empty()) refuse_empty_sql();
  std::vector<Command> commands;
  for (const Node& statement : statements) commands.push_back(command_of(statement, numbered));
  follow_new_views(commands);
  return commands;
}

void check_params(std::span<const Command> commands, size_t given) {
  const size_t wanted = std::ranges::max_element(commands, {}, &Command::params)->params;
  if (commands.size() > 1 && given + wanted > 0) refuse_params_for_script();
  check_param_count(wanted, given);
}

}  // namespace rowtalk::postgres
