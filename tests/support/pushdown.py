"""Checks the pushdown engine against the oracle, with shards of a chosen size."""

from dataclasses import asdict
from itertools import combinations
from random import Random

import numpy as np
import pytest

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.pushdown import shards
from tablelaw.compute.pushdown.counts import PushdownCounts
from tablelaw.compute.pushdown.table import RemoteTable
from tests.support import oracle


def counts_in_shards(snapshot, shard_rows, with_sample=True, sweep_weight=1):
    names = [column.name for column in snapshot.info.columns]
    table = RemoteTable(
        snapshot, names, Budget(), shard_rows * shards.typical_row_bytes(len(names)), sweep_weight
    )
    return PushdownCounts(table, table.sample() if with_sample else None)


def all_dependencies(table):
    """The sets and dependents to ask about, and the same for the oracle."""
    names = [*table, oracle.ROW]
    width = len(table)
    asked = [
        (determinant, dependent)
        for size in {0, 1, 2, width - 1, width}
        for determinant in combinations(range(width), size)
        for dependent in range(width + 1)
        if dependent not in determinant
    ]
    sets = column_sets.pack((determinant for determinant, _ in asked), width)
    named = [([names[c] for c in determinant], names[y]) for determinant, y in asked]
    return sets, np.array([dependent for _, dependent in asked]), named


def assert_counts_equal_the_oracle(counts, table, random, ignore_nulls):
    sets, dependents, named = all_dependencies(table)
    expected = [oracle.class_sums(table, *each, ignore_nulls) for each in named]
    violating = np.array([sums["rows"] - sums["majority_rows"] for sums in expected])
    # Allowances that some dependency meets exactly, or misses by one row.
    allowances = np.array(
        [max(0, random.choice(violating) - random.randint(0, 1)) for _ in [*table, "row"]]
    )

    asked = column_sets.singletons(dependents, len(table))
    verdicts = counts.judge(sets, asked, allowances, ignore_nulls=ignore_nulls)
    sums = counts.class_sums(sets, dependents, ignore_nulls=ignore_nulls)

    assert list(verdicts.accepted.any(axis=1)) == list(violating <= allowances[dependents])
    for field, values in asdict(sums).items():
        assert list(values) == pytest.approx([float(each[field]) for each in expected]), field


def shop(rows, seed=0):
    """Order lines with exact and approximate dependencies, NULLs, skew and a composite key."""
    random = Random(seed)
    customers = [random.randrange(rows // 20) for _ in range(rows)]
    zips = [customers[row // 3] % 97 for row in range(rows)]
    return {
        "invoice": [row // 3 for row in range(rows)],
        "line": [row % 3 for row in range(rows)],
        "customer": [f"c{customers[row // 3]}" for row in range(rows)],
        "zip": [None if code == 5 else code for code in zips],
        "city": [f"town {code // 4 if random.random() > 0.01 else 99}" for code in zips],
        "country": ["DE" if code < 90 else "AT" for code in zips],
        "price": [random.randrange(rows) / 4 for _ in range(rows)],
        "note": [random.choice([None, None, "gift", "rush"]) for _ in range(rows)],
    }


def findings(result):
    return [*result.columns, *result.dependencies, *result.keys, *result.suspects]
