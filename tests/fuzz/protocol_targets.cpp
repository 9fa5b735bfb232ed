#include <algorithm>
#include <array>

#include <sys/socket.h>
#include <unistd.h>

#include "agent_client/servers/mirrored_headers.hpp"
#include "base/address.hpp"
#include "base/base64.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "mcp/wire.hpp"
#include "net/http.hpp"
#include "net/secrets.hpp"
#include "protocol/http/gate.hpp"
#include "protocol/http/stateless.hpp"
#include "stdio/lines.hpp"
#include "target.hpp"

namespace rowtalk::fuzz {
namespace {

using namespace std::string_view_literals;

void check_json(Text input) {
  const auto parsed = unless_refused([&] { return parse_json_noting_loss(input); });
  if (!parsed) return;
  require(input.find('\0') == Text::npos, "all of the text was read");
  const mcp::ToolResult result = mcp::wire::decode_tool_result(parsed->value);
  require(is_utf8(result.text), "a tool's result is text");
  if (!parsed->loss.empty()) return;
  const std::string text = dump(parsed->value);
  require_same(text, dump(Json::parse(input)), "our builder agrees with the library's");
  require_same(text, dump(parse_json(text)), "JSON reads back");
}

void check_text(Text input) {
  std::string json;
  const bool appended = try_append_json_string(json, input);
  require(appended == is_utf8(input) && appended != json.empty(), "only UTF-8 is appended");
  if (appended) require_same(parse_json(json).get<std::string>(), input, "a string reads back");

  const std::string shown = printable(input);
  require(is_safe_to_show(shown) && shown.find('\n') == Text::npos, "printable text is one line");
  require_same(printable(shown), shown, "printable text is left alone");
  for (const std::string& made :
       {abbreviate(input, input.size() / 2), fold_case(input), fold_case_and_accents(input)}) {
    require(!appended || is_utf8(made), "UTF-8 stays UTF-8");
  }

  require(from_base64(to_base64(input)) == input, "base64 reads back");
  if (const auto bytes = from_base64(input)) {
    require(bytes->size() == (input.find_last_not_of('=') + 1) * 3 / 4, "all base64 is decoded");
  }
}

void check_address(Text input) {
  const std::string text(input);
  require_same(percent_decode(percent_encode(input)), input, "percent-encoding reads back");
  require(without_password(input).size() <= input.size(), "hiding a password adds nothing");

  constexpr Text kMark = "hunter2";
  const auto is_hidden = [&](const std::string& url) {
    return without_password(url).find(kMark) == Text::npos;
  };
  // With all three, as in ann:a@b?user=c@host, it can be a sound URL that has a shorter password.
  const bool is_ambiguous = input.find('=', input.find('?', input.find('@'))) != Text::npos;
  require(
      is_ambiguous || is_hidden(fmt::format("postgresql://ann:{0}{1}{0}@host/db", kMark, input)),
      "no part of a password is shown");
  require(
      is_hidden(fmt::format("postgresql://db?password={0}{1}{0}", kMark, percent_encode(input))),
      "no part of a password parameter is shown");

  const auto url = net::Url::parse(text);
  if (!url) return;
  require(url->shown_origin.find('@') == Text::npos, "an origin is shown without its user");
  if (url->host.find('%') != Text::npos) return;  // No such host exists, and libcurl escapes it.
  const auto again = net::Url::parse(url->shown_origin);
  require(again && again->host == url->host, "what is shown is the host that is reached");
  net::without_secrets(text, net::secrets_in(*url, {text}));
}

/// The lines that come of `pieces`, with "!" for one that is too long.
std::string lines_read(const std::vector<Text>& pieces, size_t limit) {
  std::array<int, 2> ends{};
  // Unlike a pipe, it hands each piece to a read of its own.
  require(::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) == 0, "there is a socket");
  const Descriptor source(ends[0]);
  for (const Descriptor sink(ends[1]); const Text piece : pieces) {
    require(::write(sink.get(), piece.data(), piece.size()) == std::ssize(piece), "it has room");
  }
  using Status = stdio::LineReader::Status;
  std::string lines;
  for (stdio::LineReader reader(source.get(), limit);;) {
    const auto [status, line] = reader.next(Deadline::never());
    if (status == Status::closed) return lines;
    lines.append(status == Status::line ? line : "!") += '\n';
  }
}

void check_lines(Text input) {
  const size_t limit = input.size() % 2 == 0 ? 8 : 600;
  std::vector<Text> lines = split(input, '\n');
  if (lines.back().empty()) lines.pop_back();
  std::string wanted;
  for (const Text line : lines) wanted.append(line.size() <= limit ? line : "!") += '\n';
  require_same(lines_read(pieces_of(input), limit), wanted,
               "lines come whole, however they are cut");
}

struct NoTools : mcp::ToolSet {
  std::vector<mcp::Tool> list() const override { return {}; }
  mcp::Outcome call(const mcp::Call& /*call*/) override { return mcp::ToolResult{}; }
};

mcp::Server& idle_server() {
  static NoTools tools;
  static mcp::Server server({}, tools);
  return server;
}

/// The input is a line each for the target, Host, Origin and Authorization.
void check_gate(Text input) {
  std::vector<Text> lines = split(input, '\n');
  lines.resize(4);
  const http::Head head{.target = std::string(lines[0]),
                        .host = std::string(lines[1]),
                        .origin = std::string(lines[2]),
                        .authorization = std::string(lines[3])};
  http::Gate gate({.public_hosts = {"db.example.com"}}, "localhost");
  gate.let_in({"sesame", idle_server()}, 1);
  if (!unless_refused([&] { return &gate.admit(head, {"127.0.0.1", "80"}); })) return;

  const auto names_us = [](Text value) {
    return std::ranges::any_of(
        std::array{"localhost", "127.0.0.1", "::1", "db.example.com"},
        [&](Text name) { return ascii_lower(value).find(name) != Text::npos; });
  };
  require(head.target.starts_with("/mcp"), "only one path is served");
  require(names_us(head.host), "only our hosts are served");
  require(head.origin.empty() || names_us(head.origin), "only our pages are served");
  require_same(without_space(lines[3].substr("Bearer"sv.size())), "sesame", "it has the token");
}

/// The input is a line each for a tool's name, its schema and the arguments of a call.
void check_mirrored_headers(Text input) {
  std::vector<Text> lines = split(input, '\n');
  lines.resize(3);
  const std::string name(lines[0]);
  servers::MirroredHeaders mirror;
  const mcp::Tool tool{.name = name, .input_schema = std::string(lines[1])};
  if (!is_utf8(name) || !unless_refused([&] { return mirror.learn(tool), true; })) return;
  const Json meta = {{mcp::wire::kVersionKey, mcp::wire::kModernVersion},
                     {mcp::wire::kCapabilitiesKey, Json::object()}};
  Json call = {{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/call"}};
  call["params"] = {{"name", name},
                    {"arguments", parse_json_if_valid(lines[2]).value_or(Json())},
                    {"_meta", meta}};

  http::Head head{.mcp_version = std::string(mcp::wire::kModernVersion),
                  .mcp_method = "tools/call"};
  for (const std::string& header : mirror.of(call)) {
    require(net::is_header(header), "no value breaks out of its header");
    constexpr Text kName = "Mcp-Name:";
    if (header.starts_with(kName)) head.mcp_name = trim(Text(header).substr(kName.size()));
  }
  const Cancellation never;
  const mcp::Send drop = [](Text /*message*/) {};
  const auto response = answer_stateless(head, {call}, idle_server(), {drop, drop, never, never});
  require(jsonrpc::error_code_of(response.body) != jsonrpc::kHeaderMismatch,
          "our server takes our client's headers");
}

}  // namespace

Targets protocol_targets() {
  return {
      {"json",
       check_json,
       {R"({"jsonrpc":"2.0","id":7,"params":[1.5e300,-0,18446744073709551616,"\ud83d\ude00",null]})",
        R"({"content":[{"type":"text","text":"{\"a\":1}"},{"type":"resource","resource":{"uri":"u"}},)"
        R"({"type":"resource_link"}],"structuredContent":{"a":1},"isError":true,"_meta":{}})",
        R"({"a":{"a":1,"a":[[],{}]},"id":"x"})"}},
      {"text", check_text, {"Straße \"é\"\\ \x1b[31m\u2028 \xff\xc2\x9b 日本語\n", "aGk/+w=="}},
      {"address",
       check_address,
       {"postgresql://ann:p%40ss@host:5432/db?sslmode=require&password=x",
        "https://ann:secret@[::1]:8443/v1?api-key=0123456789#top"}},
      {"lines", check_lines, {"{}\n\nover the limit\r\nlast"}},
      {"gate",
       check_gate,
       {"/mcp?x\nlocalhost:80\nhttp://[::1]:80\nBearer sesame",
        "/mcp/\nDB.example.com\nhttps://db.example.com/\nbearer  sesame"}},
      {"mirrored_headers",
       check_mirrored_headers,
       {"=?base64?é?=\n"
        R"({"properties":{"a":{"properties":{"b":{"type":["string","null"],"x-mcp-header":"B"}}}}})"
        "\n"
        R"({"a":{"b":" x\r\n"}})"}},
  };
}

}  // namespace rowtalk::fuzz
