"""The two kinds of `Parts`: classes in memory, and in piles on disk or on a cluster's executors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import TypeVar

from tablelaw.advice.decisions.layout import Layout, Pile
from tablelaw.advice.decisions.planning import Cut, Survey, Task, plan
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.parts import Figure, Parts
from tablelaw.advice.decisions.shards import Shard, solve
from tablelaw.budget import Budget
from tablelaw.compute.parts import Piles, SpilledPiles
from tablelaw.compute.spill import Spill
from tablelaw.errors import MemoryLimitError

T = TypeVar("T")
Labels = Callable[[str, Sequence[int]], list[str | None]]


@dataclass(frozen=True, slots=True)
class OnePart:
    classes: Classes
    budget: Budget
    spell: Labels | None = None
    """For classes that came from piles, and so lack their labels."""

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
        """For work that does not fit beside the classes, as the links of wildcards may not."""
        count = len(self.classes)
        layout = Layout.of(list(self.sizes), self.wildcard, max(2, count // 2), count)
        with Spill() as spill:
            for piece in layout.scatter(self.classes):
                spill.add(*piece)
            piles = SpilledPiles(spill, self.budget)
            yield Keeper(self.labels, count, self.budget).parts(piles, layout)


@dataclass(frozen=True, slots=True)
class Keeper:
    """What the service knows of a table's piles, however they are dealt."""

    labels: Labels
    room: int
    """The most classes that it takes into its own memory."""
    budget: Budget

    def parts(self, piles: Piles, layout: Layout) -> "StoredParts":
        surveys = (survey for _, survey in piles.map(layout.survey))
        return StoredParts(piles, layout, reduce(Survey.plus, surveys), self)

    @contextmanager
    def merged(
        self, pieces: AbstractContextManager[Piles], layout: Layout
    ) -> Iterator["StoredParts"]:
        """Make whole classes of pieces that were dealt by the layout."""
        with ExitStack() as kept:
            with pieces as dealt:
                piles = kept.enter_context(dealt.dealt(layout.merge, piles=layout.piles))
            yield self.parts(piles, layout)


@dataclass(frozen=True, slots=True)
class StoredParts:
    piles: Piles
    layout: Layout
    survey: Survey
    keeper: Keeper

    @property
    def sizes(self) -> Mapping[str, int]:
        return {name: spread.size for name, spread in self.survey.columns.items()}

    @property
    def wildcard(self) -> bool:
        return self.layout.wildcard

    def map(self, function: Callable[[Classes, Budget], T]) -> Iterator[T]:
        found = self.piles.map(partial(self.layout.call, function, self.sizes))
        return (result for _, result in found)

    def labels(self, column: str, codes: Sequence[int]) -> list[str | None]:
        return self.keeper.labels(column, codes)

    @contextmanager
    def projected(self, names: Sequence[str]) -> Iterator[Parts]:
        most = min(self.survey.classes, self.survey.most_classes(names))
        layout, parts = Layout.of(names, self.wildcard, self.layout.room, most), self
        with ExitStack() as stack:
            if not layout.names == self.layout.names == tuple(self.sizes):
                pieces = self.piles.dealt(layout.project, piles=layout.piles)
                parts = stack.enter_context(self.keeper.merged(pieces, layout))
            if parts.survey.classes > self.keeper.room:
                yield parts
                return
            classes = Classes.joined([*parts.map(_itself)]).sized(parts.sizes).project(names)
        yield OnePart(classes, self.keeper.budget, self.keeper.labels)

    @contextmanager
    def annotated(
        self, name: str, figure: Figure, columns: Sequence[str], decision: str | None
    ) -> Iterator[Parts]:
        layout, carried = self.layout, tuple(self.sizes)
        task = Task(tuple(columns), [()], decision, self.wildcard, layout.room, carried)
        with ExitStack() as kept:
            with self._cut(task) as (pieces, cuts):
                annotate = partial(layout.annotate, cuts, name, figure)
                piles = kept.enter_context(pieces.dealt(annotate, piles=layout.piles))
            yield self.keeper.parts(piles, layout)

    @contextmanager
    def with_class_rows(self) -> Iterator["StoredParts"]:
        with self.piles.dealt(self.layout.add_class_rows, piles=self.layout.piles) as piles:
            yield self.keeper.parts(piles, self.layout)

    def in_shards(self, task: Task, work: Callable[[Shard], T]) -> Iterator[T]:
        """Call `work` on shards in which, for each question, each class is own once."""
        with self._cut(task) as (pieces, cuts):
            for _, results in pieces.map(partial(_solved, cuts, work)):
                yield from results

    @contextmanager
    def _cut(self, task: Task) -> Iterator[tuple[Piles, list[Cut]]]:
        cuts = plan(task, self.survey)
        count = sum(cut.fan for cut in cuts)
        with self.piles.dealt(partial(self.layout.cut, cuts), piles=count) as pieces:
            yield pieces, cuts


def _itself(part: Classes, _budget: Budget) -> Classes:
    return part


def _solved(cuts: Sequence[Cut], work: Callable[[Shard], T], *pile: *Pile) -> list[T]:
    return list(solve(cuts, work, *pile))
