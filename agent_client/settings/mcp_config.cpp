#include "settings/mcp_config.hpp"

#include <algorithm>
#include <ranges>

#include <unistd.h>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "programs.hpp"
#include "settings/remote_settings.hpp"

namespace rowtalk::settings {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileBytes = 16 << 20;
constexpr size_t kMaxServers = 64;
constexpr size_t kMaxKeys = 10000;

/// Some hosts give "timeout" in seconds and others in milliseconds, which are never fewer.
constexpr double kFewestMilliseconds = 1000;

using Texts = std::map<std::string, std::string>;

/// A mistake in the file itself, as opposed to something that this computer lacks.
class Malformed : public Error {
 public:
  explicit Malformed(const std::string& message) : Error(ErrorKind::invalid, message) {}
};

/// With the comments that VS Code allows. The parser's own messages would quote a key's value.
Json parse_with_comments(const std::string& text) {
  if (text.size() > kMaxFileBytes) throw Malformed("It is over the limit of 16 MiB.");
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (static_cast<size_t>(depth) > kMaxJsonDepth) throw Malformed("It is nested too deep.");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    if (!keys.back().insert(parsed.get<std::string>()).second) {
      throw Malformed(fmt::format("It has {} twice in one object.", dump(parsed)));
    }
    if (keys.back().size() > kMaxKeys) throw Malformed("An object has over 10,000 keys.");
    return true;
  };
  try {
    return Json::parse(text, check, true, true);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw Malformed(fmt::format(
        "It stops being JSON at line {}, column {}. Look for a comma too many or too few, or for "
        "quotes that are not plain double ones.",
        std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n')));
  } catch (const Json::exception&) {
    throw Malformed("It has a number that is too large.");
  }
}

/// The first of `keys` that `object` has, in any letter case. Null if there is none.
const Json& setting(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view wanted : keys) {
    for (const auto& [key, value] : object.items()) {
      if (equal_ignoring_ascii_case(trim(key), wanted)) return value;
    }
  }
  return member(object, *keys.begin());
}

/// People write a port or a switch without quotes.
std::string text_of(const Json& value, std::string_view key) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number() || value.is_boolean()) return dump(value);
  throw Malformed(fmt::format("\"{}\" must hold text.", key));
}

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && ::access(file.c_str(), X_OK) == 0;
}

/// As a shell in that folder and with that PATH would.
std::string find_command(const std::string& command, const servers::Launch& launch) {
  const fs::path folder = fs::current_path() / launch.folder;
  if (command.find('/') != std::string::npos) {
    if (is_program(folder / command)) return folder / command;
  } else if (const auto path = launch.environment.find("PATH"); path != launch.environment.end()) {
    for (const auto part : std::views::split(path->second, ':')) {
      const fs::path file = folder / std::string(part.begin(), part.end()) / command;
      if (is_program(file)) return file;
    }
  }
  fail(ErrorKind::invalid, "Cannot find the program \"{}\".{}",
       command.substr(0, command.find(" -")),
       command.find(' ') == std::string::npos ? "" : R"( Put its arguments in "args".)");
}

/// One server's part of the file.
class Entry {
 public:
  Entry(const Json& json, const Variables& variables) : json_(json), variables_(variables) {
    if (!json.is_object()) throw Malformed(R"(Write it like {"command": "...", "args": [...]}.)");
  }

  bool disabled() const { return flag("disabled") == true || flag("enabled") == false; }

  servers::OtherServer read(const std::string& name, bool allow_http) {
    servers::OtherServer server{.name = name};
    if (setting(json_, {"trust"}).is_array()) {
      server.trusted = names("trust");
    } else {
      server.trusts_all = flag("trust") == true;
    }
    server.trusted.merge(names("autoApprove"));
    server.trusted.merge(names("alwaysAllow"));
    if (has("includeTools")) server.included = names("includeTools");
    server.excluded = names("excludeTools");
    server.excluded.merge(names("disabledTools"));

    const Json& url = setting(json_, {"httpUrl", "url", "serverUrl"});
    if (has("command") == !url.is_null()) throw Malformed(R"(Give it "command" or "url".)");
    try {
      server.address = url.is_null() ? servers::Address(launch())
                                     : servers::Address(remote(text_of(url, "url"), allow_http));
      std::visit([&](auto& address) { address.timeout = timeout().value_or(address.timeout); },
                 server.address);
    } catch (const Malformed&) {
      throw;
    } catch (const Error& error) {
      server.problem = error.what();
    }
    return server;
  }

 private:
  /// Whether a setting may take variables from `.env`. A folder that was downloaded can have one,
  /// so it must not choose what runs, or where keys go.
  enum class Dotenv { ignored, used };

  bool has(std::string_view key) const { return !setting(json_, {key}).is_null(); }

  std::optional<bool> flag(std::string_view key) const {
    const Json& value = setting(json_, {key});
    if (value.is_null()) return std::nullopt;
    if (!value.is_boolean()) {
      throw Malformed(fmt::format("\"{}\" must be true or false, without quotes.", key));
    }
    return value.get<bool>();
  }

  std::vector<std::string> list(std::string_view key) const {
    const Json& value = setting(json_, {key});
    if (!value.is_null() && !value.is_array()) {
      throw Malformed(fmt::format(R"(Write "{}" as a list, like ["a", "b"].)", key));
    }
    std::vector<std::string> texts;
    for (const Json& each : value) texts.push_back(text_of(each, key));
    return texts;
  }

