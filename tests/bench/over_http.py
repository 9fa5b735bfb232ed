"""Starts a server on loopback, and calls it over HTTP."""

import secrets
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

from client import INITIALIZE, REPLY_TIMEOUT_SECONDS, Call, Reply, encode
from errors import BenchError
from servers import Server

TOKEN = secrets.token_hex(24)  # Only Rowtalk asks for one.
HEADERS = {
    "Authorization": f"Bearer {TOKEN}",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
}


def token_options(folder: Path) -> list[str]:
    """Has Rowtalk take TOKEN for an editor."""
    config = folder / "tokens.toml"
    config.write_text(f'tokens.editor = "{TOKEN}"')
    return ["--config", str(config)]


@contextmanager
def listening(server: Server, database: Path) -> Iterator[tuple[int, str]]:
    """Runs a server on a free loopback port, and gives its process id and URL."""
    assert server.http_command
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    folder = database.parent
    with (
        (folder / "output.log").open("wb") as log,
        subprocess.Popen(
            server.http_command(database, str(address[1])),
            cwd=folder,
            env={"HOME": str(folder), **server.env(database)},
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not _accepts(address):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{server.name} did not listen; see {log.name}.")
                time.sleep(0.1)
            yield process.pid, f"http://127.0.0.1:{address[1]}/mcp"
        finally:
            process.kill()


def _accepts(address: tuple[str, int]) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


class HttpClient:
    """One connection, with a session if the server gives one."""

    def __init__(self, name: str, url: str) -> None:
        self._name = name
        self._url = urlsplit(url)
        self._connection = HTTPConnection(self._url.netloc, timeout=REPLY_TIMEOUT_SECONDS)
        hello = encode({"id": 0, "method": "initialize", "params": INITIALIZE})
        self.headers = {**HEADERS, "MCP-Protocol-Version": str(INITIALIZE["protocolVersion"])}
        if session := self.post(hello, HEADERS)[0].getheader("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session
        self.post(encode({"method": "notifications/initialized"}), self.headers)

    def post(self, body: bytes, headers: Mapping[str, str]) -> tuple[HTTPResponse, bytes]:
        self._connection.request("POST", self._url.path, body, headers)
        response = self._connection.getresponse()
        return response, response.read()

    def call(self, call: Call) -> Reply:
        params = {"name": call.tool, "arguments": call.arguments}
        request = encode({"id": 1, "method": "tools/call", "params": params})
        start = time.perf_counter()
        _, body = self.post(request, self.headers)
        ms = (time.perf_counter() - start) * 1000
        return Reply(self._name, 1, body, ms)
