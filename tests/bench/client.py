"""An MCP client over stdio that adds as little as it can to the time it measures."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, cast

from errors import BenchError, expect

REPLY_TIMEOUT_SECONDS = 120
EXIT_TIMEOUT_SECONDS = 2
INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "rowtalk-bench", "version": "1"},
}


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, object]


@dataclass(frozen=True)
class Reply:
    """An unparsed reply, so that parsing stays out of the timed span."""

    server: str
    request_id: int
    line: bytes
    ms: float

    def blocks(self) -> list[Any]:
        """The JSON in each text block. Raises if the call failed."""
        return [json.loads(text) for text in self.texts()]

    def texts(self) -> list[str]:
        message = json.loads(self.line)
        if "result" not in message or message["result"].get("isError"):
            raise BenchError(f"{self.server} answered {self.line[:500].decode(errors='replace')}")
        expect(f"{self.server}'s reply id", message["id"], self.request_id)
        return [block["text"] for block in message["result"]["content"]]


def resident_mb(pid: int, figure: str) -> float:
    """VmRSS is the memory that a process holds now, and VmHWM the most so far."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{figure}:")[1].split()[0]) / 1024


def _time_out(*_: object) -> None:
    raise TimeoutError


class Client:
    """Owns one server process, which runs in `folder` and logs there."""

    def __init__(
        self, name: str, command: Sequence[str | Path], env: Mapping[str, str], folder: Path
    ) -> None:
        self._name = name
        self._log = folder / "stderr.log"
        self._last_id = 0
        # An alarm, because polling for a deadline would put a system call in every timed span.
        signal.signal(signal.SIGALRM, _time_out)
        with self._log.open("wb") as log:
            self._spawned = time.perf_counter()
            # Nothing is inherited: a stray variable could turn on telemetry or change a default.
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env={"HOME": str(folder), **env},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=1 << 16,
            )
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)

    def __enter__(self) -> Self:
        try:
            self._request("initialize", INITIALIZE)
            self._write(encode({"method": "notifications/initialized"}))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._input.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(EXIT_TIMEOUT_SECONDS)
            self._process.kill()

    def call(self, call: Call) -> Reply:
        return self._request("tools/call", {"name": call.tool, "arguments": call.arguments})

    def age_ms(self) -> float:
        return (time.perf_counter() - self._spawned) * 1000

    def peak_mb(self) -> float:
        """The most resident memory that the server has held so far."""
        return resident_mb(self._process.pid, "VmHWM")

    def _request(self, method: str, params: Mapping[str, object]) -> Reply:
        self._last_id += 1
        request = encode({"id": self._last_id, "method": method, "params": params})
        signal.alarm(REPLY_TIMEOUT_SECONDS)
        try:
            start = time.perf_counter()
            self._write(request)
            line = self._output.readline()  # Joins its chunks once, so it is linear in the line.
            end = time.perf_counter()
        except (BrokenPipeError, TimeoutError):
            line = b""
        finally:
            signal.alarm(0)
        if not line:
            raise BenchError(f"{self._name} did not answer {method}; see {self._log}.")
        return Reply(self._name, self._last_id, line, (end - start) * 1000)

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._input.fileno(), data) :]


def encode(message: Mapping[str, object]) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
