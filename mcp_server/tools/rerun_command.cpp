#include "rerun_command.hpp"

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "tools/database.hpp"

namespace rowtalk {
namespace {

namespace fs = std::filesystem;

/// Saves the arguments of a refused call, and clears out those that have lain a week.
fs::path keep_for_the_person(std::string_view arguments, const fs::path& state_folder) {
  const fs::path folder = state_folder / "calls";
  make_private_folder(folder);
  const auto stale = fs::file_time_type::clock::now() - std::chrono::weeks(1);
  std::error_code ignored;
  for (const fs::directory_entry& old : fs::directory_iterator(folder, ignored)) {
    if (old.last_write_time(ignored) < stale) fs::remove(old, ignored);
  }
  fs::path file = folder / (random_token(12) + ".json");
  write_private_file(file, arguments);
  return file;
}

}  // namespace

std::string rerun_command(const mcp::Call& call, const ToolContext& context) {
  std::string arguments = dump(call.arguments);
  if (printable(arguments) != arguments) arguments = call.arguments.dump(-1, ' ', true);
  std::string command = "rowtalk call " + call.tool + ' ';
  std::string input;
  if (arguments.size() <= context.limits.bytes / 2) {
    command += shell_quote(arguments);
  } else {  // Too long to pass through a model, or for one argument of a command.
    const std::string file = keep_for_the_person(arguments, context.database.source().state_folder);
    command += '-';
    input = " < " + shell_quote(file);
  }
  for (const std::string& word : context.database.settings().rerun_options) {
    command += ' ' + shell_quote(word);
    if (word == "--server" && !input.empty())
      input += " # That file is on the machine of the server.";
  }
  return command + input;
}

}  // namespace rowtalk
