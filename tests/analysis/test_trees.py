from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings

from tablelaw.analysis.rough.entropy import entropy, gain, supervised_cuts, threshold_gains
from tablelaw.analysis.rough.trees import Grower
from tablelaw.budget import Budget
from tests.support.decision_examples import BUYERS
from tests.support.rough import classes_of, conditions_of, decision_tables, written


def cross(values, decisions):
    pairs = Counter(zip(values, decisions, strict=True))
    order = sorted(set(values), key=lambda value: (value is not None, value))
    return np.array([[pairs[value, d] for d in set(decisions)] for value in order])


def grower(table, ordered=(), max_nodes=500):
    return Grower(classes_of(table), "d", ordered, max_nodes, Budget())


def bits(values):
    return -sum(n / len(values) * log2(n / len(values)) for n in Counter(values).values())


def brute_gain(ways, decisions):
    parts = [[d for w, d in zip(ways, decisions, strict=True) if w == way] for way in set(ways)]
    return bits(decisions) - sum(len(part) * bits(part) for part in parts) / len(decisions)


def nodes(node):
    return [node, *(below for child in node.children.values() for below in nodes(child))]


def test_entropy_and_gains_of_the_car_buyers():
    columns = ["family", "job", "area", "area_allowance"]
    gains = [gain(cross(BUYERS[name], BUYERS["buys"])) for name in columns]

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
    gains = threshold_gains(cross(BUYERS[column], BUYERS["buys"]))

    assert np.round(gains * 1e6).tolist() == millionths


@settings(max_examples=60)
@given(decision_tables())
def test_each_node_takes_the_split_of_greatest_gain_until_none_is_left(table):
    conditions, ordered = conditions_of(table), {"c0", "c2"}
    growing = grower(table, ordered)

    def ways(column, rows, threshold):
        codes = growing.classes.columns[column].codes[rows].tolist()
        return [c if threshold is None or not c else 1 + (c >= threshold) for c in codes]

    def check(node, rows):
        decisions = [table["d"][row] for row in rows]
        splits = [
            ways(c, rows, t) for c in conditions for t in ((2, 3) if c in ordered else [None])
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

    check(growing.grow(conditions, growing.classes.weights), list(range(len(table["d"]))))


@given(decision_tables())
def test_a_determinant_gains_at_least_as_much_and_a_key_gains_everything(table):
    x, decisions = table["c0"], table["d"]
    determined = [(value or 0) % 2 for value in x]

    assert gain(cross(x, decisions)) >= gain(cross(determined, decisions)) - 1e-12
    assert gain(cross(range(len(x)), decisions)) == pytest.approx(bits(decisions))


def test_only_a_multiway_column_stands_in_for_one_that_it_determines():
    table = written("x 1234, z 1010, d 0101")

    assert grower(table).determined_columns(["x", "z"], {("x", "z")}) == ["z"]
    assert grower(table, ordered={"x"}).determined_columns(["x", "z"], {("x", "z")}) == []


def test_one_of_two_equivalent_columns_is_kept():
    growing = grower(written("x 0011, z 1100, d 0101"))

    assert growing.determined_columns(["x", "z"], {("x", "z"), ("z", "x")}) == ["z"]


def test_a_tree_stays_within_its_size():
    table = written("a 00001111, b 00110011, c 01010101, d 01101001")
    weights = np.ones(8, np.int64)

    assert len(nodes(grower(table).grow("abc", weights))) == 15
    assert len(nodes(grower(table, max_nodes=6).grow("abc", weights))) == 5


def test_held_out_rows_play_no_part_in_the_tree_that_is_judged_by_them():
    growing = grower(written("a 00011223, d 00011100"))

    # The first row is predicted by its leaf; the last three get the majority, 0, as a is new.
    assert growing.accuracy(["a"], np.array([1, 0, 0, 0, 0, 1, 1, 1])) == 3 / 4
    assert growing.accuracy(["a"], np.array([0, 0, 0, 1, 1, 0, 0, 0])) == 0


def test_supervised_cuts_fall_where_the_decision_changes_and_not_in_noise():
    values = list(range(90))

    assert supervised_cuts(cross(values, [30 <= value < 70 for value in values])) == [30, 70]
    assert supervised_cuts(cross(values, [value % 2 for value in values])) == []
