"""The agent as a client: of the official servers, and in the conformance suite's scenarios."""

import json
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import rig
from agent_driver import Json, rowtalk

# The others are of OAuth, which the agent does not have.
SCENARIOS = {
    rig.LEGACY: ["initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry"]
    + ["json-schema-2020-12-preservation"],
    rig.MODERN: ["tools_call", "request-metadata", "sep-2322-client-request-state"]
    + ["http-standard-headers", "http-custom-headers", "http-invalid-tool-headers"]
    + ["json-schema-ref-no-deref", "json-schema-2020-12-preservation"],
}


@contextmanager
def model_that_calls(calls: list[tuple[str, Json]]) -> Iterator[str]:
    """The address of a model that makes these calls, one at a time, and then says "Done."."""

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            step = sum(message["role"] == "tool" for message in request["messages"])
            message: Json = {"role": "assistant", "content": "Done."}
            if step < len(calls):
                name, arguments = calls[step]
                assert name in [tool["function"]["name"] for tool in request["tools"]], name
                function = {"name": name, "arguments": json.dumps(arguments)}
                message = {"role": "assistant", "tool_calls": [{"id": step, "function": function}]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            choice = {"message": message, "finish_reason": "stop"}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def results_of(servers: Json, calls: list[tuple[str, Json]]) -> list[str]:
    with model_that_calls(calls) as url:
        words = ["ask", "--json", "--model", "scripted", "--base-url", url, "Go"]
        turn = json.loads(rowtalk(servers, *words, typed="Ada"))
    return [f"{step.get('error', 'ok')}: {step['result']}" for step in turn["steps"]]


def entry(program: str, *arguments: str) -> Json:
    command, *rest = rig.node_program(program)
    return {"command": command, "args": [*rest, *arguments]}


class OfficialServers(unittest.TestCase):
    def check(self, servers: Json, steps: list[tuple[str, Json, str]]) -> None:
        results = results_of(servers, [(tool, arguments) for tool, arguments, _ in steps])
        for result, (_, _, pattern) in zip(results, steps, strict=True):
            self.assertRegex(result, re.compile(pattern, re.DOTALL))

    def check_everything(self, server: Json) -> None:
        slow = {"duration": 0.3, "steps": 3}
        self.check(
            {"all": server},
            [
                ("all__echo", {"message": "héllo"}, "^ok: Echo: héllo$"),
                ("all__get_sum", {"a": 2, "b": 3}, "^ok: .* is 5"),
                ("all__get_sum", {"a": "two"}, "^failed: .*validation"),
                ("all__get_tiny_image", {}, r"\[image, image/png: left out"),
                ("all__get_resource_links", {"count": 1}, r"\[resource_link, .*demo://"),
                ("all__get_structured_content", {"location": "Chicago"}, "^ok: {'temp[^{]*$"),
                ("all__trigger_long_running_operation", slow, "^ok: .*completed"),
                ("all__trigger_elicitation_request", {}, "^ok: .*Name: Ada"),
                ("query", {"sql": "SELECT 41 + 1"}, r"\[\[42\]\]"),
            ],
        )

    def test_agent_with_everything_on_stdio(self) -> None:
        self.check_everything(entry("mcp-server-everything", "stdio"))

    def test_agent_with_everything_over_http(self) -> None:
        node, script = rig.node_program("mcp-server-everything")
        with subprocess.Popen(
            [node, "--import", rig.HERE / "on_loopback.mjs", script, "streamableHttp"],
            env={},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            try:
                assert server.stdout
                port = next(line.split()[1] for line in server.stdout if line.startswith("port "))
                self.check_everything({"type": "http", "url": f"http://127.0.0.1:{port}/mcp"})
            finally:
                server.terminate()

    def test_agent_with_filesystem(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            note = {"path": f"{folder}/note.txt"}
            self.check(
                {"files": entry("mcp-server-filesystem", folder)},
                [
                    ("files__write_file", {**note, "content": "3 pets"}, "^ok: "),
                    ("files__read_text_file", note, "^ok: 3 pets$"),
                    ("files__read_text_file", {"path": f"{folder}/none"}, "^failed: .*ENOENT"),
                ],
            )
            self.assertEqual(Path(note["path"]).read_text(), "3 pets")


class ClientConformance(unittest.TestCase):
    def test_agent_conformance_legacy(self) -> None:
        self.judge(rig.LEGACY)

    def test_agent_conformance_modern(self) -> None:
        self.judge(rig.MODERN)

    def judge(self, version: str) -> None:
        for scenario in SCENARIOS[version]:
            with self.subTest(scenario), tempfile.TemporaryDirectory() as folder:
                client = shlex.join([sys.executable, "-B", str(rig.HERE / "agent_driver.py")])
                command = [*rig.node_program("conformance"), "client", "--command", client]
                command += ["--scenario", scenario, "--spec-version", version]
                command += ["--output-dir", folder, "--timeout", str(rig.TIMEOUT * 1000)]
                environment = rig.clean_environment(Path(folder))
                environment["PYTHONPATH"] = str(rig.ROOT / "tests/bench")
                subprocess.run(command, env=environment, capture_output=True, check=False)

                (results,) = Path(folder).glob("*/checks.json")
                self.assertEqual(results.with_name("stderr.txt").read_text(), "")
                checks = json.loads(results.read_text())
                # On a busy machine a retry may be late. It must not be early.
                faults = [
                    each
                    for each in checks
                    if each["status"] in ("FAILURE", "WARNING")
                    and not (each.get("details") or {}).get("slightlyLate")
                    and not (each.get("details") or {}).get("veryLate")
                ]
                self.assertEqual(faults, [])
                self.assertIn("SUCCESS", [each["status"] for each in checks])
