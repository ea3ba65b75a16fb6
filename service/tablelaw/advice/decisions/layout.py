"""How stored classes lie in piles, and what is done to each pile, on a cluster by an executor."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Self, TypeVar

from tablelaw.advice.decisions import chunks
from tablelaw.advice.decisions.planning import Cut, Survey
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.parts import Figure
from tablelaw.advice.decisions.shards import deal, solve
from tablelaw.budget import Budget
from tablelaw.sources.protocols import Batches, Dealt

T = TypeVar("T")
Pile = tuple[int, Batches, Budget]
CLASS_ROWS = "\0rows"
"""A column with each class's weight, which so outlasts the merging of classes."""


@dataclass(frozen=True, slots=True)
class Layout:
    """A hash of the codes of `names` gives a class its pile, which has about half the `room`."""

    names: tuple[str, ...]
    wildcard: bool
    room: int
    piles: int

    @classmethod
    def of(cls, names: Sequence[str], wildcard: bool, room: int, most_classes: int) -> Self:
        return cls(tuple(names), wildcard, room, math.ceil(2 * most_classes / room))

    def scatter(self, chunk: Classes) -> Dealt:
        return chunks.scattered(chunk, chunks.hashed(chunk, self.names, self.piles), self.piles)

    def deal_rows(self, batches: Batches) -> Dealt:
        """Take rows of codes, each followed by a weight."""
        named = (batch.rename_columns(chunks.field_names(self.names)) for batch in batches)
        return chain.from_iterable(map(self.scatter, self._chunks(named)))

    def project(self, _number: int, batches: Batches, _budget: Budget) -> Dealt:
        """Take classes that have more columns."""
        for chunk in self._chunks(batches):
            yield from self.scatter(chunks.condensed(chunk.select(self.names)))

    def merge(self, number: int, batches: Batches, _budget: Budget) -> Dealt:
        classes = chunks.merged(self._chunks(batches), self.names, self.room, insist=True)
        assert classes is not None
        yield number, chunks.to_table(classes.project(self.names))

    def add_class_rows(self, number: int, batches: Batches, _budget: Budget) -> Dealt:
        for chunk in self._chunks(batches):
            yield number, chunks.to_table(chunk.with_column(CLASS_ROWS, chunk.weights))

    def survey(self, _number: int, batches: Batches, _budget: Budget) -> Survey:
        return reduce(Survey.plus, map(Survey.of, self._chunks(batches)))

    def call(
        self, function: Callable[[Classes, Budget], T], sizes: Mapping[str, int], *pile: *Pile
    ) -> T:
        _, batches, budget = pile
        return function(chunks.joined([*batches], self.wildcard).sized(sizes), budget)

    def cut(self, cuts: Sequence[Cut], _number: int, batches: Batches, _budget: Budget) -> Dealt:
        return chain.from_iterable(deal(cuts, chunk) for chunk in self._chunks(batches))

    def annotate(self, cuts: Sequence[Cut], name: str, figure: Figure, *pile: *Pile) -> Dealt:
        annotated = chain.from_iterable(
            solve(cuts, lambda shard: shard.annotated(name, figure), *pile)
        )
        return chain.from_iterable(map(self.scatter, annotated))

    def _chunks(self, batches: Batches) -> Iterator[Classes]:
        return chunks.in_chunks(batches, self.room // 2, self.wildcard)
