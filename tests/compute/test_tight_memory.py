"""Long values and large classes, under a limit of memory that they would pass if held at once."""

import json
import pickle
import subprocess
import sys
import tracemalloc
from random import Random

import pytest

import tablelaw
from tablelaw.budget import Budget
from tablelaw.compute.pushdown.counts import PushdownCounts
from tablelaw.compute.pushdown.table import RemoteTable
from tablelaw.findings.identity import Subject
from tablelaw.laws.dependency.rows import first_violations
from tablelaw.sources.duckdb.connection import connect
from tests.support.pushdown import assert_counts_equal_the_oracle, findings, shop
from tests.support.sources import open_snapshot

# A child's ru_maxrss would start at its parent's.
PROFILE = """
import json, pickle, re, sys, tablelaw
found = tablelaw.profile(**json.loads(sys.argv[1]), limits={"memory": "600MB"})
[peak] = re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())
pickle.dump((found, int(peak) * 1024), sys.stdout.buffer)
"""


def tight():
    return Budget(memory_bytes=300 * 10**6)


@pytest.mark.parametrize(
    ("subject", "note", "first"),
    [
        (Subject("rule", ("shop",), "note"), "n % 9", 1),
        (Subject("key", ("note",)), "if(n < 9, n, 0)", 9),
    ],
)
def test_the_violations_of_one_large_class_need_no_sort(duckdb_database, subject, note, first):
    duckdb_database.execute(
        f"CREATE VIEW t AS SELECT n, n // 1000000 AS shop, repeat(({note})::text, 2000) AS note "
        "FROM range(150000) s(n)"
    )
    with open_snapshot(duckdb_database, budget=tight(), key="n") as snapshot:
        [violation] = first_violations(snapshot, subject, "equal", 1)

    assert (violation.row_key, violation.witness_key) == ({"n": first}, {"n": 0})


def test_what_a_sweep_has_no_room_for_is_grouped_by_the_database(database):
    table = {name: shop(300)[name] for name in ("invoice", "zip", "note")}
    with open_snapshot(database, database.load("t", **table)) as snapshot:
        counts = PushdownCounts(
            RemoteTable(snapshot, [*table], Budget(memory_bytes=1), 9999, sweep_weight=0), None
        )
        assert_counts_equal_the_oracle(counts, table, Random(0), ignore_nulls=False)


def test_duckdb_takes_fewer_threads_when_they_do_not_fit():
    with connect(tight()) as connection:
        connection.rows(
            "CREATE TABLE t AS SELECT n, repeat((n % 7)::text, 300) AS note "
            "FROM range(600000) s(n); SET threads = 8"
        )
        found = connection.rows(
            "SELECT max(place), min(length(note)) FROM (SELECT note, "
            "row_number() OVER (PARTITION BY n % 4 ORDER BY n DESC) AS place FROM t)"
        )

    assert found == [(150_000, 300)]


def test_violations_take_little_memory_though_their_values_are_long(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t AS SELECT n // 5 AS shop, repeat((n % 5 = 0)::text, 200) AS note "
        "FROM range(25000) s(n)"
    )
    with open_snapshot(duckdb_database) as snapshot:
        tracemalloc.start()
        found = first_violations(snapshot, Subject("rule", ("shop",), "note"), "equal", 5000)
        held_bytes, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()

    assert held_bytes < 800 * len(found) == 800 * 5000


@pytest.mark.slow
def test_a_skewed_table_of_many_faults_is_profiled_within_a_low_limit(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t AS SELECT if(n % 10 < 6, 0, n // 50) AS shop, md5(n::text) AS token, "
        "if(hash(n) % 40 = 0, n, shop // 10)::text AS owner FROM range(3000000) s(n)"
    )
    rules = [{"determinant": "shop", "dependent": "token"}, {"unique": "shop"}]
    job = {"source": duckdb_database.url, "rules": rules}
    # This also compiles the kernels, which would count against the limit.
    tablelaw.profile(
        **job, engine="pushdown", where="hash(token) % 9 = 0", limits={"memory": "9MB"}
    )
    expected = tablelaw.profile(**job, engine="hybrid")

    done = subprocess.run([sys.executable, "-c", PROFILE, json.dumps(job)], capture_output=True)

    found, peak_bytes = pickle.loads(done.stdout)
    assert (found.engine, found.status) == ("pushdown", "ok")
    assert (findings(found), found.rules) == (findings(expected), expected.rules)
    assert found.suspects
    assert peak_bytes < 600 * 10**6
