from decimal import Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.errors import MemoryLimitError, TimeLimitError
from tablelaw.laws.dependency.search.complete import discover_all
from tablelaw.laws.dependency.search.measures import allowance, measure
from tests.support import oracle
from tests.support.counts import counts_of


def assert_equals_oracle(found, table, max_error, max_lhs):
    dependencies = [((d.determinant, d.dependent), d.violating_rows) for d in found.dependencies]
    assert sorted(dependencies) == sorted(
        oracle.minimal_dependencies(table, max_error, max_lhs).items()
    )
    keys = [(key.columns, key.duplicate_rows) for key in found.keys]
    assert sorted(keys) == sorted(oracle.minimal_keys(table, max_error, max_lhs).items())


@settings(max_examples=150)
@given(oracle.tables(7), st.sampled_from([0, 0, 1, 2, 5]), st.integers(0, 3), st.booleans())
def test_discovery_equals_brute_force(table, allowed_rows, max_lhs, merged):
    max_error = Fraction(allowed_rows, oracle.row_count(table))

    found = discover_all(counts_of(table, merged=merged), max_error, max_lhs, Budget())

    assert_equals_oracle(found, table, max_error, max_lhs)
    assert found.limit is None
    for dependency in found.dependencies:
        expected = oracle.measures(table, dependency.determinant, dependency.dependent)
        actual = {name: getattr(dependency, name) for name in expected}
        assert actual == pytest.approx(expected, abs=1e-9)


def spelled(found):
    return {
        f"{''.join(d.determinant)}>{d.dependent}:{Fraction(d.violating_rows, d.compared_rows)}"
        for d in found.dependencies
    }


def by_letter(*columns):
    return dict(zip("ABCDE", map(list, columns), strict=False))


FLOWERS = by_letter("11222333", "pqqqrrss", "xyxxyxyz", "ftdflofr", "22000111")


@pytest.mark.parametrize(
    ("table", "max_error", "expected"),
    [
        (
            FLOWERS,
            "0",
            "E>A:0 BC>A:0 BD>A:0 AC>B:0 AD>B:0 CE>B:0 DE>B:0 AD>C:0 BD>C:0 DE>C:0 "
            "A>E:0 BC>E:0 BD>E:0",
        ),
        (
            FLOWERS,
            "1/4",
            "B>A:1/4 D>A:1/4 E>A:0 D>B:1/4 AC>B:0 CE>B:0 D>C:1/8 AB>C:1/8 BE>C:1/8 AB>D:1/4 "
            "AC>D:1/8 BC>D:1/8 BE>D:1/4 CE>D:1/8 A>E:0 B>E:1/4 D>E:1/4",
        ),
        (by_letter("00112", "01112", "01021"), "1/4", "B>A:1/5 A>B:1/5 AB>C:1/5"),
        (by_letter("1234", "1233"), "3/10", "B>A:1/4 A>B:0"),
        (by_letter("010", "120", "100"), "0", "B>A:0 AC>B:0 B>C:0"),
        (by_letter("1122", "1233", "1212"), "3/10", "B>A:0 A>B:1/4 B>C:1/4"),
    ],
    ids=[
        "exact",
        "approximate",
        "an inexact dependency prunes no dependent",
        "a key is not dropped",
        "a sibling that was never a candidate",
        "near equivalence is not substituted",
    ],
)
def test_worked_examples(table, max_error, expected):
    found = discover_all(counts_of(table), Fraction(max_error), 0, Budget())

    assert spelled(found) == set(expected.split())


@pytest.mark.parametrize(
    ("determinant", "dependent", "expected"),
    [
        ("1112", "1122", {"gamma": 1 / 4, "rn": 7 / 18, "r": 7 / 12, "pdep": 2 / 3, "g3": 1 / 4}),
        ("1223", "1234", {"gamma": 1 / 2, "rn": 5 / 8, "r": 5 / 8, "pdep": 3 / 4, "g3": 1 / 4}),
        ("1122", "1223", {"gamma": 0, "rn": 1 / 4, "r": 1 / 4, "pdep": 1 / 2, "g3": 1 / 2}),
        ("1223", "1112", {"gamma": 1, "rn": 1, "r": 1, "pdep": 1, "g3": 0, "mu_plus": 1}),
        ("11121112", "11221122", {"gamma": 1 / 4, "rn": 23 / 72, "r": 7 / 12, "pdep": 2 / 3}),
        ("yyynnnny", "nyynnyny", {"gamma": 0, "rn": 5 / 32, "r": 9 / 16, "pdep": 5 / 8}),
        ("nhvnhvhv", "nyynnyny", {"gamma": 5 / 8, "rn": 25 / 36, "r": 19 / 24, "pdep": 5 / 6}),
        (FLOWERS["A"], FLOWERS["B"], {"g3": 3 / 8}),
        ("1234", "1122", {"mu_plus": None}),
        ("1122", "1111", {"mu_plus": None}),
    ],
)
def test_measures_of_worked_examples(determinant, dependent, expected):
    counts = counts_of(by_letter(determinant, dependent))

    [found] = measure(counts, column_sets.pack([[0]], 2), np.array([1]))

    assert {name: getattr(found, name) for name in expected} == pytest.approx(expected)


