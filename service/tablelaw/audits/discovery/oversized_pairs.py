"""Counts tolerance dependencies in an oversized shard, as `ClosePairs` does in memory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa

from tablelaw.audits.discovery.columns import Encodings, value_label
from tablelaw.audits.discovery.search.close_pairs import Columns, PairCounts, outvoted
from tablelaw.audits.discovery.search.search import Counted, Questions, UsualValues
from tablelaw.audits.discovery.search.usual_values import UsualValue, grid_cells
from tablelaw.audits.tolerance.oversized.shard import OversizedShard, sorted_on_disk
from tablelaw.budget import Budget
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.compute.halo_shards import OWN, is_own
from tablelaw.sources.protocols import Batches
from tablelaw.sources.spill import Spill


@dataclass(frozen=True, slots=True)
class OversizedPairs:
    shard: OversizedShard
    """Its rows are on disk, and not yet sorted by any determinant."""
    encodings: Encodings
    budget: Budget

    def count(self, questions: Questions, usual: UsualValues) -> Iterator[Counted]:
        for x, dependents in questions.items():
            tables = (table.select(_labels(*x, *dependents)) for table in self.shard.tables())
            with self._sorted_on_disk(
                chain.from_iterable(map(pa.Table.to_batches, tables)), x
            ) as oversized:
                for y in dependents:
                    yield x, y, self._count(oversized, x, y, usual.get(y))

    def _count(
        self, oversized: OversizedShard, x: Columns, y: int, usual: UsualValue | None
    ) -> PairCounts:
        total = PairCounts()
        with Spill() as rest:
            for rows, neighbours, below, above in self._counts_by_range(oversized, y):
                own, violations, unusual = is_own(rows), below + above, None
                if usual is not None:
                    axis = self.encodings[y].axis(rows[value_label(y)])
                    unusual = usual.excludes(grid_cells(axis))[axis.ranks[own]]
                total += PairCounts.of_all(neighbours[own], violations[own], unusual)
                left = np.flatnonzero((violations > 0) & ~outvoted(neighbours, violations))
                rest.add(0, rows.select(_labels(*x, y)).take(to_arrow(left)))
            with self._sorted_on_disk(rest.batches(0), x) as remaining:
                for rows, _, below, above in self._counts_by_range(remaining, y):
                    own = is_own(rows)
                    total += PairCounts.of_rest(below[own], above[own])
        return total

    def _sorted_on_disk(
        self, batches: Batches, x: Columns
    ) -> AbstractContextManager[OversizedShard]:
        encodings = {value_label(column): self.encodings[column] for column in x}
        return sorted_on_disk(batches, encodings, self.shard.range_size, self.budget)

    def _counts_by_range(
        self, oversized: OversizedShard, y: int
    ) -> Iterator[tuple[pa.Table, Integers, Integers, Integers]]:
        """Yield some rows, with how many neighbours they have in all, too low and too high."""
        with oversized.by(value_label(y), self.encodings[y]) as sorted_shard:
            for range_number, (start, stop) in enumerate(pairwise(sorted_shard.ranges.starts)):
                with sorted_shard.neighbour_counts(
                    range_number, np.arange(stop - start)
                ) as neighbour_counts:
                    yield neighbour_counts.rows, *neighbour_counts.counts()


def _labels(*columns: int) -> list[str]:
    return [*map(value_label, columns), OWN]
