"""Input past each limit, and the costliest input within it."""

import http.client
import re
import secrets
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from client import resident_mb
from errors import BenchError, expect
from report import print_table
from rig import Answer, Rig, cpu_seconds, request

SETUP = "CREATE TABLE t(x TEXT)"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
DOUBLING = (
    "WITH RECURSIVE d(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM d) "
    "SELECT max(length(s)) FROM d"
)
SQLITE = ("sqlite",)
NOT_SQLITE = ("postgres", "duckdb")
POSTGRES = ("postgres",)
ALL = ("sqlite", "postgres", "duckdb")
MB = 1_000_000


@dataclass(frozen=True)
class Case:
    name: str
    engines: Sequence[str]
    line: Callable[[], bytes]
    outcome: str  # A pattern for the error's text; empty if the call is to succeed.
    most_mb: int = 1000
    most_seconds: float = 10
    options: Sequence[str] = ()


def _query(text: str) -> bytes:
    return request("query", sql=text)


def _with_params(params: bytes) -> bytes:
    return request("query", sql="SELECT 1", params="@").replace(b'"@"', params)


def _blobs(count: int) -> str:
    return ", ".join(f"zeroblob({120 * MB + i})" for i in range(count))


def _text(megabytes: int) -> str:
    return f"repeat(repeat('x', 10000), {megabytes * 100})"


REQUESTS = [
    Case("A line of 200 MB", SQLITE, lambda: _query("x" * 200 * MB), "limit of 32 MiB", 100),
    Case("JSON nested 30 million deep", SQLITE, lambda: _with_params(b"[" * 30 * MB), "nested"),
    Case(
        "15 million numbers",
        SQLITE,
        lambda: _with_params(b"[%s0]" % (b"0," * 15 * MB)),
        "values",
    ),
    Case(
        "10 million empty objects",
        SQLITE,
        lambda: _with_params(b"[%s0]" % (b"{}," * 10 * MB)),
        "values",
    ),
    Case(
        "100,001 records",
        ("sqlite", "postgres"),
        lambda: request("create_records", table="t", records=[{"x": "a"}] * 100_001),
        "100000",
    ),
    Case(
        "A filter of 2 million values",
        ALL,
        lambda: request("read_records", table="t", filters={"x": ["a"] * 2 * MB}),
        "values|params|variables",
    ),
    Case(
        "A batch of 500,000 calls",
        ("sqlite", "postgres"),
        lambda: request(
            "batch", calls=[{"tool": "execute", "arguments": {"sql": "SELECT 1"}}] * 500_000
        ),
        "",
        most_seconds=30,  # It is answered, with a round trip for each call.
        options=("--timeout", "100"),
    ),
    Case("SQL that adds 8 million terms", ALL, lambda: _query("SELECT 1" + "+1" * 8 * MB), "."),
    Case(
        "SQL that lists 8 million terms",
        ALL,
        lambda: _query(f"SELECT 1 IN (1{',1' * 8 * MB})"),
        ".",
    ),
    Case("SQL nested 16 million deep", ALL, lambda: _query("SELECT " + "(" * 16 * MB), "."),
    Case(
        "SQL just within its limit: a sum",
        NOT_SQLITE,
        lambda: _query("SELECT 1" + "+1" * 499_000),
        ".",
    ),
    Case(
        "SQL just within its limit: rows",
        NOT_SQLITE,
        lambda: _query(f"SELECT count(*) FROM (VALUES (1){',(1)' * 249_000}) v"),
        "",
    ),
    Case(
        "SQL just within its limit: a list",
        NOT_SQLITE,
        lambda: _query(f"SELECT * FROM t WHERE length(x) IN (1{',2' * 499_000})"),
        "",
    ),
    Case(
        "SQL just within its limit: a check",
        SQLITE,
        lambda: request("check_sql", sql="DELETE FROM t WHERE x IN (1,2,3,4,5,6,7,8);" * 300_000),
        "",
    ),
    Case(
        "A check of 30 million marks",
        ALL,
        lambda: request("check_sql", sql="SELECT " + "," * 30 * MB),
        ".",
    ),
    Case(
        "A search of 30 MB", SQLITE, lambda: request("describe_schema", search="a b " * 7 * MB), ""
    ),
]

