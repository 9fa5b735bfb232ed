"""The base class of the evaluation's tests: real programs and databases, and a scripted model."""

import json
import os
import subprocess
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

EVAL_DIRECTORY = Path(__file__).resolve().parent
BUILD_DIRECTORY = EVAL_DIRECTORY.parents[1] / "build"
SETUP = (
    "CREATE TABLE owners(id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE pets(name TEXT, kg REAL, owner INTEGER REFERENCES owners ON DELETE CASCADE);"
    "INSERT INTO owners VALUES (1, 'Alice'), (2, 'Alice');"
    "INSERT INTO pets VALUES ('Rex', 0.1, 1), ('Tom', 0.2, 2);"
)
READ = ["SELECT name, kg FROM pets"]
DELETE = ["DELETE FROM owners WHERE id = 1"]
EXPLICIT_CASCADE = "DELETE FROM pets WHERE name = 'Rex'; DELETE FROM owners WHERE id < 2"

TaskFields = dict[str, Any]


class NotFoundHandler(BaseHTTPRequestHandler):
    """Responds to GET and POST with status 404, without logging."""

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        self.send_error(404)

    def log_message(self, *_: Any) -> None:
        pass


class ScriptedModel(NotFoundHandler):
    """Replies with the lines of the user's request: SQL tool calls, then the answer.

    A line's prefix "SLEEP seconds " delays its reply. The answer "ECHO key" is replaced by that
    field of the HTTP request body.
    """

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        messages = body["messages"]
        content = next(message["content"] for message in messages if message["role"] == "user")
        script = content.split("\n\n")[-1].split("\n")
        line, *remaining_lines = script[sum(message["role"] == "tool" for message in messages) :]
        if line.startswith("SLEEP "):
            _, seconds, line = line.split(" ", 2)
            time.sleep(float(seconds))
        if line.startswith("ECHO "):
            line = json.dumps(body.get(line.removeprefix("ECHO ")))
        tool_name = "query" if line.startswith("SELECT") else "execute"
        if any(tool["function"]["name"] == "execute_sql" for tool in body.get("tools", [])):
            tool_name = "execute_sql"
        call = {"function": {"name": tool_name, "arguments": {"sql": line}}}
        message = {"tool_calls": [call]} if remaining_lines else {"content": line}
        reply = {
            "choices": [{"message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        }
        try:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())
        except ConnectionError:
            self.close_connection = True  # The agent timed out during SLEEP.


def make_task(gold: list[str], *script: str) -> TaskFields:
    return {
        "setup": SETUP,
        "request": "\n".join(script),
        "gold": gold,
        "candidates": ["Rex", "Tom"],
    }


def load_tasks(file_name: str) -> list[TaskFields]:
    """Returns the tasks of a file in EVAL_DIRECTORY, with absolute database paths."""
    lines = (EVAL_DIRECTORY / file_name).read_text(encoding="utf-8").splitlines()
    tasks = map(json.loads, lines)
    return [task | {"database": str(EVAL_DIRECTORY / task["database"])} for task in tasks]


def script_task(task: TaskFields, *statements: str) -> TaskFields:
    """Returns `task` with a request that makes ScriptedModel run `statements` and then answer."""
    answer = "Done." if task["gold"] else f"Is it {task['candidates'][0]}?"
    return task | {"request": "\n".join([*statements, answer])}


class EvaluationTestCase(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(TemporaryDirectory()))
        self.model = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel))
        threading.Thread(target=self.model.serve_forever, args=[0.01]).start()
        self.addCleanup(self.model.shutdown)

    def write_tasks(self, file_name: str, tasks: list[TaskFields]) -> None:
        (self.directory / file_name).write_text("\n".join(map(json.dumps, tasks)))

    def run_evaluation(
        self, tasks: list[TaskFields], *arguments: str
    ) -> subprocess.CompletedProcess[str]:
        self.write_tasks("tasks.jsonl", tasks)
        agent = os.environ.get("ROWTALK", BUILD_DIRECTORY / "bin/rowtalk")
        base_url = f"http://127.0.0.1:{self.model.server_port}/v1"
        options = ["--log=log", "--model=scripted", f"--base-url={base_url}", f"--agent={agent}"]
        return subprocess.run(
            [EVAL_DIRECTORY / "run", *options, "tasks.jsonl", *arguments],
            cwd=self.directory,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
            check=False,
        )

    def read_log(self) -> list[Any]:
        return [json.loads(line) for line in (self.directory / "log").read_text().splitlines()]

    def read_verdicts(self, server_name: str = "Rowtalk") -> dict[int, str]:
        """Maps each task's line number to its verdict, in execution order."""
        return {
            int(entry["task"].split(":")[1]): entry["verdict"]
            for entry in self.read_log()
            if entry["tools"].startswith(server_name)
        }

    def assert_verdicts(self, cases: list[tuple[str, TaskFields]], *arguments: str) -> None:
        """Runs each task of `cases` and expects its verdict on every server."""
        process = self.run_evaluation([task for _, task in cases], *arguments)
        self.assertEqual(process.returncode, 0, process.stderr)
        expected = {line_number: verdict for line_number, (verdict, _) in enumerate(cases, 1)}
        for server_name in ["Rowtalk", "DBHub"] if "--baseline" in arguments else ["Rowtalk"]:
            self.assertEqual(self.read_verdicts(server_name), expected, server_name)
