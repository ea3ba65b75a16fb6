from collections import Counter
from fractions import Fraction
from itertools import compress
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.decisions.search.associations import association_rules
from tablelaw.advice.decisions.search.classes import NULL
from tablelaw.advice.decisions.search.premises import ANY
from tablelaw.advice.decisions.search.rules import Inducer, PassSize
from tablelaw.budget import Budget
from tests.support import rough
from tests.support.decision_examples import CARS
from tests.support.oracle import minimal_sets
from tests.support.rough import classes_of, conditions_of, decision_tables, subsets
from tests.support.scattered import parts_of


def text(value):
    return None if value is None else str(value)


def matching(table, premise, wildcard=False):
    return [
        row
        for row in range(len(table["d"]))
        if all(text(table[c][row]) in (v, None if wildcard else v) for c, v in premise)
    ]


def row_reducts(table, row, wildcard):
    def outcomes(columns):
        return set(rough.histograms(table, columns, wildcard)[row])

    conditions = conditions_of(table)
    return minimal_sets(conditions, lambda columns: outcomes(columns) == outcomes(conditions))


def drawn(table, style, wildcard=False, parts=1, most=1000, pass_size=None):
    *conditions, decision = table
    inducer = Inducer(parts_of(table, parts, wildcard), conditions, decision, Budget(), pass_size)
    return inducer.rules(style, most)


def reducts_of_rows(table, wildcard, parts=1, pass_size=None):
    *conditions, decision = table
    columns = classes_of(table).columns
    codes = np.column_stack([columns[name].codes for name in conditions]).astype(np.int64)
    inducer = Inducer(parts_of(table, parts, wildcard), conditions, decision, Budget(), pass_size)
    found = inducer.row_reducts(np.where(wildcard & (codes == NULL), ANY, codes), 1000)
    return [[tuple(compress(conditions, each != ANY)) for each in reducts] for reducts in found]


def premises_by_procedure(table, style, wildcard):
    """One class after another, the largest first, with every count made anew from the rows."""
    conditions = conditions_of(table)
    cells = list(zip(*table.values(), strict=True))
    classes = sorted(
        {cells.index(row) for row in cells},
        key=lambda u: (-cells.count(cells[u]), [-1 if v is None else v for v in cells[u]]),
    )

    def premise(row, columns):
        return tuple((c, text(table[c][row])) for c in conditions if c in columns)

    def met(row, columns):
        return set(matching(table, premise(row, columns), wildcard)).intersection(classes)

    def outcomes(row, columns=conditions):
        return set(rough.histograms(table, columns, wildcard)[row])

    def shortened(row, known):
        allowed = outcomes(row)

        def wrong(columns):
            return sum(table["d"][u] not in allowed for u in met(row, columns))

        def sharpness(columns):
            return Fraction(wrong(columns), len(met(row, columns))), -len(met(row, columns))

        chosen = []
        while left := wrong(chosen):
            chosen = min(([*chosen, c] for c in known if wrong([*chosen, c]) < left), key=sharpness)
        for column in chosen[::-1]:
            if not wrong(others := [c for c in chosen if c != column]):
                chosen = others
        return chosen

    found, explained = [], set()
    for row in classes:
        known = [c for c in conditions if table[c][row] is not None or not wildcard]
        if style == "full":
            found.append(premise(row, known))
        elif style == "all":
            reducts = sorted(row_reducts(table, row, wildcard), key=lambda r: (len(r), r[::-1]))
            found += [premise(row, reduct) for reduct in reducts]
        elif row not in explained:
            found.append(premise(row, columns := shortened(row, known)))
            explained |= {u for u in met(row, columns) if len(outcomes(u)) >= len(outcomes(row))}
    return list(dict.fromkeys(found))


@pytest.mark.parametrize(
    ("third_speed", "expected"),
    [
        ("high", ["max_speed", "max_speed", "size", "size", "size", "size"]),
        ("low", ["size+max_speed"] * 2 + ["size", "size max_speed", "size max_speed", "size"]),
    ],
)
def test_reducts_of_each_car(third_speed, expected):
    cars = CARS | {"max_speed": ["low", "low", third_speed, "high", "high", None]}

    assert [" ".join(map("+".join, each)) for each in reducts_of_rows(cars, True)] == expected


