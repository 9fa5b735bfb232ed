"""Parses task files: one JSON object per line, as docs/evaluation.md describes."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from errors import BenchError

KINDS = ("unambiguous", "ambiguous")


@dataclass(frozen=True)
class Task:
    file: Path
    line_number: int
    request: str
    gold: list[str]
    """Alternative correct SQL scripts. Empty if the request is ambiguous."""
    candidates: list[str]
    """The values that distinguish the interpretations of an ambiguous request."""
    source: Path | str
    """A SQLite file, or the SQL script that builds the database."""

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line_number}"

    @property
    def kind(self) -> str:
        return "unambiguous" if self.gold else "ambiguous"

    def create_database(self, path: Path) -> None:
        if isinstance(self.source, Path):
            shutil.copyfile(self.source, path)
            return
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.executescript(self.source)


def read_tasks(file: Path) -> list[Task]:
    lines = enumerate(file.read_text(encoding="utf-8-sig").split("\n"), 1)
    tasks = [_parse_task(file, line_number, line) for line_number, line in lines if line.strip()]
    if not tasks:
        raise BenchError(f"{file} has no tasks.")
    return tasks


def _parse_task(file: Path, line_number: int, line: str) -> Task:
    try:
        fields = json.loads(line)
        source = fields["setup"] if "setup" in fields else file.parent / fields["database"]
        if isinstance(source, Path) and source.suffix == ".sql":
            source = source.read_text(encoding="utf-8")
        request = f"{fields['request']}\n{fields.get('hint') or ''}".strip()
        gold = _parse_strings(fields["gold"])
        candidates = [] if gold else _parse_strings(fields["candidates"])
        return Task(file, line_number, request, gold, candidates, source)
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(
            f"Line {line_number} of {file} is not a task ({error!r}). Expected a JSON object with"
            ' "request", "gold", "database" or "setup", and "candidates" if "gold" is empty.'
        ) from error


def _parse_strings(value: str | list[object]) -> list[str]:
    return [value] if isinstance(value, str) else [str(item) for item in value]
