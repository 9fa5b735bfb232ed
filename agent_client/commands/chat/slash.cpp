#include "slash.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "../export.hpp"
#include "../history.hpp"
#include "../output_file.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "charts/drawing.hpp"
#include "charts/svg.hpp"
#include "completion.hpp"
#include "slash_syntax.hpp"

namespace rowtalk::commands {
namespace {

using terminal::Line;
using terminal::Lines;
using terminal::Style;
using Words = std::vector<std::string>;

struct SlashCommand {
  std::string_view name;
  std::string_view usage;
  std::string_view help;
  Status (*run)(Shell& shell, std::string_view rest);
  Words (*choices)(Shell& shell) = nullptr;  ///< For Tab.
};

/// A file's name as a shell would take it.
std::string path_of(Shell& shell, const std::string& name) {
  const auto home = shell.session().variables().find({"HOME"}, settings::Source::environment);
  return home && name.starts_with("~/") ? home->value + name.substr(1) : name;
}

Words database_names(Shell& shell) {
  Words names = shell.session().toolbox().databases();
  std::erase(names, "");
  return names;
}

Words table_names(Shell& shell) {
  Words names;
  for (const Schema::Table& table : shell.schema().tables) names.push_back(table.name);
  return names;
}

std::string database_named(Shell& shell, const std::string& name) {
  const Words names = database_names(shell);
  for (const std::string& each : names) {
    if (equal_ignoring_ascii_case(each, name)) return each;
  }
  if (names.empty())
    fail(ErrorKind::invalid, "Did not expect \"{}\": there is only one database.", name);
  fail(ErrorKind::invalid, "There is no database \"{}\".{}", name,
       suggest(name, names, "databases"));
}

/// The arguments `[N] [DATABASE]`.
struct Pick {
  Pick(Shell& shell, std::string_view rest) : databases(shell.session().toolbox().databases()) {
    for (const std::string& word : words_in(rest)) {
      if (word.find_first_of("-0123456789") != 0) {
        databases = {database_named(shell, word)};
        continue;
      }
      const bool is_second = number != 0;
      const char* end = word.data() + word.size();
      if (std::from_chars(word.data(), end, number).ptr != end || number < 1 || is_second) {
        fail(ErrorKind::invalid, "Did not expect \"{}\". Give one whole number above 0.", word);
      }
    }
  }