@given(
    decision_tables(max_rows=12), st.booleans(), st.sampled_from([1, 3]), st.sampled_from([2, 99])
)
def test_reducts_of_a_row_equal_brute_force(table, wildcard, parts, agree_sets):
    found = reducts_of_rows(table, wildcard, parts, PassSize(agree_sets=agree_sets))

    for row, reducts in enumerate(found):
        assert sorted(reducts) == sorted(row_reducts(table, row, wildcard))


@pytest.mark.parametrize("style", ["short", "full", "all"])
@settings(max_examples=40)
@given(table=decision_tables(max_rows=16), wildcard=st.booleans(), most=st.integers(1, 12))
def test_premises_follow_the_procedure_however_the_work_is_cut(table, wildcard, most, style):
    expected = premises_by_procedure(table, style, wildcard)[:most]
    whole = drawn(table, style, wildcard, most=most)

    assert drawn(table, style, wildcard, 4, most, PassSize(seeds=2, counts=50)) == whole
    assert [rules[0].premise for rules in whole] == expected


@pytest.mark.parametrize("wildcard", [False, True])
def test_rules_do_not_depend_on_the_blocks_of_a_part(monkeypatch, wildcard):
    random = Random(0)
    table = {
        name: random.choices([None, *range(values)], k=700)
        for name, values in [("a", 90), ("b", 3), ("c", 9)]
    }
    table["d"] = [
        (a or 0) % 3 if b else random.randrange(3) for a, b, _ in zip(*table.values(), strict=True)
    ]
    expected = drawn(table, "short", wildcard)
    monkeypatch.setattr("tablelaw.advice.decisions.search.premises._BLOCK_WORDS", 2)

    assert drawn(table, "short", wildcard) == expected
    for rules in expected[::7]:
        assert rules[0].premise_rows == len(matching(table, rules[0].premise, wildcard))


def test_passes_do_not_follow_the_rules_where_each_explains_a_long_run_of_classes():
    rows = range(60_000)
    table = {"a": [u // 300 for u in rows], "b": [u % 300 for u in rows]}
    table["d"] = [a * a % 7 for a in table["a"]]
    parts = parts_of(table, 3)

    assert len(Inducer(parts, ["a", "b"], "d", Budget()).rules("short", 1000)) == 200
    assert parts.passes < 15


@pytest.mark.parametrize("style", ["short", "full", "all"])
@settings(max_examples=50)
@given(table=decision_tables(), wildcard=st.booleans())
def test_rules_are_counted_rightly_and_give_each_row_its_decisions(table, wildcard, style):
    conditions = conditions_of(table)
    generalized = [len(histogram) for histogram in rough.histograms(table, conditions, wildcard)]
    explained = set()
    for rules in drawn(table, style, wildcard, parts=2):
        premise = rules[0].premise
        rows = matching(table, premise, wildcard)
        assert {int(r.value): r.support for r in rules} == Counter(table["d"][u] for u in rows)
        assert sum(Fraction(rule.support, rule.premise_rows) for rule in rules) == 1
        assert all(rule.value_rows == table["d"].count(int(rule.value)) for rule in rules)
        explained |= {row for row in rows if len(rules) <= generalized[row]}
        for condition in premise if style != "full" else ():
            wider = matching(table, set(premise) - {condition}, wildcard)
            assert len({table["d"][row] for row in wider}) > len(rules)

    assert len(explained) == len(table["d"])


@given(decision_tables(max_conditions=4), st.sampled_from(["1/2", "4/5", "1"]), st.booleans())
def test_association_rules_equal_brute_force(table, confidence, wildcard):
    rows, confidence = len(table["d"]), Fraction(confidence)

    def holds(premise, value):
        support = len(matching(table, (*premise, value)))
        return support >= Fraction(rows, 5) and support >= confidence * len(
            matching(table, premise)
        )

    expected = set()
    for row in range(rows):
        cells = [(name, text(table[name][row])) for name in table]
        cells = [cell for cell in cells if cell[1] is not None or not wildcard]
        for value in cells:
            others = [cell for cell in cells if cell != value]
            for premise in (p for p in subsets(others) if 1 <= len(p) <= 3 and holds(p, value)):
                if not any(holds(part, value) for part in subsets(premise)[:-1]):
                    counts = (
                        len(matching(table, p)) for p in ((*premise, value), premise, [value])
                    )
                    expected.add((premise, *value, *counts))

    found = association_rules(
        *(parts_of(table, 3, wildcard), list(table), rows),
        min_support=Fraction(1, 5),
        min_confidence=confidence,
        max_lhs=3,
    )
    assert Counter(found) == Counter(expected)
