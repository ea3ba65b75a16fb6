from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.analysis.rough.associations import association_rules
from tablelaw.analysis.rough.rules import Inducer
from tablelaw.budget import Budget
from tests.support import rough
from tests.support.decision_examples import CARS
from tests.support.oracle import minimal_sets
from tests.support.rough import classes_of, conditions_of, decision_tables, subsets


def text(value):
    return None if value is None else str(value)


def meeting(table, premise, wildcard=False):
    return [
        row
        for row in range(len(table["d"]))
        if all(text(table[c][row]) in (v, None if wildcard else v) for c, v in premise)
    ]


def row_reducts(table, row, wildcard):
    def outcomes(columns):
        return set(rough.tallies(table, columns, wildcard)[row])

    conditions = conditions_of(table)
    return minimal_sets(conditions, lambda columns: outcomes(columns) == outcomes(conditions))


@pytest.mark.parametrize(
    ("third_speed", "expected"),
    [
        ("high", ["max_speed", "max_speed", "size", "size", "size", "size"]),
        ("low", ["size+max_speed"] * 2 + ["size", "size max_speed", "size max_speed", "size"]),
    ],
)
def test_reducts_of_each_car(third_speed, expected):
    cars = CARS | {"max_speed": ["low", "low", third_speed, "high", "high", None]}
    inducer = Inducer(classes_of(cars, wildcard=True), list(cars)[:-1], "rating", Budget())

    assert [" ".join(map("+".join, inducer.row_reducts(row))) for row in range(6)] == expected


@given(decision_tables(max_conditions=4, max_rows=12), st.booleans())
def test_reducts_of_a_row_equal_brute_force(table, wildcard):
    inducer = Inducer(classes_of(table, wildcard), conditions_of(table), "d", Budget())

    for row in range(len(table["d"])):
        assert {*map(tuple, inducer.row_reducts(row))} == {*row_reducts(table, row, wildcard)}


@pytest.mark.parametrize("style", ["short", "full", "all"])
@settings(max_examples=50)
@given(table=decision_tables(), wildcard=st.booleans())
def test_rules_are_counted_rightly_and_give_each_row_its_decisions(table, wildcard, style):
    conditions = conditions_of(table)
    inducer = Inducer(classes_of(table, wildcard), conditions, "d", Budget())
    generalized = [len(tally) for tally in rough.tallies(table, conditions, wildcard)]
    explained = set()
    for rules in inducer.rules(style):
        premise = rules[0].premise
        rows = meeting(table, premise, wildcard)
        assert {int(r.value): r.support for r in rules} == Counter(table["d"][u] for u in rows)
        assert sum(Fraction(rule.support, rule.premise_rows) for rule in rules) == 1
        assert all(rule.value_rows == table["d"].count(int(rule.value)) for rule in rules)
        explained |= {row for row in rows if len(rules) <= generalized[row]}
        for condition in premise if style != "full" else ():
            wider = meeting(table, set(premise) - {condition}, wildcard)
            assert len({table["d"][row] for row in wider}) > len(rules)

    assert len(explained) == len(table["d"])


@given(decision_tables(max_conditions=4), st.sampled_from(["1/2", "4/5", "1"]), st.booleans())
def test_association_rules_equal_brute_force(table, confidence, wildcard):
    rows, confidence = len(table["d"]), Fraction(confidence)

    def holds(premise, value):
        support = len(meeting(table, (*premise, value)))
        return support >= Fraction(rows, 5) and support >= confidence * len(meeting(table, premise))

    expected = set()
    for row in range(rows):
        cells = [(name, text(table[name][row])) for name in table]
        cells = [cell for cell in cells if cell[1] is not None or not wildcard]
        for value in cells:
            others = [cell for cell in cells if cell != value]
            for premise in (p for p in subsets(others) if 1 <= len(p) <= 3 and holds(p, value)):
                if not any(holds(part, value) for part in subsets(premise)[:-1]):
                    counts = (len(meeting(table, p)) for p in ((*premise, value), premise, [value]))
                    expected.add((premise, *value, *counts))

    found = association_rules(
        *(classes_of(table, wildcard).project, list(table), rows),
        min_support=Fraction(1, 5),
        min_confidence=confidence,
        max_lhs=3,
        budget=Budget(),
    )
    assert Counter(found) == Counter(expected)
