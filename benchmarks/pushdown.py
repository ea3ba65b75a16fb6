"""The pushdown engine on TPC-H lineitem: beside one GROUP BY per candidate, and at scale 5."""

import hashlib
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb
import psutil
from sqlalchemy import func, select

import tablelaw
from benchmarks import tables
from benchmarks.from_postgres import load_lineitem
from benchmarks.measure import in_new_process, print_table
from tablelaw.compute import column_sets
from tablelaw.compute.hybrid.counts import HybridCounts
from tablelaw.compute.pushdown.queries import class_profiles
from tablelaw.findings.tables import TableResult
from tablelaw.sources.snapshot import SqlSnapshot
from tests.support import postgres
from tests.support.pushdown import findings
from tests.support.sources import open_snapshot

TOO_SMALL = {"limits": {"memory": "100MB"}}
TIMED_CANDIDATES = 40
LARGE_JOB = {
    "max_lhs": 2,
    "key": ["l_orderkey", "l_linenumber"],
    "audits": [
        {
            "name": "prices",
            "determinant": "l_quantity",
            "dependent": "l_extendedprice",
            "same": "l_partkey",
            "tolerance": 0.05,
        }
    ],
}
HYBRID_BYTES_AT_SCALE_5 = 12 * 10**9


def lineitem_in_duckdb(scale: float) -> str:
    """A database with the table, and a view of it, which has no statistics."""

    def make(path: Path) -> None:
        with duckdb.connect(path) as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"CREATE TABLE lineitem AS FROM '{tables.tpch('lineitem', scale)}'")
            connection.execute("CREATE VIEW lineitem_view AS FROM lineitem")

    return str(tables.cached(f"lineitem-{scale:g}.duckdb", make))


def digest(result: TableResult) -> str:
    return hashlib.sha256(repr([*findings(result), *result.audits]).encode()).hexdigest()


def watched_profile(url: str, table: str, options: dict[str, Any]) -> dict[str, Any]:
    """Profile a table, and count the statements over its rows and the rows that they return."""
    traffic: Counter[str] = Counter()
    rows, batches = SqlSnapshot.rows, SqlSnapshot.batches

    def watched_rows(*arguments: Any) -> Any:
        found = rows(*arguments)
        traffic.update(statements=1, rows=len(found))
        return found

    def watched_batches(*arguments: Any) -> Iterator[Any]:
        traffic.update(statements=1)
        for batch in batches(*arguments):
            traffic.update(rows=len(batch))
            yield batch

    with patch.multiple(SqlSnapshot, rows=watched_rows, batches=watched_batches):
        result = tablelaw.profile(url, table, **options)
    return {"engine": result.engine, "status": result.status, "digest": digest(result), **traffic}


def measured(url: str, table: str, options: dict[str, Any]) -> tuple[float, str, list[str]]:
    """A whole process's seconds, its findings' digest, and its cells for a printed table."""
    run, found = in_new_process(watched_profile, url, table, options)
    if found["status"] != "ok":
        sys.exit(f"{found['engine']} ended {found['status']}")
    cells = [found["engine"], str(run), f"{found['statements']:,}", f"{found['rows']:,}"]
    return run.seconds, found["digest"], cells


def candidates(url: str) -> list[tuple[tuple[int, ...], int]]:
    """Every dependency and key that the search asks about with the defaults."""
    asked = set()
    judge = HybridCounts.judge

    def recording(counts: HybridCounts, *sets_and_allowance: Any, **options: Any) -> Any:
        determinants, dependents = column_sets.pairs(*sets_and_allowance[:2])
        asked.update(zip(column_sets.members(determinants), dependents.tolist(), strict=True))
        return judge(counts, *sets_and_allowance, **options)

    with patch.object(HybridCounts, "judge", recording):
        tablelaw.profile(url, "lineitem", engine="hybrid")
    return sorted(asked)


def seconds_per_group_by(url: str, asked: list[tuple[tuple[int, ...], int]]) -> float:
    """The mean over a random sample, with the default memory limit and so with all cores."""
    with open_snapshot(url, "lineitem") as snapshot:
        names = [*(column.name for column in snapshot.info.columns), None]
        started = time.perf_counter()
        for determinant, dependent in random.Random(0).sample(asked, TIMED_CANDIDATES):
            left = [names[column] for column in determinant]
            classes = class_profiles(snapshot.relation, left, names[dependent])
            snapshot.rows(select(func.sum(classes.c.majority)))
        return (time.perf_counter() - started) / TIMED_CANDIDATES


def beside_plain(database: str, url: str) -> Iterator[list[str]]:
    asked = candidates(url)
    _, expected, cells = measured(url, "lineitem", {})
    yield [database, "4 GB", *cells]
    seconds, found, cells = measured(url, "lineitem", TOO_SMALL)
    if found != expected:
        sys.exit(f"The engines disagree in {database}.")
    yield [database, "100 MB", *cells]
    plain = len(asked) * seconds_per_group_by(url, asked)
    projected = f"{plain:,.0f} s, {plain / seconds:.0f}× pushdown's"
    yield [database, "4 GB", "one GROUP BY per candidate", projected, *[f"{len(asked):,}"] * 2]


def at_scale_5() -> Iterator[list[str]]:
    url, name = lineitem_in_duckdb(5), "DuckDB, scale 5"
    _, found, cells = measured(url, "lineitem_view", LARGE_JOB | {"limits": {"memory": "2GB"}})
    yield [name, "2 GB", *cells]
    if psutil.virtual_memory().available < HYBRID_BYTES_AT_SCALE_5:
        yield [name, "12 GB", "not run: too little memory"]
        return
    ample = {"limits": {"memory": HYBRID_BYTES_AT_SCALE_5}}
    _, expected, cells = measured(url, "lineitem_view", LARGE_JOB | ample)
    if found != expected:
        sys.exit("The engines disagree at scale 5.")
    yield [name, "12 GB", *cells]


def runs() -> Iterator[list[str]]:
    yield from beside_plain("DuckDB, scale 0.1", lineitem_in_duckdb(0.1))
    if postgres.find_binaries() is None:
        yield ["Postgres, scale 0.1", "", "not run: install Postgres"]
    else:
        with postgres.local_cluster() as cluster:
            load_lineitem(cluster.url)
            yield from beside_plain("Postgres, scale 0.1", cluster.url)
    yield from at_scale_5()


def main() -> None:
    header = ["lineitem", "`limits.memory`", "engine", "time, peak", "statements", "rows fetched"]
    print_table(header, runs())
