#include "greeting.hpp"

#include "base/address.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "options/database_option.hpp"
#include "settings/database_settings.hpp"
#include "suggestions.hpp"

namespace rowtalk::commands {
namespace {

using terminal::Line;
using terminal::Lines;
using terminal::Style;

std::string name_of_database(Session& session) {
  const CommandLine& line = session.line();
  const ServerOptions& options = line.server;
  if (!line.remote.empty()) return line.remote;
  if (options.demo) return "the demo";
  if (!options.scratch.empty()) return "a throw-away one from " + options.scratch;
  if (!options.databases.empty())
    return without_password(DatabaseOption::parse(options.databases[0]).address);
  const auto path = session.variables().find({settings::kDatabasePath});
  return options.config.empty() && path ? without_password(path->value)
                                        : "as set in " + options.config;
}

std::string approval_in(const ServerOptions& options) {
  if (options.yes) return "changes are approved in advance";
  if (options.confirm_above == 0) return "you approve each change";
  return "you approve changes to over " + count_of(options.confirm_above, "row");
}

}  // namespace

void greet(Session& session, const std::string& database, const std::string& model) {
  const CommandLine& line = session.line();
  const servers::Toolbox& toolbox = session.toolbox();
  const size_t width = session.terminal().note_width();
  Lines out{Line("Rowtalk", Style::bold).add(fmt::format(" {}", kVersion), Style::dim)};
  const auto row = [&](std::string_view label, const std::string& name, const Line& remark = {}) {
    hang(out, {Line(name).add(remark.empty() ? "" : " · ", Style::dim).add(remark)},
         Line(fmt::format("  {:<10}", label), Style::dim), width);
  };

  Schema schema;
  Line about;
  try {
    schema = fetch_schema(session, database);
    about = Line(schema.dialect + " · " + count_of(std::ssize(schema.tables), "table"), Style::dim);
  } catch (const Error& error) {
    about = Line(error.what(), Style::yellow);
  }
  row("Database", database.empty() ? name_of_database(session) : database, about);
  std::vector<std::string> others = toolbox.databases();
  std::erase(others, database);
  if (!others.empty()) row("Others", join(others, ", "), Line("/use switches", Style::dim));
  const bool writes = toolbox.offers("undo_change");
  row("Role", line.remote.empty() ? line.server.role : "that of your token",
      Line(writes ? approval_in(line.server) : "only reads",
           writes && line.server.yes ? Style::yellow : Style::dim));
  if (model.empty()) {
    row("Model", "none",
        Line("ask a question to be offered one that runs on this computer", Style::dim));
  } else {
    row("Model", model);
  }
  if (line.code || line.python) {
    row("Python", line.code ? "code mode" : "as a tool", Line("in a sandbox", Style::dim));
  }
  if (const auto servers = toolbox.others().names(); !servers.empty())
    row("Servers", join(servers, ", "));

  const auto ideas = model.empty() ? commands_for(schema) : questions_about(schema);
  if (!ideas.empty()) out.insert(out.end(), {Line(), Line("Try:", Style::dim)});
  for (const std::string& idea : ideas) hang(out, {Line(idea)}, Line("  "), width);
  out.emplace_back();
  hang(
      out,
      {Line("/help lists the commands. Tab completes, Ctrl-C cancels, Ctrl-D leaves.", Style::dim)},
      Line(), width);
  session.terminal().note(out);
}

}  // namespace rowtalk::commands
