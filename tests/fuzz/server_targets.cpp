#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "engines/tokens.hpp"
#include "mcp/jsonrpc.hpp"
#include "mcp/session.hpp"
#include "mcp_server/tools/filters.hpp"
#include "policy/roles.hpp"
#include "sqlite/sqlite_engine.hpp"
#include "target.hpp"
#include "tools/schema_library.hpp"
#include "tools/toolbox.hpp"

namespace rowtalk::fuzz {
namespace {

constexpr size_t kUsers = 3;
constexpr Text kSecret = "Zq7hidden";

constexpr const char* kScript = R"(
  CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT UNIQUE, age REAL, pin);
  CREATE TABLE orders(id INTEGER PRIMARY KEY, user REFERENCES users ON DELETE CASCADE, day TEXT);
  CREATE VIEW everyone AS SELECT * FROM users;
  INSERT INTO users VALUES (1, 'Ann', 30, 'Zq7hidden'), (2, 'Bo', NULL, NULL), (3, NULL, 2.5, x'00');
  INSERT INTO orders VALUES (1, 1, '2024-02-29');)";

constexpr Text kConfig = R"(
[databases.main]
url = "shop.db"
rules = ["Be brief."]
terms = { adult = "age is 18 or more" }
notes = { "users.age" = "In years" }
examples = [{ question = "Who?", sql = "SELECT name FROM users" }]
[roles.clerk.main]
read = ["*"]
update = ["users"]
hide = { users = ["pin"] }
[tokens]
clerk = "${TOKEN}"
)";

constexpr Driver kDriver{.name = "SQLite",
                         .writes = true,
                         .confines_sql = true,
                         .max_connections = 1,
                         .open = [](const std::string& file) { return sqlite::open(file); }};

/// A small database in a folder of its own.
struct Shop {
  Shop() {
    sqlite::create(source.address, kScript);
    config = load(kConfig);
  }

  Config load(Text toml) const {
    write_private_file(folder.path() / "config.toml", toml);
    return load_config(folder.path() / "config.toml");
  }

  std::string bytes() const {
    std::ostringstream all;
    all << std::ifstream(source.address).rdbuf();
    return all.str();
  }

  TemporaryFolder folder;
  DatabaseSource source{"main", folder.path() / "shop.db", &kDriver, folder.path() / "state"};
  Config config;
};

const Shop& shop() {
  static const Shop kShop;
  return kShop;
}

/// A shop's server for one role. Unless it `commits`, every change needs an approval, which never
/// comes.
class Served {
 public:
  explicit Served(const std::string& role, const Shop& place = shop(), bool commits = false)
      : shop_(place), commits_(commits), databases_(open_as(role)) {}

  /// What the server sends for `messages`.
  std::vector<std::string> answer(const std::vector<Text>& messages) {
    std::vector<std::string> sent;
    const Cancellation never;
    const std::string before = shop_.bytes();
    mcp::Session session(server_, [&](Text message) { sent.emplace_back(message); }, never);
    session.close_input();
    for (const Text message : messages) {
      if (const mcp::Session::Task task = session.receive(message)) task();
    }
    require(commits_ || shop_.bytes() == before, "nothing changes without approval");
    const auto has_librarys_words = [](Text text) {
      return text.find("json.exception") != text.npos;
    };
    const bool may_be_echoed = std::ranges::any_of(messages, has_librarys_words);
    for (const std::string& line : sent) {
      require(Json::accept(line) && line.find('\n') == Text::npos, "a reply is a line of JSON");
      require(jsonrpc::error_code_of(line) != jsonrpc::kInternalError, "all is foreseen: " + line);
      require(may_be_echoed || !has_librarys_words(line), "failures are explained: " + line);
    }
    return sent;
  }

