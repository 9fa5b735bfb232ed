#include "commands/command_line.hpp"

#include <CLI/CLI.hpp>

#include "base/address.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "host_config.hpp"
#include "options/database_option.hpp"

namespace rowtalk::commands {
namespace {

constexpr const char* kFooter = R"(Examples:
  rowtalk shop.db                                  chat about a database
  rowtalk ask --demo "Who paid the most?"          one request
  rowtalk to-sql --db shop.db "Sales by month"     checked SQL, which is not run
  rowtalk query --db shop.db "SELECT * FROM orders" -o orders.csv
  rowtalk call --db shop.db query '{"sql":"SELECT count(*) FROM orders"}'
  rowtalk undo --db shop.db

The model is set by ROWTALK_MODEL, OPENAI_API_KEY and OPENAI_BASE_URL, and the database by
DATABASE_PATH, in the environment or in .env. With no model set, a local one is offered.
Exit status: 0 done, 1 failed, 2 bad usage or settings, 3 a change was not approved.)";

/// Help shows the words as a|b|c, which is also how the shells' completion finds them.
void add_choice(CLI::Option* option, const std::vector<std::string>& words) {
  option->type_name(join(words, "|"))
      ->transform(CLI::IsMember(words, CLI::ignore_case).description(""));
}

void add_commands(CLI::App& app, CommandLine& line) {
  const auto add = [&](Command command, const char* name, const char* help) {
    return app.add_subcommand(name, help)
        ->group("Commands (with none, a chat starts)")
        ->footer("The options in rowtalk --help apply too, before or after the command.")
        ->callback([&line, command] { line.command = command; });
  };
  const auto add_request = [&](CLI::App* command, const char* name) {
    command->add_option(name, line.request, "In plain words")
        ->required()
        ->type_name("")
        ->check([](const std::string& text) { return trim(text).empty() ? "it is empty" : ""; });
  };

  const auto with_database = [&](CLI::App* command, const char* help) {
    command->add_option("--database", line.database, help)->type_name("NAME");
    return command;
  };

  CLI::App* ask = add(Command::ask, "ask", "Carry out one request and print the answer");
  add_request(ask, "REQUEST");
  ask->add_flag("--json", line.json, "Print the answer, the steps and the usage as JSON");

  CLI::App* to_sql =
      add(Command::to_sql, "to-sql", "Print checked SQL for a question; run nothing");
  add_request(with_database(to_sql, "Which of several databases [the first]"), "QUESTION");
  to_sql->add_option("--attempts", line.attempts, "Most tries at SQL that passes the check")
      ->type_name("N")
      ->capture_default_str()
      ->check(between(1, 100));
  to_sql->add_flag("--json", line.json, "Print the SQL, the attempts and their errors as JSON");

  add(Command::conversations, "conversations", "List or delete saved conversations")
      ->add_option("--delete", line.to_delete, "Their ids, or all")
      ->type_name("ID");

  add(Command::doctor, "doctor", "Check the settings, the servers, the databases and the model");

  CLI::App* query = add(Command::query, "query", "Print or export the whole result of a query");
  with_database(query, "Which of several databases [the first]")
      ->add_option("SQL", line.request, "One statement that only reads, or - to take it from stdin")
      ->required()
      ->type_name("");
  query->add_option("--params", line.params, "An array of values for its ? marks")
      ->type_name("JSON");
  add_choice(query->add_option("--format", line.format,
                               "How to write the rows [as the file's name says, else table]"),
             {"table", "csv", "json", "markdown"});
  query->add_option("-o,--output", line.output, "Write a file, whole or not at all")
      ->type_name("FILE");
  query->add_flag("--force", line.force, "Replace that file without asking");
  query->add_flag("--keep-formulas", line.keep_formulas,
                  "In CSV, leave text that a spreadsheet would run as it is");

  add(Command::tools, "tools", "List the server's tools; with --verbose, their schemas too")
      ->add_flag("--json", line.json, "Print them as the server defines them");

  CLI::App* call = add(Command::call, "call", "Call one tool and print its result");
  call->add_option("TOOL", line.tool, "As listed by rowtalk tools")->required()->type_name("");
  call->add_option("JSON", line.arguments, "Its arguments, or - to read them from stdin")
      ->type_name("");
  call->add_flag("--json", line.json, "Print the result or the error as one JSON object");

  with_database(add(Command::changes, "changes", "Show the history of changes"),
                "Which of several databases [all]")
      ->add_option("--limit", line.limit, "Most changes to show")
      ->type_name("N")
      ->capture_default_str()
      ->check(between(1, 1e6));

  with_database(add(Command::undo, "undo", "Undo a change"), "Which of several databases")
      ->add_option("N", line.change, "Its number [the newest that is neither undone nor an undo]")
      ->type_name("")
      ->check(between(1, 1e15));

  add_choice(
      add(Command::host_config, "host-config", "Print the entry that gives an MCP host the server")
          ->add_option("HOST", line.host, "The host")
          ->required(),
      host_names());

  // A database's URL in the wrong place is quoted in the complaint.
  for (const auto& [command, word] :
       {std::pair("call", "TOOL"), {"undo", "N"}, {"host-config", "HOST"}}) {
    app.get_subcommand(command)->get_option(word)->transform(without_password);
  }
}

/// In place of CLI11's message, which does not help with the usual cause: missing quotes.
void refuse(std::vector<std::string> extras) {
  for (std::string& word : extras) {
    if (word.starts_with('-')) {
      throw CLI::ValidationError("There is no option " + word.substr(0, word.find('=')));
    }
    DatabaseOption database = DatabaseOption::parse(word);
    database.address = without_password(database.address);
    word = database.text();
  }
  if (extras.empty()) return;
  throw CLI::ValidationError(
      "Did not expect \"" + join(extras, " ") +
      "\". Put a request in quotes after ask or to-sql, and with a command give the "
      "database by --db");
}

/// A request or a mistyped command, standing where the database goes, is not to be created as one.
void refuse_if_no_file_name(const std::string& word, CLI::App& app) {
  if (word.find_first_of("./") != std::string::npos) return;
  if (word.find(' ') != std::string::npos) refuse({word});
  for (const CLI::App* command : app.get_subcommands({})) {
    if (edit_distance(word, command->get_name()) > 1) continue;
    throw CLI::ValidationError("There is no command or file \"" + word +
                               "\". The nearest command is " + command->get_name());
  }
}

void add_other_server_options(CLI::App& app, CommandLine& line) {
  app.add_option("--server", line.remote,
                 "Use a remote Rowtalk server, with the token in ROWTALK_TOKEN")
      ->type_name("URL")
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  app.add_option("--mcp-config", line.mcp_configs, "Add the MCP servers in this mcpServers JSON")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_flag("--allow-http", line.allow_http,
               "Let MCP servers' credentials go to other computers unencrypted");
}

void add_code_options(CLI::App& app, CommandLine& line) {
  app.add_flag("--code", line.code,
               "Have the model act by writing Python, which runs in a sandbox");
  app.add_flag("--python", line.python, "Give the model that Python as a tool, beside the others");
  app.add_option("--allow-import", line.imports, "Let that Python import a package; repeatable")
      ->type_name("MODULE")
      ->delimiter(',')
      ->allow_extra_args(false);
}

/// An option that would be ignored could leave someone sure of a limit that does not hold.
void refuse_what_a_remote_server_decides(const CommandLine& line) {
  std::vector<std::string> options = {"DATABASE", "--db",      "--config", "--create",
                                      "--demo",   "--scratch", "--role",   "--max-rows"};
  if (line.mcp_configs.empty()) options.emplace_back("--max-bytes");
  if (line.command == Command::host_config)
    options.insert(options.end(), {"--confirm-above", "--yes", "--timeout"});
  for (const std::string& option : options) {
    if (!line.given.contains(option)) continue;
    throw CLI::ValidationError(option +
                               " cannot be used with --server, since that server decides it");
  }
}

}  // namespace

