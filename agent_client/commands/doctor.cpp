#include "doctor.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "chosen_model.hpp"
#include "local_model.hpp"
#include "settings/local_settings.hpp"

namespace rowtalk::commands {
namespace {

using Role = model::Message::Role;
using terminal::Style;

class Doctor {
 public:
  explicit Doctor(Session& session) : session_(session) {}

  Status run() {
    const bool has_settings = check("settings", [&] { return check_settings(); });
    if (check("server", [&] { return check_server(); })) {
      for (const std::string& name : session_.chosen_databases()) {
        check(name.empty() ? "database" : "database " + name, [&] { return check_database(name); });
      }
      check_other_servers();
    } else {
      skip("database", "the server");
    }
    if (!has_settings) {
      skip("model", "the settings");
    } else if (check("model", [&] { return check_model(); })) {
      check("tool calls", [&] { return check_tool_calls(); });
      if (reply_.usage.completion_tokens > 0) check("speed", [&] { return describe_speed(); });
    }
    return status_;
  }

 private:
  /// `test` says what it found, or throws. Returns whether it passed.
  bool check(const std::string& subject, const std::function<std::string()>& test) {
    bool passed = false;
    try {
      print("ok", subject, test(), Style::green);
      passed = true;
    } catch (const Error& error) {
      if (session_.interrupt().requested()) throw;
      print("FAULT", subject, error.what(), Style::red);
      status_ = std::max(status_,
                         error.kind() == ErrorKind::invalid ? Status::bad_usage : Status::failed);
    }
    for (const std::string& note : std::exchange(notes_, {})) {
      print("note", subject, note, Style::yellow);
    }
    return passed;
  }

  void skip(std::string_view subject, std::string_view cause) {
    print("skip", subject, fmt::format("Fix {} first.", cause), Style::dim);
  }

  void print(std::string_view verdict, std::string_view subject, std::string_view text,
             Style style) {
    session_.terminal().set_activity("");
    session_.terminal().print(fmt::format("{:<5}  {}: {}", verdict, subject, text), style);
  }

  std::string check_settings() {
    local_ = settings::find_local_model(session_.line().model, session_.variables());
    if (local_)
      return local_->by_default ? "no model is set, so a local one is used" : "a local model";
    const model::Endpoint endpoint =
        settings::find_endpoint(session_.line().model, session_.variables());
    const model::EndpointSettings& found = endpoint.settings();
    notes_ = found.remarks;
    if (const auto url = net::Url::parse(endpoint.shown_url());
        url->origin.starts_with("http:") && !url->is_loopback()) {
      notes_.emplace_back("The address is not HTTPS, so the network can read keys and data.");
    }
    return fmt::format("{} ({}), with {}", endpoint.identity(), found.address_origin,
                       found.key.empty() ? "no key" : found.key_origin);
  }

  std::string check_server() {
    const servers::Toolbox& toolbox = session_.toolbox();
    session_.chosen_databases();
    return count_of(std::ssize(toolbox.tools()) - std::ssize(toolbox.others().tools()), "tool");
  }

  /// Reads its schema and its history.
  std::string check_database(const std::string& name) {
    const auto call = [&](std::string_view tool, const Json& arguments) {
      mcp::ToolResult result =
          session_.toolbox().call_on(name, tool, arguments, session_.interrupt()).result;
      if (result.error) throw Error(ErrorKind::failed, result.text);
      return std::move(result.text);
    };
    const std::string schema = call("describe_schema", Json::object());
    call("list_changes", {{"limit", 1}});
    return schema.substr(0, schema.find('\n'));
  }

  void check_other_servers() {
    const servers::OtherServers& others = session_.toolbox().others();
    for (const std::string& name : others.names()) {
      check("server " + name, [] { return "started"; });
    }
    for (const auto& server : others.left_out()) {
      check("server " + server.first,
            [&]() -> std::string { throw Error(ErrorKind::failed, server.second); });
    }
  }

