"""A header's total or count is that of its lines: how it is checked, and when it is found."""

from collections import Counter, defaultdict
from decimal import Decimal
from math import nan
from random import Random

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tablelaw
from tablelaw.errors import UsageError
from tablelaw.laws.rollup.law import Rollup
from tests.support.schemas import discovered, load, shop
from tests.support.tables import open_table

number = st.sampled_from([None, 0.0, 0.1, 0.2, 0.3, 1.0, 3.0, nan])
TOTAL = "orders: total is the sum of units × price over its rows in order_lines"
COUNT = "orders: items is the number of its rows in order_lines"


@settings(max_examples=6)
@given(
    totals=st.lists(number, min_size=3, max_size=5),
    lines=st.lists(st.tuples(st.sampled_from([None, 0, 1, 2, 9]), number, number), min_size=3),
)
def test_violations_are_those_of_brute_force(database, totals, lines):
    totals, lines = [*totals, 0.3, 0.5], [*lines, (len(totals), 0.1, 3.0)]
    database.load("header", id=list(range(len(totals))), total=totals)
    database.load("line", **dict(zip(("of", "a", "b"), zip(*lines, strict=True), strict=True)))
    sums = defaultdict(float)
    for header, a, b in lines:
        sums[header] += 0 if None in (a, b) else a * b
    compared = [n for n, total in enumerate(totals) if total is not None]
    wrong = [n for n in compared if not abs(totals[n] - sums[n]) < 1e-9]
    law = Rollup("total", "line", ("of",), ("id",), ("a", "b"))

    with open_table(database, "header", key="id") as table:
        [measured] = Rollup.measure([law], table)
        evidence = law.evidence(table, 20)
        sql = table.snapshot.sql(law.violations(table.snapshot))

    assert (measured.violating_rows, measured.compared_rows) == (len(wrong), len(compared))
    assert [row.row_key["id"] for row in evidence] == wrong
    assert [row.expected for row in evidence] == [f"{sums[n]:.9g}" for n in wrong]
    assert sorted(row[0] for row in database.execute(sql)) == wrong


def test_a_declared_total_is_rounded_as_its_type_is(database):
    database.execute("""
        CREATE TABLE bills (id int PRIMARY KEY, total decimal(9, 2), note text);
        CREATE TABLE items (bill int, cost decimal(9, 3));
        INSERT INTO bills VALUES (1, 0.67, ''), (2, 0.68, '');
        INSERT INTO items VALUES (1, 0.333), (1, 0.333), (2, 0.333), (2, 0.333)
    """)
    rule = {"lines": "items", "line_key": "bill", "header_key": "id", "sum": "cost"}
    law = Rollup.from_definition(rule | {"column": "total"})

    with open_table(database, "bills") as table:
        [row] = law.evidence(table, 5)
        with pytest.raises(UsageError, match="needs numbers"):
            Rollup.from_definition(rule | {"column": "note"}).validate(table.snapshot)

    assert (row.row_key, row.observed, row.expected) == ({"id": 2}, "0.68", "0.67")


def shop_with_totals(line_total=lambda units, price: units * price):
    tables = shop()
    lines, sums = tables["order_lines"], defaultdict(float)
    for order, units, price in zip(lines["order_id"], lines["units"], lines["price"], strict=True):
        sums[order] += line_total(units, price)
    tables["orders"]["total"] = [round(total, 2) for total in sums.values()]
    tables["orders"]["items"] = list(Counter(lines["order_id"]).values())
    return tables


def rollups(tables):
    frames = {name: pa.table(columns) for name, columns in tables.items()}
    results = tablelaw.profile(frames, kinds=["rollup"])
    return {f"{name}: {each.label}": each for name, own in results.items() for each in own.laws}


def test_a_total_and_a_count_are_found_in_spite_of_wrong_rows(database):
    tables = shop_with_totals()
    tables["orders"]["total"] = [Decimal(str(total)) for total in tables["orders"]["total"]]
    tables["orders"]["total"][0] += Decimal("0.01")
    tables["order_lines"]["price"][-1] *= 100
    load(database, tables)

    found = discovered(database, "rollup")

    assert {label: each.violating_rows for label, each in found.items()} == {TOTAL: 2, COUNT: 0}
    with open_table(database, "orders", key="id") as table:
        first, last = found[TOTAL].law.evidence(table, 5)
    assert (first.row_key, last.row_key) == ({"id": 1}, {"id": 300})
    assert Decimal(first.expected) == tables["orders"]["total"][0] - Decimal("0.01")


@pytest.mark.parametrize("rounded", ["total", "lines"])
def test_the_allowance_is_the_rounding_that_the_rows_show(rounded):
    tables = shop_with_totals(lambda u, p: round(u * p / 7, 2 if rounded == "lines" else 9))
    tables["order_lines"]["price"] = [price / 7 for price in tables["order_lines"]["price"]]

    found = rollups(tables)[TOTAL]

    assert (found.law.places, found.law.rounded, found.violating_rows) == (2, rounded, 0)


def test_nothing_is_found_once_the_totals_are_shuffled():
    tables = shop_with_totals()
    for name in ("total", "items"):
        Random(name).shuffle(tables["orders"][name])
    tables["orders"]["boxes"], tables["order_lines"]["free"] = (
        [0] * 299 + [1],
        [0] * len(tables["order_lines"]["line"]),
    )

    assert rollups(tables) == {}
