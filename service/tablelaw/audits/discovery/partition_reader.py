"""Reads some columns of a partition, in tables that fit in memory."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil

import pyarrow as pa

from tablelaw.audits.discovery.columns import Encodings, axes_of, value_label
from tablelaw.audits.discovery.search.close_pairs import Columns
from tablelaw.audits.discovery.search.in_memory_pairs import InMemoryPairs
from tablelaw.budget import Budget
from tablelaw.compute.halo_shards import OWN, is_own
from tablelaw.compute.row_size import TOLERANCE_DISCOVERY, text_work_bytes
from tablelaw.compute.shard_size import ShardSize
from tablelaw.sources.protocols import Batches
from tablelaw.sources.spill import in_tables


def columns_of(questions: Mapping[Columns, Iterable[int]]) -> set[int]:
    return set(chain(*questions, *questions.values()))


@dataclass(frozen=True, slots=True)
class PartitionReader:
    """Knows which columns to read, and how many rows at once. It pickles, to reach an executor."""

    encodings: Encodings
    shard_size: ShardSize
    text_bytes: Mapping[int, int] = field(default_factory=dict)
    """This is what long texts add to the size of a row, for each column."""

    @property
    def work_bytes(self) -> int:
        texts = sum(self.text_bytes.get(column, 0) for column in self.encodings)
        return TOLERANCE_DISCOVERY.of(len(self.encodings)) + texts

    def of(self, columns: Collection[int]) -> "PartitionReader":
        return self._in_the_same_memory(
            replace(self, encodings={c: self.encodings[c] for c in sorted(columns)})
        )

    def measured_on(self, sample: pa.Table) -> "PartitionReader":
        more = {c: text_work_bytes(sample.select([value_label(c)])) for c in self.encodings}
        return self._in_the_same_memory(replace(self, text_bytes=more))

    def _in_the_same_memory(self, other: "PartitionReader") -> "PartitionReader":
        gain = self.work_bytes / other.work_bytes
        return replace(
            other, shard_size=ShardSize(*(ceil(gain * rows) for rows in self.shard_size))
        )

    @property
    def labels(self) -> list[str]:
        return list(map(value_label, self.encodings))

    def narrowed(self, batches: Batches, *more: str) -> Batches:
        """Keep only the reader's columns, those in `more`, and a shard's `OWN`."""
        wanted = {*self.labels, *more, OWN}
        return (batch.select([n for n in batch.schema.names if n in wanted]) for batch in batches)

    def tables(self, batches: Batches, *more: str) -> Iterator[pa.Table]:
        rows = self.shard_size.shard_rows
        return in_tables(self.narrowed(batches, *more), rows, rows * self.work_bytes // 2)

    def held(self, table: pa.Table, budget: Budget) -> InMemoryPairs:
        return InMemoryPairs(axes_of(table, self.encodings, budget), budget, is_own(table))
