"""The `http` section: one-row reads from many clients at once, beside the peers that serve HTTP."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from client import INITIALIZE, encode, resident_mb
from datasets import EVENTS, add_events, new_database, run_sql, scatter
from errors import BenchError
from over_http import HEADERS, HttpClient, listening, token_options
from report import print_table, progress, verdict
from servers import Server, rowtalk
from turns import WARM_UP_ROUNDS, Sample, take_turns
from workloads import ONE_ROW

CLIENTS = 32
TURN_SECONDS = 2
DIFFERENT_CALLS = 50_000
GOAL = 3
FLAT = 1.1  # The most that memory may grow after warm-up.

MODERN = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": INITIALIZE["clientInfo"],
}


@dataclass
class Entrant:
    """One server in one era."""

    name: str
    era: str
    pid: int
    url: str
    headers: Mapping[str, str]
    calls: Path
    errors: int = 0
    memory_mb: list[float] = field(default_factory=list)


def run_http(binary: Path, peers: Sequence[Server], folder: Path, rounds: int) -> None:
    if not shutil.which("wrk"):
        raise BenchError("The http section needs wrk on PATH.")
    progress("HTTP")
    master = new_database(folder / "http")
    add_events(master)
    ours = rowtalk(binary, *token_options(master.parent))

    entrants: list[Entrant] = []
    with ExitStack() as stack:
        for index, server in enumerate([*(peer for peer in peers if peer.http_command), ours]):
            database = new_database(master.parent / str(index), master)
            pid, url = stack.enter_context(listening(server, database))
            entrants += _entrants(server, database, pid, url)
        figures = take_turns(entrants, rounds, _turn)

    best = max(row[0] for one, row in zip(entrants, figures, strict=True) if one.name != ours.name)
    rows: list[list[str | float]] = []
    for one, (rate, *times, load) in zip(entrants, figures, strict=True):
        warm, peak = one.memory_mb[WARM_UP_ROUNDS - 1], max(one.memory_mb[WARM_UP_ROUNDS:])
        met = rate >= GOAL * best and one.errors == 0 and peak <= FLAT * warm
        judged = f"{rate / best:.2f}x, {verdict(met)}" if one.name == ours.name else ""
        rows.append([one.name, one.era, rate, *times, str(one.errors), warm, peak, load, judged])
    print_table(
        "Over HTTP",
        f"{CLIENTS} connections read one row each at a time, in turns of {TURN_SECONDS} s. Every"
        f" reply is checked. The goal is {GOAL}x the best peer's rate, no errors, and memory within"
        f" {FLAT:g}x of that after warm-up. wrk shares the cores; at 100% it would be the limit.",
        [
            *("Server", "Era", "Reads a second", "99th percentile, ms", "CPU ms a read", "Errors"),
            *("MB after warm-up", "Most MB later", "wrk, % of a core", "Result"),
        ],
        rows,
    )
    if any(one.errors for one in entrants if one.name == ours.name):
        raise BenchError("Rowtalk gave wrong replies over HTTP, or none.")


def _entrants(server: Server, database: Path, pid: int, url: str) -> Iterator[Entrant]:
    """One for each era that the server speaks."""
    notes: dict[int, str] = dict(run_sql(database, "SELECT id, note FROM events"))

    def entrant(era: str, headers: Mapping[str, str], **params: object) -> Entrant:
        calls = database.with_name(f"{era}.tsv")
        with calls.open("w") as file:
            for line in range(1, DIFFERENT_CALLS + 1):
                call = server.read(ONE_ROW.sql(line))
                params |= {"name": call.tool, "arguments": call.arguments}
                body = encode({"id": f"r{line}", "method": "tools/call", "params": params})
                key = scatter(line, EVENTS)
                print(key, notes[key], body.decode(), sep="\t", end="", file=file)
        return Entrant(server.name, era, pid, url, {**HEADERS, **headers}, calls)

    client = HttpClient(server.name, url)
    yield entrant("legacy", client.headers)

    headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "server/discover"}
    discover = encode({"id": 0, "method": "server/discover", "params": {"_meta": META}})
    if b"supportedVersions" in client.post(discover, {**HEADERS, **headers})[1]:
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": server.read_tool}
        yield entrant("modern", headers, _meta=META)


def _turn(entrant: Entrant, _round: int) -> list[Sample]:
    command = ["wrk", "--threads=1", f"--connections={CLIENTS}", f"--duration={TURN_SECONDS}s"]
    command += [f"--header={name}: {value}" for name, value in entrant.headers.items()]
    command += ["--timeout=30s", "--script", str(Path(__file__).with_suffix(".lua"))]
    cpu_before = _cpu_seconds(entrant.pid)
    output = subprocess.check_output([*command, entrant.url, entrant.calls], text=True)
    replies, micros, errors, slowest, wrk_cpu = map(float, output.splitlines()[-1].split())
    entrant.errors += int(errors)
    entrant.memory_mb.append(resident_mb(entrant.pid, "VmRSS"))
    seconds = micros / 1e6
    cpu_ms = 1000 * (_cpu_seconds(entrant.pid) - cpu_before) / max(replies, 1)
    return [((replies - errors) / seconds, slowest / 1000, cpu_ms, 100 * wrk_cpu / seconds)]


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
