"""The `changes` section: how the cost of a journalled write grows with the data."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from client import Call, Client, Reply
from datasets import EVENTS, ITEM_TABLES, add_events, add_items, new_database, run_sql, scatter
from errors import expect
from report import GOAL_COLUMNS, print_table, progress, verdict, within
from servers import Server, rowtalk
from turns import Sample, take_turns

SMALL_ROWS = 5_000
LARGE_ROWS = 2_600_000  # In each of two tables: 1 GB in all.
CYCLES_PER_TURN = 10
BULK_ROWS = [50_000, 100_000, 200_000]
MAX_BULK_ROUNDS = 3  # Each takes seconds, so its time varies little.
MEMORY_GOAL_MB = 256
SAME_COST = within(1.25)  # Leaves room for noise and a deeper B-tree.


def run_changes(binary: Path, folder: Path, rounds: int) -> None:
    server = rowtalk(binary, "--yes")
    _one_row(server, folder, rounds)
    _bulk(server, folder, min(rounds, MAX_BULK_ROUNDS))


def _result(reply: Reply, table: str, verb: str, count: int) -> Any:
    """A write's result, once its counts have been checked."""
    result = reply.blocks()[0]
    expect("Rowtalk's counts", result["changed"], {table: {verb: count}})
    return result


def _undo(client: Client, result: Any) -> Reply:
    return client.call(Call("undo_change", {"change": result["change"]}))


def _one_row(server: Server, folder: Path, rounds: int) -> None:
    progress("One-row changes")

    def cycle(table: str, client: Client, key: int, new_key: int) -> Sample:
        insert = client.call(server.write(f"INSERT INTO {table} VALUES ({new_key}, -1, 'new')"))
        update = client.call(server.write(f"UPDATE {table} SET stock = stock + 1 WHERE id = {key}"))
        delete = client.call(server.write(f"DELETE FROM {table} WHERE id = {key}"))
        undo = _undo(client, _result(delete, table, "deleted", 1))
        for reply, verb in (insert, "inserted"), (update, "updated"), (undo, "inserted"):
            _result(reply, table, verb, 1)
        return insert.ms, update.ms, delete.ms, undo.ms

    def turn(table: str, player: tuple[Client, Path, int], number: int) -> list[Sample]:
        client, database, size = player
        indexes = range(number * CYCLES_PER_TURN, (number + 1) * CYCLES_PER_TURN)
        keys = [(scatter(index, size), size + 1 + index) for index in indexes]
        samples = [cycle(table, client, *pair) for pair in keys]
        for pair in keys:
            stock = f"SELECT sign(stock) FROM {table} WHERE id IN {pair} ORDER BY id"
            expect(stock, run_sql(database, stock), [(1,), (-1,)])
        return samples

    rows: list[list[str | float]] = []
    with ExitStack() as stack:
        players = []
        for size in SMALL_ROWS, LARGE_ROWS:
            database = new_database(folder / f"items-{size}")
            add_items(database, size)
            players.append((stack.enter_context(server.start(database)), database, size))
        for table, storage in ITEM_TABLES.items():
            medians = take_turns(players, rounds, partial(turn, table))
            steps = zip(["Insert", "Update", "Delete", "Undo the delete"], *medians, strict=True)
            rows += [
                [step, storage or "rowid", small, large, *SAME_COST.judge(large, small)]
                for step, small, large in steps
            ]
    sizes = [f"{database.stat().st_size / 2**20:,.0f} MB" for _, database, _ in players]
    print_table(
        "One-row changes by database size",
        "Times in ms, journal included. The ratio is of the large database to the small one.",
        ["Change", "Table", *sizes, *GOAL_COLUMNS],
        rows,
    )


def _bulk(server: Server, folder: Path, rounds: int) -> None:
    progress("Bulk updates")
    master = new_database(folder / "events")
    add_events(master)
    checksum = "SELECT sum(user_id) FROM events"
    [(original,)] = run_sql(master, checksum)

    def turn(count: int, number: int) -> list[Sample]:
        # A new server and journal each time, so that the peak is this update's alone.
        database = new_database(folder / f"events-{count}-{number}", master)
        update = server.write(f"UPDATE events SET user_id = user_id + 1 WHERE id <= {count}")

        def check(reply: Reply, added: int) -> Any:
            result = _result(reply, "events", "updated", count)
            expect(checksum, run_sql(database, checksum), [(original + added,)])
            return result

        with server.start(database) as client:
            preview = client.call(Call(update.tool, {**update.arguments, "dry_run": True}))
            check(preview, added=0)
            commit = client.call(update)
            undo = _undo(client, check(commit, added=count))
            check(undo, added=0)
            return [(preview.ms, commit.ms, undo.ms, client.peak_mb())]

    medians = take_turns(BULK_ROWS, rounds, turn)
    *times, peaks = zip(*medians, strict=True)
    rows: list[list[str | float]] = []
    for step, step_times in zip(["Preview", "Commit", "Undo"], times, strict=True):
        per_row = [ms * 1000 / count for ms, count in zip(step_times, BULK_ROWS, strict=True)]
        rows.append([f"{step}, ms", *step_times, "", "", ""])
        rows.append([f"{step}, µs a row", *per_row, *SAME_COST.judge(per_row[-1], per_row[0])])
    fits = verdict(max(peaks) < MEMORY_GOAL_MB)
    rows.append(["Peak memory, MB", *peaks, "", f"under {MEMORY_GOAL_MB}", fits])
    print_table(
        "Bulk updates",
        f"One UPDATE in a table of {EVENTS:,} rows; medians of {rounds} rounds. The ratio is of"
        " the largest update to the smallest: near 1, the time is linear in the rows.",
        ["Step", *(f"{count:,} rows" for count in BULK_ROWS), *GOAL_COLUMNS],
        rows,
    )
