"""Markdown on stdout, progress on stderr."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Goal:
    """A bound on one figure against another, where less is better."""

    factor: float
    is_lead: bool

    def judge(self, figure: float, baseline: float) -> list[str]:
        """The cells under GOAL_COLUMNS."""
        ratio = figure / baseline
        if self.is_lead:
            goal = "ahead" if self.factor == 1 else f"{self.factor:g}x better"
            met = ratio * self.factor < 1
        else:
            goal = f"at most {self.factor:g}x as much"
            met = ratio <= self.factor
        return [compare(figure, baseline), goal, verdict(met)]


GOAL_COLUMNS = ["Ratio", "Goal", "Result"]


def ahead(factor: float = 1) -> Goal:
    return Goal(factor, is_lead=True)


def within(factor: float) -> Goal:
    return Goal(factor, is_lead=False)


def compare(figure: float, baseline: float) -> str:
    if figure < baseline:
        return f"{baseline / figure:.2f}x better"
    return f"{figure / baseline:.2f}x as much"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def progress(message: str) -> None:
    print(f"{message}...", file=sys.stderr, flush=True)


def print_table(
    title: str, caption: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]
) -> None:
    lines = [header, ["---"] * len(header), *([_cell(cell) for cell in row] for row in rows)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    print(f"\n## {title}\n\n{caption}\n\n{table}", flush=True)


def file_system(folder: Path) -> str:
    return subprocess.check_output(["df", "--output=fstype", folder], text=True).split()[-1]


def print_heading(work: Path, rounds: int) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    print(
        f"# Benchmark\n\n{datetime.now(UTC):%Y-%m-%d}, {model[1] if model else platform.machine()},"
        f" {len(os.sched_getaffinity(0))} cores, {memory_gb:.0f} GB, Linux {platform.release()},"
        f" {file_system(work)}, load {os.getloadavg()[0]:.1f} at the start."
        f" Medians over {rounds} rounds, after warm-up.",
        flush=True,
    )


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
