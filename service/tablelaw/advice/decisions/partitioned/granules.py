"""Measures the granules of a table that outgrows memory, as sums over shards."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.advice.decisions.partitioned.layout import CLASS_ROWS
from tablelaw.advice.decisions.partitioned.parts import StoredParts
from tablelaw.advice.decisions.partitioned.planning import Task, own_flags
from tablelaw.advice.decisions.partitioned.shards import Shard
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.granules import (
    Approximation,
    Columns,
    Granules,
    Impurity,
    by_label,
)
from tablelaw.advice.decisions.search.parts import OUTCOMES
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import Result


@dataclass(frozen=True)
class ShardedGranules:
    """Implements `Granules`. Nothing is counted until it is asked for.

    If each class is its own decision, pass `CLASS_ROWS` as the decision. None is quicker, but then
    only `mixed_pairs` is counted, and it is too high by a constant.
    """

    parts: StoredParts
    decision: str | None
    columns: Columns = ()
    batch: tuple[Callable[[], list[Impurity]], int] | None = None
    """A function that counts several granules in one pass, and the index of these in its result."""

    @cached_property
    def impurity(self) -> Impurity:
        count, place = self.batch or (partial(self._impurities, [()]), 0)
        return count()[place]

    @cached_property
    def exact_jaccard(self) -> Fraction:
        return sum(self.parts.in_shards(self._task([()]), _exact_jaccard), Fraction())

    def refined(self, columns: Sequence[str]) -> Granules:
        if not columns:
            return self
        if loaded := self._loaded():
            return loaded.refined(columns)
        return ShardedGranules(self.parts, self.decision, (*self.columns, *columns))

    def each(
        self, function: Callable[[Granules], Result], extensions: Sequence[Columns]
    ) -> list[Result]:
        if loaded := self._loaded():
            return loaded.each(function, extensions)
        count = cache(partial(self._impurities, extensions))
        return [
            function(
                ShardedGranules(self.parts, self.decision, self.columns + more, (count, place))
            )
            for place, more in enumerate(extensions)
        ]

    def approximations(self) -> Mapping[str | None, Approximation]:
        assert self.decision is not None
        sizes = np.zeros((self.parts.sizes[self.decision], 3), np.int64)
        for found in self.parts.in_shards(self._task([()]), _approximation_sizes):
            sizes[: len(found)] += found
        return by_label(sizes, self.parts.labels(self.decision, range(len(sizes))).__getitem__)

    def _loaded(self) -> Blocks | None:
        """Load the mixed granules into memory if they are known to be few.

        No others need refining.
        """
        parts, counted = self.parts, "impurity" in vars(self)
        if not counted or parts.wildcard or self.decision in (None, CLASS_ROWS):
            return None
        capacity = min(parts.factory.capacity, parts.layout.capacity // 2)
        return self._mixed if 0 < self.impurity.boundary_rows <= capacity else None

    @cached_property
    def _mixed(self) -> Blocks:
        names = tuple(self.parts.sizes)
        task = replace(self._task([()]), carried=names)
        classes = Classes.joined([*self.parts.in_shards(task, _mixed_classes)])
        return Shard(self._task([names]), classes, None, self.parts.factory.budget).granules()

    def _task(self, extensions: Sequence[Columns]) -> Task:
        return Task(
            self.columns, extensions, self.decision, self.parts.wildcard, self.parts.layout.capacity
        )

    def _impurities(self, extensions: Sequence[Columns]) -> list[Impurity]:
        sums = np.zeros((len(extensions), len(Impurity._fields)), object)
        for first, found in self.parts.in_shards(self._task(extensions), _impurities):
            sums[first : first + len(found)] += found
        return [Impurity(*each) for each in sums]


def _impurities(shard: Shard) -> tuple[int, NDArray[Any]]:
    task, classes = shard.task, shard.classes
    if task.decision == CLASS_ROWS:
        class_rows = classes.columns[CLASS_ROWS].codes.astype(np.int64)
        whole = replace(shard, task=replace(task, decision=None)).granules()
        found = whole.each(lambda granules: granules.impurity_among(class_rows), task.extensions)
    else:
        found = shard.granules().each(lambda granules: granules.impurity, task.extensions)
    if task.decision is None:
        # Each class is its own decision, however it was merged. So count the pairs within it too.
        weights = classes.weights[own_flags(classes)]
        within = int(weights @ weights)
        found = [each._replace(mixed_pairs=each.mixed_pairs + within) for each in found]
    return task.first, np.array(found, object)


def _mixed_classes(shard: Shard) -> Classes:
    chunks = shard.annotated(OUTCOMES, Blocks.outcome_counts)
    return Classes.joined([c.take(np.flatnonzero(c.columns[OUTCOMES].codes > 1)) for c in chunks])


def _exact_jaccard(shard: Shard) -> Fraction:
    return shard.granules().exact_jaccard


def _approximation_sizes(shard: Shard) -> Integers:
    return shard.granules().approximation_sizes()
