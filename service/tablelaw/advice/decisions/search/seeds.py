"""Orders the classes that give rise to rules, and finds those that earlier rules explain.

A *seed* is a class as a row of numbers that sort in that order: its size, negated, and its codes.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import NULL, Classes, Codes, Values
from tablelaw.advice.decisions.search.parts import OUTCOMES, Parts
from tablelaw.advice.decisions.search.premises import ANY, Premises
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Integers


class Cover(NamedTuple):
    """Lists seeds in order, each with its premise and the number of decisions that this allows.

    A premise *explains* the classes from its seed on that meet it and may have as many.
    """

    seeds: Integers
    premises: Integers
    outcomes: Integers

    @classmethod
    def empty(cls, width: int) -> "Cover":
        return cls(*(np.zeros(shape, np.int64) for shape in [(0, 1 + width), (0, width), 0]))

    def taken(self, places: Integers) -> "Cover":
        return Cover(*(each[places] for each in self))

    def before(self, seeds: Integers) -> Integers:
        """Count for each of these seeds how many of the cover's come before it."""
        return _before(seeds, [*self.seeds.T], np.arange(len(self.seeds)))

    def joined(self, other: "Cover") -> "Cover":
        both = Cover(*map(np.concatenate, zip(self, other, strict=True)))
        return both.taken(_order(both.seeds))


@dataclass(frozen=True, slots=True)
class Seeds:
    """Finds seeds in parts whose classes lie in order of their codes."""

    conditions: Sequence[str]
    decision: str
    wildcard: bool

    def premises(self, seeds: Integers) -> Integers:
        """Return each seed's longest premise, which names all its known values."""
        codes = seeds[:, 1:]
        return np.where(self.wildcard & (codes == NULL), ANY, codes)

    @contextmanager
    def with_outcomes(self, parts: Parts) -> Iterator[Parts]:
        """Add the column `OUTCOMES`, which `first` needs if a premise allows two decisions."""
        conditions, decision = self.conditions, self.decision
        with (
            parts.annotated(OUTCOMES, Blocks.outcome_counts, conditions, decision) as annotated,
            annotated.projected([*conditions, decision, OUTCOMES]) as in_order,
        ):
            yield in_order

    def first(
        self, parts: Parts, count: int, apart: Flags | None = None, cover: Cover | None = None
    ) -> Integers:
        """Return the first seeds that `cover` leaves unexplained.

        They differ on the conditions `apart`, or by default on any.
        """
        apart = np.ones(len(self.conditions), np.bool_) if apart is None else apart

        def merged(left: Integers, right: Integers) -> Integers:
            both = np.concatenate([left, right])
            return both[_differing(_order(both), both.T[1:][apart])[:count]]

        return reduce(merged, parts.map(partial(self._first_in, count, apart, cover)))

    def needed(self, drawn: Cover, most: int, budget: Budget) -> Cover:
        """Keep the first seeds that no earlier seed that is kept explains."""
        codes = zip(self.conditions, drawn.seeds.T[1:], strict=True)
        columns = {name: Values(each, int(each.max()) + 1, str) for name, each in codes}
        classes = Classes(columns, -drawn.seeds[:, 0], self.wildcard)
        needed, outcomes = np.ones(len(classes), np.bool_), drawn.outcomes
        for numbers, items in self._members(drawn, classes, budget):
            explaining = (items > numbers) & (outcomes[items] >= outcomes[numbers])
            numbers, starts = np.unique(numbers[explaining], return_index=True)
            for number, some in zip(numbers, np.split(items[explaining], starts)[1:], strict=True):
                if needed[number]:
                    needed[some] = False
        return drawn.taken(np.flatnonzero(needed)[:most])

    def _first_in(
        self, count: int, apart: Flags, cover: Cover | None, part: Classes, budget: Budget
    ) -> Integers:
        columns = [-part.weights, *(part.columns[name].codes for name in self.conditions)]
        order = np.argsort(columns[0], kind="stable")
        if cover is not None and len(cover.seeds):
            order = order[~self._explained(cover, columns, order, part, budget)[order]]
        looked_at, telling = 4 * count, [columns[1 + place] for place in np.flatnonzero(apart)]
        while len(found := _differing(order[:looked_at], telling)) < count:
            if looked_at >= len(order):
                break
            looked_at *= 16
        return np.column_stack([column[found[:count]] for column in columns])

    def _explained(
        self, cover: Cover, columns: Sequence[Codes], order: Integers, part: Classes, budget: Budget
    ) -> Flags:
        explained, places = np.zeros(len(part), np.bool_), np.empty_like(order)
        places[order] = np.arange(len(order))
        starts = _before(cover.seeds, columns, order)
        for numbers, items in self._members(cover, part, budget):
            reached = places[items] >= starts[numbers]
            if cover.outcomes.max() > 1:
                reached &= part.columns[OUTCOMES].codes[items] >= cover.outcomes[numbers]
            explained[items[reached]] = True
        return explained

    def _members(
        self, cover: Cover, part: Classes, budget: Budget
    ) -> Iterator[tuple[Integers, Integers]]:
        return Premises(self.conditions, self.decision, cover.premises).members(part, budget)


def _order(seeds: Integers) -> Integers:
    return np.lexsort(seeds.T[::-1])


def _before(seeds: Integers, columns: Sequence[Codes], order: Integers) -> Integers:
    """Count for each seed the rows of `columns` that sort before it. They ascend in `order`."""
    found, each = np.zeros(len(seeds), np.int64), np.arange(len(seeds))
    for bit in reversed(range(len(order).bit_length())):
        tried = np.minimum(found + (1 << bit), len(order))
        differences = seeds - np.column_stack([column[order[tried - 1]] for column in columns])
        found = np.where(differences[each, (differences != 0).argmax(axis=1)] > 0, tried, found)
    return found


def _differing(items: Integers, columns: Iterable[Codes]) -> Integers:
    """Return the items that differ in some column from each one before them."""
    keys = [column[items] for column in columns]
    order = np.lexsort(keys) if keys else np.arange(len(items))
    differs = np.arange(len(items)) == 0
    for key in keys:
        differs[1:] |= np.diff(key[order]) != 0
    return items.take(np.sort(order[differs]))
