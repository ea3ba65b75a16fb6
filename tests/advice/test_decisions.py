import math
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings

from tablelaw.advice.decisions.analysis import analyse_decision
from tablelaw.advice.settings import DecisionSettings
from tablelaw.errors import SourceError, UsageError
from tests.support import rough
from tests.support.rough import decision_tables, written
from tests.support.tables import open_table

CRITERIA = ["positive_region", "generalized_decision", "jaccard", "liang"]


def analyse(database, engine="hybrid", budget=None, table=None, **options):
    with open_table(database, "t", engine, budget=budget, **(table or {})) as opened:
        return analyse_decision(opened, DecisionSettings.checked({"decision": "d", **options}))


def reducts(found):
    return [reduct.columns for reduct in found.reducts]


def rows_where(database, condition):
    return database.execute(f"SELECT count(*) FROM t WHERE {condition}")[0][0]


@settings(max_examples=6)
@given(table=decision_tables(max_conditions=4))
def test_reducts_equal_brute_force(database, table):
    database.load("t", **table)
    absolute = {"decision": None, "conditions": rough.conditions_of(table)}
    for options in [absolute, *({"criterion": criterion} for criterion in CRITERIA)]:
        found = analyse(database, rules="none", **options)

        assert reducts(found) == rough.reducts(table, found.criterion)
        assert found.complete


@settings(max_examples=6)
@given(table=decision_tables(max_conditions=4))
def test_reducts_with_wildcards_equal_brute_force(database, engine, table):
    database.load("t", **table)
    absolute = {"decision": None, "conditions": rough.conditions_of(table)}
    for options in [absolute, {"criterion": "generalized_decision"}]:
        found = analyse(database, engine, missing="wildcard", **options)

        assert reducts(found) == rough.reducts(table, found.criterion, wildcard=True)


@pytest.mark.parametrize("missing", ["value", "wildcard"])
@settings(max_examples=6)
@given(table=decision_tables(max_conditions=4))
def test_the_source_bears_out_rules_and_inconsistent_rows(database, missing, table):
    database.load("t", id=list(range(len(table["d"]))), **table)
    found = analyse(database, table={"key": ["id"]}, missing=missing, associations=True)
    histograms = rough.histograms(table, rough.conditions_of(table), missing == "wildcard")
    decided = dict(database.execute(f"SELECT id, {found.case_sql} FROM t"))

    assert {row.row_key["id"]: row.possible_values for row in found.inconsistent_rows} == {
        row: tuple(map(str, sorted(histogram)))
        for row, histogram in enumerate(histograms)
        if len(histogram) > 1
    }
    assert None not in decided.values()
    assert all(
        decided[u] == table["d"][u] for u, histogram in enumerate(histograms) if len(histogram) == 1
    )
    for rule in found.rules[:6] + found.rules[-3:]:
        assert rows_where(database, rule.premise_sql) == round(rule.support / rule.certainty)


def test_the_case_expression_gives_a_row_a_decision_that_rows_like_it_have(duckdb_database):
    duckdb_database.load("t", **written("a 000000000011, b 001111111100, d 012222220133"))
    case = analyse(duckdb_database, criterion="generalized_decision").case_sql

    assert duckdb_database.execute(f"SELECT DISTINCT {case} FROM t WHERE a + b = 0") == [(0,)]


@pytest.mark.parametrize("decision", ["d", None])
def test_rows_read_without_grouping_give_the_same_result(database, decision):
    """A long table is grouped by the database only if its first rows repeat."""
    options = {"decision": decision, "tree": decision is not None, "distances": ["a", "b"]}

    def ordered_by(order):
        database.execute(
            "DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT n AS id, n % 27 AS a, n % 28 AS b, "
            "nullif(n % 29, 1) AS c, (n % 27 + (n % 9001 = 0)::int) % 2 AS d "
            f"FROM generate_series(1, 140000) s(n) ORDER BY {order}"
        )
        return analyse(database, table={"key": ["id"]}, conditions=["a", "b", "c"], **options)

    assert ordered_by("id") == ordered_by("a, b, c")


def test_a_cut_list_of_inconsistent_rows_still_shows_every_possible_value(database):
    database.load("t", **written("a 000000, d 000012"))

    [row] = analyse(database, max_rows=1).inconsistent_rows
    assert row.possible_values == ("0", "1", "2")


