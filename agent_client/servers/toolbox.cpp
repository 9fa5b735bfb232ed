#include "servers/toolbox.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "mcp/extensions.hpp"
#include "rows/decoder.hpp"

namespace rowtalk::servers {
namespace {

/// How far back to look for a write that went unanswered. Others may have written since.
constexpr int64_t kChangesToSearch = 100;
constexpr size_t kMaxQuotedBytes = 300;

Outcome unanswered(std::string text) {
  return {.result = {.text = std::move(text), .error = ErrorKind::failed}, .unanswered = true};
}

/// In our words, because the server cannot tell a person's no from there being no person.
Outcome declined(Consent consent) {
  return {
      .result = {.text = consent == Consent::refused
                             ? "The person saw the preview and said no, so nothing was changed. "
                               "That is their decision: do not try another way."
                             : "The change needs approval and no person is there to give it, so "
                               "nothing was changed. Do not try another way.",
                 .error = ErrorKind::declined}};
}

std::optional<Change> change_reported_in(const mcp::ToolResult& result) {
  if (result.error) return std::nullopt;
  const Json json = parse_json_if_valid(result.text).value_or(nullptr);
  Change change = decode_change(json);
  if (change.number == 0 || member(json, "dry_run") == true) return std::nullopt;
  return change;
}

const mcp::Tool* unlisted_tool(std::string_view name) {
  for (const mcp::Tool* tool : {&kBatch, &kListTables}) {
    if (tool->name == name) return tool;
  }
  return nullptr;
}

std::vector<std::string> databases_of(const Server& server) {
  const auto describe = std::ranges::find(server.tools(), "describe_schema", &mcp::Tool::name);
  if (describe == server.tools().end()) {
    // The child is any program installed as rowtalk-mcp: tests/eval puts its baseline there.
    if (!server.is_remote()) return {""};
    fail(ErrorKind::invalid, "That is not a Rowtalk server. Add other servers with --mcp-config.");
  }
  const Json schema = parse_json(describe->input_schema);
  std::vector<std::string> names;
  for (const Json& name : member(member(member(schema, "properties"), "database"), "enum")) {
    if (name.is_string()) names.push_back(name.get<std::string>());
  }
  if (names.empty()) names.emplace_back();
  return names;
}

}  // namespace

Toolbox::Toolbox(const Settings& settings, Ask ask, Person& person,
                 const Cancellation& cancellation)
    : confirm_above_(settings.confirm_above),
      max_bytes_(settings.max_bytes),
      server_(settings.address,
              {.approve =
                   [this, ask = std::move(ask)](const std::string& preview) {
                     consent_ = ask(preview);
                     return consent_ == Consent::given;
                   },
               .notice = std::bind_front(&Person::tell, &person)},
              cancellation),
      databases_(databases_of(server_)),
      others_(settings.others, settings.max_bytes, person, cancellation),
      tools_(server_.tools()) {
  tools_.insert(tools_.end(), others_.tools().begin(), others_.tools().end());
}

bool Toolbox::refresh_tools(const Cancellation& cancellation) {
  if (!others_.refresh_tools(cancellation)) return false;
  tools_.resize(server_.tools().size());
  tools_.insert(tools_.end(), others_.tools().begin(), others_.tools().end());
  return true;
}

bool Toolbox::offers(std::string_view name) const {
  return std::ranges::count(tools_, name, &mcp::Tool::name) != 0;
}

const mcp::Tool& Toolbox::tool(std::string_view name) const {
  std::vector<std::string> names;
  for (const mcp::Tool& each : tools()) {
    if (each.name == name) return each;
    names.push_back(each.name);
  }
  fail(ErrorKind::invalid, "There is no tool \"{}\" here.{}", name, suggest(name, names, "tools"));
}

Outcome Toolbox::call(const mcp::Tool& tool, std::string_view arguments,
                      const Cancellation& cancellation, mcp::CallOptions options) {
  if (others_.has(tool.name)) return others_.call(tool.name, arguments, cancellation);
  if (server_.is_remote()) options.meta[mcp::kConfirmAboveKey] = std::to_string(confirm_above_);
  return tool.read_only ? read(tool.name, arguments, cancellation, std::move(options))
                        : write(tool.name, arguments, cancellation, options);
}

Outcome Toolbox::call_on(const std::string& database, std::string_view name, const Json& arguments,
                         const Cancellation& cancellation, mcp::CallOptions options) {
  const mcp::Tool* unlisted = unlisted_tool(name);
  return call(unlisted != nullptr ? *unlisted : tool(name), for_database(arguments, database),
              cancellation, std::move(options));
}

Outcome Toolbox::call_named(const std::string& name, std::string_view arguments,
                            const Cancellation& cancellation) {
  if (const mcp::Tool* unlisted = unlisted_tool(name))
    return call(*unlisted, arguments, cancellation);
  if (name.find(kToolSeparator) != std::string::npos || offers(name)) {
    return call(tool(name), arguments, cancellation);
  }
  Outcome outcome = call({.name = name}, arguments, cancellation);
  if (outcome.result.error == ErrorKind::denied || outcome.result.error == ErrorKind::invalid) {
    throw Error(ErrorKind::invalid, outcome.result.text);
  }
  return outcome;
}

int64_t Toolbox::read_whole(const mcp::Tool& tool, std::string_view arguments, rows::Sink& sink,
                            const Cancellation& cancellation, mcp::CallOptions options) {
  if (!tool.read_only) fail(ErrorKind::invalid, "{} is not a read of the database.", tool.name);
  const int64_t token = ++whole_reads_;
  rows::Decoder decoder(sink);
  Cancellation stop(&cancellation);
  std::exception_ptr thrown;
  options.meta[mcp::kWholeKey] = std::to_string(token);
  options.on_notification = [&](std::string_view method, std::string_view params) {
    try {
      if (method == mcp::kRowsNotification) decoder.take_piece(params, token);
    } catch (...) {
      thrown = std::current_exception();
      stop.request();  // Unlike a failure, this leaves the server running.
    }
  };
  const auto [text, error] = read(tool.name, arguments, stop, std::move(options)).result;
  if (thrown) std::rethrow_exception(thrown);
  if (error) throw Error(*error, text);
  const auto ending = decoder.finish(text);
  if (!ending || ending->truncated) {
    fail(ErrorKind::failed, "The server did not send a whole result of rows for {}.", tool.name);
  }
  return ending->rows;
}

ListChanges Toolbox::history(const std::string& database, const Cancellation& cancellation) {
  return [this, database, &cancellation](const std::string& arguments) {
    mcp::ToolResult result =
        read("list_changes", for_database(parse_json(arguments), database), cancellation, {})
            .result;
    if (result.error) throw Error(*result.error, result.text);
    return std::move(result.text);
  };
}

Outcome Toolbox::read(const std::string& name, std::string_view arguments,
                      const Cancellation& cancellation, mcp::CallOptions options) {
  bool last_try = false;
  if (options.on_notification) {
    options.on_notification = [&last_try, pass_on = options.on_notification](
                                  std::string_view method, std::string_view params) {
      last_try = true;
      pass_on(method, params);
    };
  }
  for (;; last_try = true) {
    try {
      return {.result = server_.call(name, arguments, cancellation, options)};
    } catch (const Unanswered& error) {
      if (last_try || cancellation.requested()) return unanswered(error.what());
    }
  }
}

Outcome Toolbox::write(const std::string& name, std::string_view arguments,
                       const Cancellation& cancellation, const mcp::CallOptions& options) {
  Write write{.tool = name};
  if (!databases_.front().empty()) {
    write.database = text_member(parse_json_noting_loss(arguments).value, "database");
  }
  write.newest_before = newest_change(write.database, cancellation);
  consent_ = Consent::given;
  Outcome outcome;
  try {
    outcome.result = server_.call(name, arguments, cancellation, options);
    outcome.committed = change_reported_in(outcome.result);
    // A commit that was cut off fails with this kind, and leaves an entry in the history.
    outcome.in_doubt = outcome.result.error == ErrorKind::failed &&
                       newest_change(write.database, cancellation) != write.newest_before;
  } catch (const Unanswered& error) {
    if (consent_ == Consent::given) outcome = investigate(write, error.what());
  }
  if (outcome.committed) outcome.committed->database = write.database;
  return outcome.committed || consent_ == Consent::given ? outcome : declined(consent_);
}

std::optional<int64_t> Toolbox::newest_change(const std::string& database,
                                              const Cancellation& cancellation) {
  try {
    const History newest = read_history(history(database, cancellation), 1);
    return newest.changes.empty() ? 0 : newest.changes.front().number;
  } catch (const Error& error) {
    log::debug(fmt::format("Cannot read the history before a write. {}", error.what()));
    return std::nullopt;
  }
}

Outcome Toolbox::investigate(const Write& write, const std::string& cause) {
  Outcome unknown = unanswered(
      cause +
      " It is not known whether the change was committed, and it was not sent again. Look "
      "at the data and the history of changes before repeating it.");
  unknown.in_doubt = true;
  if (!write.newest_before) return unknown;
  std::vector<Change> since;
  try {
    // A child runs calls in order, so it answers this only once the write is over, either way.
    const Cancellation none;
    since = read_history(history(write.database, none), kChangesToSearch).changes;
  } catch (const Error& error) {
    log::debug(fmt::format("Cannot read the history after a write. {}", error.what()));
    return unknown;
  }
  std::erase_if(since, [&](const Change& each) { return each.number <= *write.newest_before; });
  if (std::ssize(since) >= kChangesToSearch) return unknown;
  std::erase_if(since,
                [&](const Change& each) { return each.host != kHost || each.tool != write.tool; });
  if (server_.is_remote()) {
    // There the write may still be on its way, and a change like it may be a colleague's.
    if (!since.empty()) {
      unknown.result.text += fmt::format(" It may be change {}: {}", since.front().number,
                                         abbreviate(since.front().sql, kMaxQuotedBytes));
    }
    return unknown;
  }
  if (since.empty()) {
    return unanswered(cause +
                      " The history shows that nothing was committed. It was not sent again.");
  }
  if (since.size() > 1 || !since.front().outcome.empty()) return unknown;
  const Change& change = since.front();
  return {.result = {.text = fmt::format("{} The history shows that it was committed first, as "
                                         "change {}: {}. It must not be repeated.",
                                         cause, change.number, change.effect)},
          .committed = change,
          .unanswered = true};
}

}  // namespace rowtalk::servers
