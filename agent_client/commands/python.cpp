#include "python.hpp"

#include "base/text.hpp"
#include "settings/database_settings.hpp"
#include "settings/python_settings.hpp"

namespace rowtalk::commands {

std::optional<agent::PythonUse> python_for(Session& session) {
  const CommandLine& line = session.line();
  if (!line.code && !line.python) return std::nullopt;
  sandbox::Interpreter::Settings interpreter{
      .python = settings::find_python(session.variables(), session.interrupt()),
      .timeout = Seconds(line.server.timeout),
      .max_bytes = session.toolbox().max_bytes()};
  for (const std::string& module : line.imports) {
    if (!trim(module).empty()) interpreter.imports.emplace_back(trim(module));
  }
  // Only now that the server has started, and so has said what is wrong with its options.
  interpreter.secrets = settings::server_files(line.server, session.variables());
  interpreter.secrets.insert(interpreter.secrets.end(), line.mcp_configs.begin(),
                             line.mcp_configs.end());
  interpreter.secrets.emplace_back(".env");
  return agent::PythonUse{std::move(interpreter), line.code};
}

}  // namespace rowtalk::commands
