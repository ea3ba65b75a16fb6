from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

import pytest
import yaml
from sqlalchemy import Double, cast, select

from tablelaw.budget import Budget
from tablelaw.findings.history import PreviousRun
from tablelaw.laws.dependency.finder import discover
from tablelaw.laws.dependency.law import DependencyLaw, KeyLaw
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.runner.discovery import Discovery
from tests.support import oracle
from tests.support.tables import open_table


def discovered(database, name, engine="hybrid", table=None, budget=None, **discovery):
    with open_table(database, name, engine, budget=budget, **table or {}) as opened:
        return discover(opened, DiscoverySettings(**discovery))


def test_both_engines_give_the_same_useful_findings(database):
    database.execute(
        "CREATE TABLE t AS SELECT n / 4 - n % 4 / 4 AS invoice, n % 4 AS line, n % 97 AS zip, "
        "CASE WHEN n % 211 = 0 THEN -n WHEN n % 13 > 0 THEN n % 97 % 10 END AS city, "
        "n % 97 < 3 AS abroad, 2 * (n % 97) AS office, n * n % 101 AS noise "
        "FROM generate_series(1, 6000) AS series(n)"
    )

    hybrid = discovered(database, "t")
    pushdown = discovered(database, "t", "pushdown", budget=small_shards())

    assert {"zip → city", "zip → abroad"} <= {each.subject.label for each in hybrid.dependencies}
    assert pushdown == hybrid


def small_shards():
    budget = Budget(memory_bytes=10**6)
    budget.allow_overhead()
    return budget


def test_columns_are_profiled_or_skipped_with_a_reason(database, engine):
    name = database.load("t", a=[1, 1, None], b=[1, 2, 3])

    a, b = discovered(database, name, engine, table={"exclude": "b"}).columns

    assert (a.null_count, a.distinct_count, a.skipped_reason) == (1, 1, None)
    assert (b.null_count, b.distinct_count, b.skipped_reason) == (None, None, "excluded")


@pytest.mark.parametrize("keep", ["useful", "all"])
def test_what_the_schema_declares_is_marked(database, keep):
    database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, email int, zip int, city int); INSERT INTO t "
        "SELECT n, nullif(n, 1), n % 12, n % 4 FROM generate_series(1, 60) AS series(n)"
    )

    found = discovered(database, "t", table={"computed": {"area": "zip % 3"}}, keep=keep)

    marks = {each.subject.label: each.declared for each in found.dependencies}
    assert (marks["zip → area"], marks["zip → city"]) == (True, False)
    assert marks.get("id → zip") is (True if keep == "all" else None)
    assert [(key.columns, key.declared, key.nullable) for key in found.keys] == [
        (("id",), True, False),
        (("email",), False, True),
    ]


def test_the_last_findings_are_measured_again_unless_reported_or_gone(database, engine):
    table = {"id": [1, 2, 3, 4], "zip": [1, 1, 2, 2], "city": ["Ely", "Rye", None, "Ayr"]}
    name = database.load("t", **table)
    tracked = [
        KeyLaw(("id",), "ignore"),
        KeyLaw(("id", "zip")),
        DependencyLaw(("zip",), "city", "ignore"),
        DependencyLaw(("zip",), "dropped", "ignore"),
    ]

    with open_table(database, name, engine) as opened:
        found = Discovery(opened, DiscoverySettings())
        found.run(PreviousRun(tracked=tracked))

    again = [(each.measured, each.accepted) for each in found.remeasured]
    assert [(m.label, m.violating_rows, m.compared_rows, accepted) for m, accepted in again] == [
        ("zip → city", 1, 3, False),
        ("unique (id, zip)", 0, 4, True),
    ]


@pytest.mark.parametrize("keep", ["useful", "all"])
def test_a_search_that_runs_out_keeps_what_it_verified(duckdb_database, keep):
    random = Random(1)
    table = {f"c{n}": random.choices(range(3), k=200) for n in range(40)}
    table["flag"] = [value == 0 for value in table["c0"]]
    name = duckdb_database.load("t", **table)
    tracked = [DependencyLaw(("c1",), "c2", "equal")]
    with open_table(duckdb_database, name) as opened:
        discover(opened, DiscoverySettings(keep=keep, max_lhs=2))
        opened.budget = Budget(memory_bytes=40 * 10**6)

        found = Discovery(opened, DiscoverySettings(keep=keep, max_lhs=0, kinds=["dependency"]))
        found.run(PreviousRun(tracked=tracked))

    assert "ran out" in found.reasons[0]
    assert 1 <= found.complete_level < 7
    assert found.laws["dependency"][0].label == "c0 → flag"
    [again] = found.remeasured
    assert again.measured.violating_rows == oracle.violating_rows(table, ["c1"], "c2")


def test_nearly_unique_instants_and_amounts_are_no_keys(database):
    numbers = [min(n, 98) for n in range(100)]
    instants = [datetime(2026, 1, 1) + timedelta(minutes=n) for n in numbers]
    name = database.load("t", n=numbers, at=instants, cost=[Decimal(n) / 4 for n in numbers])

    assert [key.columns for key in discovered(database, name).keys] == [("n",)]


@pytest.mark.parametrize(
    "amounts",
    [
        {"$106,89": 106.89, "$1.200,50": 1200.5, "-$3,00": -3},
        {"$1,234.56": 1234.56, "($12.00)": -12, " $0.5 ": 0.5, "$1,000": 1000},
        {"1 234,50 €": 1234.5, "7\u00a0000 €": 7000, "EUR -2,25": -2.25},
        {"CHF 1'250.00": 1250, "12.30": 12.3},
    ],
)
def test_amounts_in_text_come_with_a_cast_that_works(database, amounts):
    cells = [*amounts] * 100 + ["n/a", "", "$1.2.3,4,5", None]
    name = database.load("t", id=list(range(len(cells))), **{'Net "pay"': cells})

    [remark] = discovered(database, name).observations
    setting = yaml.safe_load(remark.message[remark.message.index("computed: ") :])
    with open_table(database, name, **setting) as table:
        columns = table.snapshot.relation.c
        query = select(cast(columns['Net "pay"_amount'], Double)).order_by(columns.id)
        numbers = [number for (number,) in table.snapshot.rows(query)]

    assert (remark.kind, remark.columns) == ("amounts_as_text", ('Net "pay"',))
    assert numbers == [amounts.get(cell) for cell in cells]


def test_codes_are_not_taken_for_amounts_and_a_sparse_column_is_not_missed(database):
    rows = range(400)
    name = database.load(
        "t",
        zip=[f"{row:05}" for row in rows],
        phone=[f"(617) 555 {row:03}" for row in rows],
        title=[f"Officer {row}$8" for row in rows],
        bonus=[f"${row}" if row > 350 else None for row in rows],
    )

    assert [each.columns for each in discovered(database, name).observations] == [("bonus",)]
