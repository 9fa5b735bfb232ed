#include <algorithm>
#include <set>

#include "agent_client/servers/form.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "mcp/client.hpp"
#include "mcp/jsonrpc.hpp"
#include "net/http.hpp"
#include "sandbox/functions.hpp"
#include "servers/changes.hpp"
#include "settings/mcp_config.hpp"
#include "settings/remote_settings.hpp"
#include "target.hpp"

namespace rowtalk::fuzz {
namespace {

bool has(Text text, Text part) { return text.find(part) != Text::npos; }

void check_mcp_config(Text input) {
  static const TemporaryFolder kFolder;
  const settings::Variables variables(
      {{"PATH", {"/bin"}}, {"HOME", {"/"}}, {settings::kTokenVariable, {"Zq7token"}}},
      {{"KEY", {"Zq7dotenv"}}});
  if (has(input, "Zq7") || has(input, "\\u")) return;
  const std::string file = kFolder.path() / "mcp.json";
  write_private_file(file, input);
  try {
    for (const servers::OtherServer& server : settings::read_mcp_config(file, false, variables)) {
      require(!has(server.problem, "Zq7dotenv"), "a problem quotes no key");
      if (const auto* launch = std::get_if<servers::Launch>(&server.address)) {
        require(!has(launch->program + launch->folder + join(launch->arguments, " "), "Zq7"),
                "neither .env nor the token has a part in a command");
        for (const auto& [name, value] : launch->environment) {
          require(!has(value, "Zq7token"), "no program gets the token");
        }
        continue;
      }
      const auto& remote = std::get<servers::Remote>(server.address);
      require(!has(remote.url, "Zq7dotenv"), ".env has no part in an address");
      require(std::ranges::all_of(remote.headers, net::is_header), "each header is one");
    }
  } catch (const Error& error) {
    require(Text(error.what()).find(file) != Text::npos, "an error names the file");
    require(!has(error.what(), "Zq7"), "an error quotes no key");
  }
}

/// A server that says these lines, whatever it is asked. An empty one is a silence.
struct Recording : mcp::Transport {
  explicit Recording(Text input) : lines(split(input, '\n')) {}

  void send(Text line, const Deadline& /*deadline*/) override {
    require(Json::accept(line) && !has(line, "\n"), "a message is a line of JSON");
    const jsonrpc::Message message = jsonrpc::decode(Json::parse(line));
    require(message.type != jsonrpc::Message::Type::malformed, "a message is JSON-RPC");
    if (message.type != jsonrpc::Message::Type::request) return;
    require(ids.insert(message.id).second, "no id is used twice");
    if (message.method == "tools/call") ++calls;
  }

  Text receive(const Deadline& /*deadline*/) override {
    if (next == lines.size()) throw mcp::Disconnected("It has gone.");
    if (lines[next++].empty()) fail(ErrorKind::timeout, "Silence.");
    return lines[next - 1];
  }

  std::vector<Text> lines;
  size_t next = 0;
  std::set<Json> ids;
  size_t calls = 0;
};

void require_identifiers(const std::vector<mcp::Tool>& tools) {
  const auto claim = [](const std::string& name, std::set<std::string>& taken) {
    const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
    const auto fits = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
    require(is_letter(name[0]) && std::ranges::all_of(name, fits) && taken.insert(name).second,
            "in Python each name is an identifier of its own");
  };
  std::set<std::string> names = {"print"};
  for (const sandbox::Function& function : sandbox::functions_for(tools, 0)) {
    claim(function.name, names);
    std::set<std::string> parameters = {"class"};
    for (const auto& parameter : function.parameters) claim(parameter.name, parameters);
    require(!has(function.signature(), "\n"), "a signature is one line");
  }
}

void check_mcp_client(Text input) {
  Recording server(input);
  bool is_calling = false;
  const auto approve = [&](const std::string& /*message*/) {
    require(is_calling, "the person is asked only during a call");
    return true;
  };
  mcp::Client client(server, {.approve = approve});
  const Cancellation never;
  unless_refused([&] { return client.connect(never), true; });
  if (const auto tools = unless_refused([&] { return client.list_tools(never); })) {
    require_identifiers(*tools);
  }
  is_calling = true;
  const mcp::CallOptions options{.on_notification = [](Text /*method*/, Text /*params*/) {}};
  const auto result = unless_refused([&] { return client.call_tool("t", "{}", never, options); });
  require(server.calls == 1 || has(input, "input_required") || has(input, "\\u"),
          "a call is repeated only when the server asks for that");
  if (!result) return;
  require(is_utf8(result->text), "a result is text");
  servers::decode_change(parse_json_if_valid(result->text).value_or(Json()));
}

/// Types these lines in turn, and then gives up. Only "n" is a no.
struct Typist : servers::Person {
  explicit Typist(Text input) : lines(split(input, '\n')) {}

