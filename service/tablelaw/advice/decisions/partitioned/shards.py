"""Works through a partition of classes in shards that fit, cutting it again on disk as needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeVar

import numpy as np
import pyarrow as pa

from tablelaw.advice.decisions.partitioned.chunks import in_chunks, merged
from tablelaw.advice.decisions.partitioned.planning import (
    OWN,
    ClassStatistics,
    Cut,
    Task,
    own_flags,
    plan,
)
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes, Codes, Values
from tablelaw.advice.decisions.search.parts import Figure
from tablelaw.budget import LEAST_BYTES, Budget
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.protocols import Batches
from tablelaw.sources.spill import Spill

T = TypeVar("T")

_PARTITIONS_PER_CUT = 256
_FEWEST_TO_CUT = 4
# Links must not fill the limit: the heap keeps what they took, and DuckDB needs its share again.
_LIMIT_BYTES_PER_LINK = 200


@dataclass(frozen=True, slots=True)
class Shard:
    task: Task
    classes: Classes
    chunks: Callable[[], Iterator[Classes]] | None
    """If `classes` had to be merged to fit, this reads them as they were."""
    budget: Budget

    def granules(self) -> Blocks:
        """Return the granules under the columns that the task's questions share."""
        task, classes = self.task, self.classes
        columns = {name: _renumbered(classes.columns[name]) for name in task.compared}
        classes = replace(classes, columns={**classes.columns, **columns})
        own = own_flags(classes) if OWN in classes.columns else None
        most_links = max(self.budget.memory_bytes, LEAST_BYTES) // _LIMIT_BYTES_PER_LINK
        whole = Blocks.whole(classes, task.decision, self.budget, own, most_links)
        return whole.refined(task.shared)

    def annotated(self, name: str, figure: Figure) -> Iterator[Classes]:
        """Return the own classes with their figures, which are computed before this returns."""
        figures = figure(self.granules())

        def own_part(chunk: Classes, numbers: Codes) -> Classes:
            own = np.flatnonzero(own_flags(chunk))
            return chunk.select(self.task.carried).with_column(name, numbers).take(own)

        if self.chunks is None:
            return iter([own_part(self.classes, figures)])
        return (own_part(chunk, figures[self.classes.places(chunk)]) for chunk in self.chunks())


def _renumbered(values: Values) -> Values:
    """Renumber sparse codes, since the kernels allocate arrays as long as a column's size."""
    if values.size <= 4 * len(values.codes):
        return values
    present, codes = np.unique(values.codes, return_inverse=True)
    return Values.of(codes + bool(present[0]))


def distribute(cuts: Sequence[Cut], chunk: Classes) -> Iterator[tuple[int, pa.Table]]:
    for place, cut in enumerate(cuts):
        for number, piece in cut.pieces(chunk):
            yield place * _PARTITIONS_PER_CUT + number, piece


def solve(
    cuts: Sequence[Cut], work: Callable[[Shard], T], number: int, batches: Batches, budget: Budget
) -> Iterator[T]:
    """Call `work` on the shards of a partition that `distribute` made.

    If `work` runs out of memory, as it can with many wildcards, it is given smaller shards.
    """
    with Spill() as spill:
        for batch in batches:
            spill.add(number, batch)
        yield from _solve(cuts, work, spill, number, budget)


def _solve(
    cuts: Sequence[Cut], work: Callable[[Shard], T], spill: Spill, number: int, budget: Budget
) -> Iterator[T]:
    task = cuts[number // _PARTITIONS_PER_CUT].task

    def chunks() -> Iterator[Classes]:
        for chunk in in_chunks(spill.batches(number), task.capacity // 2, task.wildcard):
            budget.check()
            yield chunk

    if shard := _shard(task, chunks, spill.sizes[number], budget):
        try:
            yield work(shard)
            return
        except MemoryLimitError:
            if not task.compared or len(shard.classes) < _FEWEST_TO_CUT:
                raise
        task, shard = replace(task, capacity=len(shard.classes) // 2), None
    statistics = reduce(
        ClassStatistics.plus, (ClassStatistics.of(chunk.select(task.merged)) for chunk in chunks())
    )
    if statistics.own_classes:
        finer = plan(task, statistics)
        with Spill() as pieces:
            for chunk in chunks():
                for piece in distribute(finer, chunk):
                    pieces.add(*piece)
            for piece_number in sorted(pieces.sizes):
                yield from _solve(finer, work, pieces, piece_number, budget)


def _shard(
    task: Task, chunks: Callable[[], Iterator[Classes]], count: int, budget: Budget
) -> Shard | None:
    """Return the whole partition as one shard, or None if it does not fit."""
    if count <= task.capacity:
        return Shard(task, Classes.joined([*chunks()]), None, budget)
    classes = merged(chunks(), task.merged, task.capacity, insist=not task.compared)
    return None if classes is None else Shard(task, classes, chunks, budget)
