from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.findings.identity import Subject
from tablelaw.laws.dependency.rows import count_violations, first_violations, violating_rows_query
from tests.support import oracle
from tests.support.tables import open_table

ZIP_CITY = Subject("dependency", ("zip",), "city")


def listed(database, name, subject, nulls="equal", **table_settings):
    """Run the listing as a user would, on a connection of their own."""
    with open_table(database, name, **table_settings) as table:
        sql = table.snapshot.sql(violating_rows_query(table.snapshot, subject, nulls))
    return database.execute(sql)


def without(table, ids):
    kept = [row for row in range(oracle.row_count(table)) if row not in ids]
    return {name: [values[row] for row in kept] for name, values in table.items()}


@settings(max_examples=20)
@given(oracle.tables(max_columns=3), st.booleans(), st.booleans())
def test_the_listed_rows_are_the_fewest_whose_removal_mends_the_table(
    database, table, is_key, ignore_nulls
):
    *determinant, dependent = table
    subject = (
        Subject("key", tuple(table)) if is_key else Subject("rule", (*determinant,), dependent)
    )
    question = (subject.columns, subject.dependent or oracle.ROW, ignore_nulls)
    nulls = "ignore" if ignore_nulls else "equal"
    name = database.load("t", id=list(range(oracle.row_count(table))), **table)

    ids = sorted(row[0] for row in listed(database, name, subject, nulls, key="id"))
    with open_table(database, name, key="id") as opened:
        counted = count_violations(opened.snapshot, subject, nulls)
        found = first_violations(opened.snapshot, subject, nulls, 100)

    assert counted == (len(ids), oracle.class_sums(table, *question)["rows"])
    assert len(ids) == oracle.violating_rows(table, *question)
    assert oracle.violating_rows(without(table, ids), *question) == 0
    assert [violation.row_key["id"] for violation in found] == ids
    for violation in found:
        row, witness = violation.row_key["id"], violation.witness_key["id"]
        assert witness not in ids
        assert all(table[c][row] == table[c][witness] for c in subject.columns)
        if not is_key:
            value = table[dependent][witness]
            assert violation.expected == (None if value is None else str(value))


def test_a_tie_goes_to_the_smallest_value_and_never_to_null(database):
    name = database.load("t", id=[1, 2, 3], zip=[7, 7, 7], city=[None, "Rye", "Ely"])

    with open_table(database, name, key="id") as table:
        found = first_violations(table.snapshot, ZIP_CITY, "equal", 10)

    assert [(o.row_key, o.values["city"], o.expected, o.witness_key) for o in found] == [
        ({"id": 1}, None, "Ely", {"id": 3}),
        ({"id": 2}, "Rye", "Ely", {"id": 3}),
    ]


@pytest.mark.parametrize(("subject", "count"), [(ZIP_CITY, 1), (Subject("key", ("zip",)), 2)])
def test_a_view_with_no_key_still_lists_and_shows_its_rows(database, subject, count):
    database.load("t", zip=[1, 1, 1, 2], city=["Ely", "Ely", "Rye", "Ayr"])
    database.execute("CREATE VIEW v AS SELECT * FROM t")

    with open_table(database, "v") as table:
        found = first_violations(table.snapshot, subject, "equal", 10)

    assert [(o.row_key, o.values["zip"]) for o in found] == [({}, "1")] * count
    assert [row[0] for row in listed(database, "v", subject)] == [1] * count


def test_the_listing_obeys_the_filter_and_sees_computed_columns(database):
    name = database.load("t", id=[1, 2, 3, 4], zip=[1] * 4, town=["ely", "ELY", "Rye", "Ayr"])
    view = {"key": "id", "where": "id < 4", "computed": {"city": "upper(town)"}}

    assert listed(database, name, ZIP_CITY, **view) == [(3, 1, "Rye", "RYE", "ELY")]


def test_columns_may_have_the_names_that_the_queries_use(database):
    columns = {"size": [1, 1, 1], "v0": [2, 2, 2], "expected": [5, 6, 5], 'a"%b': [0, 0, 0]}
    name = database.load("classes", **columns)
    subject = Subject("rule", ("size", "v0", 'a"%b'), "expected")

    with open_table(database, name) as table:
        [violation] = first_violations(table.snapshot, subject, "equal", 10)

    assert (violation.values["expected"], violation.expected) == ("6", "5")
    assert len(listed(database, name, subject)) == 1


@pytest.mark.parametrize("key", [["flag", "code"], ["code", "flag"]])
def test_a_witness_is_found_for_key_types_that_have_no_minimum(database, key):
    codes = [f"00000000-0000-0000-0000-00000000000{n}" for n in range(3)]
    database.execute(
        "CREATE TABLE t (code uuid, flag boolean, zip int, city text); INSERT INTO t VALUES "
        f"('{codes[0]}', true, 1, 'Rye'), ('{codes[1]}', true, 1, 'Ely'), "
        f"('{codes[2]}', true, 1, 'Ely')"
    )

    with open_table(database, "t", key=key) as table:
        [violation] = first_violations(table.snapshot, ZIP_CITY, "equal", 10)

    assert violation.row_key == {"code": codes[0], "flag": True}
    assert violation.witness_key == {"code": codes[1], "flag": True}


@pytest.mark.parametrize(
    ("data_type", "values", "classes"),
    [
        ("float8", ["'0.0'", "'-0.0'", "'NaN'", "'NaN'"], 2),
        ("interval", ["'1 month'", "'30 days'", "NULL", "NULL"], 2),
        ("int[]", ["NULL", "ARRAY[]::int[]", "ARRAY[NULL]::int[]", "ARRAY[1]", "ARRAY[1]"], 4),
    ],
)
def test_rows_are_matched_by_the_equality_of_group_by(database, data_type, values, classes):
    rows = ", ".join(f"({n}, {value}, 0)" for n, value in enumerate(values))
    database.execute(f"CREATE TABLE t (n int, x {data_type}, z int); INSERT INTO t VALUES {rows}")

    assert len(listed(database, "t", Subject("key", ("x",)))) == len(values) - classes
    assert len(listed(database, "t", Subject("rule", ("x",), "n"))) == len(values) - classes
    assert len(listed(database, "t", Subject("rule", ("z",), "x"))) == len(values) - 2


def test_the_limit_keeps_the_first_rows_by_name(database):
    ids = list(range(40, 0, -1))
    name = database.load("t", id=ids, zip=[n % 2 for n in ids])

    with open_table(database, name, key="id") as table:
        found = first_violations(table.snapshot, Subject("key", ("zip",)), "equal", 12)

    assert [violation.row_key["id"] for violation in found] == list(range(3, 15))
    assert Counter(violation.witness_key["id"] for violation in found) == {1: 6, 2: 6}


@pytest.mark.parametrize("nulls", ["equal", "ignore"])
def test_case_blind_text_is_one_value(database, nulls):
    if database.kind == "postgres":
        database.execute("CREATE SCHEMA elsewhere; CREATE EXTENSION citext SCHEMA elsewhere")
    text = "elsewhere.citext" if database.kind == "postgres" else "text COLLATE nocase"
    database.execute(
        f"CREATE TABLE t (id int PRIMARY KEY, zip {text}, city {text}); INSERT INTO t VALUES "
        "(1, 'n1', 'Ely'), (2, 'N1', 'ELY'), (3, 'n1', 'ely'), (4, 'N1', 'Rye'), (5, 'n1', 'Ayr')"
    )

    assert sorted(row[0] for row in listed(database, "t", ZIP_CITY, nulls)) == [4, 5]