std::optional<int> parse(int argc, const char* const* argv, CommandLine& line) {
  line.program = argc > 0 ? argv[0] : "";
  CLI::App app("Rowtalk: the database agent you can let write.", "rowtalk");
  app.fallthrough()->require_subcommand(0, 1)->footer(kFooter);
  std::string database;
  app.add_option("DATABASE", database, "The file or postgresql:// URL to chat about")
      ->type_name("");
  app.add_option("--model", line.model.model,
                 "The model or Azure deployment. A prefix picks a provider: ollama/, groq/, hf/, "
                 "anthropic/, gemini/, openrouter/, azure/, or local/ to run it here")
      ->type_name("NAME");
  app.add_option("--base-url", line.model.base_url, "The address of an OpenAI-compatible API")
      ->type_name("URL");
  app.add_option("--model-api", line.model.api,
                 "Which of OpenAI's APIs [chat, unless the model objects]")
      ->type_name("chat|responses");
  app.add_option("--model-profile", line.model.profile,
                 "A short prompt with a grammar, or all tools [by the model's size]")
      ->type_name("small|full");
  app.add_option("--model-header", line.model.headers, "A header for each request; repeatable")
      ->type_name("'NAME: VALUE'")
      ->allow_extra_args(false);
  app.add_option("--model-body", line.model.body, "Fields for each request, as an object")
      ->type_name("JSON");
  app.add_flag("--download", line.download, "Download a local model without asking");
  app.add_option("--max-steps", line.max_steps, "Most calls to the model for one request")
      ->type_name("N")
      ->capture_default_str()
      ->check(between(1, 1e6));
  add_code_options(app, line);
  app.add_flag("-c,--continue", line.continues,
               "Go on with the newest conversation about this database");
  app.add_option("--resume", line.resume, "Go on with this conversation")->type_name("ID");
  app.add_flag("--no-save", line.no_save, "Do not save the conversation");
  add_server_options(app, line.server);
  add_other_server_options(app, line);
  add_commands(app, line);

  app.allow_extras()->callback([&] {
    std::vector<std::string> extras = app.remaining();
    std::erase(extras, "--");
    if (line.command != Command::chat && !database.empty()) extras.insert(extras.begin(), database);
    if (std::error_code absent;
        extras.empty() && !database.empty() && !std::filesystem::exists(database, absent)) {
      refuse_if_no_file_name(database, app);
    }
    refuse(extras);
    for (const CLI::Option* option : app.get_options()) {
      if (option->count() > 0) line.given.insert(option->get_name());
    }
    if (line.continues && !line.resume.empty()) {
      throw CLI::ValidationError("Give --continue or --resume, not both");
    }
    if (!line.imports.empty() && !line.code && !line.python) {
      throw CLI::ValidationError("--allow-import needs --code or --python");
    }
    if (!line.remote.empty()) refuse_what_a_remote_server_decides(line);
    // Named, so that a file with "=" in its own name is not split there.
    auto& databases = line.server.databases;
    if (!database.empty()) databases.insert(databases.begin(), "main=" + database);
  });
  return parse_command_line(app, argc, argv);
}

}  // namespace rowtalk::commands
