from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.audits.discovery.search.close_pairs import ClosePairs
from tablelaw.audits.discovery.search.in_memory_pairs import InMemoryPairs
from tablelaw.audits.discovery.search.probes import both, most_with_neighbours
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.audits.tolerance.search.closeness import Tolerance
from tablelaw.budget import Budget
from tests.support.audit_oracle import close

LEVEL = Fraction("0.05")
VALUES = st.none() | st.integers(-3, 3) | st.integers(90, 115) | st.integers(-115, -90)
ROWS = st.lists(st.tuples(VALUES, VALUES), min_size=2, max_size=90)


def held(rows, own=None):
    def axis(values):
        known = np.array([value for value in values if value is not None], dtype=np.int64)
        along = Axis.of_numbers(known, 0, Tolerance(LEVEL, relative=True))
        return along.spread_over(np.array([value is not None for value in values]))

    return InMemoryPairs(dict(enumerate(map(axis, zip(*rows, strict=True)))), Budget(), own)


def with_neighbours(rows):
    def near(row, other):
        return all(close(a, b, LEVEL) for a, b in zip(row, other, strict=True))

    return sum(sum(near(row, other) for other in rows) > 1 for row in rows)


@given(ROWS)
def test_the_probes_of_a_small_table_are_all_its_rows(rows):
    assert held(rows).most_compared([(0, 1)]) == [with_neighbours(rows)]


@given(ROWS, st.integers(0, 90))
def test_the_hits_of_two_parts_add_up(rows, cut):
    everyone = np.arange(len(rows))
    parts = (held(rows, own).probed_by(everyone) for own in (everyone < cut, everyone >= cut))
    seen = both(*(probes.hits([(0, 1)], Budget()) for probes in parts))

    assert most_with_neighbours(seen, len(rows), len(rows)) == [with_neighbours(rows)]


def test_a_sample_bounds_the_rows_with_neighbours_closely():
    far_apart = [round(1.1**power) * 100 for power in range(30, 130)]
    alone = [(a, b) for a in far_apart for b in far_apart]
    rows = alone + alone[-500:]

    assert 1000 <= held(rows).most_compared([(0, 1)])[0] < len(rows) / 4


@given(ROWS, st.integers(1, 89))
def test_the_usual_value_is_about_the_fullest_window_however_the_rows_are_parted(rows, cut):
    values = [value for value, _ in rows]

    def outside_the_fullest(level):
        return min(
            sum(not (close(low, v, level) and (v is None or v >= low)) for v in values)
            for low in values
        )

    first, *others = (held(part).histograms([0])[0] for part in (rows[:cut], rows[cut:]) if part)
    usual = sum(others, first).usual_value()

    assert usual == held(rows).histograms([0])[0].usual_value()
    assert outside_the_fullest(LEVEL * 9 / 8) <= usual.unusual_rows <= outside_the_fullest(LEVEL)


def test_a_large_table_is_counted_in_ranges_as_it_would_be_whole():
    random = np.random.default_rng(3)
    a, b = random.integers(10**4, 10**7, (2, 130_000))
    noisy = (a + b) * random.choice([100, 100, 100, 101, 130], len(a))
    axes = [Axis.of_numbers(c, 0, Tolerance(Fraction(1, 400), True)) for c in (a, b, noisy)]
    pairs = InMemoryPairs(dict(enumerate(axes)), Budget())
    whole = ClosePairs(axes[:2], np.ones(len(a), dtype=bool), Budget()).count(axes[2], None, len(a))
    enough = whole.violating_rows

    [(_, _, counted)] = pairs.count({(0, 1): {2: enough}}, {})
    [(_, _, stopped)] = pairs.count({(0, 1): {2: enough // 10}}, {})

    assert counted == whole
    assert enough // 10 < stopped.violating_rows < enough // 2
    assert pairs.unrefuted({(0, 1): {2: enough}})
