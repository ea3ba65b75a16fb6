from collections import Counter

import pytest
from hypothesis import given, settings

import tablelaw
from tablelaw.errors import UsageError
from tests.support import oracle
from tests.support.databases import quoted
from tests.support.rough import written


def advice(dependencies, **options):
    """Read `AB>C C>A` as dependencies between one-letter columns."""
    sides = (each.split(">") for each in dependencies.split())
    listed = [f"{','.join(left)} -> {','.join(right)}" for left, right in sides]
    return tablelaw.normalize(dependencies=listed, **options)


def short(dependencies):
    return " ".join(f"{''.join(each.determinant)}>{each.dependent}" for each in dependencies)


def keys(found):
    return ["".join(key.columns) for key in found.keys]


def test_implication():
    found = advice("AB>C C>A", implies=["B, C -> A, B, C", "A -> C"])

    assert [each.implied for each in found.questions] == [True, True, True, False]


@pytest.mark.parametrize(
    ("dependencies", "closure"), [("AB>C C>D A>E BC>EM", "ABCDEM"), ("AB>C AB>E E>D", "ABCDE")]
)
def test_closure(dependencies, closure):
    found = advice(dependencies, closures=[["A", "B"]])

    assert sorted(each.dependent for each in found.questions) == list(closure)
    assert keys(found) == ["AB"]


@pytest.mark.parametrize(
    ("dependencies", "cover"),
    [("AB>CD AB>B", "AB>C AB>D"), ("ABC>D BC>D", "BC>D"), ("A>B AB>C", "A>B A>C")],
)
def test_minimal_cover(dependencies, cover):
    assert short(advice(dependencies).cover) == cover


@pytest.mark.parametrize(
    ("dependencies", "expected"),
    [
        ("A>C AB>DC", (["AB"], "1NF", "A>C")),
        ("A>B B>C", (["A"], "2NF", "B>C")),
        ("A>B B>A AC>D", (["AC", "BC"], "3NF", "A>B B>A")),
        ("A>BC", (["A"], "BCNF", "")),
    ],
)
def test_keys_normal_form_and_what_breaks_the_next(dependencies, expected):
    found = advice(dependencies, columns=sorted(set(dependencies) - set("> ")))

    assert (keys(found), found.normal_form, short(found.violations)) == expected


def test_a_list_alone_gives_ddl_that_runs(database):
    database.execute(advice("A>B B>C").ddl)
    database.execute("""INSERT INTO "relation_B" VALUES ('b', 'c')""")

    with pytest.raises(Exception, match=r"(?i)foreign key"):
        database.execute("INSERT INTO relation_3nf VALUES ('a', 'unknown')")


@settings(max_examples=12)
@given(table=oracle.tables(max_columns=5, max_rows=10))
def test_the_parts_join_back_to_the_table(database, engine, table):
    table = {f'o\'d "{name}"': values for name, values in table.items()}
    database.load("t", **table)
    found = tablelaw.normalize(database.url, "t", engine=engine, max_lhs=0)
    database.execute(found.ddl)

    joined = [{}]
    for part in reversed(found.parts):
        rows = database.execute(f"SELECT * FROM {quoted(part.name)}")
        rows = [dict(zip(part.columns, row, strict=True)) for row in rows]
        joined = [a | b for a in joined for b in rows if all(a[n] == b[n] for n in a.keys() & b)]
        database.execute(f"DROP TABLE {quoted(part.name)}")

    assert found.lossless
    rows = Counter(zip(*table.values(), strict=True))
    assert Counter(tuple(row[name] for name in table) for row in joined) == rows


def test_what_approximate_dependencies_imply_is_measured_again(database, engine):
    database.load("t", **written("A 1122, B 1233, C 1212"))
    found = tablelaw.normalize(database.url, "t", engine=engine, max_error=0.25, implies=["A -> C"])
    [derived] = found.questions

    assert {short([each]): each.violating_rows for each in found.cover} == {
        "A>B": 1,
        "B>A": 0,
        "B>C": 1,
    }
    assert (derived.implied, derived.violating_rows) == (True, 2)
    assert [(key.columns, key.duplicate_rows) for key in found.keys] == [(("A",), 2), (("B",), 1)]
    assert (found.basis, found.lossless) == ("approximate", False)
    assert found.ddl.startswith("-- Some rows break")


