"""Puts the real programs under stress, and prints Markdown tables. Linux only.

Any loss, hang or unexplained failure, and any figure past its bound, gives status 1.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import disks
import endurance
import growth
import oversized
from errors import BenchError
from report import progress
from rig import Rig

ROOT = Path(__file__).resolve().parents[2]
SCENARIOS: dict[str, Callable[[Rig], None]] = {
    "requests": oversized.requests,
    "sql": oversized.sql,
    "crowd": oversized.crowd,
    "kills": endurance.kills,
    "sharing": endurance.sharing,
    "replaced": endurance.replaced,
    "calls": endurance.calls,
    "disks": disks.disks,
    "records": growth.records,
    "tables": growth.tables,
    "journal": growth.journal,
    "conversation": growth.conversation,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/stress/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument(
        "--bin", type=Path, default=ROOT / "build/bin", metavar="DIR", help="default: build/bin"
    )
    parser.add_argument(
        "--engines", nargs="+", choices=Rig.ENGINES, default=Rig.ENGINES, help="default: all"
    )
    parser.add_argument(
        "--quick", action="store_true", help="a tenth of the kills, calls and changes"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(SCENARIOS):
        parser.error(f"there is no scenario {min(unknown)}")

    failed = False
    for name in options.names or SCENARIOS:
        progress(name)
        folder = Path(tempfile.mkdtemp(prefix=f"rowtalk-{name}-"))
        folder.chmod(0o711)  # PostgreSQL may run under another account.
        rig = Rig(options.bin.resolve(), folder, options.engines, options.quick)
        try:
            SCENARIOS[name](rig)
        except BenchError as error:
            rig.faults.append(f"{error} Its files are in {folder}.")
        else:
            shutil.rmtree(folder)
        for fault in rig.faults:
            print(f"{name}: {fault}", file=sys.stderr)
        failed = failed or bool(rig.faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