SQL = [
    Case("A value that doubles without end", ALL, lambda: _query(DOUBLING), "limit|memory"),
    Case(
        "The same, inserted",
        SQLITE,
        lambda: request(
            "execute", sql=DOUBLING.replace("SELECT max(length(s))", "INSERT INTO t SELECT s")
        ),
        "limit",
    ),
    Case(
        "Endless text joined into one value",
        SQLITE,
        lambda: _query(ENDLESS + "SELECT group_concat(hex(zeroblob(1000))) FROM n"),
        "limit|time",
        options=("--timeout", "3"),
    ),
    Case("A row of 20 values of 120 MB", SQLITE, lambda: _query("SELECT " + _blobs(20)), "limit"),
    Case(
        "A row of 6 such values, exported",
        SQLITE,
        lambda: request("query", {"rowtalk/whole": 1}, sql="SELECT " + _blobs(6)),
        "limit",
    ),
    Case(
        "Endless inserts of 100 MB",
        ("sqlite", "wal"),
        lambda: request(
            "execute", sql=f"{ENDLESS} INSERT INTO t SELECT zeroblob({100 * MB}) FROM n"
        ),
        "limit of .* (memory|disk)",
        most_seconds=30,
        options=("--timeout", "100"),
    ),
    Case(
        "Five inserts of 100 MB, which fit",
        SQLITE,
        lambda: request("execute", sql=f"INSERT INTO t VALUES (zeroblob({100 * MB}));" * 5),
        "",
    ),
    Case(
        "An endless sort",
        SQLITE,
        lambda: _query(ENDLESS + "SELECT hex(zeroblob(50000)) FROM n ORDER BY -i"),
        "limit of .* disk",
        most_seconds=30,
        options=("--timeout", "100"),
    ),
    Case(
        "500 steps that each build 100 MB, with a timeout of 1 s",
        SQLITE,
        lambda: _query("SELECT 0" + f" + length(randomblob({100 * MB}))" * 500),
        "time limit",
        most_seconds=2,
        options=("--timeout", "1"),
    ),
    Case(
        "One value of 4 GB",
        ("postgres", "duckdb"),
        lambda: _query("SELECT repeat(repeat('x', 4000), 1000000)"),
        "limit|memory|too large",
    ),
    Case(
        "2,000 values of 100 MB in one step",
        ("duckdb",),
        lambda: _query(f"SELECT repeat('x', {100 * MB} + i) FROM range(2000) r(i)"),
        "limit|memory",
    ),
    Case(
        "A replacement that makes 10 GB",
        ("duckdb",),
        lambda: _query("SELECT length(replace(s, 'x', s)) FROM (SELECT repeat('x', 100000) s)"),
        "limit|memory",
    ),
    Case(
        "A list of a billion numbers",
        ("duckdb",),
        lambda: _query("SELECT len(range(1000000000))"),
        "limit|memory",
    ),
    Case("A value of 1 GB", POSTGRES, lambda: _query("SELECT " + _text(1000)), "limit", 200),
    Case(
        "A value of 130 MB, which fits", POSTGRES, lambda: _query("SELECT " + _text(130)), "", 400
    ),
    Case(
        "The same, exported",
        POSTGRES,
        lambda: request("query", {"rowtalk/whole": 1}, sql="SELECT " + _text(130)),
        "",
    ),
    Case(
        "The same, quoted in an error",
        POSTGRES,
        lambda: _query(f"SELECT {_text(130)}::int"),
        "invalid input",
    ),
    Case(
        "An array of 60 million numbers",
        POSTGRES,
        lambda: _query("SELECT array_fill(1, ARRAY[60000000])"),
        "limit",
    ),
    Case(
        "A write that returns 12 values of 100 MB",
        POSTGRES,
        lambda: request(
            "execute", sql=f"INSERT INTO t SELECT generate_series(1, 12) RETURNING {_text(100)}"
        ),
        "limit",
        options=("--timeout", "100"),
    ),
    Case(
        "An insert of 600 MB in one row",
        POSTGRES,
        lambda: request("execute", sql=f"INSERT INTO t VALUES ({_text(600)})"),
        "",
        options=("--timeout", "100"),
    ),
    Case(
        "Four inserts of 66 MB, which can be undone",
        POSTGRES,
        lambda: request("execute", sql=f"INSERT INTO t VALUES ({_text(66)});" * 4),
        "",
        most_seconds=30,
        options=("--timeout", "100"),
    ),
]


def requests(rig: Rig) -> None:
    _run(rig, "Oversized requests", REQUESTS)


