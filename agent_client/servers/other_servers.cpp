#include "servers/other_servers.hpp"

#include <algorithm>
#include <cctype>
#include <future>

#include "base/json.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "form.hpp"
#include "net/secrets.hpp"

namespace rowtalk::servers {
namespace {

constexpr size_t kMaxNameBytes = 64;
constexpr size_t kMaxPrefixBytes = 24;
constexpr size_t kMaxProseBytes = 2048;
constexpr size_t kMaxSchemaBytes = 32 << 10;
constexpr size_t kMaxNotices = 20;
constexpr auto kQuietWait = std::chrono::seconds(3);

/// Every model API takes such a name, and so does Python.
std::string identifier(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
  return text;
}

std::string prefix_of(const std::string& server) {
  const bool starts_well = std::isalpha(static_cast<unsigned char>(server[0])) != 0;
  return identifier((starts_well ? "" : "mcp_") + server).substr(0, kMaxPrefixBytes) +=
         kToolSeparator;
}

/// One schema that is not of an object would make a provider refuse every request.
std::string object_schema(const std::string& text) {
  Json schema = parse_json_noting_loss(text).value;
  if (!schema.is_object()) schema = Json::object();
  schema["type"] = "object";
  if (!member(schema, "properties").is_object()) schema["properties"] = Json::object();
  return dump(schema);
}

/// All of the arguments, however long: the part that was left out could be the one that matters.
std::string preview_of(std::string_view arguments) {
  const auto [json, loss] = parse_json_noting_loss(arguments);
  if (!loss.empty()) return "\n  " + printable(arguments);  // `json` is not what would be sent.
  std::string text;
  for (const auto& [name, value] : json.items()) {
    text += "\n  " + printable(name + ": " + dump(value));
  }
  return text.empty() ? "\n  (no arguments)" : text;
}

/// A misspelt name could leave in a tool that was meant to be left out.
std::vector<std::string> complaints_about_names(const OtherServer& settings,
                                                const std::vector<mcp::Tool>& tools) {
  std::set<std::string> named = settings.included.value_or(std::set<std::string>());
  named.insert(settings.trusted.begin(), settings.trusted.end());
  named.insert(settings.excluded.begin(), settings.excluded.end());
  std::vector<std::string> known;
  for (const mcp::Tool& tool : tools) {
    named.erase(tool.name);
    if (tool.name.size() <= 2 * kMaxNameBytes) known.push_back(tool.name);
  }
  std::vector<std::string> complaints;
  for (const std::string& name : named) {
    if (complaints.size() == kMaxNotices) break;
    complaints.push_back(fmt::format("Its entry names {}, which is not one of its tools.{}",
                                     dump(name), suggest(name, known, "tools")));
  }
  return complaints;
}

/// The credentials that a server is given. Of a child's variables, only the name can tell.
std::vector<std::string> secrets_of(const Address& address) {
  if (const auto* remote = std::get_if<Remote>(&address)) return remote->secrets;
  std::vector<std::string> secrets;
  for (const auto& [name, value] : std::get<Launch>(address).environment) {
    for (const char* word : {"key", "token", "secret", "pass", "auth"}) {
      if (ascii_lower(name).find(word) != std::string::npos) net::add_suspect(secrets, value);
    }
  }
  return secrets;
}

std::string capped(std::string text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  const std::string note = fmt::format("\n[Cut off: the whole result has {} bytes.]", text.size());
  return std::string(utf8_prefix(text, max_bytes - std::min(max_bytes, note.size()))) + note;
}

}  // namespace

struct OtherServers::Member {
  /// May run on any thread, so it leaves its notices for `tell_notices`.
  Member(OtherServer entry, Person& person, const Cancellation& cancellation)
      : settings(std::move(entry)),
        name(printable(settings.name)),
        secrets(secrets_of(settings.address)),
        server(settings.address,
               {.elicit =
                    [this, &person](const Json& params) {
                      if (!last_refusal.is_null()) return last_refusal;
                      Json answer = fill_in(name, params, person);
                      if (answer["action"] != "accept") last_refusal = answer;
                      return answer;
                    },
                .notice = [this](std::string_view text) { notices.emplace_back(text); },
                .foreign = true},
               cancellation) {}

