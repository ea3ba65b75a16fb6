from dataclasses import replace
from decimal import Decimal

import pytest

from tablelaw.findings.evidence import Rule
from tablelaw.laws.dependency.law import DependencyLaw, KeyLaw
from tablelaw.runner.rules import MAX_VIOLATIONS, check_rules
from tests.support.tables import open_table

ZIP_CITY = DependencyLaw(("zip",), "city")


def checked(database, *declared, **columns):
    rows = len(next(iter(columns.values())))
    name = database.load("t", id=list(range(1, rows + 1)), **columns)
    with open_table(database, name, key="id") as table:
        return check_rules(table, declared)


def test_a_broken_rule_names_its_rows_and_their_witnesses(database):
    [result] = checked(database, Rule(ZIP_CITY), zip=[1, 1, 1, 2], city=["Rye", *["Ely"] * 3])

    assert (result.passed, result.violating_rows, result.compared_rows) == (False, 1, 4)
    assert [(v.row_key, v.witness_key, v.observed, v.expected) for v in result.violations] == [
        ({"id": 1}, {"id": 2}, "Rye", "Ely")
    ]


@pytest.mark.parametrize(("max_error", "passed"), [("0.29", True), ("0.289", False)])
def test_the_threshold_is_compared_exactly(database, max_error, passed):
    rule = Rule(ZIP_CITY, Decimal(max_error))

    [result] = checked(database, rule, zip=[1] * 100, city=["Rye"] * 29 + ["Ely"] * 71)

    assert (result.passed, len(result.violations)) == (passed, 29)


def test_null_is_a_value_unless_the_rule_ignores_it(database):
    unique = KeyLaw(("zip",))
    declared = [
        Rule(replace(s, nulls=nulls)) for s in (ZIP_CITY, unique) for nulls in ("equal", "ignore")
    ]

    results = checked(database, *declared, zip=[1, 1, None, None], city=["p", None, "q", "r"])

    counted = [(result.violating_rows, result.compared_rows) for result in results]
    assert counted == [(2, 4), (0, 1), (2, 4), (1, 2)]


def test_an_unknown_column_leaves_its_rule_unchecked_and_the_others_checked(database):
    misspelt = Rule(DependencyLaw(("zipp",), "city"))

    first, second = checked(database, misspelt, Rule(ZIP_CITY), zip=[1], city=["Ely"])

    assert first.passed is None
    assert "Did you mean 'zip'?" in first.reason
    assert second.passed is True


def test_a_rule_comes_back_with_its_columns_in_table_order(database):
    [result] = checked(database, Rule(KeyLaw(("city", "zip"))), zip=[1], city=["Ely"])

    assert result.rule.subject.columns == ("zip", "city")


def test_rows_are_counted_past_the_cap(database):
    [result] = checked(database, Rule(KeyLaw(("zip",))), zip=[1] * (MAX_VIOLATIONS + 3))

    assert result.violating_rows == MAX_VIOLATIONS + 2
    named = [violation.row_key["id"] for violation in result.violations]
    assert named == list(range(2, MAX_VIOLATIONS + 2))


def test_a_fingerprint_changes_with_the_row_and_not_with_its_neighbours(database):
    def fingerprint(*cities):
        [result] = checked(database, Rule(ZIP_CITY), zip=[1] * len(cities), city=list(cities))
        return result.violations[0].fingerprint

    assert fingerprint("Rye", "Ely", "Ely") == fingerprint("Rye", "Ayr", "Ayr", "Ayr")
    assert fingerprint("Rye", "Ely", "Ely") != fingerprint("Hay", "Ely", "Ely")