def test_given_dependencies_are_measured_on_the_table(duckdb_database):
    duckdb_database.load("t", **written("A 123, B 112, C 123"))
    found = tablelaw.normalize(duckdb_database.url, dependencies=["A -> B", "B -> C"])

    assert (found.basis, found.normal_form, found.lossless) == ("given", "2NF", False)
    assert [each.violating_rows for each in found.cover] == [0, 1]


def test_advice_from_tolerance_dependencies(duckdb_database):
    duckdb_database.load("t", A=[100, 101, 200, 300], B=[10, 20, 50, 50])
    exact = tablelaw.normalize(duckdb_database.url)
    close = tablelaw.normalize(duckdb_database.url, tolerance=0.05)

    assert (keys(exact), keys(close), close.basis) == (["A"], ["AB"], "tolerance")


def test_a_declared_key_counts_even_if_it_is_wider_than_the_search(database):
    database.execute(
        "CREATE TABLE t (a int, b int, c int, PRIMARY KEY (a, b));"
        "INSERT INTO t VALUES (0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 1)"
    )

    assert keys(tablelaw.normalize(database.url, "t", max_lhs=1)) == ["ab"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give a source"),
        ({"dependencies": ["a b"]}, "write a dependency as"),
        ({"dependencies": ["zip -> city"], "closures": ["zipp"]}, "Did you mean 'zip'"),
        ({"dependencies": ["a -> b"], "max_error": 0.1}, "do not also list"),
    ],
)
def test_wrong_settings_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        tablelaw.normalize(**options)


def test_dependencies_that_chance_explains_are_no_ground_for_advice(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t AS SELECT x AS id, x % 20 AS zip, x % 20 // 4 AS city, "
        "md5(x::text)[:4] AS a, md5(x::text)[5:6] AS b FROM range(1000) s(x)"
    )
    useful = tablelaw.normalize(duckdb_database.url)
    everything = tablelaw.normalize(duckdb_database.url, keep="all")

    assert [part.columns for part in useful.parts] == [("zip", "city"), ("id", "zip", "a", "b")]
    assert {each.determinant for each in useful.cover} == {("id",), ("zip",)}
    assert any("a" in each.determinant for each in everything.cover)


def test_chosen_columns_keep_a_dependency_that_another_column_stood_in_for(database, engine):
    database.execute(
        "CREATE TABLE t AS SELECT x AS id, x % 20 AS zip, 'z' || x % 20 AS place, x % 4 AS city "
        "FROM generate_series(1, 200) s(x)"
    )
    found = tablelaw.normalize(database.url, "t", engine=engine, columns=["id", "place", "city"])

    assert [each.label for each in found.violations] == ["place → city"]


def test_an_optional_column_goes_with_what_determines_it(database, engine):
    database.execute(
        "CREATE TABLE t AS SELECT x AS id, x % 20 AS zip, x % 4 AS city, "
        "CASE WHEN x % 20 = 7 THEN 'island' END AS remark FROM generate_series(1, 200) s(x)"
    )
    found = tablelaw.normalize(database.url, "t", engine=engine)

    assert [part.columns for part in found.parts] == [("zip", "city", "remark"), ("id", "zip")]


def test_a_key_that_the_database_cannot_index_gets_no_constraint(database):
    numbers = ", ".join(f"1 AS n{place}" for place in range(32))
    database.execute(f"CREATE TABLE t AS SELECT {numbers}, INTERVAL '1 day' AS term, 1 AS fee")
    database.execute(tablelaw.normalize(database.url, "t", dependencies=["term -> fee"]).ddl)

    assert database.execute("SELECT fee FROM t_3nf NATURAL JOIN t_term") == [(1,)]
