"""The programs under test, and the pinned third-party software that they are tested with."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from install import SMOLAGENTS, find_node, install_packages, install_python

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build/interop"
AGENT = ROOT / "build/bin/rowtalk"
SERVER = ROOT / "build/bin/rowtalk-mcp"
DEMO = ROOT / "data/demo.sql"

LEGACY = "2025-11-25"
MODERN = "2026-07-28"
TIMEOUT = 300  # Seconds after which a child counts as hung.

# smolagents does not run on version 2 of the SDK, so each version has an environment of its own.
PYTHON_PACKAGES = {
    1: SMOLAGENTS,
    2: ["mcp==2.4.1"],
}


@cache
def node() -> Path:
    return find_node(WORK)


@cache
def node_modules() -> Path:
    return install_packages(node(), HERE / "package.json", WORK)


def node_program(name: str) -> list[str]:
    """The command for a program that package.json installs, such as "conformance"."""
    return [str(node()), str((node_modules() / ".bin" / name).resolve())]


@cache
def python(sdk_version: int) -> Path:
    """An interpreter that has that version of the Python SDK."""
    return install_python(WORK / f"python-{sdk_version}", PYTHON_PACKAGES[sdk_version])


def clean_environment(home: Path) -> dict[str, str]:
    """Without the proxies, keys and settings of whoever runs the tests."""
    return {"HOME": str(home), "PATH": f"{node().parent}{os.pathsep}{os.defpath}"}


def demo_command(*options: str) -> list[str]:
    """rowtalk-mcp on a throw-away copy of the sample database."""
    return [str(SERVER), "--scratch", str(DEMO), *options]


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str


@contextmanager
def served(*options: str) -> Iterator[Endpoint]:
    """`demo_command` over HTTP, on a free loopback port. It must stop cleanly afterwards."""
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            demo_command("--http", "0", *options),
            env={"HOME": home},
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            assert process.stderr
            banner = process.stderr.readline() + process.stderr.readline()
            found = re.fullmatch(r"Listening on (\S+)\nToken .*: (\S+)\n", banner)
            assert found, banner
            yield Endpoint(found[1], found[2])
        finally:
            process.terminate()
        assert process.wait(TIMEOUT) == 0
