#include <thread>

#include "box.hpp"
#include "support/checks.hpp"
#include "support/child.hpp"
#include "support/workspace.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

sandbox::Interpreter::Settings with_tools(std::vector<std::string> imports = {}) {
  const std::string sql = R"({"properties":{"params":{"type":"string"},"sql":{"type":"string"},)"
                          R"("dry_run":{},"database":{}},"required":["sql"]})";
  const std::vector<mcp::Tool> tools = {
      {.name = "query", .input_schema = sql, .read_only = true},
      {.name = "execute", .input_schema = sql},
      {.name = "mail.send-it",
       .input_schema = R"({"properties":{"from":{"enum":["a\"b",null]},"reply-to":{},)"
                       R"("reply_to":{"type":"array","items":{"type":"integer"}},"2":{},"é":{}}})"},
      {.name = "print", .input_schema = "{}"}};
  auto settings = allowing(std::move(imports));
  settings.functions = sandbox::functions_for(tools, 2);
  return settings;
}

sandbox::Interpreter::Host always(const mcp::ToolResult& result) {
  return [result](const std::string&, const std::string&) { return result; };
}

TEST_CASE("variables last, and a traceback shows only the model's own lines") {
  Box box(allowing({}));
  CHECK(box.run("import json\ndef parse(text):\n    return json.loads(text)") == "");
  CHECK(box.run("kept = parse('[1]')\nprint('so far')\nparse('[')") ==
        "so far\nTraceback:\n  <block 2>, line 3: parse('[')\n"
        "  <block 1>, line 3: return json.loads(text)\n"
        "json.decoder.JSONDecodeError: Expecting value: line 1 column 2 (char 1)");
  CHECK(box.run("x = (") == Mentions{"SyntaxError"});
  CHECK(box.run("def f(): f()\nf()") == Mentions{"RecursionError"});
  CHECK(box.run("input()") == Mentions{"EOFError"});
  CHECK(box.run("print(1); exit(); print(2)") == "1\n");
  CHECK(box.run("final_answer(kept); print('not reached')") == "answer: [1]");
  CHECK(box.run("try: final_answer('caught')\nexcept: pass") == "answer: caught");
  CHECK(box.run("len(str(10 ** 5000))") == "5001\n");
}

TEST_CASE("every safe module imports and works, and others need allowing") {
  Box box(allowing({"os.path"}));
  for (const std::string& module : sandbox::safe_modules())
    CHECK(box.run("import " + module) == "");
  CHECK(box.run(R"(
@dataclasses.dataclass
class Day:
    when: "datetime.date"
day = Day(datetime.datetime.strptime("2 Jan 2027", "%d %b %Y"))
day.when.strftime("%A"), "é".encode("cp1252"), len(str(uuid.uuid4())))") ==
        "('Saturday', b'\\xe9', 36)\n");
  CHECK(box.run("from os import path") == "");
  CHECK(box.run("import socket") == Mentions{"socket is not allowed"});
  CHECK(box.run("__import__('socket')") == Mentions{"socket is not allowed"});
  CHECK_THROWS_WITH(Box(allowing({"no_such_module"})),
                    doctest::Contains("no_such_module, which is not installed"));
}

TEST_CASE("time spent in calls is not the code's, and cancelling stops it") {
  auto settings = with_tools();
  settings.timeout = Seconds(1);
  Box box(settings);
  box.host = [](const std::string&, const std::string&) {
    std::this_thread::sleep_for(Seconds(1.1));
    return mcp::ToolResult{"slow"};
  };
  CHECK(box.run("kept = query('')\nkept") == "slow\n");
  box.host = [&](const std::string&, const std::string&) {
    box.cancellation.request();
    return mcp::ToolResult{};
  };
  CHECK(box.run("query('')\nwhile True: pass") == Mentions{"Cancelled. The interpreter was stop"});
  box.cancellation.reset();
  CHECK(box.run("kept") == Mentions{"NameError"});
}

TEST_CASE("a tool is a function, whatever its names") {
  const auto settings = with_tools();
  CHECK(settings.functions[0].signature() ==
        "query(sql: str, params: list = None, dry_run = None, database = None)");
  Box box(settings);
  CHECK(box.run("query = 'S'\nquery(query, (1,))") == "query {\"sql\":\"S\",\"params\":[1]}\n");
  CHECK(box.run("query(sq='S')") == Mentions{"query() got an unexpected keyword argument 'sq'"});
  CHECK(box.run("mail_send_it(from_='a', reply_to=1, reply_to_=[2**60], n2=2, n=3)") ==
        R"(mail.send-it {"from":"a","reply-to":1,"reply_to":[1152921504606846976],"2":2,"é":3})"
        "\n");
  CHECK(box.run("print_(any=1)") == "print {\"any\":1}\n");
  CHECK(box.run("query('x' * (17 << 20))") == Mentions{"A call can take 16 MiB"});
  box.host = always({"Not for you.", ErrorKind::denied});
  CHECK(box.run("try: query('')\nexcept ToolError as e: print(e.kind, e)") ==
        "denied Not for you.\n");
}

