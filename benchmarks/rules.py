"""Thirty rules on TPC-H lineitem in Postgres: a whole run, beside one query for each rule.

$TABLELAW_BENCH_SCALE sets another scale than 1.
"""

import os
import tempfile
from pathlib import Path

import psycopg
from sqlalchemy import func, select

from benchmarks.from_postgres import load_lineitem
from benchmarks.measure import print_table, warm_seconds
from tablelaw.config.loading import load_config
from tablelaw.laws.scanning import RowLaw
from tablelaw.laws.settings import RuleSettings
from tablelaw.runner.run import run_job
from tests.support import postgres
from tests.support.cli import stored, write_config
from tests.support.tables import open_table

RULES = [
    *(
        {"not_null": [f"l_{name}"]}
        for name in (
            "orderkey",
            "partkey",
            "suppkey",
            "linenumber",
            "quantity",
            "extendedprice",
            "discount",
            "shipdate",
            "returnflag",
            "shipmode",
        )
    ),
    {"column": "l_returnflag", "values": ["A", "N", "R"]},
    {"column": "l_linestatus", "values": ["F", "O"]},
    {"column": "l_shipmode", "values": ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]},
    {
        "column": "l_shipinstruct",
        "values": ["COLLECT COD", "DELIVER IN PERSON", "NONE", "TAKE BACK RETURN"],
    },
    {"column": "l_orderkey", "min": 1},
    {"column": "l_linenumber", "min": 1, "max": 7},
    {"column": "l_quantity", "min": 1, "max": 50},
    {"column": "l_extendedprice", "min": 0},
    {"column": "l_discount", "min": 0, "max": "0.1"},
    {"column": "l_tax", "min": 0, "max": "0.08"},
    {"column": "l_shipdate", "min": "1992-01-01", "max": "1998-12-31"},
    {"column": "l_commitdate", "min": "1992-01-01"},
    {"column": "l_shipmode", "pattern": "[A-Z ]+"},
    {"check": "length(l_comment) <= 44"},
    {"check": "l_receiptdate > l_shipdate"},
    {"check": "l_receiptdate <= l_shipdate + 30"},
    {"check": "l_extendedprice >= l_quantity"},
    {"check": "l_linestatus = 'F' OR l_returnflag = 'N'"},
    {"check": "l_comment <> ''"},
    {"row_count": {"min": 1000}},
]


def single_queries(url: str) -> list[str]:
    """Each counts the rows that break one rule, as a dbt test does."""
    queries = []
    with open_table(url, "lineitem") as table:
        for rule in RULES:
            law, query = RuleSettings.checked(rule).rule.law, select(func.count())
            if isinstance(law, RowLaw):
                query = query.where(~law.holds(table.snapshot))
            queries.append(table.snapshot.sql(query.select_from(table.snapshot.relation)))
    return queries


def main() -> None:
    if postgres.find_binaries() is None:
        print("not run: install Postgres")
        return
    scale = float(os.environ.get("TABLELAW_BENCH_SCALE", "1"))
    with postgres.local_cluster() as cluster, tempfile.TemporaryDirectory() as folder:
        load_lineitem(cluster.url, scale)
        queries = single_queries(cluster.url)
        with psycopg.connect(cluster.url, autocommit=True) as connection:
            apart, _ = warm_seconds(lambda: [connection.execute(sql) for sql in queries], runs=1)
        tables = [{"name": "lineitem", "rules": RULES}]
        config = load_config(write_config(Path(folder), cluster.url, tables, discovery=False))
        together, _ = warm_seconds(lambda: run_job(config, "nightly"))
        assert stored(folder, "SELECT passed FROM current_rules") == [(1,)] * len(RULES)
    print_table(
        [f"{len(RULES)} rules at scale {scale:g}", "measured"],
        [
            ["one query for each rule", f"{apart:.2f} s"],
            ["a run, with its result stored", f"{together:.2f} s, {apart / together:.1f}× as fast"],
        ],
    )
