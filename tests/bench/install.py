"""Installs Node, and npm and Python packages at pinned versions."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from errors import BenchError
from report import progress

MIN_NODE = 24  # DBHub needs it for node:sqlite.
CONDA_NODE = "nodejs=24.16.0"
SMOLAGENTS = ["mcp==1.28.1", "mcpadapt==0.1.19", "smolagents==1.26.0"]
PEERS_MANIFEST = Path(__file__).with_name("package.json")
DBHUB_PACKAGE = "@bytebase/dbhub"


def find_node(work: Path) -> Path:
    """The Node on PATH if it is new enough, else conda-forge's, installed in `work`.

    It is the real binary, so that no version manager's shim is timed.
    """
    if shutil.which("node") and shutil.which("npm"):
        script = "process.versions.node + ' ' + process.execPath"
        version, path = subprocess.check_output(["node", "-p", script], text=True).split(maxsplit=1)
        if int(version.split(".")[0]) >= MIN_NODE:
            return Path(path.strip())

    prefix = work / "node"
    if not (prefix / ".installed").exists():
        manager = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
        if manager is None:
            raise BenchError(f"Put Node {MIN_NODE} or later, or else micromamba, on PATH.")
        progress("Installing Node")
        shutil.rmtree(prefix, ignore_errors=True)
        where = ["--prefix", str(prefix), "--override-channels", "--channel", "conda-forge"]
        subprocess.check_call([manager, "create", "--yes", "--quiet", *where, CONDA_NODE])
        (prefix / ".installed").touch()
    return prefix / "bin/node"


def install_packages(node: Path, manifest: Path, work: Path, native: str = "") -> Path:
    """Returns the node_modules folder, reusing it if it came from the same manifest.

    Install scripts are off, since they fetch binaries from outside the registry. `native` names a
    module to compile instead.
    """
    modules = work / "node_modules"
    stamp = modules / ".installed"
    if stamp.exists() and stamp.read_bytes() == manifest.read_bytes():
        return modules

    progress(f"Installing the packages in {manifest}")
    work.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(manifest, work / manifest.name)
    log = work / "install.log"
    # A native module builds against this Node's headers; conda keeps uv.h a level above them.
    prefix = node.parents[1]
    environment = os.environ | {
        "PATH": f"{node.parent}{os.pathsep}{os.environ['PATH']}",
        "npm_config_nodedir": str(prefix),
        "CPLUS_INCLUDE_PATH": str(prefix / "include"),
    }
    steps = [
        (work, ["install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"])
    ]
    if native:
        steps.append((modules / native, ["run", "rebuild"]))
    with log.open("wb") as output:
        for folder, arguments in steps:
            if subprocess.call(
                ["npm", *arguments], cwd=folder, env=environment, stdout=output, stderr=output
            ):
                raise BenchError(f"npm {arguments[0]} failed in {folder}; see {log}.")
    shutil.copyfile(manifest, stamp)
    return modules


def install_python(folder: Path, packages: list[str]) -> Path:
    """The interpreter of a virtual environment in `folder` that has those packages."""
    stamp = folder / ".installed"
    if not (stamp.exists() and stamp.read_text().split() == packages):
        subprocess.check_call([sys.executable, "-m", "venv", "--clear", folder])
        subprocess.check_call([folder / "bin/pip", "install", "--quiet", *packages])
        stamp.write_text(" ".join(packages))
    return folder / "bin/python"


def install_peers(work: Path) -> tuple[Path, Path]:
    """Node, and the node_modules folder of the servers that Rowtalk is compared with."""
    node = find_node(work)
    return node, install_packages(node, PEERS_MANIFEST, work, "sqlite3")


def install_dbhub(work: Path) -> tuple[Path, Path]:
    """Returns Node and a node_modules directory with DBHub alone, at the benchmark's version.

    The other peers need a large download and a native build.
    """
    version = json.loads(PEERS_MANIFEST.read_text())["dependencies"][DBHUB_PACKAGE]
    node = find_node(work)
    with TemporaryDirectory() as directory:
        manifest = Path(directory, PEERS_MANIFEST.name)
        manifest.write_text(json.dumps({"dependencies": {DBHUB_PACKAGE: version}}))
        return node, install_packages(node, manifest, work / "dbhub")
