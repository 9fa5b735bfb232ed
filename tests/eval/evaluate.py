"""Runs task files through the real agent, and prints a Markdown table of the results.

The model is configured as for rowtalk: by options, the environment or .env.
"""

import argparse
import json
import random
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

from agents import Agent, Timing, copy_agent_for_server
from errors import BenchError
from install import install_dbhub
from report import print_table
from scoring import (
    RIGHT,
    Outcome,
    compute_expected_outcomes,
    compute_verdict,
    read_data_version,
    read_state,
)
from servers import dbhub, rowtalk
from tasks import KINDS, Task, read_tasks

ROOT = Path(__file__).resolve().parents[2]
AGENT_OPTIONS = ["--model", "--base-url", "--model-profile", "--model-body", "--max-steps"]
USAGE_COLUMNS = {
    "model_calls": "Model calls",
    "prompt_tokens": "Tokens in",
    "completion_tokens": "Tokens out",
}


@dataclass(frozen=True)
class Result:
    task: Task
    server_name: str
    verdict: str
    turn: Any
    timing: Timing


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/eval/run", description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="TASKS.jsonl")
    add("--only", choices=KINDS, help="run only tasks of this kind")
    add("--sample", type=int, metavar="N", help="run N tasks of each file; default: all")
    add("--seed", type=int, default=1, metavar="N", help="random seed of --sample; default: 1")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="per task; default: 600")
    add("--baseline", action="store_true", help="also run each task on DBHub's tools")
    add("--log", type=Path, metavar="FILE", help="write each turn as one line of JSON")
    add("--agent", type=Path, default=ROOT / "build/bin/rowtalk", metavar="PATH")
    add(
        "--peers",
        type=Path,
        default=ROOT / "build/bench",
        metavar="DIR",
        help="installation directory of DBHub and Node; default: build/bench",
    )
    for name in AGENT_OPTIONS:
        add(name, dest=name, metavar="VALUE", help="passed to rowtalk")
    options = parser.parse_args()
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be at least 1")
    if not 0 < options.timeout <= 86400:
        parser.error("--timeout must be greater than 0 and at most 86400")
    if not options.agent.is_file():
        parser.error(f"{options.agent} is not a file; build it, or pass --agent")
    return options


def select_tasks(options: argparse.Namespace) -> list[Task]:
    """Groups the tasks by database, so that consecutive prompts share a cacheable prefix."""
    tasks_by_source: dict[Path | str, list[Task]] = {}
    for file in options.files:
        tasks = [task for task in read_tasks(file) if options.only in (None, task.kind)]
        task_count = min(options.sample or len(tasks), len(tasks))
        for task in random.Random(options.seed).sample(tasks, task_count):
            tasks_by_source.setdefault(task.source, []).append(task)
    if not tasks_by_source:
        raise BenchError(f"No task matches --only {options.only}.")
    return [task for tasks in tasks_by_source.values() for task in tasks]


def create_agents(options: argparse.Namespace, database: Path) -> list[Agent]:
    arguments = [f"{name}={value}" for name in AGENT_OPTIONS if (value := getattr(options, name))]
    program = options.agent.resolve()
    programs = [(rowtalk(program.with_name("rowtalk-mcp")), program)]
    if options.baseline:
        server = dbhub(*install_dbhub(options.peers.resolve()))
        directory = database.parents[1] / "baseline"
        programs.append((server, copy_agent_for_server(program, server, database, directory)))
    return [Agent(server, [path, *arguments], options.timeout) for server, path in programs]


def run_task(agent: Agent, task: Task, database: Path) -> Result:
    database.parent.mkdir()
    task.create_database(database)
    with closing(sqlite3.connect(database)) as connection:
        expected = compute_expected_outcomes(task, connection)
        initial_version = read_data_version(connection)
        turn, timing = agent.run_request(task.request, database)
        if timing.timed_out:
            verdict = "timeout"
        else:
            actual = Outcome(read_state(connection), agent.decode_last_rows(turn))
            has_committed = read_data_version(connection) != initial_version
            verdict = compute_verdict(task, expected, actual, turn["answer"], has_committed)
    shutil.rmtree(database.parent)
    return Result(task, agent.server.name, verdict, turn, timing)


def aggregate_values(
    statistic: Callable[[list[float]], float], values: Iterable[float | None]
) -> str | float:
    """Applies `statistic` to the values that are not None."""
    measured_values = [value for value in values if value is not None]
    return float(statistic(measured_values)) if measured_values else "n/a"


def summarize_results(results: Sequence[Result]) -> list[str | float]:
    right_count = sum(result.verdict == RIGHT for result in results)
    usages = [result.turn["usage"] for result in results]
    return [
        f"{right_count} of {len(results)}",
        f"{right_count / len(results):.0%}",
        *(aggregate_values(mean, (usage.get(key) for usage in usages)) for key in USAGE_COLUMNS),
        aggregate_values(median, (result.timing.seconds for result in results)),
        aggregate_values(median, (result.timing.first_step_seconds for result in results)),
    ]


def print_report(results: Sequence[Result]) -> None:
    files = sorted({result.task.file for result in results})
    groups = [(file.name, [file]) for file in files] + ([("All", files)] if len(files) > 1 else [])
    server_names = dict.fromkeys(result.server_name for result in results)
    rows = []
    for (label, group_files), kind, server_name in product(groups, KINDS, server_names):
        selection = [
            result
            for result in results
            if result.task.file in group_files
            and (result.task.kind, result.server_name) == (kind, server_name)
        ]
        if selection:
            rows.append([label, kind, server_name, *summarize_results(selection)])
    header = ["Tasks", "Kind", "Tools", "Right", "Accuracy", *USAGE_COLUMNS.values()]
    print_table(
        "Evaluation",
        "Calls and tokens are means per task. First step is the median time to the first tool"
        " call, in seconds.",
        [*header, "Median seconds", "First step"],
        rows,
    )


def run_evaluation(options: argparse.Namespace, work_directory: Path) -> None:
    tasks = select_tasks(options)
    database = work_directory / "task" / "task.db"
    results = []
    with (options.log or work_directory / "log").open("w") as log:
        # One agent at a time, so that the model server's prompt cache stays valid.
        for agent, task in product(create_agents(options, database), tasks):
            result = run_task(agent, task, database)
            results.append(result)
            entry = {"task": str(task), "tools": result.server_name, "verdict": result.verdict}
            print(*entry.values(), result.turn.get("error", ""), file=sys.stderr)
            print(json.dumps(entry | asdict(result.timing) | result.turn), file=log, flush=True)
    print_report(results)


if __name__ == "__main__":
    try:
        with TemporaryDirectory() as temporary_directory:
            run_evaluation(parse_options(), Path(temporary_directory))
    except (BenchError, OSError, UnicodeError, sqlite3.Error) as error:
        sys.exit(f"eval: {error}")
    except KeyboardInterrupt:
        sys.exit("eval: Cancelled.")
