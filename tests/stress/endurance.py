"""Kills, rivals, a file that is replaced, and a long life."""

import multiprocessing
import os
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median

import ledger
from client import resident_mb
from errors import expect
from report import print_table
from rig import Rig, Server
from stores import SqliteFile, Store

SERVERS = 4
FLAT_MB = 2  # The most that memory may grow after a tenth of the calls: the journal's page cache.


def kills(rig: Rig) -> None:
    rows = []
    for engine in rig.among("sqlite", "wal", "postgres"):
        with rig.store(engine, ledger.SETUP) as store:
            rows.append([store.name, *(f"{n:,}" for n in _kill_repeatedly(rig, store))])
    print_table(
        "Kills",
        "SIGKILL at a random moment of a write or an undo that has not been answered.",
        ["Database", "Kills", "Of them in undos", "Committed by then", "Changes in all"],
        rows,
    )


def _kill_repeatedly(rig: Rig, store: Store) -> list[int]:
    book, dice = ledger.Ledger(1), random.Random(1)
    times: list[float] = []
    hits = in_undos = unanswered = 0
    while True:
        with rig.server(store) as server:
            unanswered += book.verify(server, store)
            if hits == rig.scaled(1000):
                store.check_integrity()
                return [hits, in_undos, unanswered, len(book.listed)]
            start = time.perf_counter()
            book.note(server.exchange(book.next_request()))
            times.append(time.perf_counter() - start)
            server.send(line := book.next_request())
            time.sleep(dice.uniform(0, median(times[-20:])))
            server.kill()
            if answer := server.receive():
                book.note(answer)
            else:
                hits += 1
                in_undos += b"undo_change" in line


def sharing(rig: Rig) -> None:
    rows = []
    for engine in rig.among("sqlite", "wal"):
        setup = ledger.SETUP + "; CREATE TABLE counter(n); INSERT INTO counter VALUES (0)"
        with rig.store(engine, setup) as store, multiprocessing.Pool(SERVERS + 1) as pool:
            turns = rig.scaled(1000)
            outsider = pool.apply_async(_count_from_outside, (store.address, turns))
            outcomes = pool.starmap(_share, [(rig, store, seed, turns) for seed in range(SERVERS)])
            outsider.get()
            book = ledger.Ledger(0)
            for acknowledged, _ in outcomes:
                expect("Numbers given twice", book.acknowledged.keys() & acknowledged, set())
                book.acknowledged |= acknowledged
            with rig.server(store) as server:
                expect("Changes that nobody was told of", book.verify(server, store), 0)
            tally = sum((each for _, each in outcomes), Counter[str]())
            expect("The counter", store.rows("SELECT n FROM counter"), [(turns + tally["added"],)])
            store.check_integrity()
            figures = [len(book.listed), turns, tally["read"], tally["busy"]]
            rows.append([store.name, *(f"{n:,}" for n in figures)])
    print_table(
        "Sharing",
        f"{SERVERS} servers write, undo and read while another program adds to the same counter.",
        ["Database", "Changes", "Outside writes", "Reads", "Refused as busy"],
        rows,
    )


def _count_from_outside(path: str, turns: int) -> None:
    with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as connection:
        for _ in range(turns):
            connection.execute("UPDATE counter SET n = n + 1")
            time.sleep(0.005)


def _share(rig: Rig, store: Store, seed: int, turns: int) -> tuple[dict[int, str], Counter[str]]:
    book, tally = ledger.Ledger(seed), Counter[str]()
    torn = f"SELECT count(*) - {ledger.LINES} * (SELECT count(*) FROM batches) FROM lines"
    with rig.server(store) as server:
        for turn in range(turns):
            counts = turn % 2 == 0
            answer = server.exchange(book.next_count() if counts else book.next_request())
            if answer.kind == "busy":
                tally["busy"] += 1
                continue
            book.note(answer)
            tally["added"] += counts
            if (read := server.ask("query", sql=torn)).kind != "busy":
                expect("Lines without their batch", read.json()["rows"], [[0]])
            tally[read.kind or "read"] += 1
    return book.acknowledged, tally


