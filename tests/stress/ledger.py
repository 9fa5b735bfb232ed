"""A stream of writes and undos, after which the database must be what its history says."""

import random
import re
import secrets
from typing import Any

from errors import expect
from rig import Answer, Server, request
from stores import Store

SETUP = """
CREATE TABLE batches(name TEXT PRIMARY KEY);
CREATE TABLE lines(batch TEXT REFERENCES batches, n INTEGER, note TEXT, PRIMARY KEY (batch, n))
"""
LINES = 20
COUNTED = "counted-"


def insertion(name: str, note_bytes: int = 200) -> str:
    """One change to two tables and several pages, so that half of it would show."""
    return (
        f"INSERT INTO batches VALUES ('{name}');"
        f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {LINES}) "
        f"INSERT INTO lines SELECT '{name}', n, '{'x' * note_bytes}' FROM c"
    )


def history(server: Server, after: int = 0) -> list[Any]:
    """The changes numbered above `after`, oldest first."""
    changes: list[Any] = []
    before: dict[str, int] = {}
    while True:
        page = server.json("list_changes", **before)
        changes += [each for each in page["changes"] if each["change"] > after]
        if not page["truncated"] or page["changes"][-1]["change"] <= after:
            return changes[::-1]
        before = {"before": page["changes"][-1]["change"]}


class Ledger:
    """Each change adds a batch, or undoes the last change to one, which removes or restores it."""

    def __init__(self, seed: int) -> None:
        self.acknowledged: dict[int, str] = {}  # The batch of each change that was answered.
        self.listed: dict[int, str] = {}  # The same, as the history has it.
        self._random = random.Random(seed)
        self._last_change: dict[str, int] = {}
        self._present: set[str] = set()
        self._batch = ""

    def next_request(self) -> bytes:
        undoable = [batch for batch in self._last_change if not batch.startswith(COUNTED)]
        if undoable and self._random.random() < 0.6:
            self._batch = self._random.choice(undoable[-50:])
            return request("undo_change", change=self._last_change[self._batch])
        self._batch = secrets.token_hex(8)
        return request("execute", sql=insertion(self._batch))

    def next_count(self) -> bytes:
        """A batch that also adds 1 to `counter`. Others add to that, so it is never undone."""
        self._batch = COUNTED + secrets.token_hex(8)
        return request("execute", sql=insertion(self._batch) + "; UPDATE counter SET n = n + 1")

    def note(self, answer: Answer) -> None:
        """Takes the answer to the last request, which must be a success."""
        number = answer.json()["change"]
        expect(f"Another change numbered {number}", self.acknowledged.get(number), None)
        self.acknowledged[number] = self._batch
        self._last_change[self._batch] = number

    def verify(self, server: Server, store: Store) -> int:
        """Gives the number of changes that were made but never answered since the last time."""
        changes = history(server, after=len(self.listed))
        for change in changes:
            number = change["change"]
            expect("The next change's number", number, len(self.listed) + 1)
            expect(f"The outcome of change {number}", change.get("outcome"), None)
            named = re.search("'(.*?)'", change["sql"])
            batch = self.listed[number] = named[1] if named else self.listed[change["undoes"]]
            self._last_change[batch] = number
            self._present ^= {batch}
        expect("Lost from the history", self.acknowledged.items() - self.listed.items(), set())
        stored = store.rows(
            "SELECT name, count(n) FROM batches LEFT JOIN lines ON batch = name GROUP BY name"
        )
        differences = set(stored) ^ {(batch, LINES) for batch in self._present}
        expect("Batches that are not as the history says", differences, set())
        return sum(change["change"] not in self.acknowledged for change in changes)
