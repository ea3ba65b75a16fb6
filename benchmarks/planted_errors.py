"""Plants wrong values in real tables, and counts how many an audit ranks at the top."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

import tablelaw
from benchmarks.measure import print_table
from benchmarks.tables import NOT_RUN, nycflights_csv, public

PLANTED = 50
SEEDS = range(1, 11)
TAXIS, PAYROLL = "ledgers/nyc_taxis_2019_03.csv", "ledgers/boston_earnings_2017.csv"


def _audited(table: pa.Table, audit: dict[str, Any]) -> Any:
    return tablelaw.profile(table, key="id", discovery=False, audits=[audit]).audits[0]


def _line(path: Path | None, dependent: str, determinant: str, same: list[str]) -> list[object]:
    name = f"{dependent} by {determinant}" + "".join(f", same {column}" for column in same)
    if path is None:
        return [name, NOT_RUN]
    others = "".join(f', "{column}"' for column in same)
    table = duckdb.sql(
        f'SELECT row_number() OVER () - 1 AS id, "{determinant}" AS x, "{dependent}" AS y {others} '
        f"FROM read_csv('{path}', nullstr = ['', 'NA'], sample_size = -1) "
        "WHERE x IS NOT NULL AND y IS NOT NULL"
    ).to_arrow_table()
    audit = {"name": "planted", "determinant": "x", "dependent": "y", "same": same}
    at_top, flagged = [], []
    for seed in SEEDS:
        planted = np.random.default_rng(seed).choice(len(table), PLANTED, replace=False)
        values = table["y"].to_numpy().astype(np.float64)
        values[planted] *= 3
        result = _audited(table.set_column(2, "y", [values]), audit)
        found = np.isin([row.row_key["id"] for row in result.rows], planted)
        at_top.append(int(found[:PLANTED].sum()))
        flagged.append(int(found.sum()))
    untouched = _audited(table, audit).flagged_rows
    return [
        name,
        f"{len(table):,}",
        f"{mean(at_top):.1f} ({min(at_top)} to {max(at_top)})",
        f"{mean(flagged):.1f}",
        f"{untouched:,} ({untouched / len(table):.1%})",
    ]


def _lines() -> Iterator[list[object]]:
    yield _line(public(TAXIS), "fare", "distance", [])
    yield _line(public(TAXIS), "total", "fare", [])
    yield _line(public(PAYROLL), "TOTAL EARNINGS", "REGULAR", ["TITLE"])
    # These two had no part in choosing the score's constants.
    yield _line(nycflights_csv("flights"), "air_time", "distance", [])
    yield _line(nycflights_csv("weather"), "dewp", "temp", ["month"])


def main() -> None:
    header = ["audit", "rows", "planted in the top 50", "planted flagged", "flagged as it is"]
    print_table(header, _lines())
