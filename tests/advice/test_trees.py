from collections import Counter
from decimal import Decimal
from functools import partial
from itertools import product
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.decisions.determinants import determining_pairs
from tablelaw.advice.decisions.partitioned.parts import OnePart
from tablelaw.advice.decisions.search.classes import Classes, Values
from tablelaw.advice.decisions.search.entropy import (
    cut_gains,
    entropy,
    gain,
    gain_bounds,
    supervised_cuts,
    threshold_gains,
)
from tablelaw.advice.decisions.search.trees import Grower, determined_columns, held_out_rows
from tablelaw.budget import Budget
from tests.support import oracle
from tests.support.decision_examples import BUYERS
from tests.support.rough import classes_of, conditions_of, decision_tables, written
from tests.support.scattered import Scattered, parts_of


def contingency(values, decisions):
    pairs = Counter(zip(values, decisions, strict=True))
    order = sorted(set(values), key=lambda value: (value is not None, value))
    return np.array([[pairs[value, d] for d in set(decisions)] for value in order])


def grower(table, ordered=(), max_nodes=500, parts=1, **more):
    return Grower(parts_of(table, parts), "d", ordered, max_nodes, Budget(), **more)


@st.composite
def measured_tables(draw):
    """Numbers of many values, whose order bears on the decision more or less."""
    random = draw(st.randoms(use_true_random=True))
    rows, outcomes, noise = random.randint(2, 90), random.randint(2, 4), random.choice([0, 0.3, 1])
    values = ([None] * random.choice([0, 9]) + [*range(size)] for size in (200, 4, 40))
    table = {f"c{place}": random.choices(some, k=rows) for place, some in enumerate(values)}
    table["d"] = [
        random.randrange(outcomes) if random.random() < noise else (value or 0) // 37 % outcomes
        for value in table["c0"]
    ]
    return table


def shape(node):
    split = node.split and (node.split.column, node.split.threshold, node.split.gain)
    return node.counts.tolist(), split, {way: shape(c) for way, c in node.children.items()}


def bits(values):
    return -sum(n / len(values) * log2(n / len(values)) for n in Counter(values).values())


def brute_gain(ways, decisions):
    parts = [[d for w, d in zip(ways, decisions, strict=True) if w == way] for way in set(ways)]
    return bits(decisions) - sum(len(part) * bits(part) for part in parts) / len(decisions)


def test_entropy_and_gains_of_the_car_buyers():
    columns = ["family", "job", "area", "area_allowance"]
    gains = [gain(contingency(BUYERS[name], BUYERS["buys"])) for name in columns]

    assert entropy(np.array([9, 5])) == pytest.approx(0.940286, abs=5e-7)
    assert gains == pytest.approx([0.048127, 0.246750, 0.029223, 0.014956], abs=5e-7)


@pytest.mark.parametrize(
    ("column", "millionths"),
    [
        ("job_allowance", [10318, 25078, 3185, 151836, 90276, 303166, 226000, 159262, 47709]),
        ("income", [47709, 10318, 25078, 102244, 90276, 45334, 14956, 47709]),
    ],
)
def test_the_gain_of_each_threshold(column, millionths):
    gains = threshold_gains(contingency(BUYERS[column], BUYERS["buys"]))

    assert np.round(gains * 1e6).tolist() == millionths


@settings(max_examples=60)
@given(decision_tables() | measured_tables())
def test_each_node_takes_the_split_of_greatest_gain_until_none_is_left(table):
    conditions, ordered = conditions_of(table), {"c0", "c2"}
    columns = classes_of(table).columns

    def ways(column, rows, threshold):
        codes = columns[column].codes[rows].tolist()
        return [c if threshold is None or not c else 1 + (c >= threshold) for c in codes]

    def check(node, rows):
        decisions = [table["d"][row] for row in rows]
        splits = [
            ways(c, rows, threshold)
            for c in conditions
            for threshold in (set(columns[c].codes[rows].tolist()) if c in ordered else [None])
        ]
        gains = [brute_gain(split, decisions) for split in splits if len(set(split)) > 1]
        assert sorted(node.counts[node.counts > 0]) == sorted(Counter(decisions).values())
        assert (node.split is None) == (len(set(decisions)) == 1 or not gains)
        if node.split:
            taken = ways(node.split.column, rows, node.split.threshold)
            assert node.split.gain == pytest.approx(max(gains), abs=1e-9)
            assert brute_gain(taken, decisions) == pytest.approx(max(gains), abs=1e-9)
            assert set(node.children) == set(taken)
            for way, child in node.children.items():
                check(child, [row for row, w in zip(rows, taken, strict=True) if w == way])

    # So few cells take many passes to narrow a threshold down.
    root = grower(table, ordered, parts=3, cells_per_pass=32).grow(conditions)
    check(root, list(range(len(table["d"]))))


@settings(max_examples=30)
@given(measured_tables(), st.integers(1, 40))
def test_a_tree_does_not_depend_on_parts_bins_or_passes(table, max_nodes):
    conditions, ordered = conditions_of(table), {"c0", "c2"}
    expected = grower(table, ordered, max_nodes).grow(conditions)
    found = grower(table, ordered, max_nodes, parts=4, cells_per_pass=20).grow(conditions)

    assert shape(found) == shape(expected)


