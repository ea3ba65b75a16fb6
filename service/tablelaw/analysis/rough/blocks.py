"""Granules of a table in memory.

Rows are grouped by their values and their pattern of missing values, one column at a time, and
only the groups that tolerate each other are linked. So no two rows are ever compared, and a
complete table is the case with no links. Rows whose decision is certain stay so under more
columns, and are dropped.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tablelaw.analysis.counts import Integers
from tablelaw.analysis.kernels import Item, Result, in_threads
from tablelaw.analysis.rough import kernels
from tablelaw.analysis.rough.classes import Classes, Values, totals
from tablelaw.analysis.rough.granules import Approximation, Impurity
from tablelaw.analysis.rough.kernels import Indices
from tablelaw.budget import Budget

# Below this many items and links, starting a thread or asking for memory costs more than it gives.
_LARGE = 20_000
_JOINT_CODES = 1 << 17
_BYTES_PER_ITEM = 80
_BYTES_PER_LINK = 24


@dataclass(frozen=True, slots=True)
class _Table:
    classes: Classes
    decision: Values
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
        blocks, cells = np.empty((count, 2), np.int32), np.empty((count, 3), np.int64)
        kernels.split(
            codes, parent.decisions, parent.weights, parent.starts,
            np.zeros(size, np.int64), np.empty(size, np.int32), np.full(size, -1, np.int32),
            self._first_child, blocks, cells,
        )  # fmt: skip
        self._blocks = blocks[: self._first_child[-1]]
        self._link_starts, self._links = self._linked()
        self._outcomes = np.empty(len(self._blocks), np.int32)
        tally, self._boundary = np.zeros((2, table.decision.size), np.int64)
        counts, sums = np.zeros(3, np.int64), np.zeros(3)
        kernels.weigh(
            self._blocks, cells, self._link_starts, self._links,
            tally, np.empty(len(tally), np.int32),
            self._outcomes, self._boundary, counts, sums, table.budget.halted,
        )  # fmt: skip
        table.budget.check()
        self.impurity = Impurity(*counts.tolist(), *sums.tolist())

    @classmethod
    def whole(cls, classes: Classes, decision: str | None, budget: Budget) -> "Blocks":
        """The one granule under no columns. Without a decision, each class is its own."""
        count = len(classes)
        own = Values(np.arange(count, dtype=np.int32), count, str)
        outcome = own if decision is None else classes.columns[decision]
        # A stable sort of the narrowest type is a radix sort.
        order = np.argsort(outcome.codes.astype(np.min_scalar_type(outcome.size)), kind="stable")
        layout = _Layout(
            items=order,
            decisions=outcome.codes[order].astype(np.int32),
            weights=classes.weights[order],
            starts=np.array([0, count]),
            link_starts=np.zeros(2, np.int64),
            links=np.empty(0, np.int32),
        )
        return cls(_Table(classes, outcome, budget), layout, np.ones(count, np.int32), 2)

    def refined(self, columns: Sequence[str]) -> "Blocks":
        blocks, waiting = self, [self._table.classes.columns[name] for name in reversed(columns)]
        while waiting and blocks.impurity.boundary_rows:
            layout, values = blocks._layout, waiting.pop()
            codes, size = values.codes.take(layout.items).astype(np.int32), values.size
            # Without wildcards, several columns of few values split as one.
            room = 0 if self._table.classes.wildcard else _JOINT_CODES
            while waiting and size * waiting[-1].size <= room:
                values = waiting.pop()
                codes *= values.size
                codes += values.codes.take(layout.items)
                size *= values.size
            blocks = Blocks(self._table, layout, codes, size)
        return blocks

    def each(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if len(self._layout.items) + len(self._layout.links) < _LARGE:
            return [function(item) for item in items]
        return in_threads(function, items, self._table.budget)

    def same_shares(self, finer: "Blocks") -> bool:
        (own, size), (finer_own, finer_size) = self._shares, finer._shares
        return np.array_equal(own * finer_size, finer_own * size)

    def approximations(self) -> Mapping[str | None, Approximation]:
        decision, weights = self._table.decision, self._table.classes.weights
        rows = totals(decision.codes, weights, decision.size)
        lower = totals(decision.codes, weights * (self.outcome_counts() == 1), decision.size)
        sizes = np.column_stack([rows, lower, lower + self._boundary]).tolist()
        return {decision.label(code): Approximation(*s) for code, s in enumerate(sizes) if s[0]}

    def outcome_counts(self) -> Indices:
        """The size of each class's generalized decision."""
        counts = np.ones(len(self._table.classes), np.int32)
        counts[self._parent.items] = self._outcomes[self._assigned()[0]]
        return counts

    def generalized_decision(self, item: int) -> list[int]:
        """The codes of the decisions in a class's granule."""
        layout, block = self._layout, self._kept_blocks[item]
        if block < 0:
            return [int(self._table.decision.codes[item])]
        near = [block, *layout.links[layout.link_starts[block] : layout.link_starts[block + 1]]]
        found = [layout.decisions[layout.starts[b] : layout.starts[b + 1]] for b in near]
        return list(map(int, np.unique(np.concatenate(found))))

    def granule_sizes(self) -> Integers:
        """The rows in each class's granule, where each class is its own decision."""
        layout, sizes = self._layout, self._table.classes.weights.copy()
        blocks = self._kept_blocks[layout.items]
        rows = totals(blocks, layout.weights)
        sources = np.repeat(np.arange(len(rows)), np.diff(layout.link_starts))
        sizes[layout.items] = (rows + totals(sources, rows[layout.links], len(rows)))[blocks]
        return sizes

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
        self._reserve(starts[-1], _BYTES_PER_LINK)
        links = np.empty(starts[-1], np.int32)
        link(starts.copy(), links)
        return starts, links

    def _assigned(self) -> tuple[Indices, Indices]:
        """The block of each of the parent's items, and the number of items in each block."""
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
            sources = np.repeat(np.arange(len(kept), dtype=np.int32), link_counts)
            needed = kept[sources] | kept[links]
            link_counts = np.bincount(sources[needed], minlength=len(kept))
            kept |= link_counts > 0
            links = (np.cumsum(kept, dtype=np.int32) - 1)[links[needed]]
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
        """Each class's block in the layout, or -1."""
        blocks, starts = np.full(len(self._table.classes), -1), self._layout.starts
        blocks[self._layout.items] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        return blocks

    @cached_property
    def _shares(self) -> tuple[Integers, Integers]:
        """Each class's s_d(u) and s in a complete table; 1 and 1 in a pure granule."""
        layout = self._layout
        blocks = self._kept_blocks[layout.items]
        pairs = blocks * self._table.decision.size + layout.decisions
        cells = np.cumsum(np.diff(pairs, prepend=0) > 0, dtype=np.int64)
        own, size = np.ones((2, len(self._table.classes)), np.int64)
        own[layout.items] = totals(cells, layout.weights)[cells]
        size[layout.items] = totals(blocks, layout.weights)[blocks]
        return own, size
