"""What every scenario works with: a folder, databases in it, and servers on them."""

import json
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from client import REPLY_TIMEOUT_SECONDS, Call, Client
from cluster import Cluster
from errors import BenchError
from stores import DuckdbFile, PostgresDatabase, SqliteFile, Store


@dataclass(frozen=True)
class Answer:
    kind: str  # Of the error; empty for a success, and `protocol` for a JSON-RPC error.
    text: str

    @staticmethod
    def parse(line: bytes) -> "Answer":
        message = json.loads(line)
        if "error" in message:
            return Answer("protocol", message["error"]["message"])
        result = message["result"]
        return Answer(
            result.get("_meta", {}).get("rowtalk/error", ""), result["content"][0]["text"]
        )

    def json(self) -> Any:
        if self.kind:
            raise BenchError(f"A call failed as {self.kind}: {self.text[:500]}")
        return json.loads(self.text)


def request(tool: str, meta: dict[str, int] | None = None, **arguments: object) -> bytes:
    params = {"name": tool, "arguments": arguments, "_meta": meta or {}}
    message = {"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": params}
    return json.dumps(message, separators=(",", ":")).encode()


def cpu_seconds(pid: int) -> float:
    """What a running process has used, on all of its threads."""
    return time.clock_gettime((~pid << 3) | 2)  # The clock that clock_getcpuclockid gives.


class Server(Client):
    """A client that also takes failures, sends any bytes, and kills."""

    @property
    def pid(self) -> int:
        return self._process.pid

    def ask(self, tool: str, **arguments: object) -> Answer:
        return Answer.parse(self.call(Call(tool, arguments)).line)

    def json(self, tool: str, **arguments: object) -> Any:
        return self.ask(tool, **arguments).json()

    def send(self, line: bytes) -> None:
        with suppress(BrokenPipeError):
            self._input.write(line + b"\n")
            self._input.flush()

    def receive(self) -> Answer | None:
        """The next reply, past any notifications. Nothing if the server has ended."""
        signal.alarm(REPLY_TIMEOUT_SECONDS)
        try:
            while (line := self._output.readline()).endswith(b"\n"):
                if b'"method":"notifications/' not in line[:100]:
                    return Answer.parse(line)
        except TimeoutError:
            raise BenchError("The server hangs.") from None
        finally:
            signal.alarm(0)
        return None

    def exchange(self, line: bytes) -> Answer:
        self.send(line)
        if answer := self.receive():
            return answer
        raise BenchError(f"The server ended by itself, with status {self._process.wait()}.")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


@dataclass
class Rig:
    ENGINES: ClassVar = ("sqlite", "wal", "postgres", "duckdb")

    bin: Path
    folder: Path
    engines: Sequence[str]
    quick: bool
    faults: list[str] = field(default_factory=list)

    def scaled(self, count: int) -> int:
        return count // 10 if self.quick else count

    def check(self, holds: bool, fault: str) -> None:
        """Fails the run, but lets the scenario go on."""
        if not holds:
            self.faults.append(fault)

    def new_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        folder.chmod(0o711)
        return folder

    def among(self, *engines: str) -> list[str]:
        return [engine for engine in engines if engine in self.engines]

    @contextmanager
    def store(self, engine: str, setup: str) -> Iterator[Store]:
        folder = self.new_folder()
        if engine == "postgres":
            with Cluster(folder / "cluster") as cluster:
                yield PostgresDatabase(folder, cluster, setup)
        elif engine == "duckdb":
            yield DuckdbFile(folder, self.bin.parent / "duckdb/lib/libduckdb.so", setup)
        else:
            yield SqliteFile(folder, setup, wal=engine == "wal")

    def command(self, store: Store, *options: str | Path) -> list[str | Path]:
        state = [] if "--state-dir" in options else ["--state-dir", str(store.folder / "state")]
        role = [] if "--role" in options else ["--role", "admin"]
        return [self.bin / "rowtalk-mcp", store.address, "--yes", *role, *state, *options]

    def server(self, store: Store, *options: str | Path, under: Sequence[str] = ()) -> Server:
        """`under` is a command that is to start it."""
        return Server("rowtalk-mcp", [*under, *self.command(store, *options)], {}, store.folder)
