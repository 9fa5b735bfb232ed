"""The `context` section: whether describe_schema finds what a question needs, and how fast."""

import re
import shutil
from pathlib import Path
from statistics import median

from client import Call, Client, Reply
from context_data import Task, add_large_table, add_unrelated_tables, columns_read, load_tasks
from datasets import new_database
from errors import expect
from report import print_table, progress, verdict
from servers import Server, rowtalk

UNRELATED_TABLES = 400
RECALL_GOAL = 0.95
MAX_BYTES = 16_000
CHINOOK_QUESTIONS = Path(__file__).with_name("chinook_questions.jsonl")


def run_context(
    binary: Path, chinook: Path, task_file: Path | None, folder: Path, rounds: int
) -> None:
    server = rowtalk(binary)
    tasks = load_tasks(CHINOOK_QUESTIONS, chinook) + (load_tasks(task_file) if task_file else [])
    _recall(server, tasks, folder)
    _times(server, chinook, folder, rounds)


def _search(client: Client, question: str) -> Reply:
    return client.call(Call("describe_schema", {"search": question}))


def _tables_in_full(context: str) -> dict[str, set[str]]:
    """The words of each table's definition, by the table's name."""
    definitions = re.findall(r'^"?(\w+)"?\((.*)$', context.lower(), re.MULTILINE)
    return {name: {"", *re.findall(r"\w+", rest)} for name, rest in definitions}


def _covers(context: str, task: Task) -> bool:
    shown = _tables_in_full(context)
    return any(
        all(column in shown.get(table, ()) for table, column in columns_read(task.database, gold))
        for gold in task.gold
    )


def _recall(server: Server, tasks: list[Task], folder: Path) -> None:
    progress("Recall")
    rows: list[list[str | float]] = []
    for source in dict.fromkeys(task.database for task in tasks):
        own = [task for task in tasks if task.database == source]
        for names in "made-up", "overlapping":
            database = new_database(folder / f"{source.stem}-{names}", source)
            add_unrelated_tables(database, UNRELATED_TABLES, names == "overlapping")
            with server.start(database) as client:
                contexts = [_search(client, task.request).texts()[0] for task in own]
            sizes = [len(context.encode()) for context in contexts]
            expect("Whether each context is within the cap", max(sizes) <= MAX_BYTES, True)
            missed = [
                task for task, text in zip(own, contexts, strict=True) if not _covers(text, task)
            ]
            for task in missed:
                progress(f"Missed among {names} names: {task.request}")
            found = len(own) - len(missed)
            tables = median(len(_tables_in_full(context)) for context in contexts)
            met = verdict(found >= RECALL_GOAL * len(own))
            rows.append(
                [source.stem, names, f"{found} of {len(own)}", f"{tables:g}", median(sizes), met]
            )
    print_table(
        "Recall of the context",
        f"With {UNRELATED_TABLES} unrelated tables added. A question is covered if every table and"
        f" column of a gold query is given in full. The goal is {RECALL_GOAL:.0%}; sizes are medians.",
        ["Database", "Added names", "Covered", "Tables in full", "Bytes", "Result"],
        rows,
    )


def _times(server: Server, chinook: Path, folder: Path, rounds: int) -> None:
    progress("Context times")
    small = new_database(folder / "chinook", chinook)
    wide = new_database(folder / "wide", chinook)
    add_unrelated_tables(wide, 5000, overlapping=True)
    tall = new_database(folder / "tall")
    add_large_table(tall, 10_000_000)

    def sample(database: Path, question: str, wanted: str) -> list[float]:
        shutil.rmtree(database.parent / "state", ignore_errors=True)
        replies = []
        for calls in 1, 2:
            with server.start(database) as client:
                replies += [_search(client, question) for _ in range(calls)]
        for reply in replies:
            expect(f"Whether the context has {wanted}", wanted in reply.texts()[0], True)
        return [reply.ms for reply in replies]

    albums = ("Which albums did led zepelin make?", "Artist.Name = 'Led Zeppelin'")
    refunds = ("How much did Zoe get refunded?", "sales.state = 'refunded'")
    rows: list[list[str | float]] = []
    for name, database, search, first_counts, goal in [
        ("Chinook", small, albums, False, 20),
        ("Chinook and 5,000 tables", wide, albums, False, 200),
        ("A table of 10 million rows", tall, refunds, True, 1000),
    ]:
        samples = [sample(database, *search) for _ in range(rounds)]
        first, cached, again = map(median, zip(*samples, strict=True))
        met = verdict((first if first_counts else max(cached, again)) < goal)
        when = "the first time" if first_counts else "once indexed"
        rows.append([name, first, cached, again, f"under {goal:,} {when}", met])
    print_table(
        "Time to the context",
        "Times in ms of describe_schema with a question: with no cache, as the first call of a new"
        " server that finds the cache, and as its second call.",
        ["Database", "No cache", "New server", "Same server", "Goal", "Result"],
        rows,
    )
