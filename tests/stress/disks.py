"""Disks that are full and folders that are read-only. The system must allow user namespaces."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ledger
from errors import BenchError, expect
from report import print_table
from rig import Answer, Rig, Server
from stores import SqliteFile, Store

PAGE = 4096
WITHOUT_PRIVILEGES = ["unshare", "--user"]  # Or permissions would not hold for root.


def disks(rig: Rig) -> None:
    rows = []
    for engine in rig.among("sqlite", "wal"):
        for part in ("database", "journal"):
            rows.append(_fill(rig, engine == "wal", part))
            rows.append(_forbid(rig, engine, part))
    print_table(
        "Full disks and read-only folders",
        "Each failure must name the file and the cause. Afterwards the same server must write.",
        ["Database", "Trouble", "Writes and undos", "Refused", "Of them in the commit"],
        rows,
    )


@contextmanager
def _small_disk(rig: Rig) -> Iterator[tuple[Path, Path, list[str]]]:
    """Its path for us, its path for a server, and the command to start that server under."""
    inside = rig.new_folder()
    script = 'mount -t tmpfs -o size=8m none "$0" && echo && exec cat'
    with subprocess.Popen(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script, inside],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        if not (holder.stdout and holder.stdout.readline()):
            raise BenchError("Cannot mount a small disk in a user namespace.")
        under = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield Path(f"/proc/{holder.pid}/root{inside}"), inside, under


class _Copied(SqliteFile):
    """On a small disk. SQLite would resolve our path to that wrongly, so we read a copy."""

    def __init__(self, folder: Path, wal: bool, outside: Path, inside: Path) -> None:
        super().__init__(folder, ledger.SETUP, wal)
        self._outside = outside
        self.address = str(inside / self.path.name)
        shutil.copy(self.path, outside)

    def rows(self, query: str) -> list[tuple[object, ...]]:
        for name in (self.path.name, self.path.name + "-wal"):
            with suppress(FileNotFoundError):
                shutil.copy(self._outside / name, self.folder)
        return super().rows(query)


def _fill(rig: Rig, wal: bool, part: str) -> list[str]:
    """Leaves room for 0, 1, 2, ... pages, so that each write of a change is the one to fail."""
    with _small_disk(rig) as (outside, inside, under):
        if part == "database":
            store: Store = _Copied(rig.new_folder(), wal, outside, inside)
            state = store.folder / "state"
        else:
            store, state = SqliteFile(rig.new_folder(), ledger.SETUP, wal), inside
        book, ballast = ledger.Ledger(1), outside / "ballast"
        answers = []
        for pages in range(rig.scaled(200)):
            with rig.server(store, "--state-dir", state, under=under) as server:
                if pages % 2 == 1:  # Otherwise the side files have yet to be made.
                    book.note(server.exchange(book.next_request()))
                with suppress(OSError), ballast.open("wb", buffering=0) as file:
                    while True:
                        file.write(bytes(1 << 20))
                os.truncate(ballast, ballast.stat().st_size - pages // 2 * PAGE)
                answers += [_attempt(server, book, "disk") for _ in range(2)]
                ballast.unlink()
                _recover(server, book, store, answers[-2:])
        return _row(store, f"The {part}'s disk is full", answers)


def _forbid(rig: Rig, engine: str, part: str) -> list[str]:
    with rig.store(engine, ledger.SETUP) as store:
        book, state = ledger.Ledger(1), rig.new_folder()
        folder = store.folder if part == "database" else state
        (store.folder / "stderr.log").touch()
        with rig.server(store, "--state-dir", state, under=WITHOUT_PRIVILEGES) as server:
            paths = [folder, *folder.iterdir()]
            for path in paths:
                path.chmod(0o500)
            answers = [_attempt(server, book, "ermission") for _ in range(10)]
            expect("A read", server.json("query", sql="SELECT * FROM batches")["rows"], [])
            for path in paths:
                path.chmod(0o700)
            _recover(server, book, store, answers)
        return _row(store, f"The {part}'s folder is read-only", answers)


def _attempt(server: Server, book: ledger.Ledger, cause: str) -> Answer:
    answer = server.exchange(book.next_request())
    if not answer.kind:
        book.note(answer)
    elif answer.kind != "failed" or cause not in answer.text or "/" not in answer.text:
        raise BenchError(f"A failure is not explained: {answer}")
    return answer


def _in_doubt(answers: list[Answer]) -> int:
    return sum("during the commit" in answer.text for answer in answers)


def _recover(server: Server, book: ledger.Ledger, store: Store, answers: list[Answer]) -> None:
    if book.verify(server, store) > _in_doubt(answers):
        raise BenchError("A change was made although its answer said that it was not.")
    book.note(server.exchange(book.next_request()))
    book.verify(server, store)
    store.check_integrity()


def _row(store: Store, trouble: str, answers: list[Answer]) -> list[str]:
    refused = sum(bool(answer.kind) for answer in answers)
    return [store.name, trouble, str(len(answers)), str(refused), str(_in_doubt(answers))]
