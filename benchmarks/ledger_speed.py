"""All six ledger tests, from start to exit, on a ledger and on one ten times as long.

TABLELAW_BENCH_ROWS sets the longer one's rows. The default is 10 million.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import TABLELAW, print_table, process
from benchmarks.tables import from_query

OPTIONS = "--amount amount --date day --party party --document document --limit 2500"


def ledger(rows: int) -> Path:
    """A quarter of the amounts recur, a few payments repeat, and one party has 100,000 alike."""
    uniform = "((hash(4 * n + {}) % 1000003 + 0.5) / 1000003)"
    return from_query(
        f"payments-{rows}.parquet",
        f"""
        WITH numbered AS (
            SELECT CASE WHEN i % 500 = 1 THEN i - 1 ELSE i END AS n FROM range({rows}) AS t(i)
        ), parties AS (
            SELECT n, CASE WHEN n % {max(rows // 100_000, 2)} = 1 THEN 0
                ELSE 1 + floor({rows // 10} * {uniform.format(1)} ** 3)::BIGINT END AS party
            FROM numbered
        )
        SELECT party, DATE '2024-01-01' + (n * 730 // {rows})::INTEGER AS day,
            'INV-' || (1000000 + n) AS document,
            (CASE WHEN party = 0 THEN 49.90
                WHEN {uniform.format(2)} < 0.25 THEN 20 + hash(party, hash(n) % 8) % 2000
                ELSE 10 ** (2 * {uniform.format(3)} + 2.5 * {uniform.format(4)})
            END)::DECIMAL(14, 2) AS amount
        FROM parties
        """,
    )


def _timings(largest: int) -> Iterator[list[object]]:
    before = None
    for rows in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as folder:
            run = process(TABLELAW, "audit", ledger(rows), *OPTIONS.split(), cwd=folder)
        assert "not tested" not in run.output, run.output
        yield [f"{rows:,}", run, f"{run.seconds / before:.1f}×" if before else ""]
        before = run.seconds


def main() -> None:
    largest = int(os.environ.get("TABLELAW_BENCH_ROWS", "10000000"))
    print_table(["rows", "cost", "growth"], _timings(largest))
