"""The measures of dependencies, from an engine's sums over classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from fractions import Fraction
from itertools import starmap
from math import floor, isnan
from typing import Any, overload

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ClassSums, ColumnSets, Counts, Flags, Floats, Integers
from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.identity import Nulls

_DIGITS = 10
_OBJECTS_PER_STEP = 4096


def allowance(max_error: Decimal | Fraction, rows: int) -> int:
    """Return the most rows that may violate: ⌊max_error · rows⌋, exactly."""
    return floor(Fraction(max_error) * rows)


@dataclass(frozen=True, eq=False)
class DependencyTable(Sequence[Dependency]):
    """Measured dependencies as arrays, which become objects only as they are read.

    For the row column as the dependent, only the counts mean anything.
    """

    names: Sequence[str]
    nulls: Nulls
    determinants: ColumnSets
    dependents: Integers
    violating_rows: Integers
    compared_rows: Integers
    mu_plus: Floats
    """NaN where the determinant is a key or the dependent is constant."""
    pdep: Floats
    gamma: Floats
    r: Floats
    rn: Floats
    declared: Flags

    def __len__(self) -> int:
        return len(self.dependents)

    @overload
    def __getitem__(self, index: int) -> Dependency: ...

    @overload
    def __getitem__(self, index: slice | Integers | Flags) -> "DependencyTable": ...

    def __getitem__(self, index: int | slice | Integers | Flags) -> "Dependency | DependencyTable":
        if isinstance(index, slice | np.ndarray):
            return replace(self, **{name: getattr(self, name)[index] for name in _ARRAYS})
        return next(iter(self[np.array([index])]))

    def __iter__(self) -> Iterator[Dependency]:
        return starmap(Dependency, self.as_tuples())

    def as_tuples(self) -> Iterator[tuple[Any, ...]]:
        """Yield the fields of each `Dependency`."""
        name_of = self.names.__getitem__
        for start in range(0, len(self), _OBJECTS_PER_STEP):
            part = self[start : start + _OBJECTS_PER_STEP]
            for columns, dependent, violating, compared, mu, pdep, gamma, r, rn, declared in zip(
                column_sets.members(part.determinants),
                *(getattr(part, name).tolist() for name in _ARRAYS[1:]),
                strict=True,
            ):
                yield (
                    tuple(map(name_of, columns)),
                    self.names[dependent],
                    violating, compared, None if isnan(mu) else mu, pdep, gamma, r, rn,
                    self.nulls, declared,
                )  # fmt: skip

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} dependencies>"

    def extended(self, *others: "DependencyTable") -> "DependencyTable":
        tables = (self, *others)
        arrays = (np.concatenate([getattr(table, name) for table in tables]) for name in _ARRAYS)
        return DependencyTable(self.names, self.nulls, *arrays)

    def ranked(self) -> "DependencyTable":
        """Order by μ+, then the fewest columns, the fewest violating rows and table order."""
        keys = (
            *self.determinants.T,
            self.dependents.astype(np.uint16),
            self.violating_rows,
            column_sets.sizes(self.determinants).astype(np.uint16),
            -self.mu_plus,
        )
        return self[np.lexsort(keys)]


_ARRAYS = [field.name for field in fields(DependencyTable)[2:]]


def measure(
    counts: Counts, determinants: ColumnSets, dependents: Integers, *, ignore_nulls: bool = False
) -> DependencyTable:
    sums = counts.class_sums(determinants, dependents, ignore_nulls=ignore_nulls)
    names = [column.name for column in counts.columns]
    nulls: Nulls = "ignore" if ignore_nulls else "equal"
    return dependency_table(names, determinants, dependents, sums, nulls)


def dependency_table(
    names: Sequence[str],
    determinants: ColumnSets,
    dependents: Integers,
    sums: ClassSums,
    nulls: Nulls = "equal",
) -> DependencyTable:
    """With no row to compare, a dependency holds."""
    rows = np.maximum(sums.rows, 1).astype(np.float64)
    impure_rows = sums.rows - sums.pure_rows
    spread = (rows * rows - sums.dependent_squares) / rows
    chance = spread * (sums.rows - sums.classes) / np.maximum(rows - 1, 1)
    # μ+ (Parciak et al. 2023) compares the impurity left with what chance would leave.
    mu = 1 - (impure_rows - sums.impure_pdep) / np.where(chance > 0, chance, np.nan)
    return DependencyTable(
        names,
        nulls,
        determinants,
        dependents,
        violating_rows=sums.violating_rows,
        compared_rows=sums.rows,
        mu_plus=_rounded(np.maximum(mu, 0)),
        pdep=_rounded(1 - (impure_rows - sums.impure_pdep) / rows),
        gamma=_rounded(1 - impure_rows / rows),
        r=_rounded(1 - (impure_rows - sums.impure_r) / rows),
        rn=_rounded(1 - (impure_rows - sums.impure_rn) / rows),
        declared=np.zeros(len(dependents), dtype=np.bool_),
    )


def _rounded(values: Floats) -> Floats:
    """Engines add in different orders; rounding keeps that out of findings and ranks.

    The nudge takes short decimals, which are common, off the point where rounding turns.
    """
    return np.round(values + 10.0**-_DIGITS / 101, _DIGITS)