def test_the_threshold_is_a_decimal_and_not_a_float():
    assert 0.29 * 100 < 29
    assert allowance(Decimal("0.29"), 100) == 29


@pytest.mark.parametrize("max_error", [0, Fraction(1, 8)])
def test_tables_wider_than_a_word(max_error):
    random = Random(1)
    table = {f"c{n}": random.choices(range(2 + n % 9), k=8) for n in range(70)}
    table = {f"constant{n}": [1] * 8 for n in range(3)} | table

    found = discover_all(counts_of(table), max_error, 2, Budget())

    for dependent in ("constant0", "c0", "c60", "c61", "c69"):
        others = [name for name in table if name != dependent]
        assert {d.determinant for d in found.dependencies if d.dependent == dependent} == set(
            oracle.minimal_sets(
                others,
                lambda x, y=dependent: oracle.violating_rows(table, x, y) <= max_error * 8,
                max_size=2,
            )
        )
    assert {key.columns for key in found.keys} == set(oracle.minimal_keys(table, max_error, 2))


@pytest.mark.parametrize("seed", range(3))
def test_looking_ahead_changes_no_answer(seed):
    random = Random(seed)
    table = {f"c{n}": random.choices(range(3 + 3 * n), k=5000) for n in range(7)}

    found = discover_all(counts_of(table), Fraction(1, 10), 0, Budget())

    assert max(len(d.determinant) for d in found.dependencies) > 4
    assert_equals_oracle(found, table, Fraction(1, 10), 0)


def test_columns_that_follow_from_others_change_no_answer():
    random = Random(0)
    day, shop = ([random.randrange(size) for _ in range(5000)] for size in (40, 30))
    table = {
        "day": day,
        "week": [each // 7 for each in day],
        "nearly_week": [each // 7 if random.random() < 0.97 else 0 for each in day],
        "shop": shop,
        "shift": [(d + s) % 3 for d, s in zip(day, shop, strict=True)],
        "rate": [
            (d // 7 + s) % 5 if random.random() < 0.96 else 5
            for d, s in zip(day, shop, strict=True)
        ],
    }

    found = discover_all(counts_of(table), Fraction(1, 20), 0, Budget())

    assert_equals_oracle(found, table, Fraction(1, 20), 0)


def test_findings_are_ranked_and_read_like_a_list():
    found = discover_all(counts_of(FLOWERS), Fraction(1, 4), 0, Budget()).dependencies
    listed = list(found)

    scores = [-1 if each.mu_plus is None else each.mu_plus for each in listed]
    assert scores == sorted(scores, reverse=True)
    assert (found[0], found[-1], found[2:5]) == (listed[0], listed[-1], listed[2:5])
    with pytest.raises(IndexError):
        found[len(listed)]


class UnforgivingBudget(Budget):
    """Has 10 MB to spare until it has refused something, and from then on is over its limit."""

    free_bytes = 10**7

    def require_memory(self, size_bytes):
        try:
            super().require_memory(size_bytes)
        except MemoryLimitError:
            self.free_bytes = -1
            raise


@pytest.mark.parametrize("max_error", [0, Fraction(1, 20)])
@pytest.mark.parametrize(
    ("new_budget", "error"),
    [(lambda: Budget(seconds=1), TimeLimitError), (UnforgivingBudget, MemoryLimitError)],
    ids=["time", "memory"],
)
def test_an_explosion_ends_with_verified_findings_and_the_last_complete_level(
    max_error, new_budget, error
):
    random = Random(0)
    table = {f"c{n}": random.choices("abc", k=200) for n in range(40)}
    table["sum"] = [a + b for a, b in zip(table["c0"], table["c1"], strict=True)]
    discover_all(counts_of(FLOWERS), max_error * 5, 0, Budget())
    budget = new_budget()

    with budget.running():
        found = discover_all(counts_of(table, budget), max_error, 0, budget)

    assert isinstance(found.limit, error)
    assert found.complete_level >= 2
    whole = discover_all(counts_of(table), max_error, found.complete_level, Budget())
    assert spelled(whole) <= spelled(found)
    assert {"sum>c0:0", "c0c1>sum:0"} <= spelled(whole)
    for each in found.dependencies[-20:]:
        assert oracle.violating_rows(table, each.determinant, each.dependent) <= max_error * 200
