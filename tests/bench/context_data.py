"""Databases and questions for the `context` section."""

import json
import random
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from datasets import WORDS

# Business tables, whose names and columns share many words with any real question.
AREAS = "billing crm fleet hr legal library marketing payroll shop support travel warehouse"
THINGS = (
    "account address agent article asset booking branch campaign category city claim client "
    "comment contract country course department device document event expense invoice item "
    "lead location member message order payment plan product project rating region report "
    "review role room session shipment store supplier task team ticket topic vendor visit"
)
TEXT_COLUMNS = "name title status city country region type description code label street email"
NUMBER_COLUMNS = "amount total year rating price quantity score number count rank"
TEXTS = [*WORDS, "New York", "San Francisco", "Open", "Closed", "Data", "Science", "Europe"]


@dataclass(frozen=True)
class Task:
    database: Path
    request: str
    gold: list[str]


def load_tasks(file: Path, database: Path | None = None) -> list[Task]:
    """Each line has `request`, `gold` and, unless it is given here, `database` beside the file."""
    lines = map(json.loads, file.read_text().splitlines())
    return [
        Task(database or file.parent / line["database"], line["request"], line["gold"])
        for line in lines
    ]


def add_unrelated_tables(database: Path, count: int, overlapping: bool) -> None:
    """Adds tables of 20 rows, with business names if `overlapping` and else with made-up ones."""
    rng = random.Random(count)

    def words(real: str, number: int) -> list[str]:
        if overlapping:
            return rng.sample(real.split(), number)
        return ["".join(rng.choices("bcdfgklmnprstvz", k=7)) for _ in range(number)]

    made: dict[str, list[str]] = {}
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("BEGIN")
        for index in range(count):
            [area], [thing] = words(AREAS, 1), words(THINGS, 1)
            siblings = made.setdefault(area, [])
            links = [f"{each}_id" for each in rng.sample(siblings, min(2, len(siblings)))]
            if thing in siblings:
                thing = f"{thing}_{index}"
            siblings.append(thing)
            texts, numbers = words(TEXT_COLUMNS, 3), words(NUMBER_COLUMNS, 2) + links
            columns = [f"{each} TEXT" for each in texts] + [f"{each} INTEGER" for each in numbers]
            connection.execute(
                f"CREATE TABLE {area}_{thing}(id INTEGER PRIMARY KEY, {', '.join(columns)})"
            )
            connection.executemany(
                f"INSERT INTO {area}_{thing} VALUES (NULL{', ?' * len(columns)})",
                (
                    [*rng.choices(TEXTS, k=len(texts)), *rng.choices(range(99), k=len(numbers))]
                    for _ in range(20)
                ),
            )


def add_large_table(database: Path, rows: int) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(
            "CREATE TABLE sales(id INTEGER PRIMARY KEY, buyer TEXT, state TEXT, day TEXT, amount);"
            f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows}) "
            "INSERT INTO sales SELECT i, 'buyer ' || i, iif(i % 9, 'paid', 'refunded'), "
            "date(2459000 + i / 10000), i % 997 FROM n"
        )


def columns_read(database: Path, sql: str) -> set[tuple[str, str]]:
    """Each table and column that SQLite reads for `sql`. The column may be empty."""
    found = set()

    def note(action: int, table: str | None, column: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table:
            found.add((table.lower(), (column or "").lower()))
        return sqlite3.SQLITE_OK

    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        real = {name for (name,) in connection.execute("SELECT lower(name) FROM sqlite_schema")}
        connection.set_authorizer(note)
        connection.execute(f"EXPLAIN {sql}")
    return {(table, column) for table, column in found if table in real}
