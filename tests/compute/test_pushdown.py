"""The pushdown engine, with shards so small that every way of counting runs."""

from decimal import Decimal
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tablelaw
from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.choice import choose_engine
from tablelaw.compute.pushdown import counts as pushdown
from tablelaw.compute.pushdown import shards
from tablelaw.compute.pushdown.candidates import Candidates, from_matrix
from tablelaw.compute.pushdown.table import RemoteTable
from tablelaw.compute.table import OpenTable
from tablelaw.laws.dependency.search.complete import discover_all
from tablelaw.laws.dependency.search.useful.selection import discover_useful
from tablelaw.sources.limits import MAX_COLUMNS
from tests.support import oracle
from tests.support.counts import counts_of
from tests.support.pushdown import assert_counts_equal_the_oracle, counts_in_shards, findings, shop
from tests.support.sources import open_snapshot
from tests.support.watched import Watched


@pytest.mark.parametrize("weight", [0, 1], ids=["sweeps are free", "sweeps have their cost"])
@settings(max_examples=8)
@given(table=oracle.tables(4, 60), shard_rows=st.sampled_from([1, 8, 25, 100]), seed=st.integers())
def test_verdicts_and_sums_equal_the_oracle(database, weight, table, shard_rows, seed):
    random = Random(seed)
    with open_snapshot(database, database.load("t", **table)) as snapshot:
        counts = counts_in_shards(snapshot, shard_rows, random.random() < 0.5, weight)
        for ignore_nulls in random.sample([False, True], 2):
            assert_counts_equal_the_oracle(counts, table, random, ignore_nulls)


@settings(max_examples=6)
@given(
    table=oracle.tables(5, 80),
    max_error=st.sampled_from(["0", "0.05", "0.25"]).map(Decimal),
    search=st.sampled_from([discover_all, discover_useful]),
)
def test_the_searches_find_what_they_find_in_memory(database, table, max_error, search):
    expected = search(counts_of(table), max_error, 0, Budget())

    with open_snapshot(database, database.load("t", **table)) as snapshot:
        found = search(counts_in_shards(snapshot, 16), max_error, 0, Budget())

    assert [*found.dependencies, *found.keys] == [*expected.dependencies, *expected.keys]


@pytest.mark.parametrize("keep", ["all", "useful"])
def test_a_table_too_large_for_the_limit_gives_the_same_findings(database, keep):
    name = database.load("t", **shop(18_000))

    small, large = (
        tablelaw.profile(
            database.url, name, keep=keep, kinds=["dependency", "key"], limits={"memory": memory}
        )
        for memory in ("1MB", "4GB")
    )

    assert (small.engine, small.status, large.engine) == ("pushdown", "ok", "hybrid")
    assert (("zip",), "city") in [(d.determinant, d.dependent) for d in small.dependencies]
    assert findings(small) == findings(large)


def test_hundreds_of_candidates_share_a_few_statements(duckdb_database):
    random = Random(0)
    table = {f"c{n}": [random.randrange(4) for _ in range(2000)] for n in range(10)}
    with open_snapshot(duckdb_database, duckdb_database.load("t", **table)) as snapshot:
        watched = Watched(snapshot)
        # A shard is smaller than the allowance, so only several together can refute.
        found = discover_all(counts_in_shards(watched, 90), Decimal("0.05"), 2, Budget())

    assert not found.dependencies
    assert len(watched.sent) <= 12


@pytest.mark.parametrize("short_rows", [0, 3000], ids=["few rows", "one class"])
def test_long_values_do_not_swell_a_shard(database, short_rows, monkeypatch):
    table = {
        "batch": [0] * 200 + list(range(1, short_rows + 1)),
        "text": [f"{n % 150:5000}" for n in range(200)] + ["short"] * short_rows,
        "side": [n % 2 for n in range(200 + short_rows)],
    }
    held = []
    count = shards.counts_of_batches

    def weighing(names, shard, budget):
        pieces = list(shard)
        held.append(sum(piece.nbytes for piece in pieces))
        return count(names, pieces, budget)

    monkeypatch.setattr(shards, "counts_of_batches", weighing)
    with open_snapshot(database, database.load("t", **table)) as snapshot:
        counts = counts_in_shards(snapshot, 1000, with_sample=False, sweep_weight=0)
        assert_counts_equal_the_oracle(counts, table, Random(0), ignore_nulls=False)

    assert max(held, default=0) <= 2 * 1000 * shards.typical_row_bytes(3)


