"""Sorts dependencies so that they share refinements, and scans them on all cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from queue import LifoQueue

import numpy as np

from tablelaw.budget import CORES, Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Flags, Floats, Integers
from tablelaw.compute.frequencies import Frequencies
from tablelaw.compute.hybrid import partitions
from tablelaw.compute.hybrid.arrays import PackedRows, Partition, Scratch, Work
from tablelaw.compute.hybrid.skew import SkewedColumns
from tablelaw.compute.kernels import in_threads

_NO_CODE = -1
_SCRATCH_BYTES_PER_ROW = 64
_FREE_SCRATCH_BYTES = 1 << 22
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

    def __init__(self, table: PackedRows, frequencies: Frequencies, budget: Budget) -> None:
        self._table = table
        self._frequencies = frequencies
        self._budget = budget
        squares = frequencies.squares[:-1]
        self._width = len(squares)
        self._nullable = set(np.flatnonzero(frequencies.nulls).tolist())
        self._finest_first = np.append(np.argsort(squares, kind="stable"), self._width)
        # The collision entropy of a column says how finely it splits the rows.
        self._entropy = np.append(2 * np.log2(1 + frequencies.rows) - np.log2(1 + squares), 0)
        largest = frequencies.largest_class + partitions.LARGEST_CHUNK
        self._largest_chunk = largest.clip(max=len(table.weights)).astype(np.int64)
        self._skewed = SkewedColumns(table, frequencies, budget)
        self._scratch_bytes = _FREE_SCRATCH_BYTES
        self._roots: dict[tuple[int, int], Partition] = {}
        # Only as many threads scan at once as the memory limit has working memory for.
        needed = 2 * _SCRATCH_BYTES_PER_ROW * int(self._largest_chunk.max())
        self._threads = min(max(1, budget.free_bytes // (needed + 1)), CORES)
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
        dependents, slack, owners = dependents[order], slack[order], owners[order]
        left_out = self._nullable if ignore_nulls else ()
        work = Work(
            columns,
            starts[owners] + 1,
            ends[owners],
            dependents,
            self._skewed.lanes(owners, dependents, slack, left_out),
            slack.copy(),
            latest=np.full(len(order), partitions.MAX_ROWS),
            uncounted=np.zeros_like(order),
            witnesses=np.full((len(order), 2), -1),
            sums=np.zeros((len(order), partitions.SUMS)),
        )
        self._settle_by_frequencies(work, ignore_nulls)
        skipped_code = 0 if ignore_nulls else _NO_CODE
        self._scan(work, skipped_code, True)
        # If a lower bound did not refute a dependency, the rows that it covered are counted now.
        unsure = np.flatnonzero((work.uncounted > 0) & (work.slack >= 0))
        rest = work.select(unsure)
        rest.slack[:] = slack[unsure] - _violating_rows(rest.sums)
        self._scan(rest, skipped_code, False)
        work.slack[unsure], work.sums[unsure] = rest.slack, rest.sums
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return Scanned(work.slack[back] >= 0, work.witnesses[back], work.sums[back])

    def _settle_by_frequencies(self, work: Work, ignore_nulls: bool) -> None:
        """Count the empty determinant, and refute those with too few classes for their dependents.

        With k classes, at most the rows of k values are kept, which are at most √(k · Σ n_j²).
        An item without slack is left to the scan, which names a violating pair.
        """
        known = self._frequencies
        empty = np.flatnonzero(work.columns[work.starts - 1] == self._width)
        work.sums[empty] = known.sums_without_determinant(work.dependents[empty], ignore_nulls)
        work.slack[empty] -= _violating_rows(work.sums[empty])
        loses_rows = (known.nulls > 0) & ignore_nulls
        # Sums of whole eighths of bits are exact.
        eighths = np.where(loses_rows, 512, np.ceil(8 * np.log2(np.maximum(known.classes, 1))))
        so_far = np.append(0, np.cumsum(eighths[work.columns]))
        classes = np.exp2(np.minimum(so_far[work.ends] - so_far[work.starts - 1], 512) / 8)
        kept = np.sqrt(classes * np.where(loses_rows, np.inf, known.squares)[work.dependents])
        work.slack[(work.slack > 0) & (known.rows - kept > work.slack + 1)] = -1

    def _paths(self, determinants: ColumnSets) -> tuple[Integers, Integers, Integers]:
        """List the columns of all determinants in dictionary order, with each one's start and end.

        The root comes first, then the columns that split most and that most determinants share.
        The empty determinant's root is the row column, which has no classes to scan.
        """
        owners, members = column_sets.entries(determinants)
        sharing = np.bincount(members, minlength=self._width + 1)
        last_first = np.argsort(self._entropy * (1 + sharing), kind="stable")
        finest = np.full(len(determinants), self._width)
        np.minimum.at(finest, owners, np.argsort(self._finest_first)[members])
        roots = self._finest_first[finest]
        later = members != roots[owners]
        ranks = np.argsort(last_first)[members[later]]
        others = column_sets.empty(len(determinants), self._width)
        words = owners[later] * others.shape[1] + (ranks >> 6)
        np.add.at(others.reshape(-1), words, np.uint64(1) << (ranks & 63).astype(np.uint64))
        paths, places = column_sets.distinct(np.column_stack([others, roots.astype(np.uint64)]))
        sizes = column_sets.sizes(paths[:, :-1])
        steps = last_first[column_sets.entries(paths[:, :-1])[1]]
        columns = np.insert(steps, np.cumsum(sizes), paths[:, -1])[::-1].copy()
        starts = len(columns) - np.cumsum(sizes + 1)
        return columns, starts[places], (starts + sizes + 1)[places]

    def _scan(self, work: Work, skipped_code: int, may_bound: bool) -> None:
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
        rows = int(self._largest_chunk[firsts].max())
        size_bytes = self._threads * rows * (_SCRATCH_BYTES_PER_ROW + 4 * depth)
        if size_bytes > self._scratch_bytes:
            self._budget.require_memory(size_bytes - self._scratch_bytes)
            self._scratch_bytes = size_bytes

        def scan(task: tuple[Partition, Work]) -> None:
            with self._scratch(rows, depth) as scratch:
                votes, halted = self._skewed.votes, self._budget.halted
                partitions.scan(self._table, *task, scratch, votes, skipped_code, may_bound, halted)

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
        if self._frequencies.classes[key[0]] == self._frequencies.rows:
            return np.empty(0, dtype=np.uint32)
        self._budget.require_memory(8 * rows)
        cursors = np.zeros(int(self._table.fields[key[0], 2]) + 1, dtype=np.uint32)
        root = np.empty(rows + 1, dtype=np.uint32)
        size = partitions.split_table(self._table, *key, cursors, root)
        return root[:size] if 2 * size > rows else root[:size].copy()

    @contextmanager
    def _scratch(self, rows: int, depth: int) -> Iterator[Scratch]:
        """Lend working memory. It is reused, since fresh pages cost more than a short scan."""
        scratch = self._scratches.get()
        try:
            if scratch is None or len(scratch.path) < depth or len(scratch.marks) <= rows:
                scratch = Scratch.for_rows(rows, 2 * max(depth, 1))
            yield scratch
        finally:
            self._scratches.put(scratch)


def _violating_rows(sums: Floats) -> Integers:
    return (sums[:, partitions.ROWS] - sums[:, partitions.MAJORITY]).astype(np.int64)
