"""Published examples, through the Python interface."""

from fractions import Fraction

import pyarrow as pa
import pytest

import tablelaw
from tests.support.decision_examples import BUYERS, CARS, CONSISTENT_FLU, FLU, SYMPTOMS
from tests.support.rough import written


def reduce(table, decision, **settings):
    return tablelaw.reduce(pa.table(table), decision=decision, **settings)


def numbered(table):
    return table | {"row": list(range(1, len(next(iter(table.values()))) + 1))}


def boundary(table, decision, **settings):
    found = reduce(numbered(table), decision, key=["row"], **settings)
    return found, {row.row_key["row"]: row.possible_values for row in found.inconsistent_rows}


def reducts(found):
    assert found.complete
    return [" ".join(reduct.columns) for reduct in found.reducts]


def roles(found):
    return {attribute.column_name: attribute.role for attribute in found.attributes}


def fractions(text):
    return pytest.approx([float(Fraction(word)) for word in text.split()], abs=1e-9)


def sizes(found):
    return {c.value: (c.lower_rows, c.upper_rows, c.boundary_rows) for c in found.classes}


@pytest.mark.parametrize(
    ("conditions", "positive"),
    [
        ("headache muscle_pain temperature", {1, 2, 3, 4}),
        ("headache temperature", {1, 2, 3, 4}),
        ("muscle_pain temperature", {1, 2, 4}),
        ("headache muscle_pain", set()),
        ("temperature", {1, 4}),
        ("headache", set()),
    ],
)
def test_the_positive_region_of_flu(conditions, positive):
    found, rows = boundary(FLU, "flu", conditions=conditions.split())

    assert set(range(1, 9)) - set(rows) == positive
    assert found.gamma == len(positive) / 8


def test_approximations_significance_and_rules_of_flu():
    found = reduce(FLU, "flu", rules="full")

    assert sizes(found) == {"yes": (2, 6, 4), "no": (2, 6, 4)}
    assert reducts(found) == ["headache temperature"]
    assert list(roles(found).values()) == ["core", "redundant", "core"]
    assert [a.significance for a in found.attributes] == fractions("1/8 0 1/2")
    assert {(r.support, r.coverage) for r in found.rules} == {(1, 1 / 4)}
    assert {r.label: (r.kind, r.certainty) for r in found.rules} == {
        f"headache = '{headache}' and temperature = '{temperature}' → flu = '{flu}'": sureness
        for headache, temperature, outcomes, sureness in [
            ("yes", "normal", ["no"], ("certain", 1)),
            ("yes", "high", ["yes"], ("certain", 1)),
            ("yes", "very_high", ["yes"], ("certain", 1)),
            ("no", "normal", ["no"], ("certain", 1)),
            ("no", "high", ["no", "yes"], ("possible", 0.5)),
            ("no", "very_high", ["no", "yes"], ("possible", 0.5)),
        ]
        for flu in outcomes
    }


def test_more_rows_can_be_kept_than_the_positive_region_has():
    def violating_rows(table, *dependencies):
        advice = tablelaw.normalize(pa.table(table), dependencies=dependencies)
        return [each.violating_rows for each in advice.cover]

    assert violating_rows(FLU, "headache, muscle_pain, temperature -> flu") == [2]
    assert violating_rows(BUYERS, "job_allowance -> job", "area -> area_allowance") == [0, 0]


def test_two_reducts_share_their_core_and_a_constant_is_redundant():
    found = reduce({"fatigue": ["yes"] * 6, **CONSISTENT_FLU}, "flu", criterion="jaccard")

    assert reducts(found) == ["headache temperature", "muscle_pain temperature"]
    assert reducts(reduce(CONSISTENT_FLU, "flu")) == reducts(found)
    assert [reduct.greedy for reduct in found.reducts] == [True, False]
    assert list(roles(found).values()) == ["redundant", "reductive", "reductive", "core"]


def test_without_a_decision_the_reducts_are_absolute():
    found = reduce(written("a 12311442, b 13131233, c 13441233"), None)

    assert (found.criterion, reducts(found), found.core) == ("absolute", ["a b", "a c"], ("a",))


def test_the_quality_of_each_decision_class():
    found, rows = boundary(written("p 12341562, q 12345325"), "q")

    assert (found.gamma, set(rows)) == (1 / 2, {1, 2, 5, 8})
    assert {c.value: c.quality for c in found.classes} == {"1": 0, "2": 0.5, "3": 1, "4": 1, "5": 0}


