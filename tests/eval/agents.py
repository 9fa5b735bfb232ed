"""Runs and times `rowtalk ask`, on rowtalk-mcp or on another MCP server."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Timer
from typing import Any

from datasets import Rows
from errors import BenchError
from servers import Server

USAGE_ERROR_STATUS = 2
KILL_DELAY_SECONDS = 5
STEP_PREFIX = "\n•".encode()


@dataclass(frozen=True)
class Timing:
    seconds: float
    first_step_seconds: float | None
    """None if the agent called no tool."""
    timed_out: bool


@dataclass(frozen=True)
class Agent:
    server: Server
    command: Sequence[str | Path]
    timeout_seconds: float

    def run_request(self, request: str, database: Path) -> tuple[Any, Timing]:
        """Returns the turn that `rowtalk --yes ask --json` prints, and its timing."""
        paths: list[str | Path] = ["--db", database, "--state-dir", database.parent / "state"]
        command = [*self.command, *paths, "--yes", "ask", "--json", "--", request]
        process, timing = _run_timed(command, self.timeout_seconds)
        if timing.timed_out and not process.stdout.endswith("}\n"):
            return {"answer": None, "steps": [], "usage": {}}, timing
        if process.returncode == USAGE_ERROR_STATUS or not process.stdout:
            raise BenchError(f"The agent did not start on {self.server.name}: {process.stderr}")
        turn = json.loads(process.stdout)
        # An invalid API key or an unreachable server is a configuration error, not a wrong answer.
        has_reply = turn["answer"] or turn["steps"] or turn["usage"]["total_tokens"]
        if not (has_reply or timing.timed_out):
            raise BenchError(f"The model did not reply. {turn['error']}")
        return turn, timing

    def decode_last_rows(self, turn: Any) -> Rows | None:
        """Returns the last result set in `turn`, or None if no step returned one."""
        for step in reversed(turn["steps"]):
            with suppress(LookupError, TypeError):  # The result is an error or has no result set.
                return [tuple(row) for row in self.server.decode([step["result"]])]
        return None


def copy_agent_for_server(program: Path, server: Server, database: Path, directory: Path) -> Path:
    """Copies `program` to `directory`, beside a `rowtalk-mcp` script that executes `server`."""
    directory.mkdir()
    wrapper = directory / "rowtalk-mcp"
    wrapper.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, server.command(database)))}\n")
    wrapper.chmod(0o700)
    return Path(shutil.copy(program, directory))


def _run_timed(
    command: Sequence[str | Path], timeout_seconds: float
) -> tuple[subprocess.CompletedProcess[str], Timing]:
    """On timeout sends SIGINT, so that the agent prints its usage, and later SIGKILL."""
    with TemporaryFile("w+", encoding="utf-8") as stdout:
        start_time = time.monotonic()
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            assert process.stderr
            timers = [
                Timer(timeout_seconds, _signal_group, [process.pid, signal.SIGINT]),
                Timer(
                    timeout_seconds + KILL_DELAY_SECONDS,
                    _signal_group,
                    [process.pid, signal.SIGKILL],
                ),
            ]
            stderr, first_step_seconds = b"\n", None
            try:
                for timer in timers:
                    timer.start()
                # Not readline: a step's line has no newline until its tool call returns.
                while chunk := os.read(process.stderr.fileno(), 65536):
                    stderr += chunk
                    if first_step_seconds is None and STEP_PREFIX in stderr:
                        first_step_seconds = time.monotonic() - start_time
                process.wait()
            finally:
                process.send_signal(signal.SIGINT)  # A no-op unless an exception ended the loop.
                for timer in timers:
                    timer.cancel()
        seconds = time.monotonic() - start_time
        stdout.seek(0)
        output = stdout.read(), stderr.decode(errors="replace").strip()
    timing = Timing(seconds, first_step_seconds, seconds >= timeout_seconds)
    return subprocess.CompletedProcess(command, process.returncode, *output), timing


def _signal_group(group_id: int, signal_number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group_id, signal_number)
