import random
from decimal import Decimal
from fractions import Fraction
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.audits.discovery.finder import discover_tolerance, explain_dependency
from tablelaw.audits.discovery.witnesses import agree_set
from tablelaw.audits.tolerance.pair_queries import dependency_pairs_query
from tablelaw.compute.shard_size import ShardSize
from tablelaw.findings.identity import Subject
from tablelaw.laws.settings import DiscoverySettings
from tests.support import audit_oracle as oracle
from tests.support.audits import MONTHS, audit, stored_pairs
from tests.support.oracle import minimal_sets
from tests.support.tables import open_table

FIVE_COLUMNS = {
    "A": [2.5, 2.51, 3.6, 3.65],
    "B": [18, 18, 20, 20],
    "C": [160, 160.5, 320, 323],
    "D": [19, 21, 22, 20],
    "E": [18, 20, 20, 18],
}
POOLS = [[95, 100, 104, 108, 200], [0.95, 1.0, -1.0, 0.0], ["a", "b", "c"], [1, 2]]
# In memory, in shards, and in oversized shards.
SHARD_SIZES = st.sampled_from([None, ShardSize(3, 99), ShardSize(5, 6)])


def discover(table, tolerance, shard_size=None, **more):
    search = {"keep": "all", "max_error": 0, "max_lhs": 0, "tolerance": tolerance, **more}
    return discover_tolerance(table, DiscoverySettings.checked(search), shard_size)


def by_columns(found):
    return {(each.determinant, each.dependent): each for each in found.dependencies}


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 14))
    pools = draw(st.lists(st.sampled_from(POOLS), min_size=2, max_size=5))
    return {
        f"c{index}": draw(st.lists(st.sampled_from([*pool, None]), min_size=rows, max_size=rows))
        for index, pool in enumerate(pools)
    }


@given(tables(), st.sampled_from(["0", "0.05"]), st.sampled_from(["0", "0.25"]), SHARD_SIZES)
def test_discovery_equals_a_comparison_of_all_pairs(
    database, columns, level, max_error, shard_size
):
    agreeing = oracle.agree_sets(columns, level)
    allowance = int(Fraction(max_error) * len(columns["c0"]))
    expected = [oracle.minimal_dependencies(columns, agreeing, a) for a in (0, allowance)]
    keys = minimal_sets(columns, lambda x: oracle.closure(columns, agreeing, x) == set(columns))

    with open_table(database, database.load("t", **columns)) as table:
        found = discover(table, level, shard_size, max_error=max_error)
        for each in sorted(found.dependencies, key=lambda each: -each.violating_pairs)[:2]:
            query = dependency_pairs_query(table.snapshot, each.subject, each.tolerance)
            assert len(table.snapshot.rows(query)) == each.violating_pairs

    assert set(by_columns(found)) == expected[0] | expected[1]
    assert sorted(key.columns for key in found.keys) == sorted(keys)
    for (x, y), each in by_columns(found).items():
        near = [agreed for agreed in agreeing.values() if set(x) <= agreed]
        assert each.close_pairs == len(near)
        assert each.violating_pairs == sum(y not in agreed for agreed in near)
        assert each.violating_rows == oracle.rows_set_aside(columns, agreeing, x, y)
        assert set(each.closure) == oracle.closure(columns, agreeing, x)


@given(tables(), st.sampled_from([(), ("c1",)]))
def test_a_dependency_is_shown_by_its_violating_pairs(database, columns, determinant):
    agreeing = oracle.agree_sets(columns, "0.05")
    violating = {p for p, on in agreeing.items() if set(determinant) <= on and "c0" not in on}
    subject = Subject("tolerance_dependency", determinant, "c0")
    name = database.load("t", id=range(len(columns["c0"])), **columns)

    with open_table(database, name, key=["id"]) as table:
        check = partial(explain_dependency, table, subject, Decimal("0.05"), 99)
        (counts, pairs), (in_parts, some) = check(), check(ShardSize(3, 6))

    assert counts.violating_pairs == len(violating)
    assert in_parts == counts
    assert {row["id"] for row, _ in pairs} == {row for pair in violating for row in pair}
    assert {tuple(sorted((row["id"], other["id"]))) for row, other in pairs + some} <= violating


def test_a_row_at_a_shards_edge_knows_which_of_its_neighbours_are_outvoted(duckdb_database):
    chance = random.Random(1)
    columns = {"x": [1.02**n for n in range(200)], "y": chance.choices([1, 2], k=200)}
    subject = Subject("tolerance_dependency", ("x",), "y")
    with open_table(duckdb_database, duckdb_database.load("t", **columns)) as table:
        counts, _ = explain_dependency(table, subject, Decimal("0.05"), 0, ShardSize(14, 15))

    agreeing = oracle.agree_sets(columns, "0.05")
    assert counts.violating_rows == oracle.rows_set_aside(columns, agreeing, ["x"], "y")


