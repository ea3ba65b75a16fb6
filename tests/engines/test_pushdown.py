"""The pushdown engine against the oracle, with shards so small that every way of counting runs."""

from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from itertools import combinations
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.analysis.discovery import column_sets
from tablelaw.budget import Budget
from tablelaw.config.sources import SourceSettings
from tablelaw.config.tables import TableSettings
from tablelaw.engines.pushdown import planning, shards
from tablelaw.engines.pushdown.counts import PushdownCounts
from tablelaw.engines.pushdown.table import RemoteTable
from tablelaw.sources.opening import open_source
from tablelaw.sources.protocols import TableName
from tests.support import oracle


@contextmanager
def snapshot_of(database, name="t"):
    source = open_source(SourceSettings(url=database.url))
    table = TableName(database.schema, name)
    with source.snapshot(table, TableSettings(name=name), date.today(), Budget()) as snapshot:
        yield snapshot


def counts_in_shards(snapshot, shard_rows, with_sample=True):
    names = [column.name for column in snapshot.info.columns]
    table = RemoteTable(
        snapshot, names, Budget(), shard_rows * shards.typical_row_bytes(len(names))
    )
    return PushdownCounts(table, table.first_shard() if with_sample else None)


def all_dependencies(table):
    """The sets and dependents to ask about, and the same for the oracle."""
    names = [*table, oracle.ROW]
    width = len(table)
    asked = [
        (determinant, dependent)
        for size in range(3)
        for determinant in combinations(range(width), size)
        for dependent in range(width + 1)
        if dependent not in determinant
    ]
    sets = column_sets.pack((determinant for determinant, _ in asked), width)
    named = [([names[c] for c in determinant], names[y]) for determinant, y in asked]
    return sets, np.array([dependent for _, dependent in asked]), named


@pytest.fixture(params=[0, 1], ids=["sweeps are free", "sweeps have their cost"])
def sweep_costs(request, monkeypatch):
    for name in ("SWEEP_COST", "SWEEP_COST_PER_COLUMN"):
        monkeypatch.setattr(planning, name, getattr(planning, name) * request.param)


@settings(max_examples=12)
@given(table=oracle.tables(4, 60), shard_rows=st.sampled_from([1, 8, 25, 100]), seed=st.integers())
def test_verdicts_and_sums_equal_the_oracle(database, sweep_costs, table, shard_rows, seed):
    random = Random(seed)
    database.load("t", **table)
    sets, dependents, named = all_dependencies(table)
    with snapshot_of(database) as snapshot:
        counts = counts_in_shards(snapshot, shard_rows, with_sample=random.random() < 0.5)
        for ignore_nulls in random.sample([False, True], 2):
            expected = [oracle.class_sums(table, *each, ignore_nulls) for each in named]
            violating = np.array([sums["rows"] - sums["majority_rows"] for sums in expected])
            # Allowances that some dependency meets exactly, or misses by one row.
            allowances = np.array(
                [max(0, random.choice(violating) - random.randint(0, 1)) for _ in [*table, "row"]]
            )
            asked = column_sets.singletons(dependents, len(table))
            verdicts = counts.judge(sets, asked, allowances, ignore_nulls=ignore_nulls)
            assert list(verdicts.accepted.any(axis=1)) == list(violating <= allowances[dependents])
            sums = counts.class_sums(sets, dependents, ignore_nulls=ignore_nulls)
            for field, values in asdict(sums).items():
                assert list(values) == pytest.approx([float(e[field]) for e in expected]), field


@given(
    cuts=st.lists(st.integers(0, 9), min_size=1, max_size=40).map(sorted),
    batch_rows=st.integers(1, 12),
    shard_bytes=st.integers(0, 1500),
)
def test_a_sorted_stream_is_split_between_classes(cuts, batch_rows, shard_bytes):
    stream = pa.table({"row": range(len(cuts)), shards.CUT: cuts}).to_batches(batch_rows)

    parts = [pa.Table.from_batches(s).to_pydict() for s in shards.split(iter(stream), shard_bytes)]

    assert [row for part in parts for row in part["row"]] == list(range(len(cuts)))
    assert sum(len(set(part[shards.CUT])) for part in parts) == len(set(cuts))
    for part in parts:
        before_last_class = part[shards.CUT].index(part[shards.CUT][-1])
        assert before_last_class * 100 <= shard_bytes
