"""Computes the granules of a table in memory.

Rows are grouped by their values and their pattern of missing values, one column at a time, and
only the groups that tolerate each other are linked. So no two rows are ever compared, and a
complete table is the case with no links. Rows whose decision is certain stay so under more
columns, and are dropped.

In a shard of a larger table, only the *own* classes are measured. The others fill their granules.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain

import numpy as np

from tablelaw.advice.decisions.search import kernels
from tablelaw.advice.decisions.search.classes import Classes, Values, totals
from tablelaw.advice.decisions.search.granules import (
    Approximation,
    Columns,
    Impurity,
    branches,
    by_label,
    common_start,
)
from tablelaw.advice.decisions.search.kernels import Indices
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.kernels import Result, in_threads
from tablelaw.errors import MemoryLimitError

# Below this many items and links, starting a thread or asking for memory costs more than it gives.
_LARGE = 20_000
_JOINT_CODES = 1 << 17
_BYTES_PER_ITEM = 80
_BYTES_PER_LINK = 8
_BYTES_PER_GATHERED_LINK = 24


@dataclass(frozen=True, slots=True)
class _Table:
    classes: Classes
    decision: Values
    own: Flags | None
    most_links: float
    budget: Budget


@dataclass(frozen=True, slots=True)
class _Layout:
    """Block b holds `items[starts[b]:starts[b + 1]]`; its links are found in the same way."""

    items: Integers
    decisions: Indices
    weights: Integers
    starts: Integers
    link_starts: Integers
    links: Indices


def _starts(sizes: Integers | Indices) -> Integers:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


class Blocks:
    """The blocks of `parent`, split by its items' `codes`. Start from `Blocks.whole`."""

    def __init__(self, table: _Table, parent: _Layout, codes: Indices, size: int) -> None:
        self._table, self._parent = table, parent
        self._gathered: _Layout | None = None
        count = len(parent.items)
        self._reserve(count, _BYTES_PER_ITEM)
        self._codes, self._size = codes, size
        self._first_child = np.zeros(len(parent.starts), np.int32)
        blocks, cells = np.empty((count, 3), np.int32), np.empty((count, 3), np.int64)
        kernels.split(
            codes, parent.decisions, parent.weights, parent.starts,
            np.zeros(size, np.int64), np.empty(size, np.int32), np.full(size, -1, np.int32),
            self._first_child, blocks, cells,
        )  # fmt: skip
        self._blocks = blocks[: self._first_child[-1]]
        self._link_starts, self._links = self._linked()
        self._outcomes = np.empty(len(self._blocks), np.int32)
        histogram, self._boundary = np.zeros((2, table.decision.size), np.int64)
        counts, sums = np.zeros(3, np.int64), np.zeros((2, 3))
        kernels.weigh(
            self._blocks, cells, self._link_starts, self._links,
            histogram, np.empty(len(histogram), np.int32),
            self._outcomes, self._boundary, counts, sums, table.budget.halted,
        )  # fmt: skip
        table.budget.check()
        self.impurity = Impurity(*counts.tolist(), *sums[0].tolist())

    @classmethod
    def whole(
        cls,
        classes: Classes,
        decision: str | None,
        budget: Budget,
        own: Flags | None = None,
        most_links: float = math.inf,
    ) -> "Blocks":
        """Return the one granule under no columns. Without a decision, each class is its own."""
        count = len(classes)
        itself = Values(np.arange(count, dtype=np.int32), count, str)
        outcome = itself if decision is None else classes.columns[decision]
        # A stable sort of the narrowest type is a radix sort.
        decisions = outcome.codes.astype(np.min_scalar_type(~outcome.size))
        if own is not None:
            decisions = np.where(own, decisions, ~decisions)
        order = np.argsort(decisions, kind="stable")
        layout = _Layout(
            items=order,
            decisions=decisions[order].astype(np.int32),
            weights=classes.weights[order],
            starts=np.array([0, count]),
            link_starts=np.zeros(2, np.int64),
            links=np.empty(0, np.int32),
        )
        return cls(
            _Table(classes, outcome, own, most_links, budget), layout, np.ones(count, np.int32), 2
        )

    def refined(self, columns: Sequence[str]) -> "Blocks":
        blocks, waiting = self, [self._table.classes.columns[name] for name in reversed(columns)]
        while waiting and blocks.impurity.boundary_rows:
            layout, values = blocks._layout, waiting.pop()
            codes, size = values.codes.take(layout.items).astype(np.int32), values.size
            # Without wildcards, several columns of few values split as one.
            most_codes = 0 if self._table.classes.wildcard else _JOINT_CODES
            while waiting and size * waiting[-1].size <= most_codes:
                values = waiting.pop()
                codes *= values.size
                codes += values.codes.take(layout.items)
                size *= values.size
            blocks = Blocks(self._table, layout, codes, size)
        return blocks

    def each(
        self, function: Callable[["Blocks"], Result], extensions: Sequence[Columns]
    ) -> list[Result]:
        finer, rests = self._along(extensions)
        work = partial(finer._walk, function)
        if not any(rests) or len(finer._layout.items) + len(finer._layout.links) < _LARGE:
            return work(rests)
        return list(chain(*in_threads(work, branches(rests), self._table.budget)))

    @cached_property
    def exact_jaccard(self) -> Fraction:
        layout = self._layout
        blocks = self._kept_blocks[layout.items]
        pairs = blocks * self._table.decision.size + layout.decisions
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        own, size = np.add.reduceat(layout.weights, firsts), totals(blocks, layout.weights)
        # Granules have few different sizes, so there are few fractions to add.
        sizes, size_of_cell = np.unique(size[blocks[firsts]], return_inverse=True)
        mixed_pairs = np.zeros(len(sizes), np.int64)
        np.add.at(mixed_pairs, size_of_cell, own * (sizes[size_of_cell] - own))
        return sum(map(Fraction, mixed_pairs.tolist(), sizes.tolist()), Fraction())

    def approximations(self) -> Mapping[str | None, Approximation]:
        return by_label(self.approximation_sizes(), self._table.decision.label)

    def approximation_sizes(self) -> Integers:
        """Return the fields of `Approximation` for each code of the decision."""
        decision, weights = self._table.decision, self._own_weights
        rows = totals(decision.codes, weights, decision.size)
        lower = totals(decision.codes, weights * (self.outcome_counts() == 1), decision.size)
        return np.column_stack([rows, lower, lower + self._boundary])

    def outcome_counts(self) -> Indices:
        """Return the size of each class's generalized decision."""
        counts = np.ones(len(self._table.classes), np.int32)
        counts[self._parent.items] = self._outcomes[self._assigned()[0]]
        return counts

    def generalized_decision(self, item: int) -> list[int]:
        """Return the codes of the decisions in a class's granule."""
        layout, block = self._layout, self._kept_blocks[item]
        if block < 0:
            return [int(self._table.decision.codes[item])]
        near = [block, *layout.links[layout.link_starts[block] : layout.link_starts[block + 1]]]
        items = np.concatenate(
            [layout.items[layout.starts[b] : layout.starts[b + 1]] for b in near]
        )
        return list(map(int, np.unique(self._table.decision.codes[items])))

    def granule_sizes(self) -> Integers:
        """Return the rows in each class's granule, where each class is its own decision."""
        layout, sizes = self._layout, self._table.classes.weights.copy()
        blocks = self._kept_blocks[layout.items]
        rows = totals(blocks, layout.weights)
        sources = np.repeat(np.arange(len(rows)), np.diff(layout.link_starts))
        sizes[layout.items] = (rows + totals(sources, rows[layout.links], len(rows)))[blocks]
        return sizes

    def impurity_among(self, class_rows: Integers) -> Impurity:
        """Return the impurity for an absolute reduct, where each original class is a decision.

        Each class here merges original classes of `class_rows` rows each. `extra_outcomes` is not
        counted, as no guide asks for it.
        """
        sizes, blocks, weights = self.granule_sizes(), self._kept_blocks, self._own_weights
        largest = np.zeros(len(self._layout.starts), np.int64)
        np.maximum.at(largest, blocks, class_rows)
        largest = np.where(blocks < 0, class_rows, largest[blocks])
        rows = weights * (sizes > class_rows)
        return Impurity(
            boundary_rows=int(rows.sum()),
            extra_outcomes=0,
            mixed_pairs=int(rows @ (sizes - class_rows)),
            jaccard=float((rows * (1 - class_rows / sizes)).sum()),
            r=float((rows * (1 - (largest / sizes) ** 2)).sum()),
            rn=float((rows * (1 - class_rows / sizes**2)).sum()),
        )

    @property
    def _own_weights(self) -> Integers:
        weights, own = self._table.classes.weights, self._table.own
        return weights if own is None else weights * own

    def _along(self, extensions: Sequence[Columns]) -> tuple["Blocks", list[Columns]]:
        start, rests = common_start(extensions)
        return self.refined(start), rests

    def _walk(
        self, function: Callable[["Blocks"], Result], extensions: Sequence[Columns]
    ) -> list[Result]:
        finer, rests = self._along(extensions)
        if not any(rests):
            return [function(finer) for _ in rests]
        return [result for branch in branches(rests) for result in finer._walk(function, branch)]

    def _reserve(self, count: int, bytes_each: int) -> None:
        if count > _LARGE:
            self._table.budget.require_memory(count * bytes_each)

    def _linked(self) -> tuple[Integers, Indices]:
        budget, parent = self._table.budget, self._parent

        def link(ends: Integers, links: Indices) -> None:
            block_of_code = np.full(self._size, -1, np.int32)
            kernels.link(
                parent.link_starts, parent.links, self._first_child, self._blocks,
                block_of_code, ends, links, budget.halted,
            )  # fmt: skip
            budget.check()

        counts, links = np.zeros(len(self._blocks) + 1, np.int64), np.empty(0, np.int32)
        if not self._table.classes.wildcard:
            return counts, links
        link(counts, links)
        starts = _starts(counts[:-1])
        if starts[-1] > self._table.most_links:
            raise MemoryLimitError("Too many rows are alike for a shard. Raise limits.memory.")
        self._reserve(starts[-1], _BYTES_PER_LINK)
        links = np.empty(starts[-1], np.int32)
        link(starts.copy(), links)
        return starts, links

    def _assigned(self) -> tuple[Indices, Indices]:
        """Return the block of each of the parent's items, and the number of items in each block."""
        found = np.empty_like(self._codes), np.zeros(len(self._blocks), np.int32)
        kernels.assign(
            self._codes, self._parent.starts, self._first_child, self._blocks,
            np.empty(self._size, np.int32), *found,
        )  # fmt: skip
        return found

    @property
    def _layout(self) -> _Layout:
        # In Python 3.11 a cached_property has one lock for all instances, and so for all threads.
        self._gathered = self._gathered or self._gather()
        return self._gathered

    def _gather(self) -> _Layout:
        """Bring together the items of the mixed granules, and leave the others out."""
        kept, parent = self._outcomes > 1, self._parent
        links, link_counts = self._links, np.diff(self._link_starts)
        if len(links):
            self._reserve(len(links), _BYTES_PER_GATHERED_LINK)
            links, link_counts = links[np.repeat(kept, link_counts)], link_counts * kept
            kept[links] = True
            links = (np.cumsum(kept, dtype=np.int32) - 1)[links]
        block_of_item, item_counts = self._assigned()
        starts = _starts(item_counts[kept])
        places = np.full(len(kept), -1)
        places[kept] = starts[:-1]
        old = parent.items, parent.decisions, parent.weights
        items, decisions, weights = (np.empty(starts[-1], each.dtype) for each in old)
        kernels.gather(block_of_item, places, *old, items, decisions, weights)
        return _Layout(items, decisions, weights, starts, _starts(link_counts[kept]), links)

    @cached_property
    def _kept_blocks(self) -> Integers:
        """Return each class's block in the layout, or -1."""
        blocks, starts = np.full(len(self._table.classes), -1), self._layout.starts
        blocks[self._layout.items] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        return blocks