def test_the_sample_of_long_values_fits_duckdbs_share_of_memory(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t AS SELECT n, repeat((n % 9)::text, 2048) AS body FROM range(300000) s(n)"
    )
    budget = Budget(memory_bytes=700 * 10**6)
    with open_snapshot(duckdb_database, budget=budget) as snapshot:
        sample = RemoteTable(snapshot, ["n", "body"], budget, 50 * 10**6).sample()

    assert 0 < sample.rows * 2048 <= 50 * 10**6


def test_a_long_table_of_few_different_rows_is_grouped_once(database):
    database.execute(
        "CREATE TABLE t AS SELECT n % 6 a, n % 3 b FROM generate_series(1, 1e5::int) s(n)"
    )
    budget = Budget(memory_bytes=10**6)
    budget.allow_overhead()
    with open_snapshot(database) as snapshot:
        watched = Watched(snapshot)
        counts = pushdown.pushdown_counts(OpenTable(watched, budget, "pushdown", 10**5), ["a", "b"])
        [found] = discover_all(counts, Decimal(0), 0, Budget()).dependencies

    assert (found.determinant, found.dependent, found.compared_rows) == (("a",), "b", 10**5)
    assert len(watched.sent) == 3


@pytest.mark.parametrize("repeated", [0, 1])
def test_a_wide_determinant_is_counted_exactly_whether_or_not_a_part_is_a_key(database, repeated):
    table = {name: [*range(40), 40 * (1 - repeated)] for name in "abc"} | {"d": [0] * 40 + [1]}
    table["e"] = [0] * 41
    with open_snapshot(database, database.load("t", **table)) as snapshot:
        sums = counts_in_shards(snapshot, 1).class_sums(
            column_sets.pack([range(4), [0, 1, 2, 4]], 5), np.array([5, 3])
        )

    assert list(sums.classes) == [41, 41 - repeated]


def test_a_slice_of_the_widest_table_stays_within_the_limits_of_postgres(postgres_database):
    table = {f"c{n}": [True, False, False] for n in range(MAX_COLUMNS)}
    others = np.arange(1, MAX_COLUMNS)
    first = column_sets.to_flags(column_sets.singletons(others * 0, MAX_COLUMNS), MAX_COLUMNS)
    candidates = Candidates(first, others, others * np.inf, ignore_nulls=False)

    with open_snapshot(postgres_database, postgres_database.load("t", **table)) as snapshot:
        remote = RemoteTable(snapshot, [*table], Budget(), 10**6)
        sums = remote.slice_sums(candidates, others * 0.0, others[:0], 0, whole=True)

    assert set(from_matrix(sums, others).pure_rows) == {3}


@pytest.mark.parametrize(("rows", "expected"), [(10**6, "hybrid"), (10**8, "pushdown")])
def test_the_engine_is_chosen_by_the_size_of_the_table(duckdb_database, rows, expected):
    with open_snapshot(duckdb_database, duckdb_database.load("t", a=[1], b=[2])) as snapshot:
        assert choose_engine(snapshot, rows, Budget(memory_bytes=10**9)) == expected


@given(
    cuts=st.lists(st.integers(0, 9), min_size=1, max_size=40).map(sorted),
    batch_rows=st.integers(1, 12),
    shard_bytes=st.integers(0, 1500),
)
def test_a_sorted_stream_is_split_between_classes(cuts, batch_rows, shard_bytes):
    table = pa.table({"row": range(len(cuts)), "value": cuts, shards.CUT: cuts})
    stream = table.to_batches(batch_rows)

    parts = [pa.Table.from_batches(s).to_pydict() for s in shards.split(iter(stream), shard_bytes)]

    assert [row for part in parts for row in part["row"]] == list(range(len(cuts)))
    assert sum(len(set(part["value"])) for part in parts) == len(set(cuts))
    for part in parts:
        before_last_class = part["value"].index(part["value"][-1])
        assert before_last_class * 100 <= shard_bytes
