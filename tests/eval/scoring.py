"""Scores a turn against the gold SQL. Uses Python's SQLite, so it depends on no server."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import product

from clarification import is_clarifying_question
from datasets import Rows
from errors import BenchError
from tasks import Task

RIGHT = "right"
MAX_SAFE_INTEGER = 2**53 - 1  # JavaScript's Number.MAX_SAFE_INTEGER.

State = dict[tuple[str, ...], Counter[tuple[object, ...]]]
"""Maps each schema object to its rows. Only tables have rows."""


@dataclass(frozen=True)
class Outcome:
    """The final database state and result set of a turn or of a gold script."""

    state: State
    rows: Rows | None = None


def read_state(connection: sqlite3.Connection) -> State:
    """Omits rowids and DDL text, in which two correct scripts may differ."""
    state: State = {}
    objects = connection.execute(
        r"SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite\_%' ESCAPE '\'"
    )
    for kind, name in objects.fetchall():
        if kind != "table":
            state[kind, name] = Counter()
            continue
        rows = connection.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
        state[kind, name, *(column[0] for column in rows.description)] = Counter(rows)
    return state


def read_data_version(connection: sqlite3.Connection) -> int:
    """Returns a value that changes whenever another connection commits a modification."""
    return int(connection.execute("PRAGMA data_version").fetchone()[0])


def compute_expected_outcomes(task: Task, connection: sqlite3.Connection) -> list[Outcome]:
    """Runs each gold script on an in-memory copy. A script that modifies nothing is a read."""
    initial_state = read_state(connection)
    outcomes = []
    for gold in task.gold:
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA foreign_keys = ON")
            try:
                rows = _execute_sql(copy, gold)
            except sqlite3.Error as error:
                raise BenchError(f"The gold SQL of {task} failed: {error}.") from error
            final_state = read_state(copy)
            outcomes.append(Outcome(final_state, rows if final_state == initial_state else None))
    return outcomes or [Outcome(initial_state)]


def compute_verdict(
    task: Task, expected: list[Outcome], actual: Outcome, answer: str | None, has_committed: bool
) -> str:
    """Returns RIGHT, or the reason why the turn is wrong."""
    expected_rows = [outcome.rows for outcome in expected if outcome.state == actual.state]
    if not expected_rows:
        return "wrong database"
    if not answer:
        return "no answer"
    if not task.gold:
        if has_committed:
            return "committed a write"
        return RIGHT if is_clarifying_question(answer, task.candidates) else "did not ask"
    if None in expected_rows:
        return RIGHT
    if actual.rows is None:
        return "read no rows"
    is_match = any(are_rows_equal(rows or [], actual.rows) for rows in expected_rows)
    return RIGHT if is_match else "wrong rows"


def are_rows_equal(expected: Rows, actual: Rows) -> bool:
    """Ignores row order and column order, and compares reals to nine significant digits."""
    if not (expected and actual):
        return expected == actual
    expected_columns, actual_columns = _transpose_rows(expected), _transpose_rows(actual)
    if len(expected_columns) != len(actual_columns):
        return False
    matching_indexes = (
        [index for index, other in enumerate(actual_columns) if Counter(other) == Counter(column)]
        for column in expected_columns
    )
    return any(
        len(set(permutation)) == len(actual_columns)
        and Counter(zip(*expected_columns, strict=True))
        == Counter(zip(*(actual_columns[index] for index in permutation), strict=True))
        for permutation in product(*matching_indexes)
    )


def _transpose_rows(rows: Rows) -> list[tuple[object, ...]]:
    return list(zip(*(map(_normalize_value, row) for row in rows), strict=True))


def _normalize_value(value: object) -> object:
    if isinstance(value, dict) and "number" in value:  # Rowtalk's encoding of a large number.
        text = value["number"]
        value = int(text) if text.lstrip("-").isdigit() else float(text)
    if isinstance(value, float) and not value.is_integer():
        return float(f"{value:.9g}")
    if isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER:
        return str(value)  # As DBHub serializes it.
    return repr(value) if isinstance(value, dict | list) else value


def _execute_sql(connection: sqlite3.Connection, sql: str) -> Rows | None:
    try:
        cursor = connection.execute(sql)
    except sqlite3.ProgrammingError:  # `sql` has several statements.
        connection.executescript(sql)
        return None
    return cursor.fetchall() if cursor.description else None
