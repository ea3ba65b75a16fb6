"""Discovered dependencies and keys. Columns are in table order."""

from dataclasses import dataclass

from tablelaw.findings.identity import Nulls, Subject


@dataclass(frozen=True, slots=True)
class Dependency:
    """`determinant → dependent` holds once `violating_rows` of `compared_rows` are deleted."""

    determinant: tuple[str, ...]
    dependent: str
    violating_rows: int
    compared_rows: int
    mu_plus: float | None
    pdep: float
    gamma: float
    r: float
    rn: float
    nulls: Nulls = "equal"
    declared: bool = False

    @property
    def g3(self) -> float:
        return self.violating_rows / self.compared_rows if self.compared_rows else 0.0

    @property
    def subject(self) -> Subject:
        return Subject("dependency", self.determinant, self.dependent)


@dataclass(frozen=True, slots=True)
class Key:
    """`columns` are unique once `duplicate_rows` of `compared_rows` are deleted."""

    columns: tuple[str, ...]
    duplicate_rows: int
    compared_rows: int
    nullable: bool = False
    declared: bool = False
    nulls: Nulls = "equal"

    @property
    def subject(self) -> Subject:
        return Subject("key", self.columns)


@dataclass(frozen=True, slots=True)
class Tracked:
    """A dependency or key of the last run, to be measured again."""

    subject: Subject
    nulls: Nulls


@dataclass(frozen=True, slots=True)
class Remeasured:
    """Today's count for a finding of the last run that discovery did not report again."""

    subject: Subject
    nulls: Nulls
    violating_rows: int
    compared_rows: int
    accepted: bool
