"""The databases under test, and a view into them that depends on no server."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

Rows = list[tuple[Any, ...]]

EVENTS = 300_000
ITEM_TABLES = {"items": "", "keyed_items": "WITHOUT ROWID"}
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron"]


def run_sql(database: Path, sql: str) -> Rows:
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(sql).fetchall()


def scatter(index: int, size: int) -> int:
    """An id in 1..size that repeats only after `size` calls, so that no cache can answer."""
    return index * 15_485_863 % size + 1  # A prime above every size.


def new_database(folder: Path, source: Path | None = None) -> Path:
    """Names a database in a new folder of its own, copying `source` there if given."""
    folder.mkdir(parents=True)
    database = folder / "bench.db"
    if source:
        shutil.copyfile(source, database)
        os.sync()  # Or the first timed commit would pay for flushing the copy.
    return database


def add_events(database: Path) -> None:
    rng = random.Random(1)
    rows = (
        (
            key,
            rng.randint(1, 5000),
            rng.choice(WORDS),
            rng.randint(1, 99_999) / 100,
            " ".join(rng.choices(WORDS, k=5)),
        )
        for key in range(1, EVENTS + 1)
    )
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "CREATE TABLE events"
            "(id INTEGER PRIMARY KEY, user_id INTEGER, kind TEXT, amount REAL, note TEXT)"
        )
        connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)


def add_items(database: Path, rows: int) -> None:
    """Adds ITEM_TABLES, each with `rows` rows of about 200 bytes."""
    for table, storage in ITEM_TABLES.items():
        run_sql(
            database,
            f"CREATE TABLE {table}(id INTEGER PRIMARY KEY, stock INTEGER, note TEXT) {storage}",
        )
        run_sql(
            database,
            f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows}) "
            f"INSERT INTO {table} SELECT i, 0, printf('%0185d', i) FROM n",
        )