@given(measured_tables(), st.integers(1, 40))
def test_a_small_tree_has_those_splits_of_the_whole_one_that_gain_most(table, max_nodes):
    conditions, ordered = conditions_of(table), {"c0", "c2"}
    whole = grower(table, ordered).grow(conditions)
    leaves, capacity = [whole], max_nodes - 1
    while splittable := [leaf for leaf in leaves if leaf.split]:
        best = max(splittable, key=lambda leaf: round(leaf.split.gain, 12) * leaf.counts.sum())
        leaves.remove(best)
        if len(best.children) <= capacity:
            leaves += best.children.values()
            capacity -= len(best.children)
        else:
            best.split, best.children = None, {}

    assert shape(grower(table, ordered, max_nodes).grow(conditions)) == shape(whole)


@given(st.lists(st.lists(st.integers(0, 4), min_size=3, max_size=3), min_size=4, max_size=4))
def test_no_rows_of_a_bin_gain_more_than_its_bound(counts):
    below, inside, above, apart = np.array(counts)
    inside[0] += 1
    known = below + inside + above
    joining = np.array(list(product(*(range(rows + 1) for rows in inside))))

    [bound] = gain_bounds(below[None], inside[None], known, apart)
    assert cut_gains(below + joining, known, apart).max() <= bound + 1e-12


def test_a_threshold_among_very_many_noisy_values_is_exact_after_few_passes():
    values, decisions = np.arange(1, 200_001), np.random.default_rng(0).integers(3, size=200_000)
    columns = {"x": Values(values, len(values) + 1, str), "d": Values(decisions, 3, str)}
    parts = Scattered(OnePart(Classes(columns, np.ones_like(values)), Budget()), 3)
    gains = threshold_gains(np.eye(3, dtype=np.int64)[decisions])
    split = Grower(parts, "d", {"x"}, 3, Budget()).grow(["x"]).split

    assert (split.threshold, split.gain) == (gains.argmax() + 2, gains.max())
    assert parts.passes < 8


@given(decision_tables())
def test_a_determinant_gains_at_least_as_much_and_a_key_gains_everything(table):
    x, decisions = table["c0"], table["d"]
    determined = [(value or 0) % 2 for value in x]

    assert gain(contingency(x, decisions)) >= gain(contingency(determined, decisions)) - 1e-12
    assert gain(contingency(range(len(x)), decisions)) == pytest.approx(bits(decisions))


def test_only_a_multiway_column_stands_in_for_one_that_it_determines():
    assert determined_columns(["x", "z"], {"x": 4, "z": 2}, {("x", "z")}) == ["z"]
    assert determined_columns(["x", "z"], {"z": 2}, {("x", "z")}) == []


def test_one_of_two_equivalent_columns_is_kept():
    assert determined_columns(["x", "z"], {"x": 2, "z": 2}, {("x", "z"), ("z", "x")}) == ["z"]


@given(decision_tables() | measured_tables(), st.sampled_from(["0", "0.2"]), st.integers(1, 9))
def test_dependencies_between_single_columns_equal_brute_force(table, max_error, parts):
    names, rows, max_error = list(table), len(table["d"]), Decimal(max_error)

    assert determining_pairs(parts_of(table, parts), names[1:], names, max_error, rows) == {
        (by, column)
        for by, column in product(names[1:], names)
        if by != column and oracle.violating_rows(table, [by], column) <= max_error * rows
    }


def test_values_are_counted_across_parts_as_far_as_a_tree_has_nodes():
    growing = grower(written("a 012345, b 01*01*, c 012345, d 010101"), {"c"}, 5, parts=3)

    assert growing.value_counts("abc") == {"a": 5, "b": 3}
    assert growing.key_columns({"a": 5, "b": 3}, growing.rows()) == ["a"]


def test_a_tree_stays_within_its_size():
    table = written("a 00001111, b 00110011, c 01010101, d 01101001")

    assert len(grower(table).grow("abc").descendants()) == 15
    assert len(grower(table, max_nodes=6).grow("abc").descendants()) == 5


def test_held_out_rows_play_no_part_in_the_tree_that_is_judged_by_them():
    growing = grower(written("a 00011223, d 00011100"))

    def accuracy(rows_of_classes):
        return growing.accuracy(["a"], lambda _part, items: np.array(rows_of_classes)[items])

    # The first row is predicted by its leaf; the last three get the majority, 0, as a is new.
    assert accuracy([1, 0, 1, 1, 1]) == 3 / 4
    assert accuracy([0, 2, 0, 0, 0]) == 0


@pytest.mark.parametrize("size", [1, 2, 5, 1000])
def test_rows_are_held_out_as_if_by_chance_whichever_classes_are_asked_about(size):
    items = np.arange(20_000)
    columns = {"a": Values(items // 100, 200, str), "b": Values(items % 100, 100, str)}
    draw = partial(held_out_rows, 0.3, "ab", Classes(columns, np.full(len(items), size)))
    held = draw(items)

    assert held.mean() == pytest.approx(0.3 * size, rel=0.03)
    assert (held == 0).mean() == pytest.approx(0.7**size, abs=0.01)
    assert abs(np.corrcoef(held[1:], held[:-1])[0, 1]) < 0.03
    assert draw(items[::-7]).tolist() == held[::-7].tolist()


def test_supervised_cuts_fall_where_the_decision_changes_and_not_in_noise():
    values = list(range(90))

    assert supervised_cuts(contingency(values, [30 <= value < 70 for value in values])) == [30, 70]
    assert supervised_cuts(contingency(values, [value % 2 for value in values])) == []
