"""Results of tolerance audits, and discovered tolerance dependencies."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from math import ceil, floor, log10
from typing import Any, Self

from tablelaw.findings.identity import RowKey, Subject
from tablelaw.findings.laws import Measured
from tablelaw.words import counted

# The first numeric determinant and the dependent of a row, for a plot. Times are in seconds.
Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class AnomalyPair:
    """Two close rows that disagree on the dependent.

    A distance is in the terms of the column's tolerance: a share, a difference or seconds. Of
    several determinants, the one that uses up most of its tolerance gives the distance.
    """

    left_key: RowKey
    right_key: RowKey
    determinant_distance: float
    dependent_distance: float


@dataclass(frozen=True, slots=True)
class AnomalyRow:
    """A flagged row. `fingerprint` is a digest of its audited values, by which a mute lapses.

    `expected` is the median of its neighbours, and `witness_key` names one at the median.
    """

    row_key: RowKey
    neighbours: int
    score: float
    impact: float
    fingerprint: str
    witness_key: RowKey | None = None
    observed: str | None = None
    expected: str | None = None
    point: Point | None = None
    rank: int | None = None
    """Its place among its audit's flagged rows, from 1, by score and impact together."""


@dataclass(frozen=True, slots=True)
class AuditResult:
    """One audit of one dependent. With a `reason`, it is unchecked."""

    audit: str
    determinant: tuple[str, ...]
    same: tuple[str, ...]
    dependent: str
    strict: bool = False
    reason: str | None = None
    close_pairs: int | None = None
    violating_pairs: int | None = None
    flagged_rows: int | None = None
    rows_not_compared: int | None = None
    rows_without_neighbours: int | None = None
    pairs: tuple[AnomalyPair, ...] = ()
    rows: tuple[AnomalyRow, ...] = ()
    """In order of rank. Fewer than `flagged_rows` past the cap, or without a row key."""
    sample: tuple[Point, ...] = ()
    absolute: bool = False
    """The dependent's tolerance is absolute, so scores and distances are in its own unit."""

    def without_values(self) -> "AuditResult":
        """Round the figures so that no cell follows from them.

        An exact impact is the cell itself if the median is 0, and with the score it gives the
        median. So a figure in the column's unit keeps only its order of magnitude.
        """

        def rounded(figure: float, to_integer: Callable[[float], int]) -> float:
            return _power_of_ten(figure, to_integer) if self.absolute else float(f"{figure:.2g}")

        rows = (
            replace(row, score=rounded(row.score, ceil), impact=_power_of_ten(row.impact, floor))
            for row in self.rows
        )
        pairs = (
            replace(
                pair,
                determinant_distance=float(f"{pair.determinant_distance:.1g}"),
                dependent_distance=rounded(pair.dependent_distance, floor),
            )
            for pair in self.pairs
        )
        return replace(self, rows=tuple(rows), pairs=tuple(pairs), sample=())

    @property
    def subject(self) -> Subject:
        return Subject("audit", self.determinant + self.same, self.dependent)

    @property
    def signature(self) -> str:
        """Tells it from every other check of its table."""
        return json.dumps([*self.subject.identity, self.audit])

    @property
    def passed(self) -> bool | None:
        """The verdict before any mute."""
        if self.reason is not None:
            return None
        return not self.flagged_rows and not (self.strict and self.violating_pairs)

    @property
    def detail(self) -> str:
        if self.reason is not None:
            return f"not checked: {self.reason}"
        pairs = differing_pairs(self.violating_pairs or 0, self.close_pairs or 0)
        return f"{counted(self.flagged_rows or 0, 'row')} flagged; {pairs}"


def differing_pairs(violating_pairs: int, close_pairs: int) -> str:
    verb = "differs" if violating_pairs == 1 else "differ"
    return f"{violating_pairs:,} of {counted(close_pairs, 'close pair')} {verb}"


@dataclass(frozen=True, slots=True)
class ToleranceDependency:
    """`determinant ~> dependent` holds at `tolerance` once `violating_rows` are set aside."""

    determinant: tuple[str, ...]
    dependent: str
    tolerance: Decimal
    close_pairs: int
    violating_pairs: int
    violating_rows: int
    closure: tuple[str, ...]
    """The determinant and every column that it determines with no row set aside."""

    @classmethod
    def of(cls, found: Measured) -> Self:
        law: Any = found.law
        pairs = found.measures["close_pairs"], found.measures["violating_pairs"]
        rest = found.violating_rows, found.measures["closure"]
        return cls(law.determinant, law.dependent, law.tolerance, *pairs, *rest)

    @property
    def subject(self) -> Subject:
        return Subject("tolerance_dependency", self.determinant, self.dependent)


@dataclass(frozen=True, slots=True)
class ToleranceKey:
    """Rows that are close on `columns` are close on every column."""

    columns: tuple[str, ...]
    tolerance: Decimal

    @classmethod
    def of(cls, found: Measured) -> Self:
        law: Any = found.law
        return cls(law.tolerance_key, law.tolerance)

    @property
    def subject(self) -> Subject:
        return Subject("tolerance_key", self.columns)


def _power_of_ten(figure: float, to_integer: Callable[[float], int]) -> float:
    return float(f"1e{to_integer(log10(figure))}") if figure else 0.0