@pytest.mark.parametrize(
    "values",
    [
        ["it's", 'a "b"', "100%", ":x \\", "NULL", "", None],
        [date(2026, 1, 1), date(1999, 12, 31)],
        [Decimal("1.5"), Decimal("-0.0000000001"), Decimal(10**20)],
        [0.1, 1e300, -1e-300, math.inf, math.nan],
        [True, False, None],
    ],
)
def test_the_case_expression_decides_every_row_whatever_its_values(database, values):
    database.load("t", **{"o'd \"%:x": values, "d": list(range(len(values)))})
    found = analyse(database, tree=True)

    assert rows_where(database, f"d = {found.case_sql}") == len(values)


def test_values_that_are_equal_but_spelled_apart_are_one_value(postgres_database):
    postgres_database.execute(
        "CREATE TABLE t (a numeric, b real, d text);"
        "INSERT INTO t VALUES (1.0, 0.0, 'x'), (1.00, '-0', 'y'), (2, 0.7, 'x')"
    )

    assert analyse(postgres_database).positive_rows == 1
    assert (
        rows_where(
            postgres_database, analyse(postgres_database, conditions="b").rules[0].premise_sql
        )
        == 1
    )


def test_a_null_decision_is_a_value_but_is_set_aside_with_wildcards(database):
    database.load("t", **written("a 001, d 0*1"))

    assert analyse(database).gamma == 1 / 3
    assert (found := analyse(database, missing="wildcard")).gamma == 1
    assert found.row_count == 2
    with pytest.raises(SourceError, match="No row has a value"):
        analyse(database, missing="wildcard", table={"where": "d IS NULL"})


def test_given_cuts_make_intervals_of_conditions_and_of_the_decision(database):
    database.load("t", age=[5, 17, 18, 64, 65, None], d=[1.0, 2.0, 10.0, 11.5, 3.0, 4.0])
    found = analyse(database, cuts={"age": [65, 18], "d": [10]})

    assert found.attributes[0].cuts == ("18", "65")
    assert {c.value: c.row_count for c in found.classes} == {"(-∞, 10)": 4, "[10, ∞)": 2}
    assert {rule.label: rows_where(database, rule.premise_sql) for rule in found.rules} == {
        "age < 18 → d < 10": 2,
        "18 ≤ age < 65 → d ≥ 10": 2,
        "age ≥ 65 → d < 10": 1,
        "age is NULL → d < 10": 1,
    }


def test_numbers_with_many_values_get_supervised_cuts(database):
    sizes = [row / 2 for row in range(120)]
    noise = [row * 37 % 40 / 2 for row in range(120)]
    database.load("t", size=sizes, noise=noise, d=[20.5 <= size < 40.5 for size in sizes])
    found = analyse(database, tree=True)

    assert [a.cuts for a in found.attributes] == [("20.5", "40.5"), ()]
    assert (found.gamma, reducts(found)) == (1, [("size",)])
    assert {node.branch for node in found.tree.nodes} > {"size < 20.5", "size ≥ 40.5"}
    assert analyse(database, cuts={"noise": "none"}).attributes[1].cuts is None


@pytest.mark.parametrize("decided", ["(a + b) % 3", "a * a * a % 7 % 2 + b % 2"])
def test_whole_numbers_whose_order_says_nothing_are_not_cut(database, decided):
    database.execute(
        f"CREATE TABLE t AS SELECT a, b, {decided} AS d "
        "FROM generate_series(1, 40) s(a), generate_series(1, 30) r(b)"
    )
    found = analyse(database, rules="none")

    assert [a.cuts for a in found.attributes] == [None, None]
    assert (found.gamma, reducts(found)) == (1, [("a", "b")])


def test_whole_numbers_whose_order_bears_on_the_decision_are_cut(database):
    database.execute(
        "CREATE TABLE t AS SELECT age, (age >= 40) <> ((age * 7 + n) % 23 = 0) AS d "
        "FROM generate_series(18, 80) s(age), generate_series(1, 9) r(n)"
    )

    assert analyse(database).attributes[0].cuts == ("40",)


@pytest.mark.parametrize("values", [[-3, None, 5], [32767, 32760], [2**63 - 1, 2**63 - 2]])
def test_neighbouring_whole_numbers_keep_their_values(database, values):
    database.load("t", a=values, d=values[::-1])

    assert rows_where(database, f"d IS NOT DISTINCT FROM {analyse(database).case_sql}") == len(
        values
    )


@pytest.mark.parametrize(
    ("data_type", "values"),
    [("level", "'low', 'high'"), ("date", "'2026-01-01', '1999-12-31'"), ("real", "0.1, 0.7")],
)
def test_the_case_expression_has_the_type_of_the_decision(database, data_type, values):
    database.execute(
        "CREATE TYPE level AS ENUM ('low', 'high');"
        f"CREATE TABLE t AS SELECT v::{data_type} AS a, v::{data_type} AS d "
        f"FROM unnest(ARRAY[{values}]) s(v)"
    )

    assert rows_where(database, f"d = {analyse(database).case_sql}") == 2


