"""Answers the search for tolerance dependencies on a table that does not fit in memory.

The rows lie in random partitions on disk. Lower bounds add up over those, and most candidates are
refuted in the first few. For the others, the rows are distributed again, to shards that keep each
row with its neighbours.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import TypeVar

import numpy as np
import pyarrow as pa
from sqlalchemy import select

from tablelaw.audits.discovery import partition_tasks
from tablelaw.audits.discovery.columns import value_label
from tablelaw.audits.discovery.partition_reader import PartitionReader, columns_of
from tablelaw.audits.discovery.search.close_pairs import Columns, PairCounts
from tablelaw.audits.discovery.search.probes import (
    are_dense,
    both,
    most_with_neighbours,
    no_hits,
)
from tablelaw.audits.discovery.search.search import Counted, Questions, UsualValues
from tablelaw.audits.discovery.search.usual_values import NO_ROWS, Histogram
from tablelaw.audits.discovery.shard_rounds import Cut, RoundPlanner, distribute_to_shards
from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.budget import Budget
from tablelaw.sources.functions.exact_numbers import exact_number
from tablelaw.sources.partitioning import PartitionFunction, Partitions, capabilities, map_parts
from tablelaw.sources.protocols import Batches, PartitionedRows, Snapshot

PROBE_PARTITION = -1
"""This partition holds copies of the rows that serve as probes."""
_WAVE_GROWTH = 4

T = TypeVar("T")
Sum = TypeVar("Sum", int, PairCounts)
# For each determinant, these are the partitions on which it is judged.
Numbers = Mapping[Columns, range]


@dataclass(frozen=True, slots=True)
class PartitionedPairs:
    """Implements `Pairs`."""

    snapshot: Snapshot
    rows: int
    reader: PartitionReader
    partitions: Partitions
    numbers: range
    probes: pa.Table
    planner: RoundPlanner
    budget: Budget

    def unrefuted(self, questions: Questions) -> Questions:
        return self._unrefuted(self.partitions, dict.fromkeys(questions, self.numbers), questions)

    def most_compared(self, determinants: Sequence[Columns]) -> list[int]:
        if not any(determinants):
            return [self.rows] * len(determinants)
        seen = no_hits(len(determinants))
        for wave in self._waves(len(self.numbers)):
            unsettled = np.flatnonzero(~are_dense(seen))
            if not (asked := [determinants[index] for index in unsettled.tolist()]):
                break
            reader = self.reader.of(set(chain(*asked)))
            look = partial(partition_tasks.hits, reader, self.probes.select(reader.labels), asked)
            for _, more in self.partitions.map(look, self.numbers[wave]):
                seen[unsettled] = both(seen[unsettled], more)
        return most_with_neighbours(seen, len(self.probes), self.rows)

    def count(self, questions: Questions, usual: UsualValues) -> Iterator[Counted]:
        for cuts in self.planner.rounds(questions):
            with self.partitions.partitioned(
                partial(_distribute_again, cuts), partitions=cuts[-1].partitions.stop
            ) as shards:
                numbers = {x: cut.partitions for cut in cuts for x in cut.determinants}
                asked = self._unrefuted(shards, numbers, {x: questions[x] for x in numbers})
                count = partial(partition_tasks.counts, usual)
                yield from self._summed(shards, numbers, asked, count, attrgetter("violating_rows"))

    def histograms(self, columns: Collection[int]) -> dict[int, Histogram]:
        sums = dict.fromkeys(columns, NO_ROWS)
        count = partial(partition_tasks.histograms, self.reader.of(columns))
        for _, more in self.partitions.map(count, self.numbers) if columns else ():
            sums = {column: sums[column] + more[column] for column in sums}
        return sums

    def is_plain(self, column: int) -> bool:
        encoding = self.reader.encodings[column]
        if not encoding.is_ranged:
            return True
        if not encoding.axis(self.probes[value_label(column)]).is_equality:
            return False
        number = exact_number(self.snapshot, encoding.column).label("number")
        distinct = select(encoding.selected(self.snapshot).label("value"), number).distinct()
        apart = partial(_are_apart, encoding)
        return all(map_parts(self.snapshot, distinct, apart, self.budget, parts=1, by="number"))

    def _unrefuted(
        self, partitions: Partitions, numbers: Numbers, questions: Questions
    ) -> Questions:
        bounds = self._summed(partitions, numbers, questions, partition_tasks.least_set_aside, int)
        return _grouped((x, y, questions[x][y]) for x, y, _ in bounds)

    def _summed(
        self,
        partitions: Partitions,
        numbers: Numbers,
        questions: Questions,
        work: Callable[
            [PartitionReader, Questions, int, Batches, Budget], list[tuple[Columns, int, Sum]]
        ],
        set_aside: Callable[[Sum], int],
    ) -> list[tuple[Columns, int, Sum]]:
        """Add up `work` over each determinant's partitions, until a candidate is refuted."""
        sums: dict[tuple[Columns, int], Sum] = {}
        spare = questions
        for wave in self._waves(max(map(len, numbers.values()), default=0)):
            groups: defaultdict[range, dict[Columns, Mapping[int, int]]] = defaultdict(dict)
            for x in spare:
                groups[numbers[x][wave]][x] = spare[x]
            tasks = {
                group: partial(work, self.reader.of(columns_of(asked)), asked)
                for group, asked in groups.items()
                if group
            }
            if not tasks:
                break
            for _, found in partitions.map(partial(_dispatch, tasks), list(chain(*tasks))):
                sums |= {(x, y): sums[x, y] + n if (x, y) in sums else n for x, y, n in found}
            used = {candidate: set_aside(total) for candidate, total in sums.items()}
            left = ((x, y, questions[x][y] - used.get((x, y), 0)) for x in spare for y in spare[x])
            spare = _grouped(each for each in left if each[-1] >= 0)
        return [(x, y, sums[x, y]) for x in spare for y in spare[x]]

    def _waves(self, partitions: int) -> Iterator[slice]:
        """Yield growing groups of partitions, between which refuted candidates are dropped."""
        start, size = 0, capabilities(self.snapshot).parallel_tasks
        while start < partitions:
            yield slice(start, start + size)
            start, size = start + size, size * _WAVE_GROWTH


def _distribute_again(
    cuts: Sequence[Cut], number: int, batches: Batches, _budget: Budget
) -> PartitionedRows:
    return () if number == PROBE_PARTITION else distribute_to_shards(cuts, batches)


def _are_apart(encoding: ColumnEncoding, ascending: Batches, _budget: Budget) -> bool:
    last: list[pa.Array] = []
    for batch in filter(len, ascending):
        if not encoding.axis(pa.chunked_array([*last, batch["value"]])).is_equality:
            return False
        last = [batch["value"][-1:]]
    return True


def _dispatch(
    tasks: Mapping[range, PartitionFunction[T]], number: int, batches: Batches, budget: Budget
) -> T:
    [task] = (task for numbers, task in tasks.items() if number in numbers)
    return task(number, batches, budget)


def _grouped(allowances: Iterable[tuple[Columns, int, int]]) -> Questions:
    questions: dict[Columns, dict[int, int]] = {}
    for determinant, dependent, rows in allowances:
        questions.setdefault(determinant, {})[dependent] = rows
    return questions