TEST_CASE("values reach a tool exactly") {
  Box box(with_tools({"numpy", "pandas"}));
  REQUIRE(box.run("import datetime, decimal, numpy as np, pandas as pd") == "");
  const auto sent = [&](const std::string& values) {
    return box.run(fmt::format("query('', {})[25:-1]", values));
  };
  CHECK(sent(R"([2**53 - 1, -2**53, 1.0, 0.1, True, None, b'\0\xff', 'é', 'a\udcff'])") ==
        R"([9007199254740991,{"number":"-9007199254740992"},1.0,0.1,true,null,{"blob":"AP8="},)"
        R"("é",{"bad_text":"Yf8="}])"
        "\n");
  CHECK(sent("[decimal.Decimal('1.10'), -float('inf'), datetime.datetime(2027, 1, 2, 3)]") ==
        R"([{"number":"1.10"},{"number":"-Infinity"},"2027-01-02 03:00:00"])"
        "\n");
  CHECK(sent("[np.int64(2**60), np.float32(0.5), np.float64(0.1), np.bool_(1), np.str_('a')]") ==
        R"([{"number":"1152921504606846976"},0.5,0.1,true,"a"])"
        "\n");
  CHECK(sent("[pd.NA, pd.NaT, pd.Timestamp('2027-01-02'), np.datetime64('2027-01-02')]") ==
        R"([null,null,"2027-01-02 00:00:00","2027-01-02"])"
        "\n");
  CHECK(sent("pd.to_datetime(['2027-01-02']).values") == "[\"2027-01-02 00:00:00\"]\n");
  CHECK(sent("[np.arange(2), pd.Series([1.5]), pd.DataFrame({'a': [1, 2], 'b': [0.5, None]})]") ==
        R"([[0,1],[1.5],[{"a":1,"b":0.5},{"a":2,"b":null}]])"
        "\n");
  CHECK(sent("[object()]") == Mentions{"cannot be sent to a tool"});
}

TEST_CASE("values come back exactly, and a truncated list cannot pass for a whole one") {
  Box box(with_tools());
  box.host = always(
      {R"({"rows":[[{"number":"9007199254740993"},{"number":"0.1234567890123456789"},)"
       R"({"blob":"AP8="},{"bad_text":"Yf8="}],[1,{"number":"5"},{"number":"-Infinity"},""]]})"});
  CHECK(box.run("query('')['rows']") ==
        R"([[9007199254740993, Decimal('0.1234567890123456789'), b'\x00\xff', 'a\udcff'], )"
        "[1, Decimal('5'), -inf, '']]\n");
  box.host = always({R"({"rows":[[1]],"truncated":true})"});
  for (const char* use : {"list(rows)", "len(rows)", "rows[0]", "bool(rows)", "[1] in rows"}) {
    CHECK(box.run(std::string("rows = query('').get('rows')\n") + use) ==
          Mentions{"This list is truncated"});
  }
  CHECK(box.run("rows.first") == "[[1]]\n");
  CHECK(box.run("len(mail_send_it()['rows'])") == Mentions{"This list is truncated"});
  CHECK(box.run("print_(limit=1)['rows']") == "[[1]]\n");
  box.host = always({R"({"rows":[[{"cut":"ab","bytes":9}]],"row_count":1,"truncated":true})"});
  CHECK(box.run("result = execute('')\nresult['row_count']") == Mentions{"KeyError"});
  CHECK(box.run("len(result['rows'].first[0][0])") == Mentions{"This value is truncated"});
}

TEST_CASE("values in lists, records and samples are Python's own too, and go back as they came") {
  Box box(with_tools());
  const std::string row = R"([[{"number":"0.10"},[{"blob":"AP8="}]],{"a":{"number":"Infinity"}},)"
                          R"({"record":{"number":"12"}},{"record":{"cut":1,"bytes":2}}])";
  box.host = [&](const std::string& tool, const std::string& arguments) {
    return mcp::ToolResult{tool == "query" ? R"({"rows":[)" + row + "]}" : "got " + arguments};
  };
  CHECK(
      box.run("row, = query('')['rows']\nrow") ==
      R"([[Decimal('0.10'), [b'\x00\xff']], {'a': inf}, {'number': '12'}, {'cut': 1, 'bytes': 2}])"
      "\n");
  CHECK(box.run("execute('', row)") == R"(got {"sql":"","params":)" + row + "}\n");
  box.host = always({R"({"samples":[{"before":null,"after":{"number":{"number":"0.5"}}}]})"});
  CHECK(box.run("execute('', dry_run=True)['samples']") ==
        "[{'before': None, 'after': {'number': Decimal('0.5')}}]\n");
}

