"""The source's counts agree with exact arithmetic in Python, whatever the cells hold."""

import math
import random
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, product

import pytest

from tablelaw.errors import UsageError
from tablelaw.laws.condition.law import Condition
from tablelaw.laws.formula.law import Formula
from tablelaw.laws.order.law import Order
from tests.support.tables import open_table

NAN, INFINITY = float("nan"), float("inf")
CELLS = {
    float: [None, 0.0, 0.1, 0.2, 0.3, -2.0, 1e308, 5e-324, NAN, INFINITY],
    int: [None, 0, 1, 2, -2, 4, 2**63 - 1, -(2**63)],
    Decimal: [None, *map(Decimal, ("0", "0.1", "0.2", "0.3", "-2", "1e27"))],
}
FORMULAS = {
    Formula("t = a + b"): lambda a, b: [a, b],
    Formula("t = a - b", nulls="zero"): lambda a, b: [a, -b],
    Formula("t = a * b * 2", within="0.1"): lambda a, b: [a * b * 2],
    Formula("t = a / b"): lambda a, b: [a / b],
}


def counts(database, laws):
    with open_table(database, "t") as table:
        for law in laws:
            law.validate(table.snapshot)
        measured = type(laws[0]).measure(laws, table)
        assert [len(law.evidence(table, 10**4)) for law in laws] == [
            each.violating_rows for each in measured
        ]
    return [(each.violating_rows, each.compared_rows) for each in measured]


def tally(verdicts):
    verdicts = list(verdicts)
    return verdicts.count(False), len(verdicts) - verdicts.count(None)


def obeys(law, terms, t, a, b):
    if law.nulls == "zero":
        a, b = (0 if each is None else each for each in (a, b))
    if None in (t, a, b) or ("/" in law.formula and abs(b) < 1e-40):
        return None
    if not all(abs(each) <= 1e40 for each in (t, a, b)):
        return False
    t, a, b = (Fraction(str(each)) if abs(each) >= 1e-40 else Fraction(0) for each in (t, a, b))
    size = abs(t) + sum(map(abs, terms(a, b)))
    return abs(t - sum(terms(a, b))) <= Fraction(law.within) + size / 10**14


def ascends(*cells):
    known = [each for each in cells if each is not None]
    steps = [low <= high and not math.isnan(high) for low, high in pairwise(known)]
    return all(steps) if steps else None


def check_numbers(database, cells):
    rows = list(product(cells, repeat=3))
    database.load("t", **dict(zip("tab", zip(*rows, strict=True), strict=True)))

    assert counts(database, [*FORMULAS]) == [
        tally(obeys(law, terms, *row) for row in rows) for law, terms in FORMULAS.items()
    ]
    assert counts(database, [Order("t <= a <= b"), Order("b >= t")]) == [
        tally(ascends(*row) for row in rows),
        tally(ascends(t, b) for t, _, b in rows),
    ]


@pytest.mark.parametrize("kind", CELLS)
def test_formulas_and_orders_are_counted_through_null_nan_overflow_and_zero(database, kind):
    check_numbers(database, CELLS[kind])


def test_dates_count_in_days_and_a_broken_row_gets_its_expected_value(database):
    database.execute("""
        CREATE TABLE t (booked date, due date, seen timestamp, net numeric(9,2), tax numeric(9,2));
        INSERT INTO t VALUES ('2025-01-31', '2025-03-02', '2025-03-02 18:00', 10.10, 0.81),
                             ('2025-01-31', '2025-03-01', '2025-03-02 00:00', 33.33, 9),
                             ('infinity', '2025-03-01', NULL, NULL, 1)
    """)
    due, tax = Formula("due = booked + 30 days"), Formula("tax = 0.08 * net", within="0.005")

    assert counts(database, [due, tax]) == [(2, 3), (1, 2)]
    assert counts(database, [Order("seen <= due"), Order("booked < due")]) == [(1, 2), (1, 3)]
    with open_table(database, "t") as table:
        assert [row.expected for row in due.evidence(table, 9)] == ["2025-03-02", None]
        assert [(row.column_name, row.expected) for row in tax.evidence(table, 9)] == [
            ("tax", "2.67")
        ]


