#include "export.hpp"

#include <map>

#include "base/json.hpp"
#include "base/text.hpp"
#include "output_file.hpp"
#include "rows/writers.hpp"
#include "terminal/result_table.hpp"

namespace rowtalk::commands {
namespace {

namespace fs = std::filesystem;

/// Passes rows on, and shows how many there have been once they take a while.
class Tally : public rows::Sink {
 public:
  Tally(rows::Sink& next, terminal::Terminal& terminal, bool shown)
      : next_(next), terminal_(terminal), shown_(shown) {}
  ~Tally() override { terminal_.tally(""); }

  void begin(std::span<const std::string> columns) override { next_.begin(columns); }
  void end() override { next_.end(); }

  void add(std::span<const rows::Cell> row) override {
    next_.add(row);
    if (++rows_ % 100 != 0 || !shown_ || !next_showing_.passed()) return;
    terminal_.tally(count_of(rows_, "row") + " so far");
    next_showing_ = Deadline(Seconds(0.2));
  }

  int64_t rows() const { return rows_; }

 private:
  rows::Sink& next_;
  terminal::Terminal& terminal_;
  bool shown_;
  int64_t rows_ = 0;
  Deadline next_showing_{Seconds(1)};
};

std::string format_of(const Export& request) {
  if (!request.format.empty()) return request.format;
  if (request.file.empty()) return "table";
  const std::map<std::string, std::string> by_extension = {{".csv", "csv"},
                                                           {".json", "json"},
                                                           {".md", "markdown"},
                                                           {".markdown", "markdown"},
                                                           {".txt", "table"}};
  const auto found = by_extension.find(ascii_lower(fs::path(request.file).extension().string()));
  if (found != by_extension.end()) return found->second;
  fail(ErrorKind::invalid,
       "The name {} does not say which format to write. End it in .csv, .json, .md or .txt.",
       request.file);
}

std::unique_ptr<rows::Sink> writer_for(const Export& request, const std::string& format,
                                       terminal::Terminal& terminal, const rows::Output& output) {
  if (format == "csv") return rows::csv_writer(output, !request.keep_formulas);
  if (format == "json") return rows::json_writer(output);
  if (format == "markdown") return rows::markdown_writer(output);
  if (request.file.empty() && terminal.live()) {
    return std::make_unique<terminal::ResultTable>(
        terminal::Table::Options{.width = terminal.width()},
        [&](const terminal::Lines& lines) { terminal.print(lines); });
  }
  return std::make_unique<terminal::ResultTable>(
      terminal::Table::Options(),
      [output](const terminal::Lines& lines) { output(terminal::render(lines, false)); });
}

void export_to_stdout(Session& session, const Export& request, const std::string& format) {
  terminal::Terminal& terminal = session.terminal();
  const auto writer = writer_for(request, format, terminal, [&](std::string_view text) {
    if (!text.empty()) terminal.print_exact(text.substr(0, text.size() - 1));
    if (terminal.output_failed())
      fail(ErrorKind::failed, "Cannot write the rows: {}.", last_system_error());
  });
  Tally tally(*writer, terminal, !terminal.live());
  try {
    read_whole(session, request.read, tally);
  } catch (const Error& error) {
    if (tally.rows() == 0) throw;
    fail(ErrorKind::failed, "{} The output is incomplete.", error.what());
  }
}

}  // namespace

void export_rows(Session& session, const Export& request) {
  const std::string format = format_of(request);
  if (request.file.empty()) return export_to_stdout(session, request, format);

  terminal::Terminal& terminal = session.terminal();
  OutputFile file(session, request.file, request.force);
  const auto writer =
      writer_for(request, format, terminal, std::bind_front(&OutputFile::write, &file));
  int64_t rows = 0;
  try {
    Tally tally(*writer, terminal, true);
    rows = read_whole(session, request.read, tally);
    file.commit();
  } catch (const Error& error) {
    fail(error.kind(), "{} Nothing was written to {}.", error.what(), request.file);
  }
  terminal.note(fmt::format("Wrote {} to {}.", count_of(rows, "row"), request.file));
}

Status query(Session& session) {
  const CommandLine& line = session.line();
  const std::string sql =
      line.request == "-"
          ? std::string(without_bom(session.terminal().read_all(session.interrupt())))
          : line.request;
  if (!is_utf8(sql)) fail(ErrorKind::invalid, "The SQL is not UTF-8 text. Save it as UTF-8.");
  Json arguments = {{"sql", sql}};
  if (!line.params.empty()) arguments["params"] = line.params;
  const std::string database = session.chosen_databases().front();
  try {
    export_rows(session, {.read = {"query", servers::for_database(std::move(arguments), database)},
                          .file = line.output == "-" ? "" : line.output,
                          .format = line.format,
                          .force = line.force,
                          .keep_formulas = line.keep_formulas});
  } catch (const Error& error) {
    throw Error(ErrorKind::failed, error.what());  // As for any call: bad SQL is not bad usage.
  }
  return Status::done;
}

}  // namespace rowtalk::commands