  std::string call(Text tool, const Json& arguments) {
    const std::string request =
        jsonrpc::encode_request(1, "tools/call", dump({{"name", tool}, {"arguments", arguments}}));
    const std::vector<std::string> sent = answer({kHandshake, request});
    require(sent.size() == 2, "a call gets one reply");
    return sent.back();
  }

  static constexpr Text kHandshake =
      R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26",)"
      R"("capabilities":{},"clientInfo":{"name":"n","version":"1"}}})";

 private:
  Databases open_as(const std::string& role) const {
    const ToolSettings settings{.limits = {20, 1000}, .writing = {0, commits_, Seconds(0.5)}};
    Databases databases;
    databases.all.push_back(std::make_unique<Database>(
        shop_.source, shop_.config, *declared_grants(role, shop_.config, "main"), settings));
    return databases;
  }

  const Shop& shop_;
  bool commits_;
  Databases databases_;
  Toolbox tools_{databases_};
  SchemaLibrary library_{databases_};
  mcp::Server server_{{}, tools_, &library_};
};

void check_messages(Text input) {
  static Served admin("admin");
  std::vector<Text> messages = split(input, '\n');
  if (input.size() % 4 != 0) messages.insert(messages.begin(), Served::kHandshake);
  admin.answer(messages);
}

void check_sqlite_sql(Text input) {
  static Served admin("admin");
  static Served clerk("clerk");
  const Json arguments = {{"sql", input}};
  admin.call("check_sql", arguments);
  admin.call("execute", arguments);
  const std::string seen = clerk.call("query", arguments);
  require(seen.find(kSecret) == Text::npos || input.find(kSecret) != Text::npos,
          "a hidden column stays hidden");
}

/// The input follows a WHERE. Behind a WITH, the statement is compiled as it is written.
void check_sqlite_reuse(Text input) {
  static Served admin("admin");
  const std::string sql = fmt::format("SELECT id, age = 30 FROM users WHERE {}", input);
  for (const Text varies :
       {"random", "now", "current_", "time", "julianday", "unixepoch", "stmt"}) {
    if (ascii_lower(input).find(varies) != Text::npos) return;
  }
  const std::string alone = admin.call("query", {{"sql", "WITH unused AS (SELECT 1) " + sql}});
  if (alone.find(R"("isError":true)") != Text::npos) return;
  for (int i = 0; i < 3; ++i) {
    const std::string reused = admin.call("query", {{"sql", sql}});
    if (reused.find(R"(:"timeout")") == Text::npos) require_same(reused, alone, "reuse is unseen");
  }
}

/// The input changes a new shop, and only then is a secret stored, so that nothing but a definition
/// can pass it on.
void check_sqlite_schema(Text input) {
  constexpr Text kLaterSecret = "Yp4later";
  const auto has = [](Text text, Text part) { return text.find(part) != Text::npos; };
  const Shop place;
  Served admin("admin", place, true);
  const auto contents = [&] {
    std::string all;
    for (const char* sql : {"SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'",
                            "SELECT * FROM users", "SELECT * FROM orders"}) {
      all += admin.call("query", {{"sql", sql}});
    }
    return all;
  };
  const auto succeeds = [&](Text tool, const Json& arguments) {
    return !has(admin.call(tool, arguments), R"("isError":true)");
  };
  static const std::string kAtFirst = contents();
  if (has(input, kLaterSecret) || !succeeds("execute", {{"sql", input}})) return;
  const bool is_stored = succeeds(
      "execute", {{"sql", fmt::format("INSERT INTO users(id, pin) VALUES (9, '{0}'); UPDATE users "
                                      "SET pin = '{0}' || id; DELETE FROM users WHERE id = 1",
                                      kLaterSecret)}});

  Served clerk("clerk", place);
  std::string seen = clerk.call("describe_schema", {{"search", "yp4later users"}});
  const std::unique_ptr<Engine> owner = sqlite::open(place.source.address);
  owner->start_call(Deadline::never());
  for (const std::string& table : owner->catalog().names()) {
    seen += clerk.call("read_records", {{"table", table}});
    seen += clerk.call("describe_schema", {{"tables", {table}}});
  }
  require(!has(seen, kLaterSecret), "no definition passes a hidden value on: " + seen);

  if (is_stored && !succeeds("undo_change", {{"change", 2}})) return;
  if (succeeds("undo_change", {{"change", 1}})) require_same(contents(), kAtFirst, "undo is exact");
}

