"""Tool schemas hold nothing that a strict host or model API is known to choke on."""

import json
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any

import rig

# By listing what is allowed, this also rules out $schema, $ref, $defs, anyOf, oneOf and allOf.
KEYWORDS = {
    *("type", "description", "properties", "required", "additionalProperties"),
    *("items", "enum", "minimum", "maximum"),
}
TYPES = ("object", "array", "string", "integer", "number", "boolean")
HINTS = {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}


def greet(role: str, databases: int) -> tuple[str, bytes]:
    """A server's instructions, and its reply to tools/list."""
    requests: list[dict[str, object]] = [
        {"method": "initialize", "params": {"protocolVersion": rig.LEGACY}},
        {"method": "tools/list"},
    ]
    lines = [json.dumps({"jsonrpc": "2.0", "id": i, **each}) for i, each in enumerate(requests)]
    with tempfile.TemporaryDirectory() as home:
        command = [str(rig.SERVER), "--role", role]
        for name in ["main", "archive"][:databases]:
            with closing(sqlite3.connect(Path(home, name))) as database:
                database.executescript(rig.DEMO.read_text())
            command += ["--db", f"{name}={Path(home, name)}"]
        output = subprocess.check_output(
            command, input="\n".join([*lines, ""]).encode(), env={"HOME": home}, timeout=rig.TIMEOUT
        )
    hello, tools = output.splitlines()
    return json.loads(hello)["result"]["instructions"], tools


class Schemas(unittest.TestCase):
    def test_every_role_with_one_database_and_several(self) -> None:
        for role in ("reader", "editor", "admin"):
            for databases in (1, 2):
                instructions, reply = greet(role, databases)
                with self.subTest(role=role, databases=databases):
                    self.assertLess(len(instructions), 2048)
                    self.assertLess(len(reply), 6 * 1024)
                for tool in json.loads(reply)["result"]["tools"]:
                    with self.subTest(role=role, databases=databases, tool=tool["name"]):
                        self.check_tool(tool)

    def check_tool(self, tool: dict[str, Any]) -> None:
        self.assertRegex(tool["name"], r"^[a-z0-9_]{1,30}$")  # Hosts add a prefix, up to 60 in all.
        self.assertTrue(tool["title"] and tool["description"])
        self.assertEqual(set(tool["annotations"]), HINTS)
        self.assertNotIn("outputSchema", tool)
        self.assertEqual(tool["inputSchema"]["type"], "object")
        self.check_schema(tool["inputSchema"])

    def check_schema(self, schema: Any) -> None:
        self.assertIsInstance(schema, dict)
        self.assertLessEqual(set(schema), KEYWORDS)
        self.assertIn(schema.get("type"), TYPES)
        for value in schema.get("enum", []):
            self.assertIsInstance(value, str)
        if schema["type"] == "array":
            self.check_schema(schema.get("items"))
        if schema["type"] == "object":
            self.assertIsInstance(schema.get("additionalProperties", True), bool)
            self.assertLessEqual(set(schema.get("required", [])), set(schema["properties"]))
            for inner in schema["properties"].values():
                self.check_schema(inner)
