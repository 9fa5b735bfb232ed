#include "commands/commands.hpp"

#include <algorithm>
#include <csignal>

#include "ask.hpp"
#include "base/log.hpp"
#include "chat/chat.hpp"
#include "doctor.hpp"
#include "export.hpp"
#include "history.hpp"
#include "host_config.hpp"
#include "report.hpp"
#include "saved_conversation.hpp"
#include "to_sql.hpp"
#include "tools.hpp"

namespace rowtalk::commands {
namespace {

Status dispatch(Session& session) {
  switch (session.line().command) {
    case Command::chat:
      return chat(session);
    case Command::ask:
      return ask(session);
    case Command::to_sql:
      return to_sql(session);
    case Command::host_config:
      return host_config(session);
    case Command::conversations:
      return manage_conversations(session);
    case Command::doctor:
      return doctor(session);
    case Command::query:
      return query(session);
    case Command::tools:
      return list_tools(session);
    case Command::call:
      return call_tool(session);
    case Command::changes:
      return list_changes(session);
    case Command::undo:
      return undo(session);
  }
  return Status::bad_usage;
}

}  // namespace

int run(const CommandLine& line) {
  std::signal(SIGPIPE, SIG_IGN);  // A server that dies must not take us with it.
  log::start("rowtalk", line.server.verbose);
  terminal::Terminal terminal;
  if (line.server.verbose) terminal.stop_animating();  // The log goes straight to stderr.
  Status status = Status::failed;
  try {
    Session session(line, terminal);
    status = dispatch(session);
  } catch (const Error& error) {
    report_problem(terminal, error.what());
    if (error.kind() == ErrorKind::invalid) status = Status::bad_usage;
  } catch (const std::exception& error) {
    report_problem(terminal, fmt::format("Unexpected failure: {}.", error.what()));
  }
  terminal.end_line();
  if (terminal.output_failed()) {
    report_problem(terminal, "Not all of the output could be written. Check where it goes.");
    status = std::max(status, Status::failed);
  }
  return static_cast<int>(status);
}

}  // namespace rowtalk::commands
