from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.decisions.analysis import analyse_decision
from tablelaw.advice.decisions.partitioned.layout import Layout
from tablelaw.advice.decisions.table import DecisionTable
from tablelaw.advice.settings import DecisionSettings
from tests.support import rough, spark
from tests.support.rough import decision_tables, written
from tests.support.tables import open_table

CRITERIA = ["positive_region", "generalized_decision", "jaccard", "liang"]
# By their bytes these are in another order than in a dictionary.
WORDS = dict(enumerate(["b", "é", "Z", ""]))


def analyse(database, capacity=None, key=(), **options):
    """With `capacity`, the classes are worked on so many at a time."""
    options = {"decision": "d", "rules": "none", **options}
    with open_table(database, "t", "pushdown" if capacity else "hybrid", key=key) as table:
        found = analyse_decision(table, DecisionSettings.checked(options), capacity)
    assert found.reason is None
    return found


@pytest.mark.parametrize("missing", ["value", "wildcard"])
@settings(max_examples=3)
@given(table=decision_tables(max_conditions=4))
def test_reducts_equal_brute_force(database, missing, table):
    database.load("t", **table)
    criteria = (c for c in CRITERIA if (c, missing) != ("jaccard", "wildcard"))
    absolute = {"decision": None, "conditions": rough.conditions_of(table)}
    for options in [absolute, *({"criterion": criterion} for criterion in criteria)]:
        found = analyse(database, 6, missing=missing, max_rows=0, **options)

        expected = rough.reducts(table, found.criterion, missing == "wildcard")
        assert [reduct.columns for reduct in found.reducts] == expected


@pytest.mark.parametrize("missing", ["value", "wildcard"])
@settings(max_examples=4)
@given(table=decision_tables(max_conditions=4), words=st.booleans())
def test_every_finding_is_the_same_as_in_memory(database, missing, table, words):
    if words:
        table = {name: [WORDS.get(cell) for cell in cells] for name, cells in table.items()}
    database.load("t", id=[row * 7 % 29 for row in range(len(table["d"]))], **table)
    sets = [["c0"], [*table][-2:], ["id"]]
    options = {"missing": missing, "associations": True, "distances": sets, "max_rows": 5}

    assert analyse(database, 5, ["id"], **options) == analyse(database, None, ["id"], **options)


@pytest.mark.parametrize("capacity", [None, 5])
def test_the_guide_steers_an_absolute_reduct(duckdb_database, capacity):
    table = "a 000101000000, b 121022211121, c 013302310010, e 132313434131, f 101130120101"
    duckdb_database.load("t", **written(table))
    expected = {"gamma": "bcf", "r": "abe", "rn": "aef", "jaccard": "abe", None: "bce"}

    # Read as they are, equal rows come in pieces, which are no different decisions.
    with patch.object(DecisionTable, "_probe", lambda _table, _names: (True, 10**9)):
        for guide, columns in expected.items():
            found = analyse(duckdb_database, capacity, decision=None, reducts="greedy", guide=guide)
            assert found.reducts[0].columns == tuple(columns)


def test_cut_numbers_and_columns_of_many_values_are_the_same_as_in_memory(database):
    database.execute(
        "CREATE TABLE t AS SELECT n / 8.0::float8 AS size, "
        "CASE WHEN n % 2 = 0 THEN DATE '2026-01-01' + n::int ELSE DATE '1999-12-31' END AS day, "
        "CASE WHEN n % 2 = 0 THEN n * 0.25 ELSE -1.5 END AS fee, n % 2 + (n > 200)::int AS d "
        "FROM generate_series(1, 300) s(n)"
    )
    options = {"cuts": {"size": [25], "fee": "none"}, "associations": True}
    found = analyse(database, 60, **options)

    assert found == analyse(database, **options)
    assert "day = '1999-12-31'" in {rule.premise for rule in found.rules}


@pytest.mark.parametrize(
    ("kind", "cells", "labels"),
    [
        ("float8", ["-0.0", "0.0", "-2.5", "NaN"], 3),
        ("interval", ["24 hours", "1 day", "2 days", "1 hour"], 3),
        ("numeric(30)", [f"{10**20 + last}" for last in (3, 1, 4, 2)], 4),
    ],
)
@pytest.mark.parametrize("missing", ["value", "wildcard"])
def test_values_are_spelled_and_ordered_whichever_row_comes_first(
    database, kind, cells, labels, missing
):
    found = []
    for capacity, order in [(None, "n"), (None, "-n"), (4, "n"), (4, "-n")]:
        database.execute("DROP TABLE IF EXISTS t")
        database.execute(
            f"CREATE TABLE t AS SELECT n AS id, n % 3 AS a, (ARRAY{cells})[1 + n % 4]::{kind} AS d "
            f"FROM generate_series(0, 11) s(n) ORDER BY {order}"
        )
        found.append(analyse(database, capacity, ["id"], missing=missing, rules="full", tree=True))

    assert found == found[:1] * 4
    assert len(found[0].classes) == labels


class TestOnSpark:
    pytestmark = spark.NEEDS_CLUSTER

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "options",
        [
            {"max_rows": 0, "reducts": "greedy"},
            {"associations": True, "distances": ["a", "b"]},
            {"missing": "value", "criterion": "jaccard"},
        ],
    )
    def test_executors_find_what_duckdb_does(self, spark_database, duckdb_database, options):
        table = written("a 00112*2011*, b 0101*101211, d 01011011001")
        table |= {"b": [WORDS.get(cell) for cell in table["b"]], "id": list(range(11))}
        options = {"missing": "wildcard", "key": ["id"], **options}
        spark_database.load("t", **table)
        duckdb_database.load("t", **table)
        found, expected = analyse(spark_database, 6, **options), analyse(duckdb_database, **options)

        assert found.gamma < 1
        assert [rule.label for rule in found.rules] == [rule.label for rule in expected.rules]
        assert replace(found, rules=()) == replace(expected, rules=())

    @pytest.mark.slow
    @pytest.mark.parametrize("missing", ["value", "wildcard"])
    def test_many_classes_leave_the_cluster_only_under_hybrid(self, spark_database, missing):
        spark_database.create(
            "t",
            "SELECT id, concat('a', id % 211) COLLATE UTF8_LCASE AS a, nullif(id % 13, 0) AS b, "
            "id % 11 / 2 AS c, CASE WHEN id % 97 = 0 THEN 2 ELSE id % 211 % 2 END AS d "
            "FROM range(40000)",
        )
        options = {"missing": missing, "key": ["id"], "rules": "short", "max_rules": 20}
        with patch.object(Layout, "of", wraps=Layout.of) as laid_out:
            expected = analyse(spark_database, **options)
            assert not laid_out.called
            found = analyse(spark_database, 10**6, **options)
            assert laid_out.called

        assert found == expected
        assert found.inconsistent_rows
        assert found.rules
