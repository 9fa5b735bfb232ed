"""Whether cost grows faster than the job. Each job is done at two sizes, ten times apart."""

import resource
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from code_mode import scripted_model
from errors import expect
from report import print_table
from rig import Rig, Server, cpu_seconds
from stores import Store

SLACK = 2  # For caches that a larger job outgrows, and for noise.
TOO_SHORT_MS = 20  # Less than this says nothing of growth.


@dataclass
class Costs:
    """The processor time of each job at each size."""

    rig: Rig
    sizes: tuple[int, int]
    ms: dict[tuple[str, str], list[float]] = field(default_factory=dict)

    @contextmanager
    def of(self, job: str, store: Store, server: Server, repeats: int = 1) -> Iterator[None]:
        start = cpu_seconds(server.pid)
        yield
        self.add(job, store, (cpu_seconds(server.pid) - start) / repeats)

    def add(self, job: str, store: Store, seconds: float) -> None:
        self.ms.setdefault((job, store.name), []).append(seconds * 1000)

    def report(self, title: str, caption: str, demanded: float) -> None:
        """`demanded` is the growth that the larger job calls for."""
        for (job, store), (small, large) in self.ms.items():
            holds = large < max(small * demanded * SLACK, TOO_SHORT_MS)
            self.rig.check(holds, f"{job}, on {store}, grew {large / small:.1f} times")
        print_table(
            title,
            caption,
            ["Job", "Database", *(f"ms at {size:,}" for size in self.sizes), "Growth"],
            [[*key, small, large, large / small] for key, (small, large) in self.ms.items()],
        )


def records(rig: Rig) -> None:
    costs = Costs(rig, (1000, 10_000))
    setup = (
        "CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT UNIQUE, age INTEGER, city TEXT,"
        " boss INTEGER REFERENCES people); CREATE INDEX by_boss ON people(boss)"
    )
    for engine in rig.among("sqlite", "postgres"):
        for size in costs.sizes:
            alike = [{"id": i, "name": f"n{i}", "age": 30, "boss": i // 2} for i in range(size)]
            mixed = [{"id": size + i, ("city", "name")[i % 2]: f"m{i}"} for i in range(size)]
            with rig.store(engine, setup) as store, rig.server(store) as server:
                server.json("create_records", table="people", records=alike[:1], dry_run=True)
                for job, given in (("Create", alike), ("Create, with varying columns", mixed)):
                    with costs.of(job, store, server):
                        made = server.json("create_records", table="people", records=given)
                    expect("The change", made["changed"], {"people": {"inserted": size}})
                for job, change in (("Undo", 1), ("Redo", 3)):
                    with costs.of(job, store, server):
                        server.json("undo_change", change=change)
                expect("The rows", store.rows("SELECT count(*) FROM people"), [(2 * size,)])
    costs.report("Records in one call", "The server's processor time.", demanded=10)


def tables(rig: Rig) -> None:
    costs = Costs(rig, (500, 5000))
    for engine in rig.among("sqlite", "postgres", "duckdb"):
        for size in costs.sizes:
            setup = ";".join(
                f"CREATE TABLE t{i}(id INTEGER PRIMARY KEY, name TEXT, secret TEXT, "
                f"parent INTEGER{f' REFERENCES t{i // 2}(id)' if i else ''});"
                f"INSERT INTO t{i} VALUES (1, 'value{i}', 's', NULL)"
                for i in range(size)
            )
            with rig.store(engine, setup) as store:
                _use_tables(rig, store, costs, writes=engine != "duckdb")
    costs.report("Tables in a schema", "The server's processor time.", demanded=10)


def _use_tables(rig: Rig, store: Store, costs: Costs, writes: bool) -> None:
    with rig.server(store) as server:
        server.json("read_records", table="t7")
        costs.add("Start and read a row", store, cpu_seconds(server.pid))
        with costs.of("Search the schema five times", store, server):
            for table in range(70, 75):
                found = server.ask("describe_schema", search=f"the name in t{table}")
                expect(
                    "Whether it is described", f"t{table}(" in found.text.replace(" (", "("), True
                )
        with costs.of("Misspell a table", store, server):
            expect("A mistake", server.ask("query", sql="SELECT * FROM tt7").kind, "invalid")
        if writes:
            with costs.of("Delete a row and undo it", store, server):
                made = server.json("delete_records", table="t7", filters={"id": 1})
                server.json("undo_change", change=made["change"])
            with costs.of("Add a column", store, server):
                server.json("execute", sql="ALTER TABLE t7 ADD extra TEXT")
    config = store.folder / "roles.toml"
    config.write_text('[roles.clerk.main]\nread = ["*"]\nhide = { t7 = ["secret"] }')
    with rig.server(store, "--config", config, "--role", "clerk") as server:
        expect("Hidden", "secret" in server.json("read_records", table="t7")["columns"], False)
        costs.add("Start and read with a hidden column", store, cpu_seconds(server.pid))


def journal(rig: Rig) -> None:
    """The larger size is also the most that is kept, so its last changes drop old ones."""
    costs = Costs(rig, (rig.scaled(10_000), rig.scaled(100_000)))
    sample = 200
    setup = "CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT)"
    with rig.store("wal", setup) as store:
        newest = 0
        for size in costs.sizes:
            with rig.server(store) as server:
                while newest < size:
                    newest = server.json("create_records", table="t", records=[{}])["change"]
            with rig.server(store) as server:
                server.json("list_changes")
                costs.add("Start and list changes", store, cpu_seconds(server.pid))
                with costs.of("Write", store, server, sample):
                    for _ in range(sample):
                        server.json("create_records", table="t", records=[{}])
                with costs.of("Undo an old change", store, server, sample):
                    for change in range(size // 2, size // 2 + sample):
                        newest = server.json("undo_change", change=change)["change"]
                with costs.of("List old changes", store, server, sample):
                    for before in range(size // 2, size // 2 + sample):
                        server.json("list_changes", before=before)
    costs.report("Changes in the journal", "The server's processor time for one call.", demanded=1)


def conversation(rig: Rig) -> None:
    """Each request carries all earlier turns, so ten times the turns send 100 times as much."""
    costs = Costs(rig, (50, 500))
    reply = "There are three of them, and the largest is in Oslo. " * 10
    for size in costs.sizes:
        with rig.store("sqlite", "CREATE TABLE t(x)") as store, scripted_model(reply) as url:
            questions = "".join(f"How many rows are like row {i}?\n" for i in range(size))
            options = [store.address, "--base-url", url, "--model", "scripted"]
            for job, more, typed in (
                ("Chat", [], questions),
                ("Continue it for one turn", ["--continue"], "And now?\n"),
            ):
                before = _children_seconds()
                done = subprocess.run(
                    [str(rig.bin / "rowtalk"), *options, *more],
                    input=typed,
                    env={"HOME": str(store.folder), "HF_ENDPOINT": url},
                    cwd=store.folder,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                expect("The answers", done.stdout.count(reply.strip()), typed.count("\n"))
                costs.add(job, store, _children_seconds() - before)
    costs.report("Turns in a conversation", "The processor time of both programs.", demanded=100)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
