"""A PostgreSQL cluster that lasts as long as a measurement."""

import json
import os
import secrets
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Self

from datasets import Rows
from errors import BenchError

NAME = "bench"  # Of the database, and of the ordinary account that owns it.


class Cluster:
    """Has PostgreSQL's default settings. Listens on loopback, which every peer can reach."""

    def __init__(self, folder: Path) -> None:
        self._programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        self._folder = folder
        self._account = "postgres" if os.geteuid() == 0 else None  # It will not run as root.
        self.password = secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.url = f"postgresql://{NAME}:{self.password}@127.0.0.1:{self.port}/{NAME}"

    def __enter__(self) -> Self:
        self._folder.mkdir(mode=0o700, parents=True)
        if self._account:
            shutil.chown(self._folder, self._account)
        settings = f"-p {self.port} -h 127.0.0.1 -k ''"
        setup = f"CREATE ROLE {NAME} LOGIN PASSWORD '{self.password}'\n"
        setup += f"CREATE DATABASE {NAME} OWNER {NAME}\n"
        self._run(
            "initdb", "-D", "data", "-N", "-E", "UTF8", "--locale=C", "--auth-host=scram-sha-256"
        )
        self._run("postgres", "--single", "-D", "data", "postgres", text=setup)
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", settings, "start")
        return self

    def __exit__(self, *_: object) -> None:
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def run(self, script: str) -> str:
        return self._run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", text=script)

    def rows(self, query: str) -> Rows:
        records = json.loads(self.run(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}) q"))
        return [tuple(record.values()) for record in records]

    def _run(self, program: str, *arguments: str, text: str = "") -> str:
        login = {"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PGUSER": NAME}
        done = subprocess.run(
            [self._programs / program, *arguments],
            input=text,
            text=True,
            capture_output=True,
            check=False,
            cwd=self._folder,
            user=self._account,
            env={**login, "PGPASSWORD": self.password} if program == "psql" else {},
        )
        if done.returncode != 0:
            raise BenchError(f"{program} failed in {self._folder}: {done.stderr}")
        return done.stdout
