import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.audits.discovery.search.in_memory_pairs import InMemoryPairs
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.audits.tolerance.search.closeness import Tolerance
from tablelaw.audits.tolerance.search.decimals import parse_decimals, spell_midpoint
from tablelaw.audits.tolerance.search.neighbours import Neighbourhoods, Space
from tablelaw.budget import Budget
from tests.support import audit_oracle as oracle

SHARES = ["0", "0.01", "0.05", "0.5", "0.000000000000000001", "0.999999999999999999"]
tolerances = st.one_of(
    st.builds(Tolerance, st.sampled_from(SHARES).map(Fraction), st.just(True)),
    st.builds(
        Tolerance, st.sampled_from(["0.1", "1", "1e-30", "1e30"]).map(Fraction), st.just(False)
    ),
)


def boundaries(value, tolerance):
    x, amount = oracle.number(value), tolerance.amount
    return [x * (1 - amount), x / (1 - amount)] if tolerance.relative else [x - amount, x + amount]


def assert_windows_are_exact(axis, values, tolerance):
    limit = {"relative" if tolerance.relative else "absolute": tolerance.amount}
    for one, rank in zip(values, axis.ranks, strict=True):
        inside = (axis.low[rank] <= axis.ranks) & (axis.ranks <= axis.high[rank])
        assert inside.tolist() == [oracle.close(one, other, **limit) for other in values]


@settings(max_examples=200)
@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False)
        | st.integers(-300, 300).map(lambda n: n / 100),
        max_size=4,
    ),
    tolerances,
)
def test_floats_are_judged_by_their_shortest_spelling(seeds, tolerance):
    edges = [float(e) for seed in seeds for e in boundaries(seed, tolerance) if abs(e) < 1e308]
    beside = [math.nextafter(edge, to) for edge in edges for to in (-math.inf, math.inf)]
    values = seeds + edges + beside

    assert_windows_are_exact(Axis.of_numbers(np.array(values), 0, tolerance), values, tolerance)


@settings(max_examples=200)
@given(st.lists(st.integers(), max_size=4), st.integers(0, 25), tolerances)
def test_decimals_of_any_length_are_judged_exactly(seeds, scale, tolerance):
    edges = [e * 10**scale for s in seeds for e in boundaries(Fraction(s, 10**scale), tolerance)]
    units = seeds + [math.floor(edge) + step for edge in edges for step in (-1, 0, 1)]
    values = [Decimal(f"{unit}e-{scale}") for unit in units]
    texts = pa.array([f"{value:f}" for value in values], pa.string())

    assert_windows_are_exact(Axis.of_numbers(*parse_decimals(texts), tolerance), values, tolerance)


def test_the_ends_of_64_bit_integers_do_not_overflow():
    values = [-(2**63), -(2**63) + 1, -1, 2**63 - 2, 2**63 - 1]
    tolerance = Tolerance(Fraction(1), relative=False)
    axis = Axis.of_numbers(np.array(values), 0, tolerance)

    assert_windows_are_exact(axis, values, tolerance)
    assert axis.differences(axis.ranks[[4, 4]], axis.ranks[[3, 0]]).tolist() == [1, 2.0**64]


def test_closeness_is_not_transitive():
    axis = Axis.of_numbers(np.array([100, 104, 108]), 0, Tolerance(Fraction(1, 20), relative=True))

    assert (axis.low.tolist(), axis.high.tolist()) == ([0, 0, 1], [1, 2, 2])


def test_a_dependency_is_refuted_though_the_rows_are_sorted_by_its_dependent():
    rows = np.arange(1000, dtype=np.int32)
    pairs = InMemoryPairs(
        dict(enumerate(map(Axis.of_categories, [rows % 2, rows // 100]))), Budget()
    )

    assert pairs.unrefuted({(0,): {1: 50}}) == {}
    assert pairs.unrefuted({(0,): {1: 900}}) == {(0,): {1: 900}}


def test_a_midpoint_keeps_every_digit():
    assert spell_midpoint(0.1, 0.2, 0) == "0.15"
    assert spell_midpoint(10**37, 10**37 + 1, 2) == "1" + "0" * 35 + ".005"


@pytest.mark.parametrize("spans", [[4000], [3], [60, 60], [4, 2000], [12, 12, 12], [2, 2, 30, 30]])
def test_the_sweep_sees_the_neighbours_that_comparing_all_pairs_does(spans):
    random = np.random.default_rng(len(spans))
    *determinants, values = (random.integers(0, span, 1500) for span in (*spans, 40))
    axes = [Axis.of_numbers(c, 0, Tolerance(Fraction(1), relative=False)) for c in determinants]
    known = random.random(1500) < 0.9
    dependent = Axis.of_numbers(values[known], 0, Tolerance(Fraction(5), relative=False))
    space = Space(axes)
    around = Neighbourhoods(space, dependent.spread_over(known), Budget())

    seen = around.measure(np.flatnonzero(random.random(1500) < 0.7))

    assert len(seen.positions) > 800
    for row, answers in zip(space.rows[seen.positions], seen.answers, strict=True):
        near = known & np.all([abs(column - column[row]) <= 1 for column in determinants], axis=0)
        near[row] = False
        others = np.sort(values[near])
        count, gaps = len(others), others - values[row]
        assert answers[:3].tolist() == [count, sum(gaps < -5), sum(gaps > 5)]
        if any(abs(gaps) > 5):
            quartiles = others[[count // 4, (count - 1) // 2, count // 2, -1 - count // 4]]
            assert values[around.rows_by_place[answers[3:]]].tolist() == quartiles.tolist()
