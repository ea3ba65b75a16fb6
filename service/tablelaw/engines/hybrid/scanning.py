"""Sorts dependencies so that they share refinements, and scans them on all cores."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tablelaw.analysis.counts import ColumnSets, Flags, Floats, Integers
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.kernels import CORES, in_threads
from tablelaw.budget import Budget
from tablelaw.engines.hybrid import partitions
from tablelaw.engines.hybrid.partitions import PackedRows, Partition, Scratch, Work

_NO_CODE = -1
# A thread gets a share of the work only if that has this many rows times dependencies.
_SMALLEST_SHARE = 1 << 18


@dataclass(frozen=True, slots=True)
class _Root:
    partition: Partition
    largest_class: int


@dataclass(frozen=True, slots=True)
class Scanned:
    accepted: Flags
    witnesses: Integers
    sums: Floats
    """Complete for what was accepted."""


class Scanner:
    def __init__(self, table: PackedRows, squares: Floats, budget: Budget) -> None:
        self._table = table
        self._budget = budget
        self._width = len(table.fields) - 1
        # A determinant starts with its finest column, which has the highest bit here.
        self._column_of_bit = np.append(np.argsort(-squares, kind="stable"), self._width)
        self._roots: dict[tuple[int, int], _Root] = {}

    def run(
        self,
        determinants: ColumnSets,
        owners: Integers,
        dependents: Integers,
        slack: Integers,
        ignore_nulls: bool,
    ) -> Scanned:
        """Count each `determinants[owners[i]] → dependents[i]` until it is past `slack[i]`."""
        flags = column_sets.to_flags(determinants, self._width)
        sets, places = column_sets.distinct(column_sets.from_flags(flags[:, self._column_of_bit]))
        places = places[owners]
        # Read backwards, each determinant's columns run from the finest to the coarsest.
        columns = np.append(self._column_of_bit[column_sets.entries(sets)[1]][::-1], self._width)
        sizes = column_sets.sizes(sets)
        starts = len(columns) - 1 - np.cumsum(sizes)
        order = np.argsort(places, kind="stable")
        places = places[order]
        work = Work(
            columns,
            starts[places] + 1,
            starts[places] + sizes[places],
            dependents[order],
            slack[order],
            uncounted=np.zeros_like(order),
            witnesses=np.zeros((len(order), 2), dtype=np.int64),
            sums=np.zeros((len(order), partitions.SUMS)),
        )
        skipped_code = 0 if ignore_nulls else _NO_CODE
        self._scan(work, skipped_code, may_bound=True)
        # Where bounds did not refute after all, count the part that they stood in for.
        unsure = np.flatnonzero((work.uncounted > 0) & (work.slack >= 0))
        if len(unsure):
            rest = work.select(unsure)
            violating = rest.sums[:, partitions.ROWS] - rest.sums[:, partitions.MAJORITY]
            rest.slack[:] = slack[order[unsure]] - violating.astype(np.int64)
            self._scan(rest, skipped_code, may_bound=False)
            work.slack[unsure], work.sums[unsure] = rest.slack, rest.sums
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return Scanned(work.slack[back] >= 0, work.witnesses[back], work.sums[back])

    def _scan(self, work: Work, skipped_code: int, may_bound: bool) -> None:
        roots = work.columns[work.starts - 1]
        bounds = np.flatnonzero(np.diff(roots, prepend=-1, append=-1)).tolist()
        keys = [(int(roots[start]), skipped_code) for start in bounds[:-1]]
        missing = [key for key in keys if key not in self._roots]
        self._roots.update(zip(missing, in_threads(self._root, missing, self._budget), strict=True))

        rows = [len(self._roots[key].partition) for key in keys]
        share = max(_SMALLEST_SHARE, int(np.dot(rows, np.diff(bounds))) // (4 * CORES))
        tasks = [
            (self._roots[key], slice(first, min(end, first + share // size + 1)))
            for key, size, (start, end) in zip(keys, rows, pairwise(bounds), strict=True)
            if size
            for first in range(start, end, share // size + 1)
        ]

        def scan(task: tuple[_Root, slice]) -> None:
            root, items = task
            part = work.select(items)
            chunk = min(len(root.partition), partitions.LARGEST_CHUNK + root.largest_class)
            scratch = self._scratch(chunk, max(0, int((part.ends - part.starts).max())))
            partitions.scan(
                self._table, root.partition, part, scratch, skipped_code, may_bound,
                self._budget.halted,
            )  # fmt: skip

        in_threads(scan, tasks, self._budget)

    def _root(self, key: tuple[int, int]) -> _Root:
        """Partition the table by one column; by none, if it is the row column."""
        column, skipped_code = key
        rows = len(self._table.weights)
        self._budget.require_memory(32 * rows)
        scratch = self._scratch(rows, 1)
        whole = scratch.stack[:rows]
        whole[:] = np.arange(0, rows << partitions.ROW_SHIFT, 1 << partitions.ROW_SHIFT, np.uint32)
        whole[self._table.weights > 1] |= partitions.HEAVY
        whole[:1] |= partitions.FIRST
        if column == self._width:
            skipped_code = _NO_CODE
        end = partitions.refine(self._table, scratch, 0, rows, column, skipped_code)
        partition = scratch.stack[rows:end].copy()
        firsts = np.flatnonzero(partition & partitions.FIRST != 0)
        return _Root(partition, int(np.diff(firsts, append=len(partition)).max(initial=0)))

    def _scratch(self, chunk: int, depth: int) -> Scratch:
        """Only the pages that a kernel touches take memory."""
        return Scratch(
            tally=np.zeros(int(self._table.fields[:, 2].max()) + 1, dtype=np.int64),
            clock=np.ones(1, dtype=np.int64),
            stack=np.empty((depth + 1) * chunk + 1, dtype=np.uint32),
            ends=np.zeros(depth + 2, dtype=np.int64),
            path=np.empty(depth, dtype=np.int64),
            codes=np.empty(chunk, dtype=np.uint32),
            cursors=np.empty(chunk, dtype=np.uint32),
            pairs=np.empty(chunk + 1, dtype=np.uint32),
            pair_words=np.empty((2, chunk // 2), dtype=np.int64),
            classes=np.empty((3, chunk), dtype=np.int64),
        )
