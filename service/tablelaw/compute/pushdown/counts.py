"""Counts for the searches in a table that stays in its database.

A question is answered by the cheapest proof at hand: one shard kept in memory, which can refute;
bounds from each column's class counts; counts made before; and only then the database.
"""

from collections.abc import Sequence

import numpy as np

from tablelaw.compute.column_sets import from_flags, to_flags
from tablelaw.compute.counts import (
    ClassSums,
    ColumnCounts,
    ColumnSets,
    Counts,
    Flags,
    Floats,
    Integers,
    SampleCodes,
    Verdicts,
)
from tablelaw.compute.pushdown.candidates import (
    ROWS,
    Candidates,
    from_matrix,
    no_sums,
    violating_rows,
)
from tablelaw.compute.pushdown.planning import Plan
from tablelaw.compute.pushdown.shards import typical_row_bytes
from tablelaw.compute.pushdown.table import RemoteTable
from tablelaw.compute.shard_size import fitting_shard_size
from tablelaw.compute.table import OpenTable
from tablelaw.sources.partitioning import capabilities


def pushdown_counts(opened: OpenTable, columns: Sequence[str]) -> Counts:
    """Count these columns in memory that does not grow with the table."""
    snapshot, row_bytes = opened.snapshot, typical_row_bytes(len(columns))
    shard_bytes = fitting_shard_size(opened, row_bytes, streamed=True).shard_rows * row_bytes
    table = RemoteTable(snapshot.as_written(), columns, opened.budget, shard_bytes)
    if not capabilities(snapshot).local_rows:
        return PushdownCounts(table, None)
    sample = table.sample()
    return sample if sample.rows == table.rows else PushdownCounts(table, sample)


class PushdownCounts:
    """`sample` counts any subset of the table's rows."""

    def __init__(self, table: RemoteTable, sample: Counts | None) -> None:
        self._table = table
        self._sample = sample
        self._statistics = table.statistics
        self._width = len(table.names)
        self._known_sums: dict[bytes, Floats] = {}

    @property
    def rows(self) -> int:
        return self._table.rows

    @property
    def columns(self) -> Sequence[ColumnCounts]:
        nulls = self._statistics.nulls
        distinct = self._statistics.classes - (nulls > 0)
        return list(map(ColumnCounts, self._table.names, map(int, nulls), map(int, distinct)))

    def judge(
        self,
        determinants: ColumnSets,
        dependents: ColumnSets,
        max_violating_rows: int | Integers,
        *,
        ignore_nulls: bool = False,
    ) -> Verdicts:
        allowances = np.broadcast_to(max_violating_rows, self._width + 1).astype(np.float64)
        verdicts = Verdicts(dependents, determinants[:0])
        if self._sample is not None and self._sample.rows > allowances.min():
            verdicts = self._sample.judge(
                determinants, dependents, max_violating_rows, ignore_nulls=ignore_nulls
            )
        accepted = to_flags(verdicts.accepted, self._width)
        places, asked = np.nonzero(accepted)
        candidates = Candidates(
            to_flags(determinants, self._width)[places], asked, allowances[asked], ignore_nulls
        )
        accepted[places, asked] = self._accepted(candidates)
        return Verdicts(from_flags(accepted), verdicts.agree_sets)

    def class_sums(
        self, determinants: ColumnSets, dependents: Integers, *, ignore_nulls: bool = False
    ) -> ClassSums:
        unlimited = np.full(len(dependents), np.inf)
        flags = to_flags(determinants, self._width)
        candidates = Candidates(flags, dependents, unlimited, ignore_nulls)
        sums, _ = self._settle(candidates)
        return from_matrix(sums, self._dependent_squares(candidates, compared_rows=sums[:, ROWS]))

    def random_rows(self, most: int) -> SampleCodes:
        """The shard in memory holds the table's first rows, which are no random ones."""
        return np.zeros((self._width, 0), dtype=np.uint16)

    def _accepted(self, candidates: Candidates) -> Flags:
        least, most = self._statistics.violation_bounds(candidates)
        accepted: Flags = most <= candidates.allowances
        unsure = ~accepted & (least <= candidates.allowances)
        accepted[unsure] = self._settle(candidates[unsure])[1]
        return accepted

    def _settle(self, candidates: Candidates) -> tuple[Floats, Flags]:
        """Return the sums of the candidates that were counted in full, and who is accepted."""
        # Without NULLs to set aside, both ways of treating them share one count.
        thinned = self._statistics.set_aside(candidates).any(axis=1)
        sets = from_flags(candidates.determinants).view(np.int64)
        keys = list(map(bytes, np.column_stack([sets, candidates.dependents, thinned])))
        new = np.flatnonzero([key not in self._known_sums for key in keys])
        plan = Plan(self._table, candidates[new])
        plan.run()
        for place, counted in zip(new[plan.exact], plan.sums[plan.exact], strict=True):
            self._known_sums[keys[place]] = counted
        sums = no_sums(len(candidates))
        for place, key in enumerate(keys):
            sums[place] = self._known_sums.get(key, 0)
        accepted = violating_rows(sums) <= candidates.allowances
        accepted[new[plan.refuted]] = False
        return sums, accepted

    def _dependent_squares(self, candidates: Candidates, compared_rows: Floats) -> Floats:
        dependents = candidates.dependents
        own_nulls = self._statistics.nulls[dependents] * candidates.ignore_nulls
        squares: Floats = np.where(
            dependents == self._width,
            compared_rows,
            self._statistics.squares[dependents] - own_nulls**2,
        )
        # Where the determinant's NULLs remove rows too, the dependent's classes must be recounted.
        thinned = (compared_rows < self.rows - own_nulls) & (dependents < self._width)
        cases = np.column_stack([dependents, self._statistics.set_aside(candidates)])[thinned]
        cases, which = np.unique(cases, axis=0, return_inverse=True)
        squares[thinned] = self._table.squares_where_known(cases[:, 0], cases[:, 1:] > 0)[which]
        return squares
