"""Runs `rowtalk` with other servers, at a terminal whose person agrees to all and takes defaults.

As a program it is the client for the conformance suite, which appends a server's URL.
"""

import json
import os
import pty
import re
import select
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import rig

Json = dict[str, Any]


def rowtalk(servers: Json, *words: str, typed: str = "") -> str:
    """Its stdout. `typed` answers a form's required fields. Anything but status 0 is an error."""
    person, terminal = pty.openpty()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as out:
        Path(home, "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        with subprocess.Popen(
            [rig.AGENT, "--scratch", rig.DEMO, "--mcp-config", "mcp.json", *words],
            cwd=home,
            env={**rig.clean_environment(Path(home)), "NO_COLOR": "1"},
            stdin=terminal,
            stdout=out,
            stderr=terminal,
        ) as process:
            os.close(terminal)
            screen = attend(person, typed)
            os.close(person)  # Any question that is still open gets no answer.
        assert process.returncode == 0, screen
        out.seek(0)
        return out.read()


def attend(person: int, typed: str) -> str:
    screen = b""
    with suppress(OSError):  # The program has closed its end.
        while select.select([person], [], [], rig.TIMEOUT)[0] and (more := os.read(person, 65536)):
            screen += more
            line = screen.rpartition(b"\n")[2].decode(errors="replace")
            if line.endswith("[y/N] "):
                os.write(person, b"y\n")
            elif re.fullmatch(r"  \| .*\): ", line):
                optional = re.search("Enter for|optional", line)
                os.write(person, b"\n" if optional else f"{typed}\n".encode())
    return screen.decode(errors="replace")


def play_scenario(url: str) -> None:
    servers = {"suite": {"url": url}}
    scenario = os.environ["MCP_CONFORMANCE_SCENARIO"]
    calls = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}")).get("toolCalls")
    if scenario == "sse-retry":  # It takes a second connection for a mistimed retry.
        calls = [{"name": "test_reconnection", "arguments": {}}]
    elif scenario == "json-schema-2020-12-preservation":
        listing = rowtalk(servers, "tools", "--verbose").partition("json_schema_2020_12_tool(")[2]
        schema = json.loads(listing.splitlines()[2])
        calls = [{"name": "json_schema_echo", "arguments": {"schema": schema}}]
    elif scenario == "json-schema-ref-no-deref":  # Its tool cannot be called.
        assert "suite__lookup_user(" in rowtalk(servers, "tools")
        calls = []
    elif calls is None:
        names = re.findall(r"^suite__(\w+)", rowtalk(servers, "tools"), re.MULTILINE)
        calls = [{"name": name, "arguments": {"a": 2, "b": 3}} for name in names]
    for call in calls:
        rowtalk(servers, "call", "suite__" + call["name"], json.dumps(call["arguments"]))


if __name__ == "__main__":
    play_scenario(sys.argv[1])