  int64_t number = 0;
  Words databases;
};

Status help(Shell& shell, std::string_view rest);

Status tables(Shell& shell, std::string_view rest) {
  shell.session().terminal().set_activity("Counting");
  Schema schema = fetch_schema(shell.session(), shell.database(), "", true);
  const std::string part = fold_case(unquoted(rest));
  const size_t hidden = std::erase_if(schema.tables, [&](const Schema::Table& table) {
    return fold_case(table.name).find(part) == std::string::npos;
  });
  if (hidden > 0 && schema.tables.empty())
    fail(ErrorKind::invalid, "No table has \"{}\" in its name.", part);
  show_tables(shell.session().terminal(), schema);
  return Status::done;
}

Status schema(Shell& shell, std::string_view rest) {
  shell.session().terminal().set_activity("Reading");
  if (rest.ends_with(';')) rest.remove_suffix(1);
  show_columns(shell.session().terminal(),
               fetch_schema(shell.session(), shell.database(), unquoted(rest), true));
  return Status::done;
}

Status sql(Shell& shell, std::string_view rest) {
  if (rest.empty())
    fail(ErrorKind::invalid, "Give the SQL after the command, as in /sql SELECT 1.");
  return shell.run_sql(rest);
}

Status all_rows(Shell& shell, std::string_view /*rest*/) {
  shell.session().terminal().set_activity("Running");
  export_rows(shell.session(), {shell.last_read()});
  return Status::done;
}

Status chart(Shell& shell, std::string_view rest) {
  terminal::Terminal& terminal = shell.session().terminal();
  Read& read = shell.last_read();
  charts::Wishes wishes = read.wishes;
  std::string file;
  Words columns;
  for (const std::string& word : words_in(rest)) {
    const std::string lower = ascii_lower(word);
    if (columns.empty() && (lower == "bar" || lower == "line")) {
      wishes.kind = lower == "bar" ? charts::Kind::bar : charts::Kind::line;
    } else if (lower.ends_with(".svg")) {
      file = word;
    } else {
      columns.push_back(word);
    }
  }
  if (!columns.empty()) wishes = {.kind = wishes.kind, .columns = columns};
  terminal.set_activity("Running");
  charts::Data data;
  read_whole(shell.session(), read, data);
  const charts::Chart drawn = data.chart(wishes);
  read.wishes = wishes;
  if (file.empty()) {
    terminal.print(charts::draw(drawn, terminal.width(), terminal.has_colour()));
  } else {
    OutputFile output(shell.session(), path_of(shell, file));
    output.write(charts::to_svg(drawn));
    output.commit();
    terminal.note(fmt::format("Wrote the chart to {}.", file));
  }
  return Status::done;
}

Status export_result(Shell& shell, std::string_view rest) {
  if (rest.empty())
    fail(ErrorKind::invalid,
         "Name a file, as in /export sales.csv. It may end in .csv, .json or .md.");
  const Read& read = shell.last_read();
  shell.session().terminal().set_activity("Exporting");
  export_rows(shell.session(), {read, path_of(shell, unquoted(rest))});
  return Status::done;
}

Status changes(Shell& shell, std::string_view rest) {
  const Pick pick(shell, rest);
  return list_changes(shell.session(), pick.databases,
                      pick.number != 0 ? pick.number : shell.session().line().limit);
}

Status undo_change(Shell& shell, std::string_view rest) {
  const Pick pick(shell, rest);
  shell.session().terminal().set_activity("Undoing");
  const Status status = undo(shell.session(), pick.databases, pick.number);
  if (status == Status::done) shell.note_change();
  return status;
}

Status use(Shell& shell, std::string_view rest) {
  const Words names = database_names(shell);
  if (!rest.empty()) shell.use(database_named(shell, unquoted(rest)));
  shell.session().terminal().note(
      names.empty() ? "There is only one database."
                    : fmt::format("Using {}, of {}.", shell.database(), join(names, ", ")));
  return Status::done;
}

Status choose_model(Shell& shell, std::string_view rest) {
  terminal::Terminal& terminal = shell.session().terminal();
  if (!rest.empty()) shell.switch_model(unquoted(rest));
  if (shell.conversation() == nullptr) {
    terminal.tell(
        "No model is set. Name one with /model NAME, or ask a question to be offered one that runs "
        "on this computer.");
  } else {
    terminal.tell(fmt::format("The model is {}.{}", shell.conversation()->model_description(),
                              rest.empty() ? "" : " This is a new conversation."));
  }
  return Status::done;
}

Status clear(Shell& shell, std::string_view /*rest*/) {
  shell.session().terminal().clear();
  if (shell.conversation() != nullptr) {
    shell.conversation()->clear();
    shell.session().terminal().note("This is a new conversation.", Style::dim);
  }
  return Status::done;
}

constexpr std::array<SlashCommand, 13> kCommands = {{
    {"/tables", "[PART]", "List the tables, or those with PART in their names", tables,
     table_names},
    {"/schema", "[TABLE]", "Show columns, keys and indexes", schema, table_names},
    {"/sql", "SQL", "Run SQL yourself; or just type it, ending in ;", sql},
    {"/rows", "", "Show all rows of the last result", all_rows},
    {"/chart", "[bar|line] [X Y…]", "Draw the last result; add FILE.svg to save it", chart,
     [](Shell&) { return Words{"bar", "line"}; }},
    {"/export", "FILE", "Save all of it as .csv, .json or .md", export_result},
    {"/changes", "[N] [DATABASE]", "List the newest changes", changes, database_names},
    {"/undo", "[N] [DATABASE]", "Undo change N, or the newest", undo_change, database_names},
    {"/use", "DATABASE", "Switch the database for SQL, /tables and /schema", use, database_names},
    {"/model", "[NAME]", "Show the model, or start afresh with another", choose_model},
    {"/clear", "", "Clear the screen and the conversation", clear},
    {"/help", "", "Show this", help},
    {"/exit", "", "Leave", nullptr},
}};

Status help(Shell& shell, std::string_view /*rest*/) {
  constexpr size_t kHelpColumn = 28;
  constexpr std::array<std::pair<const char*, const char*>, 4> kKeys = {
      {{"Tab", "Complete a command, table, column or file"},
       {"Alt-Enter, or \\ and Enter", "Start another line"},
       {"Up, Ctrl-R", "Go back through, or search, what you have typed"},
       {"Ctrl-C", "Cancel"}}};
  terminal::Terminal& terminal = shell.session().terminal();
  const bool several = !database_names(shell).empty();
  Lines out;
  const auto add = [&](Line term, std::string_view text) {
    hang(out, {Line(text)}, term.add_spaces(kHelpColumn - term.width()), terminal.width());
  };
  for (const SlashCommand& command : kCommands) {
    if (!several && command.run == use) continue;
    const std::string_view usage =
        command.usage.substr(0, several ? command.usage.npos : command.usage.find(" [DATABASE]"));
    add(Line(" ").add(command.name, Style::cyan).add(" ").add(usage, Style::dim), command.help);
  }
  out.emplace_back();
  for (const auto& [key, text] : kKeys) add(Line(" ").add(key, Style::bold), text);
  terminal.print(out);
  return Status::done;
}

/// The one argument may have spaces, with or without quotes.
terminal::Completions complete_path(Shell& shell, std::string_view text) {
  const size_t start =
      std::min(text.find_first_not_of(" \t\n\"'", name_in(text).size()), text.size());
  const std::string_view typed = text.substr(start);
  const std::string folder(typed.substr(0, typed.rfind('/') + 1));
  return complete_file(text, start + folder.size(), path_of(shell, folder + '.'));
}

Words command_names() {
  Words names;
  for (const SlashCommand& command : kCommands) names.emplace_back(command.name);
  return names;
}

}  // namespace

Status run_slash_command(Shell& shell, std::string_view text) {
  const std::string name = name_in(text);
  if (name == "/" || name == "/?") return help(shell, "");
  const auto* command = std::ranges::find(kCommands, name, &SlashCommand::name);
  if (command == kCommands.end()) {
    fail(ErrorKind::invalid, "There is no command {}.{}", name,
         suggest(name, command_names(), "commands"));
  }
  if (command->usage.empty() && !rest_of(text).empty())
    fail(ErrorKind::invalid, "{} takes nothing after it.", name);
  return command->run(shell, rest_of(text));
}

terminal::Completions complete_slash_command(Shell& shell, std::string_view text) {
  const std::string name = name_in(text);
  if (name.size() == text.size()) {
    Words names = command_names();
    for (std::string& each : names) each += ' ';
    return complete_word(text, names);
  }
  const auto* command = std::ranges::find(kCommands, name, &SlashCommand::name);
  if (command == kCommands.end()) return {};
  if (command->run == export_result) return complete_path(shell, text);
  if (command->choices == nullptr) return {};
  return complete_word(text, command->choices(shell));
}

}  // namespace rowtalk::commands
