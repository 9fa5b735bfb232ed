"""The official clients use all that the server offers, in each era and over each transport.

drive.mjs and drive.py wrap the SDKs. Each takes its setup as an argument and a request a line, and
answers with the `result` or `error`, the questions `asked` and the `progress` seen meanwhile.
"""

import json
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, cast

import rig

TOOLS = {
    *("describe_schema", "read_records", "query", "check_sql", "list_changes"),
    *("create_records", "update_records", "delete_records", "execute", "undo_change"),
}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


@contextmanager
def driver(
    program: list[str | Path], transport: str, options: list[str], **setup: object
) -> Iterator["subprocess.Popen[str]"]:
    """Runs `program` against a new server. It must then end without an error."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if transport == "http":
            setup |= asdict(stack.enter_context(rig.served(*options)))
        else:
            setup["command"] = rig.demo_command(*options)
        process = subprocess.Popen(
            ["timeout", str(rig.TIMEOUT), *program, json.dumps(setup)],
            env=rig.clean_environment(home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        with process:
            yield process
        assert process.returncode == 0


class Client:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._input = cast(IO[str], process.stdin)
        self._output = cast(IO[str], process.stdout)
        self.tools_called: set[str] = set()
        self.seen: dict[str, Any] = {}

    def attempt(self, method: str, params: object, approve: bool = False) -> Any:
        request = {"method": method, "params": params, "approve": approve}
        print(json.dumps(request), file=self._input, flush=True)
        self.seen = json.loads(self._output.readline())
        assert not self.seen["faults"], self.seen
        return self.seen

    def ask(self, method: str, approve: bool = False, **params: object) -> Any:
        assert "result" in self.attempt(method, params, approve), self.seen
        return self.seen["result"]

    def text(self, tool: str, approve: bool = False, **arguments: object) -> str:
        """That of an error starts with its kind."""
        self.tools_called.add(tool)
        result = self.ask("tools/call", approve, name=tool, arguments=arguments)
        kind = result["_meta"]["rowtalk/error"] + ": " if result.get("isError") else ""
        return kind + str(result["content"][0]["text"])

    def call(self, tool: str, approve: bool = False, **arguments: object) -> Any:
        text = self.text(tool, approve, **arguments)
        assert text.startswith("{"), text
        return json.loads(text)

    def value(self, sql: str) -> Any:
        return self.call("query", sql=sql)["rows"][0][0]


class OfficialClients(unittest.TestCase):
    def test_typescript_1(self) -> None:
        self.exercise([rig.node(), rig.HERE / "drive.mjs"], 1, rig.LEGACY)

    def test_typescript_2_legacy(self) -> None:
        self.exercise([rig.node(), rig.HERE / "drive.mjs"], 2, rig.LEGACY)

    def test_typescript_2_modern(self) -> None:
        self.exercise([rig.node(), rig.HERE / "drive.mjs"], 2, rig.MODERN)

    def test_python_1(self) -> None:
        self.exercise([rig.python(1), rig.HERE / "drive.py"], 1, rig.LEGACY)

    def test_python_2_legacy(self) -> None:
        self.exercise([rig.python(2), rig.HERE / "drive.py"], 2, rig.LEGACY)

    def test_python_2_modern(self) -> None:
        self.exercise([rig.python(2), rig.HERE / "drive.py"], 2, rig.MODERN)

    def test_smolagents(self) -> None:
        program: list[str | Path] = [rig.python(1), rig.HERE / "drive_smolagents.py"]
        for transport in ("stdio", "http"):
            with self.subTest(transport), driver(program, transport, []) as process:
                found = json.loads(process.communicate()[0])
                self.assertEqual(set(found["tools"]), TOOLS)
                self.assertEqual(found["answer"], "Woodrow Wilson")

    def exercise(self, program: list[str | Path], sdk: int, version: str) -> None:
        options = ["--role", "admin", "--timeout", "4"]
        setup = {"sdk": sdk, "version": version, "modules": str(rig.node_modules())}
        for transport in ("stdio", "http"):
            with self.subTest(transport), driver(program, transport, options, **setup) as process:
                client = Client(process)
                about = client.ask("about")
                # Version 1 of the TypeScript SDK does not tell, and has only the legacy era.
                self.assertEqual(about.get("version", rig.LEGACY), version)
                self.assertIn("SQLite", about["instructions"])
                listed = {tool["name"] for tool in client.ask("tools/list")["tools"]}
                self.check_reads(client)
                self.check_writes(client)
                self.check_approval(client)
                self.check_library(client)
                self.assertEqual(listed, TOOLS)
                self.assertEqual(client.tools_called, TOOLS)

    def check_reads(self, client: Client) -> None:
        self.assertIn("customer_name", client.text("describe_schema", tables=["receipts"]))
        dearest = client.call("read_records", table="receipts", order_by=["price desc"], limit=1)
        self.assertEqual(dearest["rows"], [[3, "Woodrow Wilson", 53.43, 5.43]])
        found = client.call("query", sql="SELECT name FROM customers WHERE id = ?", params="[2]")
        self.assertEqual(found["rows"], [["Tomás Reis"]])
        self.assertEqual(client.call("check_sql", sql="DELETE FROM users")["kind"], "write")
        self.assertRegex(client.text("query", sql="SELECT * FROM user"), "^invalid: .*users")
        self.assertIn("no_such", client.attempt("tools/call", {"name": "no_such"})["error"])
        self.assertRegex(client.text("query", sql=ENDLESS), "^timeout: ")
        self.assertTrue(client.seen["progress"])

    def check_writes(self, client: Client) -> None:
        alice = {"name": "Alice"}
        age = "SELECT sum(age) FROM users WHERE name = 'Alice'"
        client.call("create_records", table="users", records=[alice | {"age": 30}])
        self.assertEqual(client.value(age), 30)
        client.call("update_records", table="users", filters=alice, values={"age": 31})
        self.assertEqual(client.value(age), 31)
        deleted = client.call("delete_records", table="users", filters=alice)
        self.assertIsNone(client.value(age))
        self.assertEqual(client.call("list_changes")["changes"][0]["change"], deleted["change"])
        client.call("undo_change", change=deleted["change"])
        self.assertEqual(client.value(age), 31)

    def check_approval(self, client: Client) -> None:
        count = "SELECT count(*) FROM receipts"
        self.assertRegex(client.text("execute", sql="DELETE FROM receipts"), "^declined: ")
        (preview,) = client.seen["asked"]
        self.assertIn("Woodrow Wilson", preview)
        self.assertEqual(client.value(count), 4)
        done = client.call("execute", approve=True, sql="DELETE FROM receipts")
        self.assertEqual(len(client.seen["asked"]), 1)
        self.assertEqual(done["changed"], {"receipts": {"deleted": 4}})
        self.assertEqual(client.value(count), 0)

    def check_library(self, client: Client) -> None:
        resources = client.ask("resources/list")["resources"]
        self.assertIn("rowtalk://main/schema", [each["uri"] for each in resources])
        for each in resources:
            self.assertTrue(client.ask("resources/read", uri=each["uri"])["contents"][0]["text"])
        users = client.ask("resources/read", uri="rowtalk://main/tables/users")
        self.assertIn("email", users["contents"][0]["text"])
        self.assertIn("error", client.attempt("resources/read", {"uri": "rowtalk://main/none"}))

        prompts = client.ask("prompts/list")["prompts"]
        self.assertIn("check_table", [each["name"] for each in prompts])
        for each in prompts:
            given = {one["name"]: "users" for one in each.get("arguments", []) if one["required"]}
            messages = client.ask("prompts/get", name=each["name"], arguments=given)["messages"]
            self.assertIn("email", json.dumps(messages))

        templates = client.ask("resources/templates/list")["resourceTemplates"]
        (tables,) = (each["uriTemplate"] for each in templates if "{table}" in each["uriTemplate"])
        argument = {"name": "table", "value": "rec"}
        for ref in (
            {"type": "ref/prompt", "name": "check_table"},
            {"type": "ref/resource", "uri": tables},
        ):
            offered = client.ask("completion/complete", ref=ref, argument=argument)
            self.assertEqual(offered["completion"]["values"], ["receipts"])
