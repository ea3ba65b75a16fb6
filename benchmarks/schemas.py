"""Whole databases with their true foreign keys, made on first use in benchmarks/.cache."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.tables import cached, nycflights_csv, public, tpch

Link = tuple[str, str, frozenset[tuple[str, str]]]
"""A child table, its parent, and their columns in pairs."""

TPCH_TABLES = "region nation supplier customer part partsupp orders lineitem"
# From the specification, clause 1.4.2.
_TPCH_KEYS = """
    nation n_regionkey region r_regionkey; supplier s_nationkey nation n_nationkey;
    customer c_nationkey nation n_nationkey; partsupp ps_partkey part p_partkey;
    partsupp ps_suppkey supplier s_suppkey; orders o_custkey customer c_custkey;
    lineitem l_orderkey orders o_orderkey; lineitem l_partkey part p_partkey;
    lineitem l_suppkey supplier s_suppkey;
    lineitem l_partkey,l_suppkey partsupp ps_partkey,ps_suppkey
"""
# Model-labelled, from the package's documentation.
_FLIGHTS_KEYS = """
    flights carrier airlines carrier; flights tailnum planes tailnum; flights origin airports faa;
    flights dest airports faa; weather origin airports faa;
    flights origin,time_hour weather origin,time_hour
"""
# The catalog writes 0 where a row refers to nothing.
_CATALOG_COLUMNS = """
    SELECT relname, string_agg(format(
        CASE WHEN atttypid IN ('oid'::regtype, 'regproc'::regtype)
             THEN 'nullif(%1$I::oid, 0) AS %1$I' ELSE '%I' END, attname), ', ' ORDER BY attnum)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r' AND attnum > 0
    GROUP BY relname
"""
_CATALOG_KEYS = """
    SELECT fktable::text, fkcols, pktable::text, pkcols
    FROM pg_get_catalog_foreign_keys() WHERE NOT is_array
"""


@dataclass(frozen=True, slots=True)
class Schema:
    name: str
    queries: Mapping[str, str]
    """The query that reads each table."""
    keys: frozenset[Link]

    def database(self) -> Path:
        """A DuckDB file of its tables, with no constraints."""
        import duckdb

        def make(path: Path) -> None:
            with duckdb.connect(path) as connection:
                for table, query in self.queries.items():
                    connection.execute(f'CREATE TABLE "{table}" AS {query}')

        return cached(f"schema-{self.name}.duckdb", make)

    def anonymous(self) -> "Schema":
        """The same, with each table's columns named c1, c2 and so on."""
        import duckdb

        names, queries = {}, {}
        for table, query in self.queries.items():
            names[table] = {c: f"c{at}" for at, c in enumerate(duckdb.sql(query).columns, 1)}
            queries[table] = f"FROM ({query}) AS renamed({', '.join(names[table].values())})"
        keys = (
            (child, parent, frozenset((names[child][a], names[parent][b]) for a, b in pairs))
            for child, parent, pairs in self.keys
        )
        return Schema(f"{self.name}-anonymous", queries, frozenset(keys))


def link(child: str, columns: Iterable[str], parent: str, referenced: Iterable[str]) -> Link:
    return child, parent, frozenset(zip(columns, referenced, strict=True))


def public_schema(name: str) -> Schema | None:
    if (folder := public(f"schemas/{name}")) is None:
        return None
    listed = json.loads((folder / "foreign_keys.json").read_text())
    keys = (link(k["table"], k["columns"], k["references"], k["ref_columns"]) for k in listed)
    queries = {path.stem: f"FROM '{path}'" for path in sorted(folder.glob("*.parquet"))}
    return Schema(name, queries, frozenset(keys))


def tpch_schema(scale: float) -> Schema:
    queries = {table: f"FROM '{tpch(table, scale)}'" for table in TPCH_TABLES.split()}
    return Schema(f"tpch-{scale:g}", queries, _links(_TPCH_KEYS))


def flights_schema() -> Schema:
    read = "FROM read_csv('{}', nullstr = 'NA', sample_size = -1)"
    tables = ("airlines", "airports", "flights", "planes", "weather")
    queries = {table: read.format(nycflights_csv(table)) for table in tables}
    return Schema("nycflights13", queries, _links(_FLIGHTS_KEYS))


def catalog_schema() -> Schema:
    """The system catalog of a new Postgres cluster, with the keys that Postgres lists for it."""
    folder = cached("postgres-catalog", _copy_catalog)
    read = "FROM read_csv('{}', header = true, sample_size = -1)"
    queries = {path.stem: read.format(path) for path in sorted(folder.glob("*.csv"))}
    keys = json.loads((folder / "keys.json").read_text())
    return Schema("postgres-catalog", queries, frozenset(link(*key) for key in keys))


def _copy_catalog(folder: Path) -> None:
    import psycopg

    from tests.support.postgres import local_cluster

    folder.mkdir()
    with local_cluster() as cluster, psycopg.connect(cluster.url) as connection:
        rows = {}
        for table, columns in connection.execute(_CATALOG_COLUMNS).fetchall():
            rows[table] = f"(SELECT {columns} FROM {table})"
            with connection.cursor().copy(f"COPY {rows[table]} TO STDOUT CSV HEADER") as copy:
                (folder / f"{table}.csv").write_bytes(b"".join(map(bytes, copy)))
        filled = "SELECT FROM {} AS t WHERE ({}) IS NOT NULL LIMIT 1"
        keys = [
            key
            for key in connection.execute(_CATALOG_KEYS).fetchall()
            if connection.execute(filled.format(rows[key[0]], ", ".join(key[1]))).rowcount
        ]
    (folder / "keys.json").write_text(json.dumps(keys))


def _links(listed: str) -> frozenset[Link]:
    rows = (each.split() for each in listed.split(";"))
    return frozenset(
        link(child, a.split(","), parent, b.split(",")) for child, a, parent, b in rows
    )
