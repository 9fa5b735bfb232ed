"""One database for every engine. Unlike `events` it has NULLs, quotes and text beyond ASCII."""

import ctypes
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from errors import BenchError

SMALL = 3_000
LARGE = 3_000_000
ORDERS_PER_CUSTOMER = 10


def script(orders: int) -> str:
    customers = orders // ORDERS_PER_CUSTOMER

    def numbers(count: int) -> str:
        return f"""WITH RECURSIVE digit(d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digit
            WHERE d < 1999), n(i) AS (SELECT CAST(a.d * 2000 + b.d + 1 AS BIGINT)
            FROM digit a CROSS JOIN digit b WHERE a.d * 2000 + b.d < {count} AND a.d * 2000 < {count})"""

    return f"""
    CREATE TABLE customers(id BIGINT PRIMARY KEY, name TEXT NOT NULL, city TEXT);
    CREATE TABLE orders(id BIGINT PRIMARY KEY, customer BIGINT, status TEXT, units INTEGER,
                        total DOUBLE PRECISION, remark TEXT);
    INSERT INTO customers {numbers(customers)} SELECT i, 'Kundin ' || i || ' Ångström',
        CASE i % 4 WHEN 0 THEN 'Zürich' WHEN 1 THEN 'Oslo' WHEN 2 THEN '大阪' ELSE 'Lyon' END FROM n;
    INSERT INTO orders {numbers(orders)} SELECT i, 1 + i * 7919 % {customers},
        CASE i * 13 % 7 WHEN 0 THEN 'refunded' WHEN 1 THEN 'open' ELSE 'paid' END, 1 + i % 17,
        i * 31 % 100000 / 100.0,
        CASE i % 3 WHEN 0 THEN 'Left at the door, "as agreed"' WHEN 1 THEN '急ぎ ' || i END FROM n;
    CREATE INDEX orders_by_customer ON orders(customer);
    """


def make_sqlite(database: Path, orders: int) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script(orders).replace("BIGINT PRIMARY", "INTEGER PRIMARY"))


def make_duckdb(database: Path, orders: int, library: Path) -> None:
    """In a process of its own, whose end releases the file and the library's memory."""
    with ProcessPoolExecutor(1) as child:
        child.submit(_run_in_duckdb, database, script(orders) + "CHECKPOINT", library).result()


def _run_in_duckdb(database: Path, sql: str, library: Path) -> None:
    duckdb = ctypes.CDLL(str(library))
    handle, connection = ctypes.c_void_p(), ctypes.c_void_p()
    if (
        duckdb.duckdb_open(bytes(database), ctypes.byref(handle))
        or duckdb.duckdb_connect(handle, ctypes.byref(connection))
        or duckdb.duckdb_query(connection, sql.encode(), None)
    ):
        raise BenchError(f"DuckDB could not make {database}.")
