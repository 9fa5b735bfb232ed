"""The `code` section: one block of Python, run by `rowtalk --code` and by smolagents' CodeAgent."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median

from errors import BenchError
from install import SMOLAGENTS, install_python
from report import GOAL_COLUMNS, ahead, print_table, progress, verdict

HERE = Path(__file__).resolve().parent
DEMO = HERE.parents[1] / "data/demo.sql"
CALLS = 500
MAX_FIRST_BLOCK_MS = 100

# smolagents hands a tool's result over as text, so there the code has to parse it.
BLOCK = """
import time
began = time.monotonic()
import json
def fetch(number):
    return {parse}(query(sql="SELECT ? + 1", params=json.dumps([number])))["rows"][0][0]
for number in range(50):
    fetch(number)
total = 0
start = time.monotonic()
for number in range({calls}):
    total += fetch(number)
final_answer(json.dumps([began, (time.monotonic() - start) / {calls}, total]))
"""


@contextmanager
def scripted_model(reply: str) -> Iterator[str]:
    """The address of a Chat Completions server that always says the same."""
    choice = {"delta": {"content": reply}, "finish_reason": "stop"}
    body = f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n" + body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def measure(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """Milliseconds from launch to the block's first line, and microseconds for one call."""
    environment = {"HOME": str(folder), "PATH": os.defpath}
    launched = time.monotonic()
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise BenchError(f"{command[0]} failed: {done.stderr}")
    began, seconds, total = json.loads(done.stdout)
    if total != CALLS * (CALLS + 1) // 2:
        raise BenchError(f"{command[0]} got the wrong sum, {total}.")
    return (began - launched) * 1e3, seconds * 1e6


def run_code(server: Path, work: Path, data: Path, rounds: int) -> None:
    python = install_python(work / "smolagents", SMOLAGENTS)
    folder = data / "code"
    folder.mkdir(parents=True)
    progress("Running code")
    with scripted_model(f"```python{BLOCK.format(parse='', calls=CALLS)}```") as address:
        ours: list[str | Path] = [server.with_name("rowtalk"), "ask", "--code", "Go"]
        ours += ["--scratch", DEMO, "--model", "scripted", "--base-url", address]
        theirs: list[str | Path] = [python, HERE / "code_peer.py"]
        theirs += [BLOCK.format(parse="json.loads", calls=CALLS), server, "--scratch", DEMO]
        runs = [(*measure(ours, folder), *measure(theirs, folder)) for _ in range(rounds + 1)]
    first, call, peer_first, peer_call = map(median, zip(*runs[1:], strict=True))
    print_table(
        "Code mode",
        f"A scripted model's block makes {CALLS} calls to `query`, on the same server over stdio."
        " The first block is timed from the launch of the agent to the block's first line.",
        ["Measure", "Rowtalk", "smolagents", *GOAL_COLUMNS],
        [
            ["A tool call from code, µs", call, peer_call, *ahead(2).judge(call, peer_call)],
            [
                "First block, ms",
                first,
                peer_first,
                ahead().judge(first, peer_first)[0],
                f"within {MAX_FIRST_BLOCK_MS} ms",
                verdict(first <= MAX_FIRST_BLOCK_MS),
            ],
        ],
    )
