"""Results of tolerance audits, and discovered tolerance dependencies."""

from dataclasses import dataclass
from decimal import Decimal

from tablelaw.findings.identity import RowKey, Subject


@dataclass(frozen=True, slots=True)
class AnomalyPair:
    left_key: RowKey
    right_key: RowKey
    determinant_distance: float
    dependent_distance: float


@dataclass(frozen=True, slots=True)
class AnomalyRow:
    """A flagged row. `fingerprint` is a digest of its audited values, by which a mute lapses."""

    row_key: RowKey
    neighbours: int
    score: float
    impact: float
    fingerprint: str
    observed: str | None = None
    expected: str | None = None


@dataclass(frozen=True, slots=True)
class AuditResult:
    """One audit of one dependent. With a `reason`, it could not be made and has no counts."""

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

    @property
    def subject(self) -> Subject:
        return Subject("audit", self.determinant + self.same, self.dependent)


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

    @property
    def subject(self) -> Subject:
        return Subject("tolerance_dependency", self.determinant, self.dependent)


@dataclass(frozen=True, slots=True)
class ToleranceKey:
    columns: tuple[str, ...]
    tolerance: Decimal

    @property
    def subject(self) -> Subject:
        return Subject("tolerance_key", self.columns)