def test_an_allowance_keeps_the_sign_inside_a_bracket(database):
    database.load("t", a=[11.5, 12.5, 11.5], b=[10.0] * 3, rate=[-0.5, -0.5, 0.5])

    assert counts(database, [Formula("a = b", within="1 / (1 + rate)")]) == [(2, 3)]
    assert counts(database, [Formula("a = b", within="1 + 2 * rate")]) == [(1, 3)]


def test_a_condition_on_several_columns_is_broken_by_any_of_them(database):
    rows = [*product(["a", "b", None], [1, None], [1, None])]
    database.load("t", **dict(zip("pqr", map(list, zip(*rows, strict=True)), strict=True)))
    law = Condition("p", ("a",), ("q", "r"), filled=True, only_then=True)

    obeyed = ((q, r) == ((1, 1) if p == "a" else (None, None)) for p, q, r in rows)
    assert counts(database, [law]) == [tally(obeyed)]


def test_conditions_are_counted_through_null(database):
    rows = random.Random(0).choices([*product(["a", "it's", None], [0.0, 1.5, NAN, None])], k=99)
    database.load("t", p=[p for p, _ in rows], q=[q for _, q in rows])
    laws = {
        Condition("p", ("it's",), ("q",), equals="0"): (
            lambda p, q: q == 0 if p == "it's" and q is not None else None
        ),
        Condition("p", ("a", None), ("q",), filled=False): (
            lambda p, q: q is None if p != "it's" else None
        ),
        Condition("p", ("a",), ("q",), filled=True, only_then=True): (
            lambda p, q: (p == "a") == (q is not None)
        ),
    }

    assert counts(database, [*laws]) == [tally(law(*row) for row in rows) for law in laws.values()]


@pytest.mark.parametrize(
    ("kind", "definition", "complaint"),
    [
        (Formula, {"formula": "a + b"}, "one equation"),
        (Formula, {"formula": "a = b; DROP TABLE t"}, "cannot be read at `;`"),
        (Formula, {"formula": "a = (b"}, "closing bracket"),
        (Formula, {"formula": "a = b * b * b * b * b * b"}, "more than 5"),
        (Formula, {"formula": "a = 1e300 * b"}, "can hold numbers"),
        (Formula, {"formula": "a = " + "-" * 5000 + "b"}, "too long"),
        (Formula, {"formula": "a = b", "within": "1 fortnight"}, "within: cannot be read"),
        (Order, {"order": "a < b > c"}, "one direction"),
        (Order, {"order": "a < b + 1"}, "should be columns"),
        (Condition, {"when": "a", "is_in": [1], "then": ["b", "c"], "equals": 0}, "one column"),
        (Condition, {"when": "a", "is_in": [1], "then": "b"}, "either `equals` or `filled`"),
    ],
)
def test_a_miswritten_rule_is_refused(kind, definition, complaint):
    with pytest.raises(UsageError, match=complaint):
        kind.from_definition(definition)


@pytest.mark.parametrize("law", [Formula("a = b"), Order("a < b")])
def test_a_rule_on_text_is_refused(duckdb_database, law):
    duckdb_database.load("t", a=[1], b=["1"])

    with pytest.raises(UsageError, match="computed"):
        counts(duckdb_database, [law])


def test_single_precision_forgives_no_minutes_between_two_times(database):
    database.execute("""
        CREATE TABLE t (began timestamp, ended timestamp, minutes real);
        INSERT INTO t VALUES ('2026-01-01 10:00', '2026-01-01 10:10:06', 10.1),
                             ('2026-01-01 10:00', '2026-01-01 10:10:06', 10.2)
    """)
    laws = ["minutes = (ended - began) / 1 minute", "ended = began + minutes * 1 minute"]

    assert counts(database, [*map(Formula, laws)]) == [(1, 2), (1, 2)]
