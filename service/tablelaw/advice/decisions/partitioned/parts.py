"""Implements `Parts` twice: for classes in memory, and for partitions on disk or on a cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import TypeVar

from tablelaw.advice.decisions.partitioned.layout import Layout, PartitionArguments
from tablelaw.advice.decisions.partitioned.planning import ClassStatistics, Cut, Task, plan
from tablelaw.advice.decisions.partitioned.shards import Shard, solve
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.parts import Figure, Parts
from tablelaw.budget import Budget
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.partitioning import Partitions, spilled

T = TypeVar("T")
Labels = Callable[[str, Sequence[int]], list[str | None]]


@dataclass(frozen=True, slots=True)
class OnePart:
    classes: Classes
    budget: Budget
    spell: Labels | None = None
    """This looks up the labels of classes that came from partitions, which store only codes."""

    @property
    def sizes(self) -> Mapping[str, int]:
        return {name: values.size for name, values in self.classes.columns.items()}

    @property
    def wildcard(self) -> bool:
        return self.classes.wildcard

    def map(self, function: Callable[[Classes, Budget], T]) -> Iterator[T]:
        yield function(self.classes, self.budget)

    def labels(self, column: str, codes: Sequence[int]) -> list[str | None]:
        if self.spell:
            return self.spell(column, codes)
        return [self.classes.columns[column].label(code) for code in codes]

    def projected(self, names: Sequence[str]) -> AbstractContextManager[Parts]:
        return nullcontext(replace(self, classes=self.classes.project(names)))

    @contextmanager
    def annotated(
        self, name: str, figure: Figure, columns: Sequence[str], decision: str | None
    ) -> Iterator[Parts]:
        figures = None
        with suppress(MemoryLimitError):
            figures = figure(Blocks.whole(self.classes, decision, self.budget).refined(columns))
        if figures is not None:
            yield replace(self, classes=self.classes.with_column(name, figures))
            return
        with self.stored() as stored, stored.annotated(name, figure, columns, decision) as parts:
            yield parts

    @contextmanager
    def stored(self) -> Iterator["StoredParts"]:
        """Move the classes to disk, for work that does not fit in memory beside them."""
        count = len(self.classes)
        layout = Layout.of(list(self.sizes), self.wildcard, max(2, count // 2), count)
        with spilled(layout.scatter(self.classes), self.budget) as partitions:
            yield PartsFactory(self.labels, count, self.budget).parts(partitions, layout)


@dataclass(frozen=True, slots=True)
class PartsFactory:
    """Makes `StoredParts` from the partitions of one table, however these are laid out."""

    labels: Labels
    capacity: int
    """No more classes than this are read back into this process's memory."""
    budget: Budget

    def parts(self, partitions: Partitions, layout: Layout) -> "StoredParts":
        each = (statistics for _, statistics in partitions.map(layout.statistics))
        return StoredParts(partitions, layout, reduce(ClassStatistics.plus, each), self)

    @contextmanager
    def merged(
        self, pieces: AbstractContextManager[Partitions], layout: Layout
    ) -> Iterator["StoredParts"]:
        """Merge the duplicates of each class, which the layout has sent to the same partition."""
        with ExitStack() as kept:
            with pieces as partitioned:
                partitions = kept.enter_context(
                    partitioned.partitioned(layout.merge, partitions=layout.partitions)
                )
            yield self.parts(partitions, layout)


@dataclass(frozen=True, slots=True)
class StoredParts:
    partitions: Partitions
    layout: Layout
    statistics: ClassStatistics
    factory: PartsFactory

    @property
    def sizes(self) -> Mapping[str, int]:
        return {name: code_range.size for name, code_range in self.statistics.columns.items()}

    @property
    def wildcard(self) -> bool:
        return self.layout.wildcard

    def map(self, function: Callable[[Classes, Budget], T]) -> Iterator[T]:
        found = self.partitions.map(partial(self.layout.call, function, self.sizes))
        return (result for _, result in found)

    def labels(self, column: str, codes: Sequence[int]) -> list[str | None]:
        return self.factory.labels(column, codes)

    @contextmanager
    def projected(self, names: Sequence[str]) -> Iterator[Parts]:
        most = min(self.statistics.classes, self.statistics.most_classes(names))
        layout, parts = Layout.of(names, self.wildcard, self.layout.capacity, most), self
        with ExitStack() as stack:
            if not layout.names == self.layout.names == tuple(self.sizes):
                pieces = self.partitions.partitioned(layout.project, partitions=layout.partitions)
                parts = stack.enter_context(self.factory.merged(pieces, layout))
            if parts.statistics.classes > self.factory.capacity:
                yield parts
                return
            classes = Classes.joined([*parts.map(_itself)]).sized(parts.sizes).project(names)
        yield OnePart(classes, self.factory.budget, self.factory.labels)

    @contextmanager
    def annotated(
        self, name: str, figure: Figure, columns: Sequence[str], decision: str | None
    ) -> Iterator[Parts]:
        layout, carried = self.layout, tuple(self.sizes)
        task = Task(tuple(columns), [()], decision, self.wildcard, layout.capacity, carried)
        with ExitStack() as kept:
            with self._cut(task) as (pieces, cuts):
                annotate = partial(layout.annotate, cuts, name, figure)
                partitions = kept.enter_context(
                    pieces.partitioned(annotate, partitions=layout.partitions)
                )
            yield self.factory.parts(partitions, layout)

    @contextmanager
    def with_class_rows(self) -> Iterator["StoredParts"]:
        with self.partitions.partitioned(
            self.layout.add_class_rows, partitions=self.layout.partitions
        ) as partitions:
            yield self.factory.parts(partitions, self.layout)

    def in_shards(self, task: Task, work: Callable[[Shard], T]) -> Iterator[T]:
        """Call `work` on each shard.

        For each question, every class is counted in exactly one shard.
        """
        with self._cut(task) as (pieces, cuts):
            for _, results in pieces.map(partial(_solved, cuts, work)):
                yield from results

    @contextmanager
    def _cut(self, task: Task) -> Iterator[tuple[Partitions, list[Cut]]]:
        cuts = plan(task, self.statistics)
        count = sum(cut.fan for cut in cuts)
        with self.partitions.partitioned(
            partial(self.layout.cut, cuts), partitions=count
        ) as pieces:
            yield pieces, cuts


def _itself(part: Classes, _budget: Budget) -> Classes:
    return part


def _solved(
    cuts: Sequence[Cut], work: Callable[[Shard], T], *partition: *PartitionArguments
) -> list[T]:
    return list(solve(cuts, work, *partition))
