"""Gives the pushdown engine counts that the database makes, and slices of a table's rows."""

from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property, partial, reduce
from operator import add

import numpy as np
from sqlalchemy import BigInteger, cast, func, literal, select, union_all

from tablelaw.budget import Budget
from tablelaw.compute.column_sets import pack
from tablelaw.compute.counts import Flags, Floats, Integers
from tablelaw.compute.hybrid.counts import HybridCounts
from tablelaw.compute.hybrid.reading import counts_of_batches, rows_query
from tablelaw.compute.pushdown import queries, shards
from tablelaw.compute.pushdown.candidates import Candidates, no_sums
from tablelaw.compute.pushdown.statistics import ColumnStatistics
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.functions.hashes import value_hash
from tablelaw.sources.partitioning import map_parts
from tablelaw.sources.protocols import Expression, Query, Snapshot

SLICES = 7
"""This is a prime, so that a sum of equal hashes still reaches every slice."""
# Small queries share a statement, to save round trips. Large ones do not, since a database may
# hold the hash tables of all the branches of a UNION at once.
_ROWS_PER_STATEMENT = 1_000_000
_QUERIES_PER_STATEMENT = 32
_REPEATS_WORTH_GROUPING = 4


class RemoteTable:
    """Columns are numbered as in `Counts`."""

    def __init__(
        self,
        snapshot: Snapshot,
        names: Sequence[str],
        budget: Budget,
        shard_bytes: int,
        sweep_weight: float = 1.0,
    ) -> None:
        self.sweep_weight = sweep_weight
        """Scales the estimated cost of streaming the rows, against that of GROUP BY."""
        self.snapshot = snapshot
        self.names = tuple(names)
        self.budget = budget
        self.shard_bytes = shard_bytes
        self.rows = int(snapshot.rows(select(func.count()).select_from(snapshot.relation))[0][0])

    @cached_property
    def statistics(self) -> ColumnStatistics:
        self.budget.progress("counting each column's values")
        asked = [queries.column_query(self.snapshot.relation, name) for name in self.names]
        row_itself = (self.rows, 0, 1, self.rows)
        return ColumnStatistics(*np.array([*self._ask(asked), row_itself], dtype=np.float64).T)

    def shard_rows(self, columns: int) -> int:
        return self.shard_bytes // shards.typical_row_bytes(columns)

    def sums(self, candidates: Candidates) -> Floats:
        """Count each candidate in full, by a GROUP BY of its own."""
        asked = []
        set_aside = self.statistics.set_aside(candidates)
        for determinant, dependent, nullable in zip(
            candidates.determinants, candidates.dependents, set_aside, strict=True
        ):
            name = self.names[dependent] if dependent < len(self.names) else None
            known = self._known(nullable)
            asked.append(
                queries.sums_query(self.snapshot.relation, self._named(determinant), name, *known)
            )
        return np.array(self._ask(asked)) if asked else no_sums(0)

    def squares_where_known(self, dependents: Integers, known: Flags) -> Floats:
        """Return Σ n_j² of each dependent, over the rows with no NULL in its `known` columns."""
        asked = [
            queries.column_query(self.snapshot.relation, self.names[column], *self._known(flags))
            for column, flags in zip(dependents, known, strict=True)
        ]
        return np.array([squares for *_, squares in self._ask(asked)])

    def sample(self) -> HybridCounts:
        """Read as many rows as one shard holds. If most repeat, each stands for its class."""
        query, width = rows_query(self.snapshot, self.names), len(self.names)
        plain = self._first_shard(query)
        if plain.rows < self.rows:
            whole_row = plain.class_sums(pack([range(width)], width), np.array([width]))
            if whole_row.classes[0] * _REPEATS_WORTH_GROUPING <= plain.rows:
                rows = query.subquery()
                # The classes may stand for more rows than the kernels can count.
                with suppress(MemoryLimitError):
                    return self._first_shard(select(*rows.c, func.count()).group_by(*rows.c))
        return plain

    def slice_sums(
        self, candidates: Candidates, counted: Floats, cut: Integers, index: int, *, whole: bool
    ) -> Floats:
        """Count over the rows whose values in the columns `cut` hash to slice `index`.

        With `whole`, no class of `cut` is split between shards. An empty `cut` has one class, the
        table. `counted` are the violations that each candidate already has.
        """
        columns = candidates.columns()
        rows = rows_query(self.snapshot, [self.names[c] for c in (*columns, *cut)]).subquery()
        hashes = [value_hash(self.snapshot, value) for value in rows.c[len(columns) :]]
        place = reduce(add, hashes) if hashes else cast(literal(0), BigInteger)
        query = select(*rows.c[: len(columns)])
        query = query.where(func.mod(place, SLICES) == index)
        sums = map_parts(
            self.snapshot,
            query.add_columns(place.label(shards.CUT)) if whole else query,
            partial(shards.sum_shards, candidates.over(columns, counted), self.shard_bytes),
            self.budget,
            parts=self.rows // SLICES // max(1, self.shard_rows(len(columns))) + 1,
            by=shards.CUT if whole else None,
        )
        return sum(sums, no_sums(len(candidates)))

    def _first_shard(self, query: Query) -> HybridCounts:
        # No LIMIT: DuckDB would hold all its rows at once, however long they are.
        with closing(self.snapshot.batches(query)) as batches:
            shard = next(shards.split(batches, self.shard_bytes), ())
            return counts_of_batches(self.names, shard, self.budget)

    def _named(self, flags: Flags) -> list[str]:
        return [self.names[column] for column in np.flatnonzero(flags)]

    def _known(self, flags: Flags) -> list[Expression]:
        return queries.known(self.snapshot.relation, self._named(flags))

    def _ask(self, asked: Sequence[Query]) -> list[tuple[float, ...]]:
        """Run queries that give one row each."""
        together = int(np.clip(_ROWS_PER_STATEMENT // (self.rows + 1), 1, _QUERIES_PER_STATEMENT))
        answers: list[tuple[float, ...]] = []
        for start in range(0, len(asked), together):
            numbered = (
                query.add_columns(literal(place).label("place"))
                for place, query in enumerate(asked[start : start + together])
            )
            rows = self.snapshot.rows(union_all(*numbered))
            answers += [row[:-1] for row in sorted(rows, key=lambda row: row[-1])]
        return answers