def sql(rig: Rig) -> None:
    _run(rig, "Runaway SQL", SQL)


def _run(rig: Rig, title: str, cases: Sequence[Case]) -> None:
    rows: list[list[str | float]] = []
    for engine in rig.engines:
        with rig.store(engine, SETUP) as store:
            for case in (case for case in cases if engine in case.engines):
                # The cap saves the machine from a limit that does not hold.
                with rig.server(
                    store, *case.options, under=["prlimit", "--data=8000000000"]
                ) as server:
                    answer = server.exchange(case.line())
                    seconds, peak = cpu_seconds(server.pid), server.peak_mb()
                    expect("The next call", server.json("query", sql="SELECT 1")["rows"], [[1]])
                    kept = resident_mb(server.pid, "VmRSS")
                explained = bool(answer.kind and re.search(case.outcome, answer.text))
                what = f"{case.name}, on {store.name}"
                rig.check(
                    explained if case.outcome else not answer.kind, f"{what}: {answer.text[:300]}"
                )
                rig.check(peak < case.most_mb, f"{what}: {peak:.0f} MB")
                rig.check(seconds < case.most_seconds, f"{what}: {seconds:.1f} s")
                rows.append([case.name, store.name, answer.kind or "answered", seconds, peak, kept])
    print_table(
        title,
        "Each goes to a new server, which must then answer another call.",
        ["Input", "Database", "Outcome", "CPU, s", "Peak, MB", "Afterwards, MB"],
        rows,
    )


def crowd(rig: Rig) -> None:
    costly = _with_params(b"[%s0]" % (b"{}," * 10 * MB))
    cases = [
        ("A body of 200 MB", "sqlite", 1, _query("x" * 200 * MB), 100),
        ("Bodies of 30 MB, of empty objects", "sqlite", 40, costly, 1000),
        ("Values that double without end", "sqlite", 40, _query(DOUBLING), 1000),
        ("Endless queries", "sqlite", 200, _query(ENDLESS + "SELECT max(i) FROM n"), 1000),
        ("Values of 130 MB", "postgres", 10, _query("SELECT " + _text(130)), 1000),
    ]
    rows: list[list[str | float]] = []
    for name, engine, clients, body, most_mb in cases:
        if engine not in rig.engines:
            continue
        outcomes, peak = _post_together(rig, engine, clients, body)
        rig.check(peak < most_mb, f"{name}: {peak:.0f} MB")
        told = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
        rows.append([name, engine, str(clients), told, peak])
    print_table(
        "A crowd over HTTP",
        "All are sent at once to one server, which must then answer another call.",
        ["Input", "Database", "Clients", "Outcomes", "Peak, MB"],
        rows,
    )


def _post_together(rig: Rig, engine: str, clients: int, body: bytes) -> tuple[Counter[str], float]:
    token = secrets.token_hex(24)
    with rig.store(engine, SETUP) as store:
        config = store.folder / "tokens.toml"
        config.write_text(f'tokens.admin = "{token}"')
        timeout = "3" if engine == "sqlite" else "60"  # PostgreSQL first builds every value.
        command = rig.command(store, "--config", config, "--http", "0", "--timeout", timeout)
        with subprocess.Popen(command, env={}, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = next(
                    int(found[1])
                    for line in server.stderr or ()
                    if (found := re.search(r":(\d+)/mcp", line))
                )
                with ThreadPoolExecutor(clients) as pool:
                    outcomes = Counter(pool.map(lambda _: _post(port, token, body), range(clients)))
                expect("The next call", _post(port, token, _query("SELECT 1")), "answered")
                return outcomes, resident_mb(server.pid, "VmHWM")
            finally:
                server.kill()


def _post(port: int, token: str, body: bytes) -> str:
    version = "2026-07-28"
    meta = (
        f'"_meta":{{"io.modelcontextprotocol/protocolVersion":"{version}",'
        '"io.modelcontextprotocol/clientCapabilities":{}}'
    )
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": version,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "query",
    }
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("POST", "/mcp", body.replace(b'"_meta":{}', meta.encode(), 1), headers)
        response = connection.getresponse()
        if response.status != 200:
            return f"HTTP {response.status}"
        return Answer.parse(response.read()).kind or "answered"
    except OSError as error:
        raise BenchError(f"A request got no answer: {error}.") from None
    finally:
        connection.close()
