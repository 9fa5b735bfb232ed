"""The `tools` section: every tool, on each engine, through each interface, small and large."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from client import Call, Client
from cluster import Cluster
from datasets import new_database, scatter
from errors import BenchError, expect
from over_http import HttpClient, listening, token_options
from report import print_table, progress
from servers import Server, rowtalk
from shop import LARGE, ORDERS_PER_CUSTOMER, SMALL, make_duckdb, make_sqlite, script
from turns import Sample, take_turns

READS = ["describe_schema", "read_records", "query", "check_sql"]
WRITES = ["create_records", "update_records", "delete_records", "execute", "undo_change"]
TOOLS = [*READS, *WRITES, "list_changes"]
INTERFACES = ["stdio", "HTTP", "command"]

Caller = Callable[[Call], tuple[str, float]]  # Gives the result's text, and the time in ms.


@dataclass(frozen=True)
class Subject:
    name: str
    server: Server
    database: Path
    writes: bool = True


def run_tools(binary: Path, folder: Path, rounds: int) -> None:
    for orders in SMALL, LARGE:
        header, columns = ["Tool"], []
        for subject in _subjects(binary, folder / f"tools-{orders}", orders):
            progress(f"Every tool on {subject.name}, {orders:,} orders")
            with _callers(binary, subject) as callers:
                turn = partial(_turn, orders, subject.writes)
                columns += take_turns(list(enumerate(callers)), rounds, turn)
            header += [f"{subject.name}, {interface}" for interface in INTERFACES]
        print_table(
            f"Every tool, with {orders:,} orders",
            "Times in ms. A read finds one customer's ten orders, and a write changes one order."
            " Each call comes once a round, so the server has gone to sleep. A command is"
            " `rowtalk call`, from its start to its exit.",
            header,
            [
                [f"`{tool}`", *(times[row] if row < len(times) else "" for times in columns)]
                for row, tool in enumerate(TOOLS)
            ],
        )


def _subjects(binary: Path, folder: Path, orders: int) -> Iterator[Subject]:
    database = new_database(folder / "sqlite")
    make_sqlite(database, orders)
    options = token_options(folder)
    yield Subject("SQLite", rowtalk(binary, *options), database)
    with Cluster(folder / "cluster") as cluster:
        cluster.run(script(orders) + "VACUUM ANALYZE; ")
        server = rowtalk(binary, *options, url=cluster.url)
        yield Subject("PostgreSQL", server, new_database(folder / "postgres"))
    database = new_database(folder / "duckdb")
    make_duckdb(database, orders, binary.parents[1] / "duckdb/lib/libduckdb.so")
    yield Subject("DuckDB", rowtalk(binary, *options), database, writes=False)


@contextmanager
def _callers(binary: Path, subject: Subject) -> Iterator[list[Caller]]:
    """One for each of INTERFACES."""
    server, database = subject.server, subject.database

    def through(client: Client | HttpClient, call: Call) -> tuple[str, float]:
        reply = client.call(call)
        return reply.texts()[0], reply.ms

    def by_command(call: Call) -> tuple[str, float]:
        command = [binary.with_name("rowtalk"), "call", "--yes", *server.command(database)[1:]]
        command += [call.tool, json.dumps(call.arguments)]
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=database.parent, env=server.env(database), capture_output=True, check=False
        )
        ms = (time.perf_counter() - start) * 1000
        if done.returncode != 0:
            raise BenchError(f"rowtalk call {call.tool} failed: {done.stderr.decode()}")
        return done.stdout.decode(), ms

    with ExitStack() as stack:
        stdio = stack.enter_context(server.start(database))
        http = HttpClient(server.name, stack.enter_context(listening(server, database))[1])
        yield [partial(through, stdio), partial(through, http), by_command]


def _turn(orders: int, writes: bool, player: tuple[int, Caller], number: int) -> list[Sample]:
    """The times of TOOLS, or of READS alone."""
    index = number * len(INTERFACES) + player[0]
    customer = scatter(index, orders // ORDERS_PER_CUSTOMER)
    times = []

    def text(tool: str, **arguments: object) -> str:
        result, ms = player[1](Call(tool, arguments))
        times.append(ms)
        return result

    def result(tool: str, **arguments: object) -> Any:
        return json.loads(text(tool, **arguments))

    def change(verb: str, tool: str, **arguments: object) -> Any:
        done = result(tool, **arguments)
        expect(f"What {tool} changed", done["changed"], {"orders": {verb: 1}})
        return done["change"]

    context = text("describe_schema", search="refunded orders by city")
    expect("Whether the context has the value", "'refunded'" in context, True)
    rows = result("read_records", table="orders", filters={"customer": customer})["rows"]
    expect("The customer of each order", [row[1] for row in rows], [customer] * ORDERS_PER_CUSTOMER)
    join = (
        "SELECT name, count(*) FROM orders JOIN customers c ON c.id = customer"
        f" WHERE c.id = {customer} GROUP BY name"
    )
    expect(join, result("query", sql=join)["rows"], [[f"Kundin {customer} Ångström", len(rows)]])
    expect("The kind of the join", result("check_sql", sql=join)["kind"], "read")
    if writes:
        new = {"id": orders + 1 + index}
        change("inserted", "create_records", table="orders", records=[{**new, "status": "open"}])
        change("updated", "update_records", table="orders", filters=new, values={"units": 2})
        change("deleted", "delete_records", table="orders", filters=new)
        sql = f"UPDATE orders SET units = units + 1 WHERE id = {rows[0][0]}"
        last = change("updated", "undo_change", change=change("updated", "execute", sql=sql))
        expect("The newest change", result("list_changes")["changes"][0]["change"], last)
    return [times]
