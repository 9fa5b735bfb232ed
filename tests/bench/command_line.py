"""The `cli` section: `rowtalk query` beside the sqlite3 shell."""

import csv
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from errors import BenchError
from report import GOAL_COLUMNS, compare, print_table, progress, verdict, within
from turns import Sample, take_turns

ROWS = 1_000_000
MAX_MEMORY_MB = 64
MAX_SMALL_QUERY_MS = 25
TABLE = f"""
CREATE TABLE sales (id INTEGER PRIMARY KEY, day TEXT, customer TEXT, units INT, price REAL, note);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {ROWS})
INSERT INTO sales
SELECT i, date('2020-01-01', '+' || i % 2000 || ' days'), 'Customer ' || i * 7919 % 50021, i % 17,
       i * 31 % 100000 / 100.0,
       CASE i % 4 WHEN 0 THEN 'Left at the door, "as agreed"' WHEN 1 THEN 'Zürich' END
FROM n
"""

Command = list[str | Path]


def timed(command: Command, output: Path) -> float:
    with output.open("wb") as file:
        start = time.perf_counter()
        subprocess.run(command, stdout=file, check=True)
        return (time.perf_counter() - start) * 1e3


def peak_memory_mb(command: Command, output: Path) -> float:
    """The sum of the peaks of the process and its children."""
    peaks: dict[str, int] = {}
    with output.open("wb") as file, subprocess.Popen(command, stdout=file) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while process.poll() is None:
            with suppress(OSError, IndexError):
                for pid in [str(process.pid), *children.read_text().split()]:
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(status.split("VmHWM:")[1].split()[0])
            time.sleep(0.005)
    return sum(peaks.values()) / 1024


def check_alike(ours: Path, theirs: Path) -> None:
    with ours.open(newline="") as one, theirs.open(newline="") as other:
        same = sum(a == b for a, b in zip(csv.reader(one), csv.reader(other), strict=True))
    if same != ROWS + 1:
        raise BenchError(f"{ours} and {theirs} differ.")


def run_command_line(server: Path, data: Path, rounds: int) -> None:
    shell = shutil.which("sqlite3")
    if shell is None:
        raise BenchError("The section `cli` needs the sqlite3 shell.")
    folder = data / "cli"
    folder.mkdir(parents=True)
    database = folder / "sales.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(TABLE)
    ours: Command = [server.with_name("rowtalk"), "query", "--format=csv", "--db", database]
    ours += ["--state-dir", folder]
    players: list[tuple[Command, Path]] = [
        (ours, folder / "ours.csv"),
        ([shell, "-csv", "-header", database], folder / "theirs.csv"),
    ]
    everything = "SELECT * FROM sales"

    def turn(player: tuple[Command, Path], _round: int) -> list[Sample]:
        command, output = player
        return [[timed([*command, sql], output) for sql in ("SELECT 1", everything)]]

    progress("Exporting")
    (small, large), (peer_small, peer_large) = take_turns(players, rounds, turn)
    check_alike(*(output for _, output in players))
    memory, peer_memory = (peak_memory_mb([*each, everything], file) for each, file in players)

    def under(name: str, figure: float, peer: float, most: int) -> list[str | float]:
        return [name, figure, peer, compare(figure, peer), f"under {most}", verdict(figure < most)]

    print_table(
        "The command line",
        "Whole commands, writing CSV to a file. Rowtalk's figures include its server.",
        ["Measure", "rowtalk query", "sqlite3 -csv", *GOAL_COLUMNS],
        [
            under("`SELECT 1`, ms", small, peer_small, MAX_SMALL_QUERY_MS),
            [f"{ROWS:,} rows, ms", large, peer_large, *within(1).judge(large, peer_large)],
            under("Peak memory then, MB", memory, peer_memory, MAX_MEMORY_MB),
        ],
    )
