#include <cstdio>

#include <CLI/CLI.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "http_service.hpp"
#include "service.hpp"
#include "sqlite/limits.hpp"
#include "sqlite/threading.hpp"
#include "stdio/serve.hpp"

int main(int argc, char** argv) {
  using namespace rowtalk;
  ServerOptions options;
  http::Options http_options;
  std::string database;
  CLI::App app(
      "An MCP server for a database that a model may write to: every change is previewed "
      "and can be undone.",
      kProgram);
  app.add_option("DATABASE", database,
                 "A SQLite or DuckDB file, or a postgresql:// URL [$DATABASE_PATH]")
      ->type_name("");
  add_server_options(app, options);
  add_http_options(app, http_options);
  if (const auto status = parse_command_line(app, argc, argv)) return *status;
  if (!database.empty()) options.databases.insert(options.databases.begin(), "main=" + database);

  log::start(kProgram, options.verbose);
  try {
    const Config config = options.config.empty() ? Config() : load_config(options.config);
    const bool over_http = app.count("--http") > 0;
    if (over_http && app.count("--role") > 0 && !config.tokens.empty()) {
      log::warn("--role is ignored: each token in the config file selects its own role.");
    }
    if (over_http) sqlite::tune_for_threads();
    sqlite::set_limits();
    Service service(options, config);
    if (over_http) {
      serve_http(http_options, config, options.role, service);
    } else {
      stdio::serve(service.new_server(options.role));
    }
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", kProgram, printable(error.what()));
    return 2;
  }
}