TEST_CASE("one_change sends all its writes or none, and a loop without it sends none") {
  Box box(with_tools({"pandas"}));
  std::string calls;
  box.host = [&](const std::string& tool, const std::string& arguments) {
    calls += tool + " " + arguments;
    return mcp::ToolResult{R"({"change":1})"};
  };
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"for n in range(9):\n  execute('S')", "Put `with one_change():` around the loop"},
      {"def fix(): execute('S')\nwhile True: fix()", "is in a loop"},
      {"[execute('S') for n in range(9)]", "is in a loop"},
      {"{n: execute('S') for n in range(9)}", "is in a loop"},
      {"[n for n in range(9) if execute('S')]", "is in a loop"},
      {"while execute('S'): pass", "is in a loop"},
      {"def outer(n): fix()\n[outer(n) for n in range(9)]", "is in a loop"},
      {"list(map(outer, range(9)))", "is in a loop"},
      {"import pandas\npandas.Series([1]).apply(\n  lambda n: execute('S'))", "is in a loop"},
      {"with one_change():\n  execute('S')['change']",
       "subscriptable\nNo write of this one_change()"},
      {"with one_change():\n  execute('S')\n  query('S')", "would not see the writes"},
      {"with one_change():\n  execute('S')\n  final_answer('Done')", "Nothing is sent until"},
      {"with one_change():\n  execute('S')\n  exit()", "Nothing is sent until"},
      {"with one_change():\n  execute('S')\n  execute('S', dry_run=True)", "To preview"},
      {"with one_change():\n  for d in 'ab': execute('S', database=d)", "works on one database"}};
  for (const auto& [code, message] : mistakes) CHECK(box.run(code) == Mentions{message});
  CHECK(box.run("with one_change() as nothing: pass\nnothing") == "{'changed': {}}\n");
  CHECK(calls == "");

  CHECK(box.run("with one_change() as done:\n  for n in (1, 2): execute('S', [n], database='a')\n"
                "done['change']") == "1\n");
  CHECK(calls == R"(batch {"calls":[{"tool":"execute","arguments":{"sql":"S","params":[1]}},)"
                 R"({"tool":"execute","arguments":{"sql":"S","params":[2]}}],)"
                 R"("dry_run":false,"database":"a"})");
  CHECK(box.run("def outer(n): return n\nexecute('S', [outer(n) for n in (1, 2)])") ==
        "{'change': 1}\n");

  box.host = always({"Call 2: No.", ErrorKind::invalid});
  CHECK(box.run("with one_change():\n  for n in (7, 8): execute('S', [n])") ==
        Mentions{R"(ToolError: Call 2: No. That call was: {"tool": "execute", "arguments": )"
                 R"({"sql": "S", "params": [8]}})"});
}

TEST_CASE("a virtual environment behind a shim gives its packages, and not its project") {
  const Workspace project;
  const std::string secret = project.write(".env", "KEY=private");
  REQUIRE(
      run({{ROWTALK_TEST_PYTHON, "-m", "venv", "--without-pip", "--copies", "."}, project.folder()})
          .status == 0);
  const fs::path packages =
      fs::directory_iterator(project.folder() / "lib")->path() / "site-packages";
  project.write(packages / "installed.py", "VALUE = 42");
  project.write(packages / "editable.pth", project.folder().string());
  const std::string shim = project.write("shim", "#!/bin/sh\necho hello\nexec $CHOSEN \"$@\"");
  fs::permissions(shim, fs::perms::owner_all);

  auto settings = allowing({"installed"});
  settings.python =
      sandbox::locate_python(shim, {{"CHOSEN", project.folder() / "bin/python"}}, kNeverCancelled);
  Box box(settings);
  CHECK(box.run("import installed\ninstalled.VALUE") == "42\n");
  CHECK(box.run(fmt::format("open('{}')", secret)) == Mentions{"PermissionError"});
  CHECK_THROWS_WITH(sandbox::locate_python(shim, {{"CHOSEN", "/no/python"}}, kNeverCancelled),
                    doctest::Contains("/no/python: not found"));
}

}  // namespace
}  // namespace rowtalk::test