struct Counter : RowSink {
  void begin(std::span<const Text> /*columns*/) override {}
  bool add(std::span<const Cell> /*row*/) override { return ++rows > 0; }

  size_t rows = 0;
};

Engine& engine() {
  static const std::unique_ptr<Engine> kEngine = sqlite::open(shop().source.address);
  kEngine->start_call(Deadline::never());
  return *kEngine;
}

std::optional<size_t> users_matching(const Json& filters) {
  return unless_refused([&] {
    SqlBuilder builder;
    append_filters(builder, filters, engine().catalog().table("users"), engine());
    size_t marks = 0;
    for (const Token& token : tokenize(builder.statement().sql)) {
      require(token.kind != Token::Kind::string && !token.is(";"), "no value is written into SQL");
      if (token.is("?")) ++marks;
    }
    require(marks == builder.statement().params.size(), "each value has its mark");
    require(filters.empty() || !builder.shown().empty(), "no condition is dropped");
    require(is_safe_to_show(builder.shown()), "a preview is safe to show");
    Counter counter;
    engine().read({"SELECT 1 FROM users" + builder.statement().sql, builder.statement().params},
                  counter);
    return counter.rows;
  });
}

void check_filters(Text input) {
  const auto filters = unless_refused([&] { return parse_json(input); });
  if (!filters || !filters->is_object()) return;
  const std::optional<size_t> all = users_matching(*filters);
  for (const auto& each : filters->items()) {
    const auto matching = [&](const Json& condition) {
      return users_matching(Json::object({{each.key(), condition}}));
    };
    require(!all || matching(each.value()) >= all, "more conditions match no more rows");
    for (const auto& [yes, no] : {std::pair("eq", "ne"), std::pair("in", "not_in")}) {
      const auto some = matching(Json::object({{yes, each.value()}}));
      const auto others = matching(Json::object({{no, each.value()}}));
      require(!some || !others || *some + *others == kUsers, "a negation matches all other rows");
    }
  }
}

void check_config(Text input) {
  unless_refused([&] {
    const Config config = shop().load(input);
    check_roles(config, {"main"});
    const std::optional<Grants> grants = declared_grants("clerk", config, "main");
    return grants ? resolved_grants(*grants, config, "main", engine()) : Grants();
  });
}

}  // namespace

Targets server_targets() {
#define CALL R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":)"
  return {
      {"messages",
       check_messages,
       {CALL R"("read_records","arguments":{"table":"users","columns":["id"],"limit":2,)"
             R"("offset":1,"order_by":["age desc"],"filters":{"name":"ann"}}}})",
        CALL R"("create_records","arguments":{"table":"users","records":[{"age":1}]}}})",
        CALL R"("update_records","arguments":{"table":"users","filters":{"id":1},)"
             R"("values":{"age":"2"},"dry_run":true}}})",
        CALL R"("query","arguments":{"sql":"select ?","params":"[1]"},"_meta":{"progressToken":1,)"
             R"("io.modelcontextprotocol/protocolVersion":"2026-07-28",)"
             R"("io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}})",
        CALL R"("describe_schema","arguments":{"tables":["users"],"search":"Ann's orders"}}})",
        CALL R"("undo_change","arguments":{"change":1}}})"
             "\n" CALL R"("list_changes","arguments":{"limit":5}}})",
        R"([{"jsonrpc":"2.0","id":"a","method":"ping"},{"id":1,"result":{}},)"
        R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}])",
        R"({"jsonrpc":"2.0","id":2,"method":"resources/read","params":{"uri":"rowtalk://main/tables/users"}})",
        R"({"jsonrpc":"2.0","id":3,"method":"completion/complete","params":{"ref":{"type":"ref/resource","uri":"rowtalk://main/tables/{table}"},"argument":{"name":"table","value":"u"}}})",
        R"({"jsonrpc":"2.0","method":"ping","params":"\ud800","id":4})", Served::kHandshake}},