  void tell_notices(Person& person) {
    notices.resize(std::min(notices.size(), kMaxNotices));
    for (const std::string& text : std::exchange(notices, {})) {
      person.tell(fmt::format("{}: {}", name,
                              abbreviate(net::without_secrets(text, secrets), kMaxProseBytes)));
    }
  }

  OtherServer settings;
  std::string name;
  std::vector<std::string> secrets;
  std::vector<std::string> notices;
  Json last_refusal;  ///< Of a form in the present call. It stands for any that follow.
  Server server;
};

OtherServers::OtherServers(const std::vector<OtherServer>& servers, size_t max_result_bytes,
                           Person& person, const Cancellation& cancellation)
    : max_result_bytes_(max_result_bytes), person_(person) {
  std::vector<std::future<std::unique_ptr<Member>>> starts;
  starts.reserve(servers.size());
  for (const OtherServer& settings : servers) {
    starts.push_back(std::async(std::launch::async, [&] {
      if (!settings.problem.empty()) throw Error(ErrorKind::invalid, settings.problem);
      return std::make_unique<Member>(settings, person, cancellation);
    }));
  }
  for (size_t i = 0; i < servers.size(); ++i) {
    const std::string name = printable(servers[i].name);
    if (starts[i].wait_for(kQuietWait) != std::future_status::ready) {
      person.tell(fmt::format("Waiting for the server {} to start.", name));
    }
    try {
      Member& member = *members_.emplace_back(starts[i].get());
      std::ranges::move(complaints_about_names(servers[i], member.server.tools()),
                        std::back_inserter(member.notices));
      add_tools(member);
      if (const std::string& text = member.server.instructions();
          servers[i].trusts_all && !text.empty()) {
        instructions_ += fmt::format("\n\nFrom the server of the tools {}*:\n{}",
                                     prefix_of(servers[i].name), abbreviate(text, kMaxProseBytes));
      }
      member.tell_notices(person);
    } catch (const Error& error) {
      Deadline::never(&cancellation).check();
      const std::string why =
          error.kind() == ErrorKind::timeout
              ? R"(It did not answer in time. Run it by hand to see why, or raise its "timeout".)"
              : abbreviate(net::without_secrets(error.what(), secrets_of(servers[i].address)),
                           2 * kMaxProseBytes);
      left_out_.emplace_back(name, why);
      person.tell(fmt::format("The server {} is left out. {}", name, why));
    }
  }
}

OtherServers::~OtherServers() = default;

bool OtherServers::refresh_tools(const Cancellation& cancellation) {
  for (const auto& member : members_) {
    if (member->server.refresh_tools(cancellation)) {
      needs_rebuild_ = true;
    } else {
      member->tell_notices(person_);
    }
  }
  if (!std::exchange(needs_rebuild_, false)) return false;
  const std::vector<mcp::Tool> previous = std::exchange(tools_, {});
  for (const auto& member : members_) add_tools(*member);
  const auto get_fields = [](const mcp::Tool& tool) {
    return std::tie(tool.name, tool.description, tool.input_schema);
  };
  const bool changed = !std::ranges::equal(tools_, previous, {}, get_fields, get_fields);
  for (const auto& member : members_) {
    if (!changed) member->notices.clear();  // They would repeat those of the previous list.
    member->tell_notices(person_);
  }
  return changed;
}

void OtherServers::add_tools(Member& member) {
  const OtherServer& settings = member.settings;
  int64_t too_many = 0;
  for (const mcp::Tool& tool : member.server.tools()) {
    if (tool.name.empty() || settings.excluded.contains(tool.name) ||
        (settings.included && !settings.included->contains(tool.name))) {
      continue;
    }
    if (tool.input_schema.size() > kMaxSchemaBytes) {
      member.notices.push_back(fmt::format("The tool {} is left out. Its schema is over {} KiB.",
                                           dump(tool.name), kMaxSchemaBytes >> 10));
    } else if (tools_.size() == kMaxTools) {
      ++too_many;
    } else {
      const auto existing = std::ranges::find_if(routes_, [&](const auto& entry) {
        return entry.second.member == &member && entry.second.tool == tool.name;
      });
      std::string name =
          existing == routes_.end() ? free_name(settings.name, tool.name) : existing->first;
      if (std::ranges::count(tools_, name, &mcp::Tool::name) != 0) continue;  // Listed twice.
      routes_.emplace(name, Route{&member, tool.name,
                                  settings.trusts_all || settings.trusted.contains(tool.name)});
      tools_.push_back({.name = std::move(name),
                        .description = abbreviate(tool.description, kMaxProseBytes),
                        .input_schema = object_schema(tool.input_schema)});
    }
  }
  if (too_many > 0) {
    member.notices.push_back(fmt::format(
        R"({} left out, since other servers can add {} in all. Choose with "includeTools".)",
        count_of(too_many, "tool"), kMaxTools));
  }
}

std::string OtherServers::free_name(const std::string& server, const std::string& tool) const {
  const std::string wanted = prefix_of(server) + identifier(tool.substr(0, kMaxNameBytes));
  for (int rank = 1;; ++rank) {
    const std::string suffix = rank == 1 ? "" : fmt::format("_{}", rank);
    std::string name = wanted.substr(0, kMaxNameBytes - suffix.size()) + suffix;
    if (!has(name)) return name;
  }
}

std::vector<std::string> OtherServers::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& member : members_) names.push_back(member->name);
  return names;
}

