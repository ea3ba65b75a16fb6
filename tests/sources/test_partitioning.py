import errno
from collections import defaultdict
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from tablelaw.budget import Budget
from tablelaw.errors import LimitError, MemoryLimitError
from tablelaw.sources import spill as spill_module
from tablelaw.sources.partitioning import partitioned
from tablelaw.sources.spill import Spill, in_tables
from tests.support import spark
from tests.support.sources import open_snapshot

FULL_DISK = Path("/dev/full")
TEXTS = st.lists(st.none() | st.text(max_size=3), max_size=6)


def batch_of(texts):
    return pa.record_batch({"text": pa.array(texts, pa.string())})


@given(st.lists(st.tuples(st.integers(0, 3), TEXTS)))
def test_a_partition_gives_back_its_rows_in_order(additions):
    expected = defaultdict(list)
    with Spill() as spill:
        for partition, texts in additions:
            spill.add(partition, batch_of(["sliced off", *texts])[1:])
            expected[partition] += texts

        assert {
            partition: spill.table(partition)["text"].to_pylist() for partition in spill.sizes
        } == {partition: texts for partition, texts in expected.items() if texts}


@pytest.mark.skipif(not FULL_DISK.exists(), reason="no device that is always full")
def test_a_full_disk_names_the_remedy(monkeypatch):
    monkeypatch.setattr(spill_module, "TemporaryFile", lambda **_: Path.open(FULL_DISK, "r+b"))

    with Spill() as spill, pytest.raises(LimitError, match="TMPDIR") as caught:
        spill.add(0, batch_of(["a"]))

    assert caught.value.__context__.errno == errno.ENOSPC


@given(st.lists(TEXTS), st.integers(1, 9), st.integers(1, 60))
def test_regrouped_batches_keep_their_rows(batches, rows, size_bytes):
    tables = list(in_tables(map(batch_of, batches), rows, size_bytes))

    assert [text for t in tables for text in t["text"].to_pylist()] == [*chain(*batches)]
    assert all(0 < len(table) <= rows for table in tables)
    assert all(len(table) == rows or table.nbytes >= size_bytes // 4 for table in tables[:-1])


def assert_rows_reach_their_partitions(database):
    def by_divisor(batches):
        for batch in batches:
            for divisor in (2, 3, 7, 50):
                whole = pc.multiply(pc.divide(batch["n"], divisor), divisor)
                yield divisor, batch.filter(pc.equal(whole, batch["n"]))

    def numbers(_partition, batches, _budget):
        return sorted(n for batch in batches for n in batch["n"].to_pylist())

    def by_parity_of_partition(partition, batches, _budget):
        return ((partition % 2, batch) for batch in batches)

    def greedy(_partition, _batches, budget):
        budget.require_memory(10**15)

    with open_snapshot(database, database.load("t", n=list(range(1, 13)))) as snapshot:
        query = select(snapshot.relation.c.n)
        with partitioned(snapshot, query, by_divisor, Budget(), partitions=2) as partitions:
            everything, some = dict(partitions.map(numbers)), dict(partitions.map(numbers, [3, 50]))
            with pytest.raises(MemoryLimitError):
                list(partitions.map(greedy))
            with partitions.partitioned(by_parity_of_partition, partitions=2) as again:
                merged = dict(again.map(numbers))
            with pytest.raises(MemoryLimitError), partitions.partitioned(greedy, partitions=1):
                pass

    assert everything == {2: [2, 4, 6, 8, 10, 12], 3: [3, 6, 9, 12], 7: [7]}
    assert merged == {0: [2, 4, 6, 8, 10, 12], 1: [3, 6, 7, 9, 12]}
    assert some == {3: [3, 6, 9, 12]}


def test_rows_reach_their_partitions(database):
    assert_rows_reach_their_partitions(database)


class TestOnSpark:
    pytestmark = spark.NEEDS_CLUSTER

    def test_rows_reach_their_partitions(self, spark_database):
        assert_rows_reach_their_partitions(spark_database)
