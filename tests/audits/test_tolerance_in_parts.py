"""Tolerance discovery on tables that are not held in memory. The oracle is in test_tolerance."""

import random
from datetime import date
from decimal import Decimal

import pytest

from tablelaw.budget import Budget
from tablelaw.compute.shard_size import ShardSize
from tests.audits.test_tolerance import by_columns, discover
from tests.support.tables import open_table
from tests.support.watched import Watched

USEFUL = {"keep": "useful", "max_error": "0.05", "max_lhs": 2}
SHARD_SIZE = ShardSize(300, 600)


def ledger(rows):
    """Has nearly unique, heavily tied and missing values, and one- and two-column dependencies."""
    chance = random.Random(5)
    net = [round(chance.lognormvariate(5, 1), 2) if row % 40 else None for row in range(rows)]
    taxed = [chance.random() < 0.7 for _ in net]
    rate = [
        Decimal(f"1.25{row % 2}" if tax and row % 97 else "1.0") for row, tax in enumerate(taxed)
    ]
    return {
        "id": range(rows),
        "customer": [f"c{row // 3}" for row in range(rows)],
        "day": [date(2026, 1, 1 + row // 3 % 28) for row in range(rows)],
        "taxed": ["yes" if tax else None for tax in taxed],
        "net": net,
        "rate": rate,
        "gross": [n and n * float(round(r, 2)) for n, r in zip(net, rate, strict=True)],
    }


@pytest.mark.parametrize("keep", ["useful", "all"])
def test_parts_give_the_findings_of_the_whole(database, keep):
    settings = USEFUL | {"keep": keep}
    with open_table(database, database.load("t", **ledger(2000)), key=["id"]) as table:
        whole, parted = (
            discover(table, "0.01", shard_size, **settings) for shard_size in (None, SHARD_SIZE)
        )

    assert parted == whole
    assert {(("taxed",), "rate"), (("taxed", "net"), "gross")} <= set(by_columns(parted))


def test_the_source_is_scanned_once_and_sampled_once(duckdb_database):
    with open_table(duckdb_database, duckdb_database.load("t", **ledger(2000))) as table:
        table.snapshot = watched = Watched(table.snapshot)
        assert discover(table, "0.01", SHARD_SIZE, max_error="0.05", max_lhs=2).dependencies

    assert watched.sent.count("batches") == 2


@pytest.mark.parametrize(("last", "joined"), [("1.005", True), ("1.5", False)])
def test_one_pair_of_close_values_that_the_probes_miss_is_enough(database, last, joined):
    database.execute(
        f"CREATE TABLE t AS SELECT CASE i WHEN 5 THEN {last} ELSE 1 + mod(i, 5) END AS x, "
        "10 + mod(i, 5) AS y FROM generate_series(1, 50000) AS series(i)"
    )
    with open_table(database, "t") as table:
        found = by_columns(discover(table, "0.01", ShardSize(20_000, 40_000), **USEFUL))

    assert ((("x",), "y") in found) == joined


def test_a_table_that_outgrows_the_memory_is_searched_in_full(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t AS SELECT 1.0001 ** (i % 50000) AS net, 2 * net AS gross "
        "FROM range(500000) AS rows(i)"
    )
    with open_table(duckdb_database, "t", budget=Budget(memory_bytes=10**8)) as table:
        found = discover(table, "0.01", **USEFUL)

    assert found.reason is None
    assert set(by_columns(found)) == {(("net",), "gross"), (("gross",), "net")}


def test_a_table_that_only_seems_to_fit_is_searched_in_parts(duckdb_database):
    with open_table(duckdb_database, duckdb_database.load("t", **ledger(600))) as table:
        whole = discover(table, "0.01", **USEFUL)
        table.budget = Budget(memory_bytes=100_000)

        assert discover(table, "0.01", **USEFUL) == whole
        assert whole.dependencies


def test_a_time_limit_keeps_the_dependencies_that_need_no_further_query(database):
    """Only a query shows that no two grades are close, and no two fees."""
    grades = {
        "grade": [row % 5 for row in range(2000)],
        "fee": [row % 5 + 9 for row in range(2000)],
    }
    with open_table(database, database.load("t", **ledger(2000), **grades)) as table:
        whole, snapshot = discover(table, "0.01", SHARD_SIZE, **USEFUL), table.snapshot

        def run_out_of_time(query):
            table.budget.halted[0] |= "SELECT DISTINCT" in snapshot.sql(query)

        table.snapshot = Watched(snapshot, before=run_out_of_time)
        late = discover(table, "0.01", SHARD_SIZE, **USEFUL)

    assert "time limit" in late.reason
    assert (("taxed", "net"), "gross") in by_columns(late)
    assert (late.dependencies, late.keys) == (whole.dependencies, whole.keys)


@pytest.mark.parametrize("rows", [2, 40])
@pytest.mark.parametrize("keep", ["useful", "all"])
def test_few_rows_and_columns_of_nulls_can_be_parted(database, rows, keep):
    database.execute(
        "CREATE TABLE t AS SELECT 200 + i AS x, CAST(NULL AS float8) AS y, CAST(NULL AS text) AS z "
        f"FROM generate_series(1, {rows}) AS series(i)"
    )
    settings = USEFUL | {"keep": keep}
    with open_table(database, "t") as table:
        whole, parted = (
            discover(table, "0.01", shard_size, **settings)
            for shard_size in (None, ShardSize(rows // 2, rows - 1))
        )

    assert parted == whole
    assert keep == "useful" or {((), "y"), ((), "z")} <= set(by_columns(parted))
