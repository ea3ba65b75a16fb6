"""Assigns stored classes to partitions, and defines the tasks that run on each partition."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Self, TypeVar

from tablelaw.advice.decisions.partitioned import chunks
from tablelaw.advice.decisions.partitioned.planning import ClassStatistics, Cut
from tablelaw.advice.decisions.partitioned.shards import distribute, solve
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.parts import Figure
from tablelaw.budget import Budget
from tablelaw.compute.arrow import scattered
from tablelaw.sources.protocols import Batches, PartitionedRows

T = TypeVar("T")
PartitionArguments = tuple[int, Batches, Budget]
CLASS_ROWS = "\0rows"
"""This column holds each class's weight, so that the weight survives the merging of classes."""


@dataclass(frozen=True, slots=True)
class Layout:
    """A hash of the codes of `names` assigns each class to a partition of half the `capacity`."""

    names: tuple[str, ...]
    wildcard: bool
    capacity: int
    partitions: int

    @classmethod
    def of(cls, names: Sequence[str], wildcard: bool, capacity: int, most_classes: int) -> Self:
        return cls(tuple(names), wildcard, capacity, math.ceil(2 * most_classes / capacity))

    def scatter(self, chunk: Classes) -> PartitionedRows:
        numbers = chunks.hashed(chunk, self.names, self.partitions)
        return scattered(chunks.to_table(chunk), numbers, self.partitions)

    def distribute_rows(self, batches: Batches) -> PartitionedRows:
        """Assign rows of codes, each followed by a weight, to their partitions."""
        named = (batch.rename_columns(chunks.field_names(self.names)) for batch in batches)
        return chain.from_iterable(map(self.scatter, self._chunks(named)))

    def project(self, _number: int, batches: Batches, _budget: Budget) -> PartitionedRows:
        """Drop the columns that this layout lacks, and assign the classes to its partitions."""
        for chunk in self._chunks(batches):
            yield from self.scatter(chunks.condensed(chunk.select(self.names)))

    def merge(self, number: int, batches: Batches, _budget: Budget) -> PartitionedRows:
        classes = chunks.merged(self._chunks(batches), self.names, self.capacity, insist=True)
        assert classes is not None
        yield number, chunks.to_table(classes.project(self.names))

    def add_class_rows(self, number: int, batches: Batches, _budget: Budget) -> PartitionedRows:
        for chunk in self._chunks(batches):
            yield number, chunks.to_table(chunk.with_column(CLASS_ROWS, chunk.weights))

    def statistics(self, _number: int, batches: Batches, _budget: Budget) -> ClassStatistics:
        return reduce(ClassStatistics.plus, map(ClassStatistics.of, self._chunks(batches)))

    def call(
        self,
        function: Callable[[Classes, Budget], T],
        sizes: Mapping[str, int],
        *partition: *PartitionArguments,
    ) -> T:
        _, batches, budget = partition
        return function(chunks.joined([*batches], self.wildcard).sized(sizes), budget)

    def cut(
        self, cuts: Sequence[Cut], _number: int, batches: Batches, _budget: Budget
    ) -> PartitionedRows:
        return chain.from_iterable(distribute(cuts, chunk) for chunk in self._chunks(batches))

    def annotate(
        self, cuts: Sequence[Cut], name: str, figure: Figure, *partition: *PartitionArguments
    ) -> PartitionedRows:
        annotated = chain.from_iterable(
            solve(cuts, lambda shard: shard.annotated(name, figure), *partition)
        )
        return chain.from_iterable(map(self.scatter, annotated))

    def _chunks(self, batches: Batches) -> Iterator[Classes]:
        return chunks.in_chunks(batches, self.capacity // 2, self.wildcard)
