"""Sorts dependencies so that they share refinements, and scans them on all cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from queue import LifoQueue
from typing import Any

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnCounts, ColumnSets, Flags, Floats, Integers
from tablelaw.compute.hybrid import partitions
from tablelaw.compute.hybrid.arrays import PackedRows, Partition, Scratch, Work
from tablelaw.compute.hybrid.skew import SkewedColumns
from tablelaw.compute.kernels import CORES, in_threads

_NO_CODE = -1
_SCRATCH_BYTES_PER_ROW = 32
_FREE_STACK_BYTES = 1 << 20
# Work is split between threads only above this many rows times dependencies.
_SMALLEST_SHARE = 1 << 18


@dataclass(frozen=True, slots=True)
class Scanned:
    accepted: Flags
    witnesses: Integers
    sums: Floats
    """They are complete only for the accepted dependencies."""


class Scanner:
    """A determinant's *root* is the partition by its finest column. Each root is made once."""

    def __init__(
        self, table: PackedRows, columns: Sequence[ColumnCounts], squares: Floats, budget: Budget
    ) -> None:
        self._table = table
        self._budget = budget
        self._width = len(columns)
        self._nullable = {place for place, column in enumerate(columns) if column.null_count}
        self._finest_first = np.append(np.argsort(squares, kind="stable"), self._width)
        # The collision entropy of a column says how finely it splits the rows.
        self._entropy = np.append(2 * np.log2(1 + table.weights.sum()) - np.log2(1 + squares), 0)
        self._largest_class = np.sqrt(np.append(squares, 0)).clip(max=len(table.weights))
        self._skewed = SkewedColumns(table, squares, budget)
        self._stack_bytes = _FREE_STACK_BYTES
        self._roots: dict[tuple[int, int], Partition] = {}
        # Only as many threads scan at once as the memory limit has working memory for.
        affordable = budget.free_bytes // (4 * _SCRATCH_BYTES_PER_ROW * len(table.weights) + 1)
        self._threads = min(max(1, affordable), CORES)
        self._scratches: LifoQueue[Scratch | None] = LifoQueue()
        for _ in range(self._threads):
            self._scratches.put(None)

    def run(
        self,
        determinants: ColumnSets,
        owners: Integers,
        dependents: Integers,
        slack: Integers,
        ignore_nulls: bool,
    ) -> Scanned:
        """Count each `determinants[owners[i]] → dependents[i]` until it is past `slack[i]`."""
        columns, starts, ends = self._paths(determinants)
        order = np.argsort(starts[owners], kind="stable")
        work = Work(
            columns,
            starts[owners[order]] + 1,
            ends[owners[order]],
            dependents[order],
            slack[order],
            uncounted=np.zeros_like(order),
            witnesses=np.zeros((len(order), 2), dtype=np.int64),
            sums=np.zeros((len(order), partitions.SUMS)),
        )
        skipped_code = 0 if ignore_nulls else _NO_CODE
        self._screen(work, skipped_code)
        self._scan(partitions.scan, work, skipped_code, True)
        # If a lower bound did not refute a dependency, the rows that it covered are counted now.
        unsure = np.flatnonzero((work.uncounted > 0) & (work.slack >= 0))
        rest = work.select(unsure)
        violating = rest.sums[:, partitions.ROWS] - rest.sums[:, partitions.MAJORITY]
        rest.slack[:] = slack[order[unsure]] - violating.astype(np.int64)
        self._scan(partitions.scan, rest, skipped_code, False)
        work.slack[unsure], work.sums[unsure] = rest.slack, rest.sums
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return Scanned(work.slack[back] >= 0, work.witnesses[back], work.sums[back])

    def _paths(self, determinants: ColumnSets) -> tuple[Integers, Integers, Integers]:
        """List the columns of all determinants in dictionary order, with each one's start and end.

        The root comes first, then the columns that split most and that most determinants share.
        The empty determinant's root is the row column, whose empty field splits nothing.
        """
        flags = column_sets.to_flags(determinants, self._width)
        last_first = np.argsort(self._entropy * (1 + flags.sum(axis=0)), kind="stable")
        flags[:, -1] = True
        roots = self._finest_first[flags[:, self._finest_first].argmax(axis=1)]
        flags[:, -1] = flags[np.arange(len(flags)), roots] = False
        others = column_sets.from_flags(flags[:, last_first])
        paths, places = column_sets.distinct(np.column_stack([others, roots.astype(np.uint64)]))
        sizes = column_sets.sizes(paths[:, :-1])
        steps = last_first[column_sets.entries(paths[:, :-1])[1]]
        columns = np.insert(steps, np.cumsum(sizes), paths[:, -1])[::-1].copy()
        starts = len(columns) - np.cumsum(sizes + 1)
        return columns, starts[places], (starts + sizes + 1)[places]

    def _screen(self, work: Work, skipped_code: int) -> None:
        left_out = self._nullable if skipped_code != _NO_CODE else set()
        for items, lanes, votes in self._skewed.worth_screening(work, left_out):
            part = work.select(items)._replace(dependents=lanes)
            self._scan(partitions.screen, part, skipped_code, votes)
            work.slack[items[part.slack < 0]] = -1

    def _scan(
        self, kernel: Callable[..., None], work: Work, skipped_code: int, option: Any
    ) -> None:
        if not len(work.slack):
            return
        firsts = work.columns[work.starts - 1]
        bounds = np.flatnonzero(np.diff(firsts, prepend=-1, append=-1)).tolist()
        roots = self._roots_of(firsts[bounds[:-1]].tolist(), skipped_code)
        load = int(np.dot(list(map(len, roots)), np.diff(bounds)))
        share = max(_SMALLEST_SHARE, load // (4 * self._threads))
        tasks = [
            (root, work.select(slice(first, min(end, first + step))))
            for root, (start, end) in zip(roots, pairwise(bounds), strict=True)
            if len(root) and (step := share // len(root) + 1)
            for first in range(start, end, step)
        ]
        depth = int((work.ends - work.starts).max())
        stack_bytes = 4 * self._threads * depth * int(self._largest_class[firsts].max())
        if stack_bytes > self._stack_bytes:
            self._budget.require_memory(stack_bytes - self._stack_bytes)
            self._stack_bytes = stack_bytes

        def scan(task: tuple[Partition, Work]) -> None:
            with self._scratch(depth) as scratch:
                kernel(self._table, *task, scratch, skipped_code, option, self._budget.halted)

        # With the largest first, the threads end together.
        tasks.sort(key=lambda task: -len(task[0]) * len(task[1].slack))
        in_threads(scan, tasks, self._budget, load)

    def _roots_of(self, columns: list[int], skipped_code: int) -> list[Partition]:
        keys = [(c, skipped_code if c in self._nullable else _NO_CODE) for c in columns]
        missing = [key for key in keys if key not in self._roots]
        made = in_threads(self._root, missing, self._budget, len(missing) * len(self._table.words))
        self._roots.update(zip(missing, made, strict=True))
        return [self._roots[key] for key in keys]

    def _root(self, key: tuple[int, int]) -> Partition:
        rows = len(self._table.weights)
        self._budget.require_memory(8 * rows)
        with self._scratch(1) as scratch:
            end = partitions.split_table(self._table, scratch, *key)
            return scratch.stack[rows:end].copy()

    @contextmanager
    def _scratch(self, depth: int) -> Iterator[Scratch]:
        """Lend working memory. It is reused, since fresh pages cost more than a short scan."""
        scratch = self._scratches.get()
        try:
            if scratch is None or len(scratch.path) < depth:
                scratch = Scratch.for_table(self._table, 2 * max(depth, 1))
            yield scratch
        finally:
            self._scratches.put(scratch)