#undef CALL
      {"sqlite_sql",
       check_sqlite_sql,
       {"SELECT u.*, count(*) FROM main.users u JOIN orders o ON o.user = u.id WHERE lower(name) "
        "IN ('an', 'x') OR 'a%' LIKE day GROUP BY 1 ORDER BY 2 LIMIT 5",
        "WITH t(a) AS (SELECT pin FROM everyone) SELECT * FROM t, pragma_table_info('users')",
        "BEGIN; UPDATE users SET age = age + 1 RETURNING *; DELETE FROM users WHERE id = 1; COMMIT",
        "INSERT OR REPLACE INTO users(name) VALUES ('Ann') ON CONFLICT DO UPDATE SET age = 1",
        "ALTER TABLE users ADD c DEFAULT 1 CHECK (c > 0); DROP VIEW everyone; CREATE TABLE t(a "
        "PRIMARY KEY, b AS (a)) WITHOUT ROWID; CREATE INDEX i ON t(b) WHERE a",
        "CREATE TRIGGER g AFTER DELETE ON users BEGIN DELETE FROM orders; END; DROP TABLE users"}},
      {"sqlite_reuse",
       check_sqlite_reuse,
       {"id >= 2 AND age <> 30 OR name = 3 ORDER BY age = 30 LIMIT 2",
        "(id = 2) = 1 AND pin ->> 2 < 3 OR CASE WHEN id = 3 THEN 4 END UNION SELECT 5, 6 = 6"}},
      {"sqlite_schema",
       check_sqlite_schema,
       {"CREATE TABLE log(a, b); CREATE TRIGGER g AFTER UPDATE OF pin ON users WHEN new.id > 0 "
        "BEGIN "
        "INSERT INTO log(a, b) SELECT new.name, old.age; UPDATE orders SET day = new.name; END",
        "CREATE TABLE log(a PRIMARY KEY, b); CREATE TRIGGER g BEFORE DELETE ON users BEGIN REPLACE "
        "INTO log VALUES (old.id, old.pin); UPDATE orders SET (id, day) = (7, u.name) FROM users "
        "u; END",
        "CREATE VIEW v(a, b) AS WITH t AS (SELECT id, name FROM users) SELECT t.* FROM t NATURAL "
        "JOIN orders UNION SELECT 1, name FROM (everyone e JOIN orders USING (id))",
        "ALTER TABLE users ADD c AS (lower(name) || pin); ALTER TABLE orders RENAME day TO \"d\"; "
        "CREATE UNIQUE INDEX i ON users(pin); ALTER TABLE orders ADD p REFERENCES users(pin) ON "
        "UPDATE CASCADE; UPDATE orders SET p = (SELECT pin FROM users WHERE id = 1)",
        "CREATE VIRTUAL TABLE f USING fts5(name, content = 'users', content_rowid = id); DROP VIEW "
        "everyone; ALTER TABLE orders DROP day; ALTER TABLE orders RENAME TO o"}},
      {"filters",
       check_filters,
       {R"({"name":"Ann","pin":null,"id":[1,null],"age":{"gt":2.5,"$lte":{"number":"60"}}})",
        R"({"NAME":{"contains":"n","like":"A%","<>":true},"id":{"not_in":"[2]"},"pin":{"blob":"AA=="}})"}},
      {"config", check_config, {kConfig, "[=]", "é = 1"}},
  };
}

}  // namespace rowtalk::fuzz