@pytest.mark.parametrize(
    ("table", "conditions", "decision", "expected"),
    [
        (written("a 1112, c 1122"), "a", "c", "1/4 7/18 7/12 2/3"),
        (written("a 1112, b 1223, bc 1234"), "a b", "bc", "1/2 5/8 5/8 3/4"),
        (written("c 1122, b 1223"), "c", "b", "0 1/4 1/4 1/2"),
        (written("c 1122, a 1112"), "c", "a", "1/2 5/8 5/8 3/4"),
        (written("b 1223, c 1122"), "b", "c", "1/2 5/8 5/8 3/4"),
        (written("b 1223, a 1112"), "b", "a", "1 1 1 1"),
        (written("a 11121112, c 11221122"), "a", "c", "1/4 23/72 7/12 2/3"),
        (SYMPTOMS, "headache", "flu", "0 5/32 9/16 5/8"),
        (SYMPTOMS, "temperature", "flu", "5/8 25/36 19/24 5/6"),
        (FLU, "headache", "flu", "0 121/900 47/120 8/15"),
    ],
)
def test_gamma_rn_r_and_pdep(table, conditions, decision, expected):
    found = reduce(table, decision, conditions=conditions.split())

    assert [found.gamma, found.rn, found.r, 1 - found.jaccard] == fractions(expected)


@pytest.mark.parametrize("criterion", ["positive_region", "generalized_decision", "liang"])
def test_six_cars_with_missing_values(criterion):
    found, rows = boundary(CARS, "rating", missing="wildcard", criterion=criterion)

    assert rows == dict.fromkeys([4, 5, 6], ("excellent", "good"))
    assert (found.gamma, sizes(found)["good"]) == (1 / 2, (2, 5, 3))
    assert (reducts(found), found.reducts[0].greedy) == (["size max_speed"], True)
    assert list(roles(found).values()) == ["redundant", "redundant", "core", "core"]


def test_every_reduct_of_every_car_is_a_rule():
    found = reduce(CARS, "rating", missing="wildcard", rules="all")

    assert {rule.label for rule in found.rules} == {
        "max_speed = 'low' → rating = 'good'",
        "size = 'compact' → rating = 'poor'",
        "size = 'full' → rating = 'good'",
        "size = 'full' → rating = 'excellent'",
    }


@pytest.mark.parametrize(
    ("table", "conditions", "expected"),
    [
        (CARS, "price mileage size max_speed", "1/4 1/9"),
        (CARS, "size max_speed", "1/5 1/9"),
        (written("a **01, b 01*0, d 0010"), "", "3/8 3/8"),
        (written("a **01, b 01*0, d 0010"), "a", "7/24 1/4"),
        (written("a **01, b 01*0, d 0010"), "b", "23/48 3/8"),
        (written("a **01, b 01*0, d 0010"), "a b", "3/8 1/4"),
        (FLU, "headache muscle_pain temperature", "1/4 1/16"),
        (FLU, "temperature", "1/3 1/8"),
    ],
)
def test_jaccard_and_liang_distances_to_the_decision(table, conditions, expected):
    found = reduce(table, list(table)[-1], conditions=conditions.split(), missing="wildcard")

    assert [found.jaccard, found.liang] == fractions(expected)


def test_distances_between_sets_of_columns_and_their_entropy():
    sets = ["price", "size", ["price", "mileage", "size", "max_speed"]]
    cars = reduce(CARS, "rating", missing="wildcard", distances=sets).distances
    flu = reduce(FLU, "flu", criterion="jaccard", distances=["headache", "temperature"])

    assert [cars[0].jaccard, cars[0].liang, cars[1].right_entropy] == fractions("1/2 1/2 2/3")
    assert [flu.distances[0].jaccard, flu.distances[0].liang] == fractions("117/160 1/2")
    assert reducts(flu) == ["headache temperature"]


def test_the_tree_of_the_car_buyers():
    tree = reduce(BUYERS, "buys", tree=True).tree
    root, below = tree.nodes[:2]

    assert (root.split_column, below.branch) == ("job_allowance", "job_allowance < 83")
    assert (below.row_count, below.split_column) == (9, "family")
    assert [root.entropy, root.gain, below.gain] == pytest.approx(
        [0.940286, 0.303166, 0.378879], abs=5e-7
    )
    # job_allowance determines job too, but it splits by a threshold.
    assert tree.pruned_columns == ("area_allowance",)


def test_a_threshold_can_gain_less_than_what_its_column_determines():
    table = {"x": [1, 2, 3, 4], "parity": ["odd", "even"] * 2, "y": ["no", "yes"] * 2}
    root = reduce(table, "y", tree=True).tree.nodes[0]

    assert (root.split_column, root.gain) == ("parity", 1)