  std::optional<bool> confirm(Text /*text*/, Text /*question*/) override {
    const auto typed = enter("");
    return last_confirmed = typed ? std::optional(*typed != "n") : std::nullopt;
  }

  std::optional<std::string> enter(Text prompt) override {
    require(is_safe_to_show(prompt) && !has(prompt, "\n"), "a prompt is one safe line");
    return next < lines.size() ? std::optional(std::string(lines[next++])) : std::nullopt;
  }

  void tell(Text /*message*/) override {}

  std::vector<Text> lines;
  size_t next = 1;
  std::optional<bool> last_confirmed;
};

/// The input is a line for the params of a question, and then what the person types.
void check_form(Text input) {
  Typist person(input);
  const Json params = parse_json_if_valid(person.lines[0]).value_or(Json());
  const Json answer = servers::fill_in("other", params, person);
  require(answer.contains("content") == (answer.at("action") == "accept"), "a refusal is empty");
  if (!answer.contains("content")) return;
  require(person.last_confirmed == true, "nothing is sent without a yes");
  const Json& schema = member(params, "requestedSchema");
  const Json& fields = member(schema, "properties");
  if (!fields.is_object()) return;
  for (const auto& given : answer["content"].items()) {
    require(fields.contains(given.key()), "only what was asked is answered");
  }
  for (const Json& name : member(schema, "required")) {
    if (!name.is_string() || !fields.contains(name)) continue;
    require(answer["content"].contains(name), "all that is required is answered");
  }
}

}  // namespace

Targets client_targets() {
#define RPC "{\"jsonrpc\":\"2.0\","
#define ASK \
  R"("method":"elicitation/create","params":{"message":"Go?","requestedSchema":{"properties":{"approve":{"type":"boolean"}}}})"
  return {
      {"mcp_config",
       check_mcp_config,
       {R"({"mcpServers":{"a":{"command":"sh","args":["${HOME}",1,"${KEY:-x}"],"cwd":"~","trust":["t"],)"
        R"("env":{"A":"$KEY","B":"${env:PATH}"},"timeout":5000,"includeTools":[]},"b":{"disabled":true}}})",
        R"({"servers":{/* c */"b":{"type":"http","url":"https://u:p@localhost/${userHome}?k=1",)"
        R"("headers":{"Authorization":"Bearer ${ROWTALK_TOKEN}","K":"${KEY}"},"trust":true}}})"}},
      {"mcp_client",
       check_mcp_client,
       {RPC
        R"("id":0,"result":{"supportedVersions":["2026-07-28"],"instructions":"Hi"}})"
        "\n" RPC
        R"("id":1,"result":{"tools":[{"name":"1 a","inputSchema":{"properties":{"class":{"enum":[1]},"b":{"type":"array","items":{"type":"string"}}},"required":["b"]}}],"nextCursor":"c"}})"
        "\n" RPC R"("id":2,"result":{"tools":[{"name":"print"}]}})"
        "\n" RPC
        R"("id":3,"result":{"resultType":"input_required","requestState":"s","inputRequests":{"a":{)" ASK
        "}}}}\n" RPC R"("method":"notifications/rowtalk/rows","params":{}})"
        "\n" RPC
        R"("id":4,"result":{"content":[{"type":"text","text":"{\"change\":1,\"changed\":{\"t\":{\"deleted\":1}}}"}]}})",
        RPC R"("id":0,"error":{"code":-32022,"data":{"supported":["2025-03-26"]}}})"
            "\n" RPC R"("id":1,"result":{"protocolVersion":"2025-03-26"}})"
            "\n"
            "[" RPC R"("id":"p","method":"ping"},)" RPC R"("id":2,"result":{"tools":[]}}])"
            "\n" RPC R"("id":"q",)" ASK "}\n" RPC
            R"("method":"notifications/progress","params":{"progressToken":3}})"
            "\n" RPC R"("id":3,"result":{"structuredContent":{"a":1},"isError":true}})"}},
#undef ASK
#undef RPC
      {"form",
       check_form,
       {R"({"message":"Who?","requestedSchema":{"required":["n"],"properties":{)"
        R"("n":{"type":"integer","minimum":1},"s":{"title":"S","maxLength":3,"default":"a"},)"
        R"("b":{"type":"boolean"},"l":{"type":"array","items":{"anyOf":[{"const":"x","title":"X"}]}}}}})"
        "\ny\n0\n2\n\nyes\nx,x\nn\n\n\n\n\ny"}},
  };
}

}  // namespace rowtalk::fuzz
