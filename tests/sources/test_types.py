"""The canonical form of every type has the classes of the database's own GROUP BY."""

from collections import defaultdict

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import func, select

from tablelaw.sources.functions.hashes import value_hash
from tests.support.databases import literal, quoted
from tests.support.sources import open_snapshot

FLOATS = ["0", "-0", "NaN", "-NaN", "Infinity", "-Infinity", "0.1", "1e-37", "3.4e38"]
MOMENTS = ["infinity", "-infinity", "9999-12-31 23:59:59.999999", "2026-01-01 01:00:00+01"]
MOMENTS += ["2026-01-01 00:00:00+00", "2026-01-01 00:00:00.000001+00"]
COMMON = {
    "boolean": ["true", "false"],
    "smallint": ["-32768", "32767", "0"],
    "bigint": ["-9223372036854775808", "9223372036854775807", "9223372036854775806"],
    "float4": FLOATS,
    "float8": [*FLOATS, "0.10000000000000002", "5e-324", "1.7976931348623157e308"],
    "decimal(38, 2)": ["1", "1.0", "-0.00", "0", "9" * 36 + ".98", "9" * 36 + ".99"],
    "text": ["", " ", "a", "a ", "A", "NULL", "é", "e\u0301"],
    "char(3)": ["a", "a  ", ""],
    "date": ["infinity", "-infinity", "9999-12-31", "0001-01-01", "2026-01-01"],
    "timestamp": MOMENTS,
    "timestamptz": MOMENTS,
    "time": ["00:00:00", "24:00:00", "00:00:00.000001"],
    "timetz": ["12:00:00+00", "13:00:00+01", "12:00:00+01"],
    "interval": ["1 month", "30 days", "720 hours", "1 day", "24 hours", "-1 day"],
    "uuid": ["00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"],
    "level": ["low", "high", ""],
}
POSTGRES = {
    "numeric": ["1", "1.0", "1.00", "10", "NaN", "1e-400", "1e400", "0", "0.0"],
    "amount": ["1.0", "1.00", "2"],
    "bpchar": ["a", "a  ", " a"],
    "varchar(5)": ["a", "a "],
    "name": ["a", "A"],
    '"char"': ["a", ""],
    "citext": ["a", "A", "b"],
    "text COLLATE caseless": ["a", "A", "b"],
    "money": ["1", "1.00", "-92233720368547758.08"],
    "bytea": ["", "\\x00", "\\x0000"],
    "oid": ["0", "4294967295"],
    "inet": ["10.0.0.1", "10.0.0.1/32", "10.0.0.1/8", "::1"],
    "cidr": ["10.0.0.0/8", "10.0.0.0/16"],
    "macaddr": ["08:00:2b:01:02:03", "08002b010203", "08002b010204"],
    "macaddr8": ["08:00:2b:01:02:03:04:05", "08:00:2b:01:02:03"],
    "varbit": ["", "0", "00"],
    "bit(2)": ["00", "01"],
    "jsonb": ['{"a": 1.0}', '{"a":1}', "null", "[]"],
    "tsvector": ["a b", "b a", "c"],
    "tsquery": ["a & b", "a | b"],
    "pg_lsn": ["0/0", "FFFFFFFF/FFFFFFFF"],
    "tid": ["(0,1)", "(1,0)"],
    "regclass": ["pg_class", "pg_type"],
    "int[]": ["{}", "{NULL}", "{1,2}", "{{1},{2}}", "{{1,2}}", "[0:1]={1,2}"],
    "numeric[]": ["{1.0}", "{1.00}", "{2}"],
    "int4range": ["[1,3)", "[1,2]", "empty", "(,)"],
    "numrange": ["[1.0,2)", "[1.00,2)", "[1,2]"],
    "pair": ["(,)", "(1.0,)", "(1.00,)", "(1,a)"],
}
UNGROUPABLE = ["json", "xml", "point", "box", "circle", "line", "lseg", "path", "polygon"]
UNGROUPABLE += ["json[]", "jsonpath", "xid", "txid_snapshot"]
DUCKDB = {
    "text COLLATE nocase": ["a", "A", "b"],
    "text COLLATE noaccent": ["e", "é", "E"],
    "json": ['{"a":1}', '{"a": 1}'],
    "hugeint": [str(2**127 - 1), str(2**127 - 2), str(-(2**127))],
    "timestamp_ns": ["2026-01-01 00:00:00.000000001", "2026-01-01 00:00:00.000000002"],
    "double[]": ["[0.0]", "[-0.0]", "[NULL]", "[]", "[nan]"],
    "struct(a interval)": ["{a: 1 month}", "{a: 30 days}", "{a: NULL}"],
    "map(int, int)": ["{1=2, 3=4}", "{3=4, 1=2}", "{}"],
}
SET_UP = {
    "duckdb": "CREATE TYPE level AS ENUM ('low', 'high', '')",
    "postgres": """
        CREATE TYPE level AS ENUM ('low', 'high', '');
        CREATE EXTENSION citext;
        CREATE DOMAIN positive AS numeric CHECK (VALUE > 0);
        CREATE DOMAIN amount AS positive;
        CREATE TYPE pair AS (a numeric, b text);
        CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = off)
    """,
}


