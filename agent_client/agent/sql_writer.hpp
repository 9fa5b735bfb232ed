#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"
#include "servers/toolbox.hpp"

namespace rowtalk::agent {

/// All that came of asking for SQL. Exactly one of `sql` and `problem` is set.
struct WrittenSql {
  std::string sql;  ///< As the server checked and formatted it.
  std::string problem;
  int attempts = 0;
  std::vector<std::string> errors;  ///< What was wrong with each attempt that failed.
};

/// Has the model write SQL for `question` on `database`, and correct it until the server's
/// `check_sql` passes it or `max_attempts` are used. Nothing is run. A model that says that it
/// cannot is not pressed.
WrittenSql write_sql(model::Model& model, servers::Toolbox& toolbox, const std::string& database,
                     const std::string& question, int max_attempts,
                     const Cancellation& cancellation);

}  // namespace rowtalk::agent
