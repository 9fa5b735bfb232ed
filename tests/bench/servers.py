"""How each server is started, given SQL and understood."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from client import Call, Client, Reply
from cluster import NAME, Cluster
from datasets import Rows
from errors import BenchError


@dataclass(frozen=True)
class Server:
    name: str
    command: Callable[[Path], Sequence[str | Path]]
    read_tool: str
    write_tool: str
    decode: Callable[[list[Any]], Iterable[Iterable[object]]]
    env: Callable[[Path], Mapping[str, str]] = field(default=lambda _: {})
    http_command: Callable[[Path, str], Sequence[str | Path]] | None = None  # Given a port.

    def start(self, database: Path) -> Client:
        return Client(self.name, self.command(database), self.env(database), database.parent)

    def read(self, sql: str) -> Call:
        return Call(self.read_tool, {"sql": sql})

    def write(self, sql: str) -> Call:
        return Call(self.write_tool, {"sql": sql})

    def rows(self, reply: Reply) -> Rows:
        return [tuple(row) for row in self.decode(reply.blocks())]


def rowtalk(binary: Path, *options: str, url: str = "") -> Server:
    """Keeps the journal beside the database, so that both are on the measured disk.

    With a `url`, the path that the server is started with only says where it keeps its files.
    """

    def command(database: Path) -> list[str | Path]:
        return [binary, "--state-dir", database.parent / "state", *options]

    return Server(
        "Rowtalk",
        command,
        read_tool="query",
        write_tool="execute",
        decode=lambda blocks: blocks[0]["rows"],
        env=lambda database: {"DATABASE_PATH": url or str(database)},
        http_command=lambda database, port: [*command(database), "--http", port],
    )


def dbhub(node: Path, modules: Path) -> Server:
    program = modules / "@bytebase/dbhub/dist/index.js"
    return Server(
        _named("DBHub", modules / "@bytebase/dbhub"),
        lambda path: [node, program, "--transport", "stdio", "--dsn", f"sqlite://{path}"],
        read_tool="execute_sql",
        write_tool="execute_sql",
        decode=lambda blocks: _values(blocks[0]["data"]["statements"][-1]["rows"]),
        http_command=lambda path, port: [
            *(node, program, "--transport", "http", "--dsn", f"sqlite://{path}"),
            *("--host", "127.0.0.1", "--port", port),
        ],
    )


def installed_peers(node: Path, modules: Path) -> list[Server]:
    """On stdio none of these listens on a port, and none exports telemetry unless asked to."""
    # The native binary: the package's own command is a Node wrapper around it.
    toolbox = next(modules.glob("@toolbox-sdk/server-*/bin/toolbox"), None)
    if toolbox is None:
        raise BenchError("MCP Toolbox has no npm build for this platform.")
    return [
        dbhub(node, modules),
        Server(
            _named("Toolbox", modules / "@toolbox-sdk/server"),
            lambda _: [toolbox, "--prebuilt", "sqlite", "--stdio", "--disable-version-check"],
            read_tool="execute_sql",
            write_tool="execute_sql",
            decode=_values,
            env=lambda path: {"SQLITE_DATABASE": str(path)},
            http_command=lambda _, port: [
                *(toolbox, "--prebuilt", "sqlite", "--disable-version-check"),
                *("--address", "127.0.0.1", "--port", port, "--log-level", "WARN"),
            ],
        ),
        Server(
            _named("mcp-sqlite", modules / "mcp-sqlite"),
            lambda path: [node, modules / "mcp-sqlite/mcp-sqlite-server.js", path],
            read_tool="query",
            write_tool="query",
            decode=lambda blocks: _values(blocks[0]),
        ),
    ]


def postgres_peers(node: Path, modules: Path, cluster: Cluster) -> list[Server]:
    hub, toolbox, _ = installed_peers(node, modules)
    login = {"HOST": "127.0.0.1", "PORT": str(cluster.port), "PASSWORD": cluster.password}
    login |= {"DATABASE": NAME, "USER": NAME}
    return [
        replace(
            hub,
            command=lambda path: hub.command(path)[:-2],  # Without --dsn.
            env=lambda _: {"DSN": cluster.url},
        ),
        replace(
            toolbox,
            command=lambda path: [
                "postgres" if w == "sqlite" else w for w in toolbox.command(path)
            ],
            env=lambda _: {f"POSTGRES_{name}": value for name, value in login.items()},
        ),
    ]


def _named(name: str, package: Path) -> str:
    return f"{name} {json.loads((package / 'package.json').read_text())['version']}"


def _values(records: Iterable[Mapping[str, object]]) -> Iterable[Iterable[object]]:
    return (record.values() for record in records)
