#include "to_sql.hpp"

#include "agent/sql_writer.hpp"
#include "base/json.hpp"
#include "chosen_model.hpp"
#include "report.hpp"

namespace rowtalk::commands {

Status to_sql(Session& session) {
  const CommandLine& line = session.line();
  ChosenModel model(session);
  const std::vector<std::string> databases = session.chosen_databases();
  if (databases.size() > 1) {
    session.terminal().note(
        fmt::format("This is for {}, the first database. Pick another with --database.",
                    databases.front()),
        terminal::Style::dim);
  }
  const auto [sql, problem, attempts, errors] =
      agent::write_sql(model.get(), session.toolbox(), databases.front(), line.request,
                       line.attempts, session.interrupt());
  if (line.json) {
    Json json = {
        {"sql", sql.empty() ? Json() : Json(sql)}, {"attempts", attempts}, {"errors", errors}};
    if (!problem.empty()) json["error"] = problem;
    session.terminal().print(dump(json));
  } else if (problem.empty()) {
    session.terminal().print_exact(sql);
  }
  if (problem.empty()) return Status::done;
  report_problem(session.terminal(), problem);
  return Status::failed;
}

}  // namespace rowtalk::commands