@pytest.mark.parametrize(("noise", "miss"), [("false", 0), ("x % 3 = 0", 20)])
def test_a_cut_among_very_many_values_is_exact_unless_noise_blurs_it(database, noise, miss):
    database.execute(
        f"CREATE TABLE t AS SELECT 2 * x AS x, x >= 7001 AND NOT ({noise}) AS d "
        "FROM generate_series(0, 19999) s(x)"
    )

    [cut] = analyse(database, max_rows=0).attributes[0].cuts
    assert abs(int(cut) - 14_002) <= miss


def test_cuts_are_round_numbers_compared_in_the_precision_of_their_column(database):
    database.execute(
        "CREATE TABLE t AS SELECT (x / 10.0)::real AS x, (x + 0.123456)::float8 AS y, x >= 7 AS d "
        "FROM generate_series(0, 39) s(x)"
    )
    found = analyse(database, conditions=["x", "y"])

    assert [a.cuts for a in found.attributes] == [("0.7",), ("7",)]
    assert reducts(found) == [("x",), ("y",)]
    assert rows_where(database, f"d = {found.case_sql}") == 40


def test_columns_that_name_rows_are_no_conditions_unless_they_are_listed(database):
    rows = range(60)
    names = {"id": list(rows), "name": [f"n{max(row, 1)}" for row in rows]}
    database.load("t", **names, amount=[row**2 for row in rows], d=[row < 30 for row in rows])

    assert analyse(database).conditions == ("amount",)
    listed = analyse(database, conditions=["amount", "name"], tree=True)
    assert (listed.conditions, listed.tree.key_columns) == (("name", "amount"), ("name",))


def test_a_nearly_determined_column_is_pruned_only_on_request(duckdb_database):
    duckdb_database.load(
        "t", **written(f"a {'0001112222' * 9}, b {'0000001110' * 9}, d {'0000001110' * 9}")
    )
    exact = analyse(duckdb_database, cuts={"a": "none"}, tree=True).tree
    loose = analyse(duckdb_database, cuts={"a": "none"}, tree={"max_error": "0.1"}).tree

    assert (exact.pruned_columns, exact.accuracy) == ((), 1)
    assert 15 < exact.held_out_rows < 40
    assert loose.pruned_columns == ("b",)
    assert loose.accuracy < loose.unpruned_accuracy == 1


def test_limits_on_reducts_and_rules_are_owned_up_to(duckdb_database):
    duckdb_database.load("t", **written("a 012, b 012, c 012, e 000, d 012"))
    found = analyse(duckdb_database, max_reducts=2, max_rules=2)
    greedy = analyse(duckdb_database, reducts="greedy")

    assert (reducts(found), found.complete, found.reason) == ([("a",), ("b",)], False, None)
    assert [a.role for a in found.attributes] == ["reductive"] * 2 + ["unknown"] * 2
    assert (len(found.rules), found.rules_complete) == (2, False)
    assert (reducts(greedy), greedy.complete, greedy.rules_complete) == ([("a",)], False, True)


def test_a_search_that_runs_out_of_time_keeps_the_greedy_reduct(duckdb_database):
    duckdb_database.load("t", **written("a 01, b 01, d 01"))
    with open_table(duckdb_database, "t") as table:
        # The clock is made to run out as the search begins.
        table.budget.progress = lambda step: "search" in step and table.budget.halted.fill(1)
        found = analyse_decision(table, DecisionSettings(decision="d"))

    assert (reducts(found), found.complete) == ([("a",)], False)
    assert found.reason.startswith("Stopped searching for all reducts. The time limit")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "dd"}, "Did you mean 'd'"),
        ({"conditions": ["a", "d"]}, "its own conditions"),
        ({"criterion": "jaccard", "missing": "wildcard"}, "may then rise as well as fall"),
        ({"cuts": {"word": [1]}}, "only numbers can be cut"),
        ({"cuts": {"a": ["nan"]}}, "finite"),
        ({"decision": None, "tree": True}, "need a decision"),
        ({"decision": None, "conditions": []}, "at least one condition"),
    ],
)
def test_wrong_settings_are_named(duckdb_database, options, message):
    duckdb_database.load("t", a=[1], word=["x"], d=[1])

    with pytest.raises(UsageError, match=message):
        analyse(duckdb_database, **options)
