"""Times whole audits, evidence included, against DuckDB's range join and as tables grow."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

import tablelaw
from benchmarks.measure import in_new_process, print_table, warm_seconds
from benchmarks.tables import from_query

MILLION = 10**6
# Amounts in cents from 1 to about 1,100, so that a row has 0.29% of the table for neighbours.
# `cost` follows `amount` with 2% of noise, and every 1,000th is tripled.
LEDGER = """
    SELECT id, amount, CASE WHEN id % 10 < 8 THEN 0 ELSE amount END AS mostly_zero,
           round(1 + 0.25 * (hash(id, 2) % 1000000) / 1e6, 4) AS rate,
           round(amount * (0.58 + 0.04 * (hash(id, 3) % 1000000) / 1e6)
                 * CASE WHEN id % 1000 = 0 THEN 3 ELSE 1 END, 2) AS cost
    FROM (SELECT range AS id, round(exp(7 * (hash(range, 1) % 1000000000) / 1e9), 2) AS amount
          FROM range({rows}))
"""
# Whole cents keep the join exact, so that its counts check ours. It meets each pair once.
_CENTS = """
    SELECT x * {rows} + id AS place, (x * 100 // 99 + 1) * {rows} AS stop, y
    FROM (SELECT id, round(amount * 100)::BIGINT AS x, round(cost * 100)::BIGINT AS y FROM '{path}')
"""
_RANGE_JOIN = """
    SELECT count(*), count(*) FILTER (100 * abs(a.y - b.y) > greatest(a.y, b.y))
    FROM cents a JOIN cents b ON b.place > a.place AND b.place < a.stop
"""


def ledger(rows: int) -> Path:
    return from_query(f"ledger-{rows}.parquet", LEDGER.format(rows=rows))


def audited(path: str, determinant: list[str], memory: str, runs: int) -> dict[str, Any]:
    def audit() -> Any:
        asked = {"name": "cost", "determinant": determinant, "dependent": "cost"}
        limits = {"memory": memory}
        return tablelaw.profile(path, discovery=False, audits=[asked], limits=limits).audits[0]

    seconds, result = warm_seconds(audit, runs)
    if result.reason:
        sys.exit(result.reason)
    counts = [result.close_pairs, result.violating_pairs, result.flagged_rows]
    return {"seconds": seconds, "counts": counts}


def range_join(rows: int) -> tuple[float, list[int]]:
    """Loading is not timed. Only on a stored table does DuckDB choose its fastest join, IEJoin."""
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"CREATE TABLE cents AS {_CENTS.format(path=ledger(rows), rows=rows)}")
        started = time.perf_counter()
        [counts] = connection.sql(_RANGE_JOIN).fetchall()
        return time.perf_counter() - started, list(counts)


def _lines(results: dict[str, dict[str, Any]]) -> Iterator[list[object]]:
    for name, rows, determinant, memory, runs in (
        ("1M", MILLION, ["amount"], "4GB", 3),
        ("10M", 10 * MILLION, ["amount"], "4GB", 3),
        ("10M in 500 MB", 10 * MILLION, ["amount"], "500MB", 1),
        ("1M, 80% tied", MILLION, ["mostly_zero"], "4GB", 1),
        ("1M, two determinants", MILLION, ["amount", "rate"], "4GB", 1),
        ("1M, two determinants, 80% tied", MILLION, ["mostly_zero", "rate"], "4GB", 1),
    ):
        process, found = in_new_process(audited, ledger(rows), determinant, memory, runs)
        results[name] = found
        counts = (f"{count:,}" for count in found["counts"])
        yield [name, f"{found['seconds']:.2f}", f"{process.peak_mb:,.0f}", *counts]


def main() -> None:
    results: dict[str, dict[str, Any]] = {}
    header = ["rows", "seconds", "peak MB", "close pairs", "violating pairs", "flagged rows"]
    print_table(header, _lines(results))
    if results["10M in 500 MB"]["counts"] != results["10M"]["counts"]:
        sys.exit("Shards changed the counts.")
    join_seconds, counts = range_join(MILLION)
    if counts != results["1M"]["counts"][:2]:
        sys.exit(f"The range join counts {counts}.")
    ours = results["1M"]["seconds"]
    print(f"DuckDB's range join, 1M: {join_seconds:.1f} s, {join_seconds / ours:.0f}× ours (≥ 10)")
    print(f"10M against 1M: {results['10M']['seconds'] / ours:.1f}× (< 15)")
