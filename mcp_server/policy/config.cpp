#include "policy/config.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/nearest.hpp"
#include "options/toml_library.hpp"

namespace rowtalk {
namespace {

namespace fs = std::filesystem;

class ConfigReader {
 public:
  explicit ConfigReader(fs::path file) : file_(std::move(file)) {}

  Config read() const {
    Config config;
    const toml::table root = parse();
    check_keys(root, {"databases", "roles", "tokens"});
    for (const auto& [name, settings] : sections(root.get("databases"), "[databases.main]")) {
      config.databases.push_back(database(name, *settings));
    }
    for (const auto& [role, databases] : sections(root.get("roles"), "[roles.NAME.main]")) {
      const std::string example = fmt::format("[roles.{}.main]", role.value);
      if (databases->empty()) fail_at(role, fmt::format("Put its grants under {}.", example));
      for (const auto& [database, grants] : sections(databases, example)) {
        config.roles.push_back(role_config(role, database, *grants));
      }
    }
    config.tokens = tokens(root.get("tokens"));
    return config;
  }

 private:
  using Section = std::pair<Setting, const toml::table*>;

  toml::table parse() const {
    try {
      return toml::parse(read_text_file(file_));
    } catch (const toml::parse_error& error) {
      fail_at(at(error.source()), fmt::format("{}.", error.description()));
    }
  }

  Setting at(const toml::source_region& source, std::string_view value = "") const {
    return {std::string(value), fmt::format("{}:{}", file_.string(), source.begin.line)};
  }

  void check_keys(const toml::table& table, const std::vector<std::string>& known) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::find(known, key.str()) != known.end()) continue;
      fail_at(at(key.source()),
              fmt::format("Unknown key \"{}\".{}", key.str(), suggest(key.str(), known, "keys")));
    }
  }

  /// The entries of `node`, which may be absent. Each must be a section such as `example`.
  std::vector<Section> sections(const toml::node* node, std::string_view example) const {
    const auto as_section = [&](const toml::node& each) {
      if (!each.is_table()) {
        fail_at(at(each.source()), fmt::format("This belongs in a section such as {}.", example));
      }
      return each.as_table();
    };
    std::vector<Section> found;
    if (node == nullptr) return found;
    for (const auto& [key, value] : *as_section(*node)) {
      found.emplace_back(at(key.source(), key.str()), as_section(value));
    }
    // toml++ sorts by name, but the first database is the default one.
    std::ranges::sort(found, std::less(),
                      [](const Section& each) { return each.second->source().begin; });
    return found;
  }

  Setting text(const toml::node& node) const {
    if (!node.is_string()) fail_at(at(node.source()), "Expected text in quotes.");
    return at(node.source(), node.as_string()->get());
  }

  /// A list of texts, or a single one.
  std::vector<Setting> texts(const toml::node* node) const {
    if (node == nullptr) return {};
    if (!node->is_array()) return {text(*node)};
    std::vector<Setting> found;
    for (const toml::node& each : *node->as_array()) found.push_back(text(each));
    return found;
  }

  /// Texts by their keys. To TOML, `a.b = "x"` without quotes is a table within the table.
  SettingPairs named_texts(const toml::node* node, std::string_view example) const {
    SettingPairs found;
    if (node == nullptr) return found;
    if (!node->is_table()) fail_at(at(node->source()), fmt::format("Write it as {}.", example));
    for (const auto& [key, value] : *node->as_table()) {
      if (!value.is_table()) {
        found.emplace_back(at(key.source(), key.str()), text(value));
        continue;
      }
      for (auto& inner : named_texts(&value, example)) {
        found.push_back(std::move(inner));
        found.back().first.value.insert(0, std::string(key.str()) + '.');
      }
    }
    return found;
  }

  SettingPairs examples(const toml::node* node) const {
    const auto refuse = [&](const toml::node& wrong) {
      fail_at(at(wrong.source()), R"(Write it as examples = [{ question = "...", sql = "..." }].)");
    };
    SettingPairs found;
    if (node == nullptr) return found;
    if (!node->is_array()) refuse(*node);
    for (const toml::node& each : *node->as_array()) {
      if (!each.is_table()) refuse(each);
      const toml::table& example = *each.as_table();
      check_keys(example, {"question", "sql"});
      if (example.size() != 2) refuse(each);
      found.emplace_back(text(*example.get("question")), text(*example.get("sql")));
    }
    return found;
  }

  SettingPairs tokens(const toml::node* node) const {
    SettingPairs found;
    if (node == nullptr) return found;
    if (!node->is_table()) fail_at(at(node->source()), R"(Under [tokens], write ROLE = "TOKEN".)");
    for (const auto& [role, value] : *node->as_table()) {
      const std::vector<Setting> given = texts(&value);
      if (given.empty()) fail_at(at(role.source()), "This list of tokens is empty.");
      for (const Setting& token : given) found.emplace_back(at(role.source(), role.str()), token);
    }
    return found;
  }

  DatabaseConfig database(const Setting& name, const toml::table& settings) const {
    check_keys(settings, {"url", "rules", "terms", "notes", "examples"});
    DatabaseConfig config{name};
    config.glossary = {texts(settings.get("rules")),
                       named_texts(settings.get("terms"), R"(terms = { TERM = "its meaning" })"),
                       examples(settings.get("examples"))};
    config.notes = named_texts(settings.get("notes"), R"(notes = { "TABLE.COLUMN" = "a note" })");
    if (const toml::node* url = settings.get("url")) {
      config.url = expand_variables(text(*url));
      if (config.url.find("://") == std::string::npos) {
        config.url = fs::absolute(file_).parent_path() / config.url;
      }
    }
    return config;
  }

  RoleConfig role_config(const Setting& role, const Setting& database,
                         const toml::table& grants) const {
    check_keys(grants, {"read", "insert", "update", "delete", "hide"});
    RoleConfig config{role,
                      database,
                      texts(grants.get("read")),
                      texts(grants.get("insert")),
                      texts(grants.get("update")),
                      texts(grants.get("delete"))};
    const toml::node* hide = grants.get("hide");
    if (hide == nullptr) return config;
    if (!hide->is_table()) {
      fail_at(at(hide->source()), R"(Write it as hide = { TABLE = ["COLUMN"] }.)");
    }
    for (const auto& [table, columns] : *hide->as_table()) {
      config.hide.push_back({at(table.source(), table.str()), texts(&columns)});
    }
    return config;
  }

  fs::path file_;
};

}  // namespace

Config load_config(const fs::path& file) { return ConfigReader(file).read(); }

std::string expand_variables(const Setting& setting) {
  std::string expanded;
  std::string_view rest = setting.value;
  for (size_t open = 0; (open = rest.find("${")) != std::string_view::npos;) {
    const size_t close = rest.find('}', open);
    if (close == std::string_view::npos) fail_at(setting, "A \"${\" has no \"}\" to close it.");
    const std::string name(rest.substr(open + 2, close - open - 2));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) fail_at(setting, fmt::format("Set the environment variable {}.", name));
    expanded.append(rest.substr(0, open)).append(value);
    rest.remove_prefix(close + 1);
  }
  return expanded.append(rest);
}

void fail_at(const Setting& setting, std::string_view message) {
  fail(ErrorKind::invalid, "{}: {}", setting.place, message);
}

}  // namespace rowtalk