std::optional<mcp::ToolResult> OtherServers::objection_to(const Route& route,
                                                          std::string_view arguments) {
  if (route.trusted) return std::nullopt;
  const std::string& server = route.member->name;
  const std::string tool = printable(abbreviate(route.tool, 2 * kMaxNameBytes));
  const std::optional<bool> yes = person_.confirm(
      fmt::format("{} of the server {} would get:{}", tool, server, preview_of(arguments)),
      fmt::format("Send this to {}?", server));
  if (yes == true) return std::nullopt;
  if (yes) {
    return {
        {"The person saw the call and said no, so it was not sent. That is their decision: do "
         "not try another way.",
         ErrorKind::declined}};
  }
  person_.tell(fmt::format(
      R"(  This needs approval, and there is no terminal to ask on. --yes covers only changes to the database. To approve this tool in advance, add "trust": ["{}"] to the entry of {}.)",
      tool, server));
  return {
      {"The call needs approval and no person is there to give it, so it was not sent. Do not "
       "try another way.",
       ErrorKind::declined}};
}

Outcome OtherServers::call(const std::string& tool, std::string_view arguments,
                           const Cancellation& cancellation, bool whole) {
  const Route& route = routes_.at(tool);
  Outcome outcome{.foreign = true};
  if (auto objection = objection_to(route, arguments)) {
    outcome.result = std::move(*objection);
    return outcome;
  }
  Member& member = *route.member;
  member.last_refusal = nullptr;
  try {
    outcome.result = member.server.call(route.tool, arguments, cancellation);
    // Its word for the kind of failure could otherwise pass for the person's refusal.
    if (outcome.result.error) outcome.result.error = ErrorKind::failed;
  } catch (const Unanswered& error) {
    outcome.result = {
        fmt::format("{} It is not known whether the call took effect, and it was not sent again.",
                    error.what()),
        ErrorKind::failed};
    outcome.unanswered = true;
  } catch (const Error& error) {
    // A child's last words may quote its keys, so they are for the person alone.
    member.notices.emplace_back(error.what());
    outcome.result = {"The server is not available, and the call was not made.", ErrorKind::failed};
  }
  member.tell_notices(person_);
  if (outcome.result.error) {
    outcome.result.text = net::without_secrets(std::move(outcome.result.text), member.secrets);
  }
  if (!whole) outcome.result.text = capped(std::move(outcome.result.text), max_result_bytes_);
  return outcome;
}

}  // namespace rowtalk::servers