def replaced(rig: Rig) -> None:
    rows = []
    for engine in rig.among("sqlite", "wal"):
        with rig.store(engine, ledger.SETUP) as store, rig.server(store) as server:
            count, refused = rig.scaled(200), 0
            for turn in range(count):
                server.json("execute", sql=ledger.insertion("old"))
                new = SqliteFile(
                    rig.new_folder(),
                    f"{ledger.SETUP}; {ledger.insertion(f'new{turn}', turn * 10)}",
                    wal=engine == "wal",
                )
                os.replace(new.path, store.address)
                answer = server.ask("query", sql="SELECT name FROM batches")
                if answer.kind == "failed" and "-wal" in answer.text:
                    refused += 1
                    for ending in ("-wal", "-shm"):
                        Path(store.address + ending).unlink()
                    answer = server.ask("query", sql="SELECT name FROM batches")
                expect("The new file's rows", answer.json()["rows"], [[f"new{turn}"]])
                undo = server.ask("undo_change", change=turn + 1)
                expect("An undo of a change to the old file", undo.kind, "conflict")
                store.check_integrity()
            rows.append([store.name, str(count), str(refused)])
    print_table(
        "A replaced database",
        "After a write, another file is renamed into place. Only its rows may be read.",
        ["Database", "Replacements", "Refused until the old log was removed"],
        rows,
    )


def calls(rig: Rig) -> None:
    rows: list[list[str | float]] = []
    setup = "CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a')"
    for engine in rig.among("wal", "postgres", "duckdb"):
        count = rig.scaled({"wal": 1_000_000, "postgres": 100_000, "duckdb": 20_000}[engine])
        with rig.store(engine, setup) as store, rig.server(store) as server:
            memory, files = [], []
            for turn in range(count):
                _call_once(server, turn, writes=engine != "duckdb")
                if (turn + 1) % (count // 10) == 0:
                    memory.append(resident_mb(server.pid, "VmRSS"))
                    files.append(len(os.listdir(f"/proc/{server.pid}/fd")))
            rig.check(max(memory) <= memory[0] + FLAT_MB, f"Memory grew on {store.name}: {memory}")
            rig.check(max(files) == files[0], f"Open files grew on {store.name}: {files}")
            rows.append([store.name, f"{count:,}", memory[0], max(memory)])
    print_table(
        "A long life",
        "One server takes reads, mistakes, checks, searches, previews, writes and undos.",
        ["Database", "Calls", "MB after a tenth", "MB at most after that"],
        rows,
    )


def _call_once(server: Server, turn: int, writes: bool) -> None:
    """No two calls have the same text, so that a cache without a bound would grow."""
    match turn % 1000, turn % 20:
        case 0, _ if writes:
            server.json("execute", sql=f"UPDATE t SET v = 'v{turn}'")
        case 500, _ if writes:
            server.json("undo_change", change=turn // 500)
        case _, 1:
            expect("A mistake", server.ask("query", sql=f"SELECT c{turn} FROM t").kind, "invalid")
        case _, 2:
            server.json("check_sql", sql=f"SELECT v FROM t WHERE id = {turn}")
        case _, 3:
            expect("A search", server.ask("describe_schema", search=f"word{turn}").kind, "")
        case _, 4 if writes:
            server.json("create_records", table="t", records=[{"id": turn + 2}], dry_run=True)
        case _, 5:
            found = server.json("read_records", table="t", filters={"id": [1, turn]})
            expect("The rows found", found["row_count"], 1)
        case _:
            found = server.json("query", sql=f"SELECT id + {turn} FROM t WHERE id = ?", params=[1])
            expect("The sum", found["rows"], [[turn + 1]])
