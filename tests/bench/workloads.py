"""The work that Rowtalk and its peers are compared on. Each call is made from its index."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from client import Call
from datasets import EVENTS, scatter
from report import Goal, ahead, within
from shop import LARGE

INVOICE_LINES = 2240  # In Chinook.
LARGE_READ = 50_000


@dataclass(frozen=True)
class Workload:
    name: str
    sql: Callable[[int], str]
    calls_per_turn: int
    goal: Goal | None
    record_call: Callable[[int], Call] | None = None  # The same work through a record tool.
    rowtalk_options: tuple[str, ...] = ()
    writes: bool = False
    journal_mode: str = "delete"


def _one_id(index: int) -> int:
    return scatter(index, EVENTS)


def _read_range(name: str, count: int, calls_per_turn: int, goal: Goal) -> Workload:
    def bounds(index: int) -> dict[str, int]:
        first = scatter(index, EVENTS - count)
        return {"gte": first, "lt": first + count}

    return Workload(
        name,
        lambda i: "SELECT * FROM events WHERE id >= {gte} AND id < {lt}".format_map(bounds(i)),
        calls_per_turn,
        goal,
        lambda i: Call("read_records", {"table": "events", "filters": {"id": bounds(i)}}),
    )


def new_event(index: int) -> dict[str, object]:
    key = EVENTS + 1 + index
    return {"id": key, "user_id": index, "kind": "new", "amount": 9.5, "note": f"event {key}"}


def _insert_sql(index: int) -> str:
    event = new_event(index)
    return f"INSERT INTO events({', '.join(event)}) VALUES {tuple(event.values())!r}"


ONE_ROW = Workload(
    "Read one row",
    lambda i: f"SELECT * FROM events WHERE id = {_one_id(i)}",
    calls_per_turn=200,
    goal=ahead(3),
    record_call=lambda i: Call("read_records", {"table": "events", "filters": {"id": _one_id(i)}}),
)

_INSERT = Workload(
    "Durable one-row insert",
    _insert_sql,
    calls_per_turn=30,
    goal=within(1.5),
    record_call=lambda i: Call("create_records", {"table": "events", "records": [new_event(i)]}),
    writes=True,
)

READS = [
    ONE_ROW,
    _read_range("Read 100 rows", 100, calls_per_turn=100, goal=ahead(4)),
    replace(
        _read_range(f"Read {LARGE_READ:,} rows", LARGE_READ, calls_per_turn=1, goal=ahead(5)),
        rowtalk_options=("--max-rows", str(LARGE_READ), "--max-bytes", "100000000"),
    ),
]

# No LIKE: where Node's SQLite is built with ICU it is twice as slow, which would flatter us.
SCAN = Workload(
    f"Scan {EVENTS:,} rows",
    lambda i: (
        "SELECT count(*) AS matches, sum(user_id) AS total FROM events"
        f" WHERE amount > 500 AND id <> {_one_id(i)}"
    ),
    calls_per_turn=3,
    goal=ahead(),
)

WORKLOADS = [
    *READS,
    # The reads above differ only in their numbers, which lets a server compile them once.
    Workload(
        "Read one row, by new SQL each time",
        lambda i: f"SELECT * FROM events AS e{i} WHERE id = {_one_id(i)}",
        calls_per_turn=200,
        goal=ahead(3),
    ),
    Workload(
        "Three-table join",
        lambda i: (
            "SELECT g.Name AS genre, sum(l.Quantity) AS sold FROM InvoiceLine l"
            " JOIN Track t ON t.TrackId = l.TrackId JOIN Genre g ON g.GenreId = t.GenreId"
            f" WHERE l.InvoiceLineId <> {scatter(i, INVOICE_LINES)}"
            " GROUP BY g.Name ORDER BY sold DESC, genre LIMIT 10"
        ),
        calls_per_turn=30,
        goal=ahead(),
    ),
    SCAN,
    _INSERT,
    replace(_INSERT, name="Durable one-row insert, WAL", goal=None, journal_mode="wal"),
]


def _orders(name: str, sql: str, count: int, calls_per_turn: int, goal: Goal) -> Workload:
    """`sql` has {} for a condition that picks `count` orders in a row."""

    def picked(index: int) -> str:
        first = scatter(index, LARGE - count)
        return sql.format(f"o.id >= {first} AND o.id < {first + count}")

    caps = ("--max-rows", str(count), "--max-bytes", "1000000000")
    return Workload(name, picked, calls_per_turn, goal, rowtalk_options=caps * (count > 200))


_WHOLE_ORDERS = "SELECT * FROM orders o WHERE {}"
ONE_ORDER = _orders("Read one row", _WHOLE_ORDERS, 1, 200, ahead(3))

SHOP_WORKLOADS = [
    ONE_ORDER,
    _orders("Read 1,000 rows", _WHOLE_ORDERS, 1000, 20, ahead(4)),
    _orders("Read 500,000 rows", _WHOLE_ORDERS, 500_000, 1, ahead(5)),
    _orders(
        "Join 22,400 rows",
        "SELECT city, sum(units) AS sold FROM orders o JOIN customers c ON c.id = o.customer"
        " WHERE {} GROUP BY city ORDER BY sold DESC, city",
        22_400,
        5,
        ahead(),
    ),
    _orders(
        "Group 300,000 rows",
        "SELECT status, count(*) AS orders, sum(units) AS sold FROM orders o WHERE {}"
        " GROUP BY status",
        300_000,
        2,
        ahead(),
    ),
    Workload(
        f"Scan {LARGE:,} rows",
        lambda i: (
            "SELECT count(*) AS matches, sum(units) AS sold FROM orders"
            f" WHERE total > 500 AND id <> {scatter(i, LARGE)}"
        ),
        calls_per_turn=2,
        goal=ahead(),
    ),
]
