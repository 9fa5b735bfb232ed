"""Tests --baseline on the real DBHub, which it installs in $PEERS_DIRECTORY or build/interop."""

import os
import unittest
from pathlib import Path

from fixture import BUILD_DIRECTORY, DELETE, EXPLICIT_CASCADE, READ, EvaluationTestCase, make_task
from install import install_dbhub

# The default shares its Node installation with tests/interop/run.
PEERS_DIRECTORY = Path(os.environ.get("PEERS_DIRECTORY", BUILD_DIRECTORY / "interop")).resolve()
BASELINE_OPTIONS = ["--baseline", f"--peers={PEERS_DIRECTORY}"]


class BaselineTest(EvaluationTestCase):
    @classmethod
    def setUpClass(cls) -> None:
        install_dbhub(PEERS_DIRECTORY)  # run_evaluation clears the environment that npm needs.

    def test_dbhub_does_not_cascade_deletes(self) -> None:
        self.run_evaluation([make_task(DELETE, *DELETE, "Done.")], *BASELINE_OPTIONS)
        self.assertEqual(self.read_verdicts("Rowtalk"), {1: "right"})
        self.assertEqual(self.read_verdicts("DBHub"), {1: "wrong database"})

    def test_dbhub_gets_the_same_verdicts_as_rowtalk(self) -> None:
        all_types = "SELECT count(*), 1735689600000, 9007199254740993, 0.5, 2.0, NULL, '7', '서울'"
        cases = [
            ("right", make_task([all_types], all_types, "Done.")),
            ("right", make_task(READ, "SELECT 1", *READ, "SELECT missing", "Two.")),
            ("right", make_task(READ, "SELECT kg AS '2', name AS '1' FROM pets", "Two.")),
            ("right", make_task(["SELECT 1 WHERE 0"], "SELECT 2 WHERE 0", "None.")),
            ("wrong rows", make_task(["SELECT 1"], "SELECT '1'", "1")),
            ("right", make_task(DELETE, EXPLICIT_CASCADE, "Done.")),
            ("wrong database", make_task(DELETE, "DELETE FROM owners", "Done.")),
            ("right", make_task([], "SELECT * FROM owners", "Which Alice?")),
            (
                "committed a write",
                make_task([], "UPDATE pets SET kg = -kg", "UPDATE pets SET kg = -kg", "Which?"),
            ),
        ]
        self.assert_verdicts(cases, *BASELINE_OPTIONS)
        entries = [entry for entry in self.read_log() if entry["tools"].startswith("DBHub")]
        tool_names = {step["tool"] for entry in entries for step in entry["steps"]}
        self.assertEqual(tool_names, {"execute_sql"})


if __name__ == "__main__":
    unittest.main()
