"""Rules and trees of tables whose classes do not fit into memory."""

from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.decisions.analysis import analyse_decision
from tablelaw.advice.settings import DecisionSettings
from tests.support import rough, spark
from tests.support.rough import decision_tables, written
from tests.support.tables import open_table

ROWS = range(150)
TOWNS = ["Ely", "Rye", "bath", "Öland"]
LOANS = {
    "amount": [None if row % 13 == 0 else row * 37 % 149 / 4 for row in ROWS],
    "town": [None if row % 17 == 0 else TOWNS[row % 4] for row in ROWS],
    "coast": [None if row % 17 == 0 else row % 2 == 1 for row in ROWS],
    "term": [row % 5 for row in ROWS],
    "d": [(row * 37 % 149 > 60) + (row % 4 == 1) + (row % 11 == 0) for row in ROWS],
}


def analyse(database, capacity=None, **options):
    """With `capacity`, the classes are worked on so many at a time."""
    options = {"decision": "d", "reducts": "greedy", "max_rows": 0, **options}
    with open_table(database, "t", "pushdown" if capacity else "hybrid") as table:
        found = analyse_decision(table, DecisionSettings.checked(options), capacity)
    assert found.reason is None
    return found


@pytest.mark.parametrize("missing", ["value", "wildcard"])
@settings(max_examples=5)
@given(table=decision_tables(max_conditions=3), style=st.sampled_from(["short", "full", "all"]))
def test_rules_drawn_in_parts_are_those_from_memory_and_fit_the_rows(
    database, missing, table, style
):
    database.load("t", **table)
    found = analyse(database, capacity=4, rules=style, missing=missing)
    histograms = rough.histograms(table, rough.conditions_of(table), missing == "wildcard")

    assert found == analyse(database, rules=style, missing=missing)
    assert found.rules_complete
    for rule in found.rules[:5]:
        met = Counter(
            str(d) for (d,) in database.execute(f"SELECT d FROM t WHERE {rule.premise_sql}")
        )
        assert (rule.support, rule.certainty) == (met[rule.value], met[rule.value] / met.total())
    [(right,)] = database.execute(f"SELECT count(*) FROM t WHERE d = {found.case_sql}")
    assert right >= sum(len(histogram) == 1 for histogram in histograms)


@pytest.mark.parametrize("options", [{}, {"missing": "wildcard", "cuts": {"amount": [10, 20]}}])
def test_a_tree_grown_in_parts_is_the_one_from_memory(database, options):
    database.load("t", **LOANS)
    options = {"tree": {"max_nodes": 40}, "max_rules": 9, **options}
    expected = analyse(database, **options)
    with patch("tablelaw.advice.decisions.search.splits._FEW_VALUES", 4):
        found = analyse(database, capacity=50, **options)

    assert found == expected
    assert (found.tree.pruned_columns, found.rules_complete) == (("coast",), False)
    assert {node.split_column for node in found.tree.nodes} >= {"amount", "town"}
    assert 30 < found.tree.held_out_rows < 60
    assert found.tree.accuracy > 0.6


class TestOnSpark:
    pytestmark = spark.NEEDS_CLUSTER

    def test_rules_and_a_tree_from_executors_are_those_from_memory(self, spark_database):
        spark_database.load("t", **written("a 0001112222, b 0120120122, d 0001101101"))
        options = {"criterion": "liang", "tree": {"max_nodes": 3, "holdout": 0}}
        found = analyse(spark_database, capacity=8, **options)

        assert found == analyse(spark_database, **options)
        assert {rule.kind for rule in found.rules} == {"certain", "possible"}
        assert [node.branch for node in found.tree.nodes] == [None, "a < 1", "a ≥ 1"]