def cell_bytes(array):
    """What the hybrid engine compares: a value's bytes, whatever they stand for."""
    if pa.types.is_primitive(array.type) and not pa.types.is_boolean(array.type):
        array = array.view(pa.binary(array.type.bit_width // 8))
    return array.to_pylist()


def assert_classes_are_the_databases(snapshot):
    row = snapshot.relation.c.n
    for column in snapshot.info.columns:
        assert column.skipped_reason is None, column
        value = snapshot.relation.c[column.name]
        grouped = select(func.array_agg(row), func.count(value) == 0).group_by(value)
        expected = {frozenset(rows): null for rows, null in snapshot.rows(grouped)}
        canonical = snapshot.canonical(column.name)
        classes, hashes = defaultdict(set), set()
        for batch in snapshot.batches(select(row, canonical, value_hash(snapshot, canonical))):
            cells = cell_bytes(batch[1])
            hashes.update(zip(cells, batch[2].to_pylist(), strict=True))
            for number, cell in zip(batch[0].to_pylist(), cells, strict=True):
                classes[cell].add(number)
        assert len(hashes) == len(classes), column
        assert all(number is not None for _, number in hashes), column
        assert {frozenset(rows): cell is None for cell, rows in classes.items()} == expected, column


def fill(database, values_by_type):
    height = max(map(len, values_by_type.values())) + 1
    padded = [values + [None] * (height - len(values)) for values in values_by_type.values()]
    layout = ", ".join(f"{quoted(name)} {name}" for name in values_by_type)
    rows = ", ".join(
        f"({', '.join(map(literal, row))})" for row in zip(range(height), *padded, strict=True)
    )
    database.execute(
        f"DROP TABLE IF EXISTS t; CREATE TABLE t (n int, {layout}); INSERT INTO t VALUES {rows}"
    )


def test_every_type_at_its_extremes(database):
    database.execute(SET_UP[database.kind])
    own = POSTGRES if database.kind == "postgres" else DUCKDB
    fill(database, {name: values * 2 for name, values in (COMMON | own).items()})

    with open_snapshot(database) as snapshot:
        assert_classes_are_the_databases(snapshot)


def test_all_of_duckdbs_own_samples(duckdb_database):
    duckdb_database.execute("""
        CREATE TABLE t AS SELECT (row_number() OVER ())::int AS n, * EXCLUDE (copy)
        FROM (SELECT COLUMNS(lambda name: name !~ 'empty_struct|tuple') FROM test_all_types()),
             range(2) copies(copy)
    """)

    with open_snapshot(duckdb_database) as snapshot:
        assert len(snapshot.info.columns) > 50
        assert_classes_are_the_databases(snapshot)


def near_misses(values):
    return st.lists(values, min_size=1, max_size=4).map(lambda drawn: [str(v) for v in drawn * 2])


@settings(max_examples=8)
@given(
    values=st.fixed_dictionaries(
        {
            "float8": near_misses(st.floats()),
            "float4": near_misses(st.floats(width=32, allow_subnormal=False)),
            "numeric": near_misses(st.decimals(-99, 99, places=1) | st.integers(-99, 99)),
            "text": near_misses(st.text(st.characters(codec="utf-8", min_codepoint=1))),
            "timestamp": near_misses(st.datetimes()),
            "interval": near_misses(
                st.builds("{} months {} days".format, st.integers(0, 1), st.sampled_from([0, 30]))
            ),
        }
    )
)
def test_generated_values(database, values):
    fill(database, values)

    with open_snapshot(database) as snapshot:
        assert_classes_are_the_databases(snapshot)


def test_computed_columns_and_views_keep_a_collation(database):
    database.execute(SET_UP[database.kind])
    collation = "caseless" if database.kind == "postgres" else "nocase"
    fill(database, {"text": ["a", "A", "b"]})
    database.execute(f'CREATE VIEW v AS SELECT n, "text", "text" COLLATE {collation} AS c FROM t')
    computed = {"inherited": "c || '!'", "own": f'"text" COLLATE {collation}', "sum": "n * 0.0"}

    with open_snapshot(database, "v", computed=computed) as snapshot:
        assert_classes_are_the_databases(snapshot)


def test_types_without_an_order_are_skipped_with_a_reason(postgres_database):
    fill(postgres_database, {name: [] for name in UNGROUPABLE})

    with open_snapshot(postgres_database) as snapshot:
        reasons = [column.skipped_reason for column in snapshot.info.columns]

    assert reasons == [None] + [
        f"values of type {name} cannot be grouped and ordered" for name in UNGROUPABLE
    ]


@pytest.mark.parametrize(("test", "expected"), [("is_", [4]), ("is_not", [0, 1, 2, 3])])
def test_a_composite_of_nulls_is_not_null(postgres_database, test, expected):
    postgres_database.execute(SET_UP["postgres"])
    fill(postgres_database, {"pair": POSTGRES["pair"]})

    with open_snapshot(postgres_database) as snapshot:
        rows = select(snapshot.relation).subquery()
        found = snapshot.rows(select(rows.c.n).where(getattr(rows.c.pair, test)(None)))

    assert sorted(n for (n,) in found) == expected
