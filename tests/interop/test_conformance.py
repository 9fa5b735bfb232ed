"""The server scenarios of the official conformance suite, in both eras.

The suite is written for a fixture server, so most scenarios ask for a tool, prompt or resource by
a made-up name. Every scenario is run, and must either pass or be listed here with its reason.
"""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import rig

IN_BOTH_ERAS = {
    *("dns-rebinding-protection", "server-sse-multiple-streams"),
    *("tools-list", "prompts-list", "resources-list"),
}
PASSING = {
    rig.LEGACY: IN_BOTH_ERAS | {"server-initialize", "server-session-lifecycle", "ping"},
    rig.MODERN: IN_BOTH_ERAS
    | {"server-stateless", "http-header-validation", "caching", "sep-2164-resource-not-found"}
    | {"input-required-result-unsupported-methods"},
}

# Patterns of scenarios, and what each of their failures must say.
NO_FIXTURE = r"There is no (tool|prompt) \"test_|no such resource"
NOT_APPLICABLE = {
    # They need the fixtures. test_clients.py does the same with real names.
    r"tools-call-(?!with-logging).*|prompts-get-.*|completion-complete": NO_FIXTURE,
    r"resources-read-.*|resources-templates-read|elicitation-sep.*": NO_FIXTURE,
    r"input-required-result-(multi-round|tampered-state|missing-input-response)": "InputRequired",
    r"input-required-result-.*": NO_FIXTURE,
    r"json-schema-2020-12": "'json_schema_2020_12_tool' not found",
    # Optional features that the server does not declare.
    r"logging-set-level|tools-call-with-logging": "logging/setLevel",
    r"resources-(un)?subscribe": "resources/subscribe",
    r"http-custom-header-server-validation": "no tool with x-mcp-header",
}
# These raise no complaint only because the fixture that they call is unknown, so they do not count.
VACUOUS = {"server-sse-polling", "input-required-result-validate-input"}

# Of server-stateless, the checks that need fixtures.
NEED_FIXTURES = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}

Checks = list[dict[str, Any]]


def run_suite(version: str) -> dict[str, Checks]:
    with rig.served("--role", "admin") as server, tempfile.TemporaryDirectory() as folder:
        environment = rig.clean_environment(Path(folder))
        with subprocess.Popen(
            [rig.node(), rig.HERE / "token_proxy.mjs", server.url, server.token],
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        ) as proxy:
            try:
                assert proxy.stdout
                command = [*rig.node_program("conformance"), "server", "--suite", "all"]
                command += ["--url", proxy.stdout.readline().strip(), "--spec-version", version]
                subprocess.run(
                    [*command, "--output-dir", folder],
                    env=environment,
                    stdout=subprocess.DEVNULL,
                    timeout=rig.TIMEOUT,
                    check=False,
                )
            finally:
                proxy.terminate()
        return {
            re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", file.parent.name): json.loads(
                file.read_text()
            )
            for file in Path(folder).glob("*/checks.json")
        }


class Conformance(unittest.TestCase):
    def test_conformance_legacy(self) -> None:
        self.judge(rig.LEGACY)

    def test_conformance_modern(self) -> None:
        self.judge(rig.MODERN)

    def judge(self, version: str) -> None:
        results = run_suite(version)
        self.assertLessEqual(PASSING[version], set(results))
        for scenario, checks in results.items():
            passed = {each["id"] for each in checks if each["status"] == "SUCCESS"}
            faults = [each for each in checks if each["status"] in ("FAILURE", "WARNING")]
            with self.subTest(scenario):
                if scenario in PASSING[version]:
                    self.assertEqual([one for one in faults if one["id"] not in NEED_FIXTURES], [])
                    self.assertTrue(passed - {"wire-schema-valid"})
                elif scenario in VACUOUS:
                    self.assertEqual(faults, [])
                else:
                    self.check_excuse(scenario, faults)
        print(f"{len(PASSING[version])} of {len(results)} scenarios apply", end=" ", flush=True)

    def check_excuse(self, scenario: str, faults: Checks) -> None:
        causes = [why for names, why in NOT_APPLICABLE.items() if re.fullmatch(names, scenario)]
        self.assertTrue(causes and faults, "Say in this file whether it applies.")
        for fault in faults:
            self.assertRegex(fault["errorMessage"], causes[0])