def test_closures_and_keys_follow_from_the_table(database, engine):
    with open_table(database, database.load("t", **FIVE_COLUMNS), engine) as table:
        found = discover(table, "0.05")

    assert by_columns(found)[("A",), "C"].closure == ("A", "B", "C")
    assert by_columns(found)[("E",), "D"].close_pairs == 2
    assert sorted("".join(k.columns) for k in found.keys) == ["AD", "AE", "BD", "BE", "CD", "CE"]


def test_two_determinants_hold_for_one_dependent_and_not_another(database):
    name = database.load("t", id=[1, 2, 3, 4], **FIVE_COLUMNS)
    with open_table(database, name, key=["id"]) as table:
        holds, fails = (audit(table, ["A", "B"], y, tolerance="0.05") for y in "CE")

    assert (holds.close_pairs, holds.violating_pairs) == (2, 0)
    assert stored_pairs(fails) == [(1, 2), (3, 4)]


@pytest.mark.parametrize(("level", "holds"), [("0.005", True), ("0.05", False), ("0.5", True)])
def test_one_level_says_nothing_about_another(database, level, holds):
    with open_table(database, database.load("t", X=[100, 101], Y=[1, 2])) as table:
        assert any(d.dependent == "Y" for d in discover(table, level).dependencies) == holds


def test_the_agree_set_of_a_pair_of_months(database):
    costs = ("total_cost", "material_cost", "wages", "vat")
    with open_table(database, database.load("t", **MONTHS), key=["month"]) as table:

        def agreed(one, other, level):
            keys = {"month": one}, {"month": other}
            return agree_set(table.snapshot, keys, Decimal(level), {}, table.budget)

        assert agreed(1, 2, "0.01") == agreed(2, 3, "0.011") == ()
        assert agreed(3, 4, "0.01") == agreed(1, 2, "0.011") == costs
        assert agreed(3, 5, "0.01") == agreed(4, 5, "0.011") == ("total_cost", "wages")
        assert agreed(5, 6, "0.01") is None


def test_useful_keeps_a_rule_that_a_few_rows_break_and_drops_chance(database):
    chance = random.Random(3)
    net = [chance.uniform(100, 200) for _ in range(600)]
    gross = [value * (1.25 if row % 100 else 3) for row, value in enumerate(net)]
    noise = [chance.lognormvariate(0, 2) for _ in net]
    name = database.load("t", code=[f"c{n}" for n in range(600)], net=net, gross=gross, noise=noise)
    with open_table(database, name) as table:
        found = by_columns(discover(table, "0.01", keep="useful", max_error="0.05"))

    assert set(found) == {(("net",), "gross"), (("gross",), "net")}
    assert found[("net",), "gross"].violating_rows == 6


def test_useful_explains_a_column_that_is_nearly_always_zero(database):
    net = [100 * 1.05 ** (row % 100) + row / 10**4 for row in range(1000)]
    toll = [5 if row % 100 < 4 or row == 50 else 0 for row in range(1000)]
    # The rows with a toll have no neighbours here, so this column explains nothing.
    noise = [1.05**row if each else -1 - row % 7 - row / 10**6 for row, each in enumerate(toll)]
    with open_table(database, database.load("t", net=net, toll=toll, noise=noise)) as table:
        found = by_columns(discover(table, "0.01", keep="useful", max_error="0.05", max_lhs=1))

    assert set(found) == {(("net",), "toll")}


def test_useful_finds_that_wages_follow_the_total_in_five_months(database):
    with open_table(database, database.load("t", **MONTHS)) as table:
        found = by_columns(discover(table, "0.01", keep="useful", max_error="0.05"))

    assert [y for x, y in found if x == ("total_cost",)] == ["wages"]


def test_useful_takes_no_meaning_from_keys_that_are_near(database):
    name = database.load("t", id=range(1000, 1300), balance=range(2000, 2600, 2))
    with open_table(database, name) as table:
        assert discover(table, "0.01", keep="useful").dependencies
    with open_table(database, name, key=["id"]) as table:
        assert not discover(table, "0.01", keep="useful").dependencies


def test_one_row_has_no_dependencies(database):
    with open_table(database, database.load("t", x=[1], y=[2])) as table:
        found = discover(table, "0.01")

    assert not found.dependencies and not found.keys
