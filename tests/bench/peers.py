"""The `peers` and `large` sections: Rowtalk beside other MCP servers, on the same data and the same SQL."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from client import Call, Client
from datasets import EVENTS, add_events, new_database, run_sql
from errors import expect
from report import GOAL_COLUMNS, Goal, ahead, compare, print_table, progress
from servers import Server, rowtalk
from shop import LARGE, make_sqlite
from turns import WARM_UP_ROUNDS, Sample, take_turns
from workloads import ONE_ORDER, ONE_ROW, SCAN, SHOP_WORKLOADS, WORKLOADS, Workload, new_event

JIT_WARM_UP_CALLS = 2000  # Node reaches its full speed only after many calls.
MAX_LARGE_ROUNDS = 5  # A round takes a peer seconds.

Row = list[str | float]


@dataclass(frozen=True)
class Entrant:
    server: Server
    database: Path
    client: Client
    call: Callable[[int], Call]


def run_peers(
    binary: Path, peers: Sequence[Server], chinook: Path, folder: Path, rounds: int
) -> None:
    master = new_database(folder / "master", chinook)
    add_events(master)
    comparison = Comparison(binary, peers, master, rounds)
    comparison.print(
        "Against the peers",
        f"on Chinook plus a table of {EVENTS:,} rows. The first answer is a row read after the"
        " handshake",
        [*comparison.start_up(), *comparison.measure(WORKLOADS)],
    )


def run_large(binary: Path, peers: Sequence[Server], folder: Path, rounds: int) -> None:
    master = new_database(folder / "large")
    make_sqlite(master, LARGE)
    comparison = Comparison(binary, peers, master, min(rounds, MAX_LARGE_ROUNDS), ONE_ORDER)
    comparison.print(
        "Against the peers, at ten times the size",
        f"on a shop with {LARGE:,} orders; at most {MAX_LARGE_ROUNDS} rounds",
        list(comparison.measure(SHOP_WORKLOADS)),
    )


class Comparison:
    def __init__(
        self,
        binary: Path,
        peers: Sequence[Server],
        master: Path,
        rounds: int,
        one_row: Workload = ONE_ROW,
    ) -> None:
        self._binary = binary
        self._peers = peers
        self._master = master
        self._copies = master.parent / "copies"
        self._rounds = rounds
        self._one_row = one_row
        self._right_rows = lru_cache(256)(partial(run_sql, master))

    def print(self, title: str, data: str, rows: list[Row]) -> None:
        print_table(
            title,
            f"Times in ms, over stdio, {data}. The peers always get raw SQL; the ratio is against"
            " the best of them.",
            ["Work", *(peer.name for peer in self._peers), "Rowtalk", *GOAL_COLUMNS],
            rows,
        )

    def measure(self, workloads: Sequence[Workload]) -> Iterator[Row]:
        for work in workloads:
            yield from self._measure(work)

    def start_up(self) -> Iterator[Row]:
        progress("Start-up")

        def turn(player: tuple[Server, Path], number: int) -> list[Sample]:
            server, database = player
            queries = self._one_row.sql(number), SCAN.sql(number)
            with server.start(database) as client:
                row = client.call(server.read(queries[0]))
                start = client.age_ms(), client.peak_mb()
                scan = client.call(server.read(queries[1]))
            for sql, reply in zip(queries, (row, scan), strict=True):
                expect(f"{server.name}, {sql}", server.rows(reply), self._right_rows(sql))
            return [(*start, scan.ms)]

        players = self._with_copies([*self._peers, rowtalk(self._binary)], "delete")
        times, memory, scans = zip(*take_turns(players, self._rounds, turn), strict=True)
        yield _row("Spawn to first answer", times[:-1], times[-1], ahead(10))
        yield _row("Peak memory then, MB", memory[:-1], memory[-1], ahead(8))
        yield _row(f"Then a first scan of {EVENTS:,} rows", scans[:-1], scans[-1], SCAN.goal)

    def _measure(self, work: Workload) -> Iterator[Row]:
        progress(work.name)
        ours = rowtalk(self._binary, *work.rowtalk_options)
        servers = [*self._peers, ours]
        calls: list[Callable[[int], Call]] = [partial(_sql_call, work, one) for one in servers]
        names = [work.name]
        if work.record_call:
            servers.append(ours)
            calls.append(work.record_call)
            names.append(f"{work.name}, by `{work.record_call(0).tool}`")

        with ExitStack() as stack:
            players = self._with_copies(servers, work.journal_mode)
            entrants = [
                Entrant(server, database, stack.enter_context(server.start(database)), call)
                for (server, database), call in zip(players, calls, strict=True)
            ]
            for entrant in entrants:
                warm_up(entrant.server, entrant.client, self._one_row)
            times = [ms for (ms,) in take_turns(entrants, self._rounds, partial(self._turn, work))]
        if work.writes:
            for entrant in entrants:
                self._check_inserts(work, entrant)

        peer_count = len(self._peers)
        for name, ms in zip(names, times[peer_count:], strict=True):
            yield _row(name, times[:peer_count], ms, work.goal)

    def _turn(self, work: Workload, entrant: Entrant, number: int) -> list[Sample]:
        indexes = range(number * work.calls_per_turn, (number + 1) * work.calls_per_turn)
        replies = [entrant.client.call(entrant.call(index)) for index in indexes]
        for index, reply in zip(indexes, replies, strict=True):
            if work.writes:
                reply.blocks()  # Only success is checked here; the rows are checked in the file.
            else:
                sql = work.sql(index)
                expect(f"{reply.server}, {sql}", entrant.server.rows(reply), self._right_rows(sql))
        return [(reply.ms,) for reply in replies]

    def _check_inserts(self, work: Workload, entrant: Entrant) -> None:
        name, read = entrant.server.name, partial(run_sql, entrant.database)
        count = (WARM_UP_ROUNDS + self._rounds) * work.calls_per_turn
        sent = [tuple(new_event(index).values()) for index in range(count)]
        expect(f"{name}'s inserts", read(f"SELECT * FROM events WHERE id > {EVENTS}"), sent)
        expect(f"{name}'s journal mode", read("PRAGMA journal_mode"), [(work.journal_mode,)])

    def _with_copies(self, servers: list[Server], journal_mode: str) -> list[tuple[Server, Path]]:
        """Gives each server a fresh database, in place of those of the last measurement."""
        shutil.rmtree(self._copies, ignore_errors=True)
        run_sql(self._master, f"PRAGMA journal_mode = {journal_mode}")
        return [
            (server, new_database(self._copies / str(index), self._master))
            for index, server in enumerate(servers)
        ]


def _sql_call(work: Workload, server: Server, index: int) -> Call:
    return (server.write if work.writes else server.read)(work.sql(index))


def warm_up(server: Server, client: Client, one_row: Workload = ONE_ROW) -> None:
    # Counts down, to stay clear of the statements that will be timed.
    for index in range(-1, -1 - JIT_WARM_UP_CALLS, -1):
        client.call(server.read(one_row.sql(index)))


def _row(name: str, peers: Sequence[float], ours: float, goal: Goal | None) -> Row:
    best = min(peers)
    judged = goal.judge(ours, best) if goal else [compare(ours, best), "none", ""]
    return [name, *peers, ours, *judged]
