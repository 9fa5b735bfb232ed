"""Times rowtalk-mcp and prints Markdown tables. Linux only.

A wrong or missing reply ends the run with status 1. A missed goal is only reported.
"""

import argparse
import os
import shutil
import sqlite3
import sys
from pathlib import Path

from changes import run_changes
from code_mode import run_code
from command_line import run_command_line
from context import run_context
from errors import BenchError
from every_tool import run_tools
from http_load import run_http
from install import install_peers
from peers import run_large, run_peers
from postgres import run_postgres
from report import file_system, print_heading
from servers import installed_peers

ROOT = Path(__file__).resolve().parents[2]
SECTIONS = ["peers", "large", "tools", "changes", "context", "http", "code", "postgres", "cli"]


def absolute(path: str) -> Path:
    return Path(path).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument(
        "--chinook",
        type=absolute,
        metavar="PATH",
        help="the Chinook sample database for SQLite, which is copied; for `peers` and `context`",
    )
    parser.add_argument(
        "--tasks",
        type=absolute,
        metavar="FILE",
        help="more questions for `context`: JSON lines of {database, request, gold}",
    )
    parser.add_argument(
        "--server",
        type=absolute,
        default=ROOT / "build/bin/rowtalk-mcp",
        metavar="PATH",
        help="default: build/bin/rowtalk-mcp",
    )
    parser.add_argument(
        "--work",
        type=absolute,
        default=ROOT / "build/bench",
        metavar="DIR",
        help="a folder on a real disk with 3 GB free; default: build/bench",
    )
    parser.add_argument(
        "--sections", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: all"
    )
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="default: 15")
    parser.add_argument(
        "--postgres-rows",
        type=int,
        default=10_000_000,
        metavar="N",
        help="the size of the large table in `postgres`; default: 10,000,000",
    )
    options = parser.parse_args()
    needs_chinook = {"peers", "context"} & set(options.sections)
    if needs_chinook and not (options.chinook and options.chinook.is_file()):
        parser.error("--chinook must name a Chinook SQLite file; the repository has none")
    if not (options.server.is_file() and os.access(options.server, os.X_OK)):
        parser.error(f"{options.server} is not a program; build it, or pass --server")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def run(options: argparse.Namespace) -> None:
    work: Path = options.work
    work.mkdir(parents=True, exist_ok=True)
    if file_system(work) in ("tmpfs", "ramfs"):
        raise BenchError(f"{work} is in memory, where fsync is free; pass --work on a real disk.")
    # Kept after a failure, for the servers' logs.
    data = work / "rowtalk-bench-data"
    shutil.rmtree(data, ignore_errors=True)

    print_heading(work, options.rounds)
    if "peers" in options.sections:
        peers = installed_peers(*install_peers(work))
        run_peers(options.server, peers, options.chinook, data, options.rounds)
    if "large" in options.sections:
        run_large(options.server, installed_peers(*install_peers(work)), data, options.rounds)
    if "tools" in options.sections:
        run_tools(options.server, data, options.rounds)
    if "changes" in options.sections:
        run_changes(options.server, data, options.rounds)
    if "context" in options.sections:
        run_context(options.server, options.chinook, options.tasks, data, options.rounds)
    if "http" in options.sections:
        run_http(options.server, installed_peers(*install_peers(work)), data, options.rounds)
    if "code" in options.sections:
        run_code(options.server, work, data, options.rounds)
    if "postgres" in options.sections:
        node, modules = install_peers(work)
        run_postgres(options.server, node, modules, data, options.rounds, options.postgres_rows)
    if "cli" in options.sections:
        run_command_line(options.server, data, options.rounds)
    shutil.rmtree(data)


if __name__ == "__main__":
    try:
        run(parse_options())
    except (BenchError, OSError, sqlite3.Error) as error:
        sys.exit(f"bench: {error}")
