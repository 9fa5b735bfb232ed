"""The `postgres` section: reads beside the peers, and the cost of a change by a table's size."""

from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from changes import CYCLES_PER_TURN, SAME_COST, SMALL_ROWS
from client import Call, Client
from cluster import Cluster
from datasets import EVENTS, WORDS, new_database, scatter
from errors import expect
from peers import warm_up
from report import GOAL_COLUMNS, ahead, print_table, progress
from servers import Server, postgres_peers, rowtalk
from turns import Sample, take_turns
from workloads import READS, Workload


def run_postgres(
    binary: Path, node: Path, modules: Path, folder: Path, rounds: int, large_rows: int
) -> None:
    with Cluster(folder / "postgres") as cluster:
        _reads(binary, postgres_peers(node, modules, cluster), cluster, folder, rounds)
        _changes(rowtalk(binary, "--yes", url=cluster.url), cluster, folder, rounds, large_rows)


def _reads(binary: Path, peers: list[Server], cluster: Cluster, folder: Path, rounds: int) -> None:
    def word(step: int) -> str:
        return f"(ARRAY{WORDS})[1 + (hashint4(i + {step}) & 7)]"

    cluster.run(
        "CREATE TABLE events(id int PRIMARY KEY, user_id int, kind text, amount float8, note text);"
        f"INSERT INTO events SELECT i, i * 7 % 5000, {word(0)}, i * 31 % 99999 / 100.0,"
        f" concat_ws(' ', {', '.join(word(step) for step in range(1, 6))})"
        f" FROM generate_series(1, {EVENTS}) i; VACUUM ANALYZE events; "
    )
    events = cluster.rows("SELECT * FROM events ORDER BY id")

    @cache
    def right_ids(sql: str) -> list[int]:
        return [key for (key,) in cluster.rows(f"SELECT id FROM ({sql}) found")]

    def turn(work: Workload, player: tuple[Server, Client], number: int) -> list[Sample]:
        server, client = player
        first = number * work.calls_per_turn
        queries = [work.sql(index) for index in range(first, first + work.calls_per_turn)]
        replies = [client.call(server.read(sql)) for sql in queries]
        found = [row for reply in replies for row in server.rows(reply)]
        right = [events[key - 1] for key in right_ids(" UNION ALL ".join(queries))]
        expect(f"{server.name}, {work.name}", sorted(found), sorted(right))
        return [(reply.ms,) for reply in replies]

    rows: list[list[str | float]] = []
    for work in READS:
        progress(f"PostgreSQL: {work.name}")
        with ExitStack() as stack:
            players = []
            for server in *peers, rowtalk(binary, *work.rowtalk_options, url=cluster.url):
                home = new_database(folder / f"{work.name}, {server.name}")
                players.append((server, stack.enter_context(server.start(home))))
                warm_up(*players[-1])
            times = [ms for (ms,) in take_turns(players, rounds, partial(turn, work))]
        rows.append([work.name, *times, *ahead(2).judge(times[-1], min(times[:-1]))])
    print_table(
        "PostgreSQL, against the peers",
        f"Times in ms, over stdio, on a table of {EVENTS:,} rows in one cluster on loopback. The"
        " ratio is against the best peer.",
        ["Work", *(peer.name for peer in peers), "Rowtalk", *GOAL_COLUMNS],
        rows,
    )


def _changes(server: Server, cluster: Cluster, folder: Path, rounds: int, large_rows: int) -> None:
    progress("PostgreSQL: One-row changes")
    sizes = [SMALL_ROWS, large_rows]
    for size in sizes:
        cluster.run(
            f"CREATE TABLE items_{size} AS SELECT i AS id, 0 AS stock, md5(i::text) AS note"
            f" FROM generate_series(1, {size}) i;"
            f"CREATE TABLE parts_{size} AS SELECT i AS item FROM generate_series(1, {size}) i;"
            f"ALTER TABLE items_{size} ADD PRIMARY KEY (id); CREATE INDEX ON parts_{size} (item);"
            f"ALTER TABLE parts_{size} ADD FOREIGN KEY (item) REFERENCES items_{size}"
            f" ON DELETE CASCADE; VACUUM ANALYZE items_{size}, parts_{size};"
        )

    def cycle(client: Client, size: int, index: int) -> Sample:
        items, parts, key = f"items_{size}", f"parts_{size}", scatter(index, size)
        replies = [
            client.call(server.write(sql))
            for sql in (
                f"INSERT INTO {items} VALUES ({size + 1 + index}, -1, 'new')",
                f"UPDATE {items} SET stock = stock + 1 WHERE id = {key}",
                f"DELETE FROM {items} WHERE id = {key}",
            )
        ]
        replies.append(
            client.call(Call("undo_change", {"change": replies[-1].blocks()[0]["change"]}))
        )
        expect(
            "Rowtalk's counts",
            [reply.blocks()[0]["changed"] for reply in replies],
            [
                {items: {"inserted": 1}},
                {items: {"updated": 1}},
                {items: {"deleted": 1}, parts: {"deleted": 1}},
                {items: {"inserted": 1}, parts: {"inserted": 1}},
            ],
        )
        return tuple(reply.ms for reply in replies)

    def turn(client: Client, size: int, number: int) -> list[Sample]:
        indexes = range(number * CYCLES_PER_TURN, (number + 1) * CYCLES_PER_TURN)
        samples = [cycle(client, size, index) for index in indexes]
        keys = tuple(scatter(index, size) for index in indexes)
        stock = f"SELECT stock FROM items_{size} JOIN parts_{size} ON item = id WHERE id IN {keys}"
        expect(stock, cluster.rows(stock), [(1,)] * len(keys))
        return samples

    with server.start(new_database(folder / "postgres-changes")) as client:
        medians = take_turns(sizes, rounds, partial(turn, client))
    names = ["Insert", "Update", "Delete, with a cascade", "Undo the delete"]
    print_table(
        "PostgreSQL, one-row changes by table size",
        "Times in ms, journal included. Each row has a child in a table of the same size. The ratio"
        " is of the large table to the small one.",
        ["Change", *(f"{size:,} rows" for size in sizes), *GOAL_COLUMNS],
        [
            [name, small, large, *SAME_COST.judge(large, small)]
            for name, small, large in zip(names, *medians, strict=True)
        ],
    )