  std::set<std::string> names(std::string_view key) const {
    std::set<std::string> names;
    for (const std::string& name : list(key)) names.emplace(trim(name));
    return names;
  }

  Texts table(std::string_view key) const {
    const Json& table = setting(json_, {key});
    if (!table.is_null() && !table.is_object()) {
      throw Malformed(fmt::format(R"(Write "{}" like {{"NAME": "value"}}.)", key));
    }
    Texts texts;
    for (const auto& [name, value] : table.items()) {
      if (value.is_null()) continue;
      const std::string text = text_of(value, key);
      // Gemini CLI's spelling. It is taken for a variable only if there is one.
      const auto bare =
          text.starts_with('$') ? variable(text.substr(1), Dotenv::used) : std::nullopt;
      texts.emplace(trim(name), bare ? *bare : expanded(text, Dotenv::used));
    }
    return texts;
  }

  std::string path(std::string_view key) const {
    std::string text(trim(text_of(setting(json_, {key}), key)));
    if (text == "~" || text.starts_with("~/")) text.replace(0, 1, "${HOME}");
    return expanded(text, Dotenv::ignored);
  }

  std::optional<Seconds> timeout() const {
    const Json& value = setting(json_, {"timeout"});
    if (value.is_null()) return std::nullopt;
    if (!value.is_number() || value <= 0)
      throw Malformed(R"("timeout" must be a number above 0, without quotes.)");
    const auto number = value.get<double>();
    return Seconds(number < kFewestMilliseconds ? number : number / 1000);
  }

  std::optional<std::string> variable(std::string_view name, Dotenv dotenv) const {
    if (name == "workspaceFolder") return fs::current_path();
    if (name == "userHome") name = "HOME";
    if (name.starts_with("env:")) name.remove_prefix(4);
    if (name == kTokenVariable && has("command")) {
      fail(ErrorKind::invalid, "{} is given to no program. Use another variable.", name);
    }
    const auto found = dotenv == Dotenv::used ? variables_.find({name})
                                              : variables_.find({name}, Source::environment);
    return found ? std::optional(found->value) : std::nullopt;
  }

  /// With each `${NAME}` or `${NAME:-default}` replaced.
  std::string expanded(std::string_view text, Dotenv dotenv) const {
    std::string result;
    for (size_t open = 0; (open = text.find("${")) != std::string_view::npos;) {
      const size_t close = text.find('}', open);
      if (close == std::string_view::npos) throw Malformed(R"(A "${" has no "}" to close it.)");
      const std::string_view inside = text.substr(open + 2, close - open - 2);
      const std::string_view name = inside.substr(0, inside.find(":-"));
      const std::optional<std::string> value = variable(name, dotenv);
      if (!value && name == inside) {
        fail(ErrorKind::invalid, "It needs ${{{}}}, which is not a variable in the environment{}.",
             name, dotenv == Dotenv::used ? " or in .env" : "");
      }
      result.append(text.substr(0, open)).append(value ? *value : inside.substr(name.size() + 2));
      text.remove_prefix(close + 1);
    }
    return result.append(text);
  }

  servers::Launch launch() const {
    if (has("envFile")) {
      fail(ErrorKind::invalid, R"("envFile" is not read. Name the variables in "env".)");
    }
    servers::Launch launch{.environment = table("env")};
    launch.environment.merge(basic_environment(variables_));
    for (const std::string& argument : list("args")) {
      launch.arguments.push_back(expanded(argument, Dotenv::ignored));
    }
    if (has("cwd")) launch.folder = path("cwd");
    if (std::error_code ignored; !fs::is_directory(fs::current_path() / launch.folder, ignored)) {
      fail(ErrorKind::invalid, "Its \"cwd\", {}, is not a folder.", launch.folder);
    }
    launch.program = find_command(path("command"), launch);
    return launch;
  }

  servers::Remote remote(const std::string& url, bool allow_http) const {
    if (const Json& type = setting(json_, {"type", "transport"}); type == "sse" || type == "ws") {
      fail(ErrorKind::invalid,
           "Rowtalk speaks Streamable HTTP, not {}. Most servers have that at /mcp.", dump(type));
    }
    return remote_server(expanded(trim(url), Dotenv::ignored), table("headers"), allow_http);
  }

  const Json& json_;
  const Variables& variables_;
};

}  // namespace

std::vector<servers::OtherServer> read_mcp_config(const std::string& file, bool allow_http,
                                                  const Variables& variables) {
  std::string place = file;
  try {
    const Json root = parse_with_comments(read_text_file(file));
    const Json& entries = setting(root, {"mcpServers", "servers"});
    if (!entries.is_object()) {
      throw Malformed(R"(Write it like {"mcpServers": {"NAME": {"command": "..."}}}.)");
    }
    std::vector<servers::OtherServer> servers;
    for (const auto& [name, json] : entries.items()) {
      place = fmt::format("{}, server \"{}\"", file, name);
      Entry entry(json, variables);
      if (entry.disabled()) continue;
      if (servers.size() == kMaxServers) throw Malformed("There can be 64 servers at most.");
      servers.push_back(entry.read(std::string(trim(name)), allow_http));
    }
    return servers;
  } catch (const Malformed& error) {
    fail(ErrorKind::invalid, "{}: {}", place, error.what());
  }
}

}  // namespace rowtalk::settings
