"""A reference is counted and its orphans are listed as SQL's foreign keys define them."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.errors import UsageError
from tablelaw.laws.reference.law import Reference
from tests.support.tables import open_table

part = st.sampled_from([None, 1, 2, 3])
pairs = st.lists(st.tuples(part, part), min_size=1, max_size=12)


@settings(max_examples=6)
@given(children=pairs, parents=pairs)
def test_orphans_are_those_of_brute_force(database, children, parents):
    ids = list(range(len(children)))
    database.load("child", n=ids, a=[a for a, _ in children], b=[b for _, b in children])
    database.load("parent", y=[b and str(b) for _, b in parents], x=[a for a, _ in parents])
    law = Reference(("a", "b"), "parent", ("x", "y"))
    compared = [n for n in ids if None not in children[n]]
    orphans = [n for n in compared if children[n] not in parents]
    sizes = Counter(children[n] for n in orphans)
    orphans.sort(key=lambda n: (-sizes[children[n]], children[n]))

    with open_table(database, "child", key="n") as table:
        [measured] = Reference.measure([law], table)
        evidence = law.evidence(table, 20)
        missing = law.missing_keys(table.snapshot, 20)
        sql = table.snapshot.sql(law.violations(table.snapshot))

    assert (measured.violating_rows, measured.compared_rows) == (len(orphans), len(compared))
    assert measured.measures == {"missing_keys": len(sizes)}
    assert [row.row_key["n"] for row in evidence] == orphans
    assert [(tuple(map(int, key.values())), rows) for key, rows in missing] == [
        (key, sizes[key]) for key in dict.fromkeys(children[n] for n in orphans)
    ]
    assert [row[0] for row in database.execute(sql)] == orphans


def test_a_filter_on_a_table_leaves_its_own_parents_whole(database):
    database.load("staff", id=[1, 2, 3, 4], boss=[None, 1, 1, 9])
    law = Reference(("boss",), "staff", ("id",))

    with open_table(database, "staff", where="id > 1", key="id") as table:
        [measured] = Reference.measure([law], table)
        [orphan] = law.evidence(table, 5)

    assert (measured.violating_rows, measured.compared_rows) == (1, 3)
    assert (orphan.row_key, orphan.observed) == ({"id": 4}, "9")


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"references": "staf"}, "no table 'staf'. Did you mean 'staff'"),
        ({"references": "st*"}, "is a pattern"),
        ({"referenced": "idd"}, "no column 'idd'"),
        ({"referenced": ["id", "boss"]}, "as many columns"),
    ],
)
def test_a_wrong_rule_is_refused(duckdb_database, wrong, complaint):
    duckdb_database.load("staff", id=[1], boss=[1])
    rule = {"columns": "boss", "references": "staff", "referenced": "id"} | wrong

    with open_table(duckdb_database, "staff") as table, pytest.raises(UsageError, match=complaint):
        Reference.from_definition(rule).validate(table.snapshot)