  std::unique_ptr<local::ModelServer> start_local() {
    const auto file = local_->file();
    if (!file) {
      fail(ErrorKind::invalid,
           "{} has not been downloaded. Start a chat to be offered it, or choose another model "
           "with --model.",
           std::get<local::HubModel>(local_->source).repository());
    }
    auto launch = settings::find_model_server(session_.variables(), session_.line().program);
    if (!launch) throw_missing_model_server();
    return load_model_file(session_, std::move(*launch), *file);
  }

  std::string check_model() {
    model_.emplace(session_, local_ ? start_local() : nullptr,
                   [this](std::string_view message) { notes_.emplace_back(message); });
    const auto start = std::chrono::steady_clock::now();
    reply_ = ask_model();
    reply_time_ = std::chrono::steady_clock::now() - start;
    const auto window = model_->get().window();
    return model_->description() + " replies" +
           (window ? fmt::format(", with a window of {} tokens", *window) : "") +
           (model_->is_small() ? ", in the small profile" : "");
  }

  std::string describe_speed() {
    constexpr double kMinTokensPerSecond = 3;
    const model::Usage& usage = reply_.usage;
    const auto completion_tokens = static_cast<double>(usage.completion_tokens);
    if (usage.prompt_seconds <= 0 || usage.completion_seconds <= 0) {
      return fmt::format("writes {:.1f} tokens a second, including the wait for the first",
                         completion_tokens / reply_time_.count());
    }
    const double completion_rate = completion_tokens / usage.completion_seconds;
    if (completion_rate < kMinTokensPerSecond) {
      notes_.emplace_back(
          "That is slow. Choose a smaller model, or check that the server is built with vector "
          "instructions: conda-forge's llama.cpp is not.");
    }
    return fmt::format("reads {:.1f} and writes {:.1f} tokens a second",
                       static_cast<double>(usage.prompt_tokens) / usage.prompt_seconds,
                       completion_rate);
  }

  /// Goes on to a second round, since that is where providers refuse what they sent in the first.
  std::string check_tool_calls() {
    const auto is_right = [&](const model::ToolCall& call) {
      return call.name == tools_.front().name && call.defect.empty();
    };
    if (std::ranges::none_of(reply_.calls, is_right)) {
      fail(ErrorKind::failed, "{}",
           reply_.cut_off
               ? "The model reached its token limit before it made a call. Raise that limit."
               : "The model did not call a tool when asked to. Choose one that is trained for "
                 "that, or turn on its server's parsing of tool calls.");
    }
    messages_.push_back(reply_.message());
    for (const model::ToolCall& call : reply_.calls) {
      messages_.push_back({.role = Role::tool, .text = "42", .call_id = call.id});
    }
    ask_model();
    return "the model made a call and took its result";
  }

  model::Reply ask_model() {
    session_.terminal().set_activity("Waiting for the model");
    return model_->get().complete(
        {messages_, tools_}, [](std::string_view) {}, session_.interrupt());
  }

  Session& session_;
  Status status_ = Status::done;
  std::vector<std::string> notes_;  ///< On the present check.
  std::optional<settings::LocalModel> local_;
  std::optional<ChosenModel> model_;
  model::Reply reply_;
  Seconds reply_time_{};
  std::vector<model::Message> messages_ = {
      // The token prevents a cache hit, which would overstate the speed.
      {Role::system, fmt::format("Check {}. Use the tools to answer. Be brief.", random_token(4))},
      {Role::user, "Call count_rows for the table pets, and tell me the number."}};
  std::array<mcp::Tool, 1> tools_ = {mcp::Tool{
      .name = "count_rows",
      .description = "Count the rows of a table.",
      .input_schema =
          R"({"type":"object","properties":{"table":{"type":"string"}},"required":["table"]})"}};
};

}  // namespace

Status doctor(Session& session) { return Doctor(session).run(); }

}  // namespace rowtalk::commands
