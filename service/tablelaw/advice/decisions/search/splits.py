"""Searches for a node's best split, in contingency tables of bounded size.

A column of very many values is counted in bins. Only the bins in which a threshold might gain as
much as the best split so far are counted again, in finer ones, down to single values.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

import numpy as np

from tablelaw.advice.decisions.search.classes import NULL, totals
from tablelaw.advice.decisions.search.contingency import (
    Box,
    Cells,
    Question,
    binned,
)
from tablelaw.advice.decisions.search.entropy import TIE, cut_gains, first_best, gain, gain_bounds
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Floats, Integers

BELOW, AT_LEAST = 1, 2
# So many values are counted without bins.
_FEW_VALUES = 1 << 10
_SLACK = 100 * TIE
_LEAST_STEP = 4


@dataclass(frozen=True, slots=True)
class Split:
    """A split has a branch for each code. With a `threshold` it has NULL, BELOW and AT_LEAST."""

    column: str
    gain: float
    ways: Integers
    mixed_rows: Integers
    """These are the rows in each branch, or 0 if they all have one decision."""
    threshold: int | None = None

    def narrowed(self, box: Box, way: int, size: int) -> Box:
        """Return the box of the classes that take one branch, where the column has `size` codes."""
        low, high = box.get(self.column, (NULL, size))
        if self.threshold is None or way == NULL:
            low, high = way, way + 1
        elif way == BELOW:
            low, high = max(low, NULL + 1), self.threshold
        else:
            low = self.threshold
        return {**box, self.column: (low, high)}


class _Bins(NamedTuple):
    """Holds some bins of an ordered column, each with its rows and those below it, by decision."""

    shift: int
    bins: Integers
    contingency: Integers
    below: Integers
    bounds: Floats
    """No threshold in the bin gains more."""

    def taken(self, which: Flags | slice) -> "_Bins":
        return _Bins(
            self.shift,
            self.bins[which],
            self.contingency[which],
            self.below[which],
            self.bounds[which],
        )


@dataclass(frozen=True, slots=True)
class Columns:
    """Describes what a tree may split on. The codes of `ordered` columns rise with their values."""

    names: Sequence[str]
    ordered: Collection[str]
    decision: str
    sizes: Mapping[str, int]
    most_cells: int
    """This is the largest contingency table to ask for."""


class SplitSearch:
    """Finds the best split of one node. The caller answers its `questions` until there are none."""

    def __init__(self, columns: Columns, box: Box, mixed_rows: int, budget: Budget) -> None:
        self._columns, self._box, self._budget = columns, box, budget
        self._splits: dict[str, list[Split]] = {name: [] for name in columns.names}
        self._thresholds: dict[str, _Thresholds] = {}
        self._floor = 0.0
        self.counts = np.zeros(0, np.int64)
        """These are the rows with each decision."""
        self._places = self.counts
        """This is each decision's place among those that the node has."""
        width = columns.sizes[columns.decision]
        self.questions = [Question(box, columns.decision, width.bit_length(), width)]
        if mixed_rows:
            self.questions += self._first_questions(mixed_rows, width)

    def learn(self, answers: Iterator[Cells], cells: int) -> None:
        """Take an answer for each question. A next one may ask for about so many `cells`."""
        for question, answer in zip(self.questions, answers, strict=False):
            self._budget.check()
            if question.column == self._columns.decision:
                width = self._columns.sizes[question.column]
                self.counts = totals(answer.decisions, answer.rows, width)
                self._places = np.cumsum(self.counts > 0) - 1
            elif self._places[-1] > 0:
                self._learn(question, *self._contingency(answer))
        most_bins = max(4, min(cells, self._columns.most_cells) // int(self._places[-1] + 1))
        finer = (
            each.finer(self._box, self._floor, most_bins) for each in self._thresholds.values()
        )
        self.questions = [question for question in finer if question]

    def best(self) -> Split | None:
        best = None
        for splits in filter(None, self._splits.values()):
            splits.sort(key=lambda split: split.threshold or 0)
            split = splits[first_best(np.array([split.gain for split in splits]))]
            if best is None or split.gain > best.gain + TIE:
                best = split
        return best

    def _first_questions(self, rows: int, width: int) -> Iterator[Question]:
        """A bin of b rows has a bound that is some b² / `rows` bits too high in all."""
        for name in self._columns.names:
            low, high = self._box.get(name, (NULL, self._columns.sizes[name]))
            values, shift = min(rows, high - low), 0
            if name in self._columns.ordered and values > min(
                _FEW_VALUES, self._columns.most_cells // width
            ):
                values = max(4, min(2 * isqrt(rows), self._columns.most_cells // width))
                shift = ((high - low) // values).bit_length()
            if high - low > 1:
                yield Question(self._box, name, shift, min(rows, values * width))

    def _contingency(self, cells: Cells) -> tuple[Integers, Integers]:
        """Return the bins that occur, and their rows with each decision that the node has."""
        starts = np.ones(len(cells.bins), np.bool_)
        starts[1:] = cells.bins[1:] != cells.bins[:-1]
        bins, width = cells.bins[starts], int(self._places[-1]) + 1
        if len(bins) * width > 100_000:
            self._budget.require_memory(len(bins) * width * 48)
        contingency = np.zeros((len(bins), width), np.int64)
        contingency[starts.cumsum() - 1, self._places[cells.decisions]] = cells.rows
        return bins, contingency

    def _learn(self, question: Question, bins: Integers, contingency: Integers) -> None:
        name, split = question.column, None
        if name not in self._columns.ordered:
            if len(bins) > 1:
                split = Split(name, gain(contingency), bins, _mixed_rows(contingency))
        elif bins[-1] != NULL:
            if not question.within:
                nulls = int(bins[0] == NULL)
                self._thresholds[name] = _Thresholds(
                    name, contingency[nulls:].sum(0), contingency[:nulls].sum(0)
                )
                bins, contingency = bins[nulls:], contingency[nulls:]
            split, reached = self._thresholds[name].learn(
                question.shift, bins, contingency, self._floor
            )
            self._floor = max(self._floor, reached)
        if split:
            self._splits[name].append(split)
            self._floor = max(self._floor, split.gain)


class _Thresholds:
    """Narrows down the best threshold of one column, depth first, so that few bins wait."""

    def __init__(self, column: str, known: Integers, nulls: Integers) -> None:
        self._column, self._known, self._nulls = column, known, nulls
        self._waiting: list[_Bins] = []
        self._asked: _Bins | None = None

    def learn(
        self, shift: int, bins: Integers, contingency: Integers, floor: float
    ) -> tuple[Split | None, float]:
        """Give the best split at a single value, if it gains `floor`, and a gain within reach."""
        below = contingency.cumsum(0) - contingency
        if asked := self._asked:
            passed_over = asked.below - (asked.contingency.cumsum(0) - asked.contingency)
            below += passed_over[asked.bins.searchsorted(binned(bins, asked.shift - shift))]
        gains = cut_gains(below, self._known, self._nulls)
        if shift:
            bounds = gain_bounds(below, contingency, self._known, self._nulls)
            self._waiting.append(_Bins(shift, bins, contingency, below, bounds))
            return None, float(gains.max())
        if gains.max() < floor - _SLACK:
            return None, 0.0
        # The least value is a threshold only if it is the only one, and parts it from NULL.
        alone = len(bins) == 1 and self._nulls.any() and np.array_equal(contingency[0], self._known)
        first = int(not (alone or below[0].any()))
        if first == len(bins):
            return None, 0.0
        best = first + first_best(gains[first:])
        parted = np.array([self._nulls, below[best], self._known - below[best]])
        ways = np.flatnonzero(parted.any(axis=1))
        split = Split(
            self._column, float(gains[best]), ways, _mixed_rows(parted[ways]), int(bins[best])
        )
        return split, split.gain

    def finer(self, box: Box, floor: float, most_bins: int) -> Question | None:
        """Ask for up to `most_bins` finer bins, where a threshold might gain `floor`."""
        left = (each.taken(each.bounds >= floor - _SLACK) for each in self._waiting)
        self._waiting, self._asked = [each for each in left if len(each.bins)], None
        if not self._waiting:
            return None
        last = self._waiting.pop()
        rows = int(last.contingency.sum())
        step = last.shift
        if rows > most_bins:
            step = min(step, max(_LEAST_STEP, (most_bins // len(last.bins)).bit_length() - 1))
            count = max(1, most_bins >> step)
            self._waiting.append(last.taken(slice(count, None)))
            last = last.taken(slice(count))
        self._asked = last
        cells = min(rows, last.contingency.size << step)
        return Question(box, self._column, last.shift - step, cells, (last.shift, last.bins))


def _mixed_rows(contingency: Integers) -> Integers:
    rows = contingency.sum(1)
    return np.where(contingency.max(1) < rows, rows, 0)
