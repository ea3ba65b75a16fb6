"""The laws inside a row: what must be found, what must not, and what the search adds to a run."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import yaml

from benchmarks import tables
from benchmarks.from_postgres import load_table
from benchmarks.measure import TABLELAW, Measured, print_table, process, typical, warm_seconds
from tests.support import postgres
from tests.support.row_laws import (
    BETWEEN_COLUMNS,
    OF_ONE_COLUMN,
    discovered,
    real_table,
    real_tables,
    shuffled,
    spoiled,
)

KINDS = [*BETWEEN_COLUMNS, *OF_ONE_COLUMN]
PAY = 'REGULAR + RETRO + OTHER + OVERTIME + INJURED + DETAIL + "QUINN/EDUCATION INCENTIVE"'
# The thresholds were chosen on the first of these tables. The others were held out.
TUNED_ON, HELD_OUT = (0, 205), (205, 400)


def read(path: Path | None) -> pa.Table | None:
    return None if path is None else duckdb.sql(f"FROM '{path}'").to_arrow_table()


def wanted() -> Iterator[tuple[str, pa.Table | None, str]]:
    taxis = read(tables.public("ledgers/nyc_taxis_2019_03.csv"))
    payroll = read(tables.public("ledgers/boston_earnings_2017.csv"))
    orders = read(tables.public("schemas/adventureworks/purchaseorderheader.parquet"))
    loans = real_table("openintro", "loans_full_schema")
    yield "payroll", payroll, f'"TOTAL EARNINGS" = {PAY}, with NULL as 0'
    yield "taxis", taxis, "pickup ≤ dropoff"
    yield "taxis", taxis, "tip is 0.0 where payment is 'cash'"
    yield "loans", loans, "paid_total = paid_principal + paid_interest + paid_late_fees"
    yield "flights", read(tables.nycflights_csv("flights")), "sched_dep_time = 100 × hour + minute"
    yield "purchase orders", orders, "taxamt = 0.08 × subtotal"
    yield "batting", read(tables.public("schemas/lahman/Batting.parquet")), "HR ≤ H ≤ AB"
    yield "lineitem", read(tables.tpch("lineitem", 0.1)), "l_shipdate < l_receiptdate"


def recall(name: str, table: pa.Table | None, label: str) -> list[str]:
    if table is None:
        return [name, label, tables.NOT_RUN]
    if (plain := discovered(table).get(label)) is None:
        return [name, label, "MISSED"]
    again = discovered(spoiled(table, plain.law.column_names, 0.005)).get(label)
    return [name, label, *(f"{m.violating_rows:,}" if m else "MISSED" for m in (plain, again))]


def noise(name: str, start: int, stop: int) -> list[object]:
    counts = [
        (len(discovered(t)), len(discovered(shuffled(t)))) for _, t in real_tables(start, stop)
    ]
    return [name, len(counts), *np.sum(counts, axis=0)]


def timed_run(url: object, table: str, kinds: Sequence[str]) -> Measured:
    job = {"source": "s", "tables": [table], "watch": False, "discovery": {"kinds": [*kinds]}}
    with tempfile.TemporaryDirectory() as folder:
        config = {"sources": {"s": {"url": str(url)}}, "jobs": {"j": job}}
        Path(folder, "tablelaw.yml").write_text(yaml.safe_dump(config))
        return process(TABLELAW, "run", cwd=folder)


def cost(name: str, url: object, table: str = "*") -> list[str]:
    base = ["dependency", "key"]
    before, after = (
        typical(partial(timed_run, url, table, k)).seconds for k in (base, base + KINDS)
    )
    return [name, f"{before:.2f} s", f"{after:.2f} s", f"{after / before - 1:+.0%}"]


def costs() -> Iterator[list[str]]:
    flights = f"FROM read_csv('{tables.nycflights_csv('flights')}', nullstr = 'NA')"
    files = {
        "flights": tables.from_query("typed-flights.parquet", flights),
        "lineitem": tables.tpch("lineitem", 0.1),
    }
    small = tables.from_query("flights-1000.csv", f"FROM '{files['flights']}' LIMIT 1000")
    yield cost("1,000 flights, CSV", small)
    yield from (cost(f"{name}, DuckDB", path) for name, path in files.items())
    if postgres.find_binaries() is not None:
        with postgres.local_cluster() as cluster:
            for name, path in files.items():
                rows = tables.from_query(f"typed-{name}.csv", f"FROM '{path}'")
                load_table(cluster.url, name, path, rows)
                yield cost(f"{name}, Postgres", cluster.url, name)


def wide() -> list[str]:
    """Correlated columns are the hard case, since each is nearly a sum of others."""
    rng = np.random.default_rng(0)
    cells = (rng.lognormal(size=(300, 20_000)) * 20 + rng.lognormal(size=20_000) * 100).round(2)
    for at in range(0, 300, 30):
        cells[at] = cells[at + 1 : at + 3 + at // 15].sum(axis=0).round(2)
    table = pa.table({f"c{at}": column for at, column in enumerate(cells)})
    table = spoiled(table, table.column_names, 0.005)
    seconds, found = warm_seconds(lambda: discovered(table, KINDS), runs=1)
    formulas = sum(each.kind == "formula" for each in found.values())
    return ["20,000 × 300 numbers, with 10 sums", f"{seconds:.1f} s", str(formulas)]


def main() -> None:
    print_table(
        ["table", "law", "rows that break it", "with 0.5% spoiled"],
        (recall(*each) for each in wanted()),
    )
    print_table(
        ["real tables", "number", "laws between columns", "once shuffled"],
        (noise(*each) for each in [("tuned on", *TUNED_ON), ("held out", *HELD_OUT)]),
    )
    print_table(["table", "dependencies and keys", "with these kinds", "added"], costs())
    print_table(["table", "these kinds", "formulas"], [wide()])
