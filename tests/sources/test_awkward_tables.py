"""Tables that break profilers, from source to findings, on both engines."""

import random

import pytest

import tablelaw


@pytest.fixture
def profile(engine):
    def run(database, statements, **options):
        database.execute(statements)
        return tablelaw.profile(database.url, **{"engine": engine, "max_error": 0, **options})

    return run


def dependencies(result):
    return {(*d.determinant, d.dependent): d.violating_rows for d in result.dependencies}


def keys(result):
    return {key.columns: key.nullable for key in result.keys}


def distinct_counts(result):
    return {column.name: column.distinct_count for column in result.columns}


def test_columns_without_equality_are_skipped_and_the_rest_is_profiled(postgres_database, profile):
    result = profile(
        postgres_database,
        r"""CREATE TABLE t (k int, v int, j json, x xml, p point, b box, js json[]);
        INSERT INTO t VALUES (1, 5, '{"a":1}', '<a/>'), (1, 5, '{"a": 1}', '<a/>'),
                             (2, 6, '["\u0000"]', '<b/>')""",
        keep="all",
    )

    assert dependencies(result) == {("k", "v"): 0, ("v", "k"): 0}
    assert [c.name for c in result.columns if c.skipped_reason] == ["j", "x", "p", "b", "js"]


def test_equal_values_spelled_apart_are_one_class(database, profile):
    caseless = "citext" if database.kind == "postgres" else "text COLLATE nocase"
    if database.kind == "postgres":
        database.execute("CREATE EXTENSION citext")

    result = profile(
        database,
        f"""CREATE TABLE t (n numeric, z float8, c {caseless}, i interval);
        INSERT INTO t VALUES (1.0, '0', 'a', '1 month'), (1.00, '-0', 'A', '30 days'),
                             (2, 2, 'b', '1 day')""",
        keep="all",
    )

    assert distinct_counts(result) == dict.fromkeys("nzci", 2)
    assert len(dependencies(result)) == 12


def test_an_enum_is_compared_but_takes_no_tolerance(database, profile):
    result = profile(
        database,
        """CREATE TYPE lvl AS ENUM ('low', 'high'); CREATE TABLE t (l lvl, n int);
        INSERT INTO t VALUES ('low', 1), ('low', 1), ('high', 2), (NULL, 3)""",
        keep="all",
    )
    audit = {"name": "a", "determinant": "l", "tolerances": {"l": {"absolute": 1}}}

    assert dependencies(result) == {("l", "n"): 0, ("n", "l"): 0}
    [refused] = profile(database, "SELECT 1", audits=[audit]).audits
    assert "cannot take that tolerance" in refused.reason


def test_values_that_are_not_finite_have_classes_but_no_distance(database, profile):
    exact = "numeric(8, 2)" if database.kind == "postgres" else "float8"
    result = profile(
        database,
        f"""CREATE TABLE t (id int, x {exact}, y float8);
        INSERT INTO t VALUES (1, 'NaN', '1'), (2, '0', '50'), (3, '0', 'NaN'),
                             (4, '0', 'Infinity'), (5, '0', '52'), (6, NULL, '7')""",
        audits=[{"name": "a", "determinant": "x", "dependent": "y", "tolerance": "0.1"}],
    )

    [audit] = result.audits
    assert (result.columns[1].distinct_count, result.columns[1].null_count) == (2, 1)
    assert (audit.close_pairs, audit.violating_pairs, audit.rows_not_compared) == (1, 0, 4)


def test_dates_at_the_edges_are_a_key_and_shown_as_text(database, profile):
    ides = "0044-03-15 BC" if database.kind == "postgres" else "0044-03-15 (BC)"
    result = profile(
        database,
        f"""CREATE TABLE t (id int, d date, zero int);
        INSERT INTO t VALUES (1, 'infinity', 0), (2, '9999-12-31', 0), (3, '{ides}', 0)""",
        key="d",
        rules=[{"determinant": "zero", "dependent": "d"}],
    )

    violations = result.rules[0].violations
    shown = {text for v in violations for text in (v.row_key["d"], v.witness_key["d"])}
    assert ("d",) in keys(result)
    assert shown == {"infinity", "9999-12-31", ides}


def test_names_that_need_quotes(database, profile):
    # DuckDB does not tell Id from id.
    other = "id" if database.kind == "postgres" else "select"
    result = profile(
        database,
        f"""CREATE TABLE "Order" ("user" text, "Id" int, "{other}" int, "a""b" int);
        INSERT INTO "Order" VALUES ('ann', 1, 7, 1), ('bob', 2, 7, 1)""",
        table="Order",
    )

    assert set(keys(result)) == {("user",), ("Id",)}
    assert dependencies(result) == {(other,): 0, ('a"b',): 0}


def test_partitions_count_once(postgres_database, profile):
    result = profile(
        postgres_database,
        """CREATE TABLE t (id int, yr int) PARTITION BY LIST (yr);
        CREATE TABLE t_2024 PARTITION OF t FOR VALUES IN (2024);
        CREATE TABLE t_2025 PARTITION OF t FOR VALUES IN (2025);
        INSERT INTO t VALUES (1, 2024), (2, 2024), (1, 2025)""",
        keep="all",
    )

    assert (result.row_count, set(keys(result))) == (3, {("id", "yr")})


@pytest.mark.parametrize(("where", "status"), [("a > 9", "empty"), ("a = 1", "ok")])
def test_no_row_or_one_row_gives_no_vacuous_findings(database, profile, where, status):
    result = profile(
        database, "CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 1), (2, 1)", where=where
    )

    assert (result.status, keys(result), dependencies(result)) == (status, {}, {})


def test_a_wide_table_of_keys_gives_just_the_keys(database, profile):
    columns = ", ".join(f"n AS c{position}" for position in range(900))

    result = profile(
        database, f"CREATE TABLE t AS SELECT {columns} FROM generate_series(1, 3) s(n)"
    )

    assert (len(result.keys), len(result.dependencies)) == (900, 0)


def test_null_is_a_value_unless_it_is_ignored(database, profile):
    rule = {"determinant": "a", "dependent": "y"}
    table = """CREATE TABLE t (a int, b int, y text, z text);
        INSERT INTO t VALUES (1, NULL, 'p', ''), (1, NULL, NULL, NULL), (2, 5, 'q', 'NULL')"""

    equal = profile(database, table, keep="all", rules=[rule])
    ignored = profile(database, "SELECT 1", rules=[rule | {"nulls": "ignore"}])

    assert (equal.rules[0].violating_rows, ignored.rules[0].violating_rows) == (1, 0)
    assert keys(equal) == {("y",): True, ("z",): True}


def test_a_search_that_explodes_ends_partial_with_verified_findings(database, profile):
    draw = random.Random(1)
    columns = {f"c{n}": [draw.randrange(3) for _ in range(200)] for n in range(40)}
    columns["copy"] = columns["c0"]
    database.load("t", **columns)
    profile(database, "SELECT 1", keep="all", max_lhs=1, max_error=0.05)

    result = profile(
        database, "SELECT 1", keep="all", max_lhs=0, max_error=0.05, limits={"time_per_table": "2s"}
    )

    assert (result.status, dependencies(result)[("c0", "copy")]) == ("partial", 0)
    assert result.complete_level >= 1
