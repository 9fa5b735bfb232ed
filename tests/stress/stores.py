"""A database of each kind, made and read without Rowtalk."""

import ctypes
import sqlite3
from contextlib import closing
from pathlib import Path

from cluster import Cluster
from datasets import Rows, run_sql
from errors import BenchError, expect


class Store:
    name: str
    folder: Path
    address: str

    def rows(self, query: str) -> Rows:
        raise NotImplementedError

    def check_integrity(self) -> None:
        """Raises if the file is damaged, where that can be asked."""


class SqliteFile(Store):
    def __init__(self, folder: Path, setup: str, wal: bool) -> None:
        self.name = "SQLite in WAL mode" if wal else "SQLite"
        self.folder = folder
        self.path = folder / "stress.db"
        self.address = str(self.path)
        with closing(sqlite3.connect(self.path)) as connection:
            mode = "WAL" if wal else "DELETE"
            connection.executescript(f"PRAGMA journal_mode = {mode}; BEGIN; {setup}; COMMIT")

    def rows(self, query: str) -> Rows:
        return run_sql(self.path, query)

    def check_integrity(self) -> None:
        expect("The file's integrity", self.rows("PRAGMA integrity_check"), [("ok",)])


class PostgresDatabase(Store):
    name = "PostgreSQL"

    def __init__(self, folder: Path, cluster: Cluster, setup: str) -> None:
        self.folder = folder
        self.address = cluster.url
        self._cluster = cluster
        cluster.run(f"SET synchronous_commit = off; {setup}")

    def rows(self, query: str) -> Rows:
        return self._cluster.rows(query)


class DuckdbFile(Store):
    name = "DuckDB"

    def __init__(self, folder: Path, library: Path, setup: str) -> None:
        self.folder = folder
        self.address = str(folder / "stress.duckdb")
        if not library.exists():
            raise BenchError(f"There is no {library}. Run scripts/install-duckdb.")
        duckdb = ctypes.CDLL(str(library))
        database, connection = ctypes.c_void_p(), ctypes.c_void_p()
        failed = (
            duckdb.duckdb_open(self.address.encode(), ctypes.byref(database))
            or duckdb.duckdb_connect(database, ctypes.byref(connection))
            or duckdb.duckdb_query(connection, f"BEGIN; {setup}; COMMIT".encode(), None)
        )
        duckdb.duckdb_disconnect(ctypes.byref(connection))
        duckdb.duckdb_close(ctypes.byref(database))
        if failed:
            raise BenchError(f"DuckDB could not make {self.address}.")
