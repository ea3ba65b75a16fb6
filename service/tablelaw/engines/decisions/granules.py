"""Granules of a complete table whose classes outgrow memory: each measure is one GROUP BY."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sqlalchemy import BigInteger, Double, case, cast, func, select

from tablelaw.analysis.kernels import Item, Result
from tablelaw.analysis.rough.granules import Approximation, Impurity
from tablelaw.engines.decisions.table import DecisionTable
from tablelaw.sources.protocols import Expression


@dataclass(frozen=True)
class SqlGranules:
    """Implements `Granules`. Without a decision, each class of the conditions is its own."""

    table: DecisionTable
    columns: tuple[str, ...] = ()

    @cached_property
    def impurity(self) -> Impurity:
        decision = self.table.decision
        outcome = self.table.conditions if decision is None else (decision,)
        cells = self.table.cells([*dict.fromkeys((*self.columns, *outcome))])
        size, outcomes, largest, squares = (
            select(
                _total(cells.c.size).label("size"),
                func.count().label("outcomes"),
                cast(func.max(cells.c.size), Double).label("largest"),
                _total(cells.c.size * cells.c.size).label("squares"),
            )
            .group_by(*cells.c[: len(self.columns)])
            .having(func.count() > 1)
            .subquery()
        ).c
        rows, pairs = cast(size, Double), size * size - squares
        counts = map(_total, (size, size * (outcomes - 1), pairs))
        shares = pairs / rows, rows - largest * largest / rows, rows - squares / (rows * rows)
        sums = (func.coalesce(func.sum(share), 0) for share in shares)
        return Impurity(*self.table.snapshot.rows(select(*counts, *sums))[0])

    def refined(self, columns: Sequence[str]) -> Self:
        return replace(self, columns=(*self.columns, *columns)) if columns else self

    def each(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return [function(item) for item in items]

    def same_shares(self, finer: Self) -> bool:
        assert self.table.decision is not None
        cells = self.table.cells([*finer.columns, self.table.decision])
        *values, decision, own = cells.c
        coarse = [values[finer.columns.index(column)] for column in self.columns]
        size, coarse_own, coarse_size = (
            func.sum(own).over(partition_by=keys or None)
            for keys in (values, [*coarse, decision], coarse)
        )
        gaps = select((own * coarse_size - coarse_own * size).label("gap")).subquery()
        return not self.table.snapshot.rows(select(gaps).where(gaps.c.gap != 0).limit(1))

    def approximations(self) -> Mapping[str | None, Approximation]:
        assert self.table.decision is not None
        snapshot, scale = self.table.snapshot, self.table.scales[self.table.decision]
        *values, decision, own = self.table.cells([*self.columns, self.table.decision]).c
        granule = func.sum(own).over(partition_by=values or None).label("granule")
        outcome, rows, size = select(decision, own, granule).subquery().c
        sizes = map(_total, (rows, case((rows == size, rows)), size))
        found = snapshot.rows(select(scale.text(snapshot, outcome), *sizes).group_by(outcome))
        return {text: Approximation(*counts) for text, *counts in found}


def _total(term: Expression) -> Expression:
    return cast(func.coalesce(func.sum(term), 0), BigInteger)
