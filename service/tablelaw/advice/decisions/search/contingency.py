"""Counts contingency tables for many nodes of a tree at once, over the parts of a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from tablelaw.advice.decisions.search.classes import NULL, Classes, Codes
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.budget import Budget
from tablelaw.compute.counts import Floats, Integers

Box = Mapping[str, tuple[int, int]]
"""A box selects the classes whose code in each column lies in a half-open range."""
Weigh = Callable[[Classes, Integers], Integers]
"""This function says how many rows to count for some classes of a part."""
Sums = tuple[Integers, Integers]
"""These are ascending keys and the rows with each, which are never 0."""


class Question(NamedTuple):
    """Asks for the rows in a box by decision and by *bin* of 2^`shift` codes. Bin 0 is NULL."""

    box: Box
    column: str
    shift: int
    cells: int
    """About this many pairs of a bin and a decision will occur at most."""
    within: tuple[int, Integers] | None = None
    """Count only in these bins of a greater shift."""


class Cells(NamedTuple):
    """Holds the answer to a question, in order of the bins."""

    bins: Integers
    decisions: Integers
    rows: Integers


def binned(codes: Codes, shift: int) -> Integers:
    bins = codes.astype(np.int64)
    return (bins + ((1 << shift) - 1)) >> shift if shift else bins


def all_rows(part: Classes, items: Integers) -> Integers:
    return part.weights[items]


@dataclass(frozen=True, slots=True)
class ContingencyCounter:
    parts: Parts
    decision: str
    weigh: Weigh
    cells_per_pass: int

    def answers(self, questions: Iterable[Question]) -> Iterator[Cells]:
        """Answer the questions in order. Those about one box should be adjacent."""
        some: list[Question] = []
        cells = 0
        for question in questions:
            some.append(question)
            if (cells := cells + question.cells) >= self.cells_per_pass:
                yield from self._on_one_pass(some)
                some, cells = [], 0
        if some:
            yield from self._on_one_pass(some)

    def _on_one_pass(self, questions: Sequence[Question]) -> Iterator[Cells]:
        """Each question has a range of keys, so that the answers of a part are two arrays."""
        sizes = self.parts.sizes
        width = sizes[self.decision]
        starts = np.cumsum([0, *(((sizes[q.column] >> q.shift) + 2) * width for q in questions)])
        count = partial(_count, questions, starts, self.decision, self.weigh)
        keys, rows = reduce(lambda *both: sums(*_joined(both), starts[-1]), self.parts.map(count))
        for start, (first, last) in zip(starts, pairwise(keys.searchsorted(starts)), strict=False):
            bins, decisions = np.divmod(keys[first:last] - start, width)
            yield Cells(bins, decisions, rows[first:last])


def sums(keys: Codes, weights: Integers | Floats, size: int) -> Sums:
    """Add up the weights of each key. The keys must lie below `size`."""
    if size > 1000 + 8 * len(keys):
        different, places = np.unique(keys, return_inverse=True)
        found, rows = sums(places, weights, len(different))
        return different[found].astype(np.int64), rows
    histogram = np.bincount(keys, weights)
    found = histogram.nonzero()[0]
    return found, histogram[found].astype(np.int64)


def _count(
    questions: Sequence[Question],
    starts: Integers,
    decision: str,
    weigh: Weigh,
    part: Classes,
    budget: Budget,
) -> Sums:
    def counted(items: Integers) -> tuple[Integers, Floats]:
        return outcome.codes.take(items).astype(np.int64), weigh(part, items).astype(np.float64)

    outcome, found = part.columns[decision], [(starts[:0], starts[:0])] * len(questions)
    by_box = groupby(range(len(questions)), lambda number: questions[number].box)
    boxes = sorted(((box, [*numbers]) for box, numbers in by_box), key=lambda b: [*b[0].items()])
    for numbers, items in _located(part, boxes, {}, np.arange(len(part))):
        budget.check()
        of_all = cache(partial(counted, items))
        for number in numbers:
            box, column, shift, _, within = questions[number]
            codes = part.columns[column].codes.take(items)
            if within:
                inside = np.isin(binned(codes, within[0]), within[1]).nonzero()[0]
                codes = codes[inside]
            decisions, weights = counted(items[inside]) if within else of_all()
            low, high = box.get(column, (NULL, part.columns[column].size))
            first, keys = low >> shift, binned(codes, shift)
            if first:
                keys -= first
            keys *= outcome.size
            keys += decisions
            keys, rows = sums(keys, weights, ((high - low >> shift) + 3) * outcome.size)
            found[number] = keys + (starts[number] + first * outcome.size), rows
    return _joined(found)


def _joined(found: Iterable[Sums]) -> Sums:
    keys, rows = map(np.concatenate, zip(*found, strict=True))
    return keys, rows


def _located(
    part: Classes, boxes: Sequence[tuple[Box, list[int]]], around: Box, items: Integers
) -> Iterator[tuple[list[int], Integers]]:
    """Find the classes in each box among the `items` in a box `around` them all, by halves."""
    hull = {}
    for name in boxes[0][0]:
        if all(name in box for box, _ in boxes):
            lows, highs = zip(*(box[name] for box, _ in boxes), strict=True)
            low, high = hull[name] = min(lows), max(highs)
            if hull[name] != around.get(name):
                codes = part.columns[name].codes.take(items)
                items = items.take(((codes >= low) & (codes < high)).nonzero()[0])
    if len(items) and len(boxes) == 1:
        yield boxes[0][1], items
    elif len(items):
        for half in boxes[: len(boxes) // 2], boxes[len(boxes) // 2 :]:
            yield from _located(part, half, hull, items)
