"""Discovered dependencies and keys. Columns are in table order."""

from dataclasses import dataclass
from typing import Any, Self

from tablelaw.findings.identity import Nulls, Subject
from tablelaw.findings.laws import Measured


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

    @classmethod
    def of(cls, found: Measured) -> Self:
        law: Any = found.law
        counts = found.violating_rows, found.compared_rows
        rest = {**found.measures, "nulls": law.nulls, "declared": found.declared}
        return cls(law.determinant, law.dependent, *counts, **rest)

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

    @classmethod
    def of(cls, found: Measured) -> Self:
        law: Any = found.law
        counts = found.violating_rows, found.compared_rows
        return cls(law.unique, *counts, found.measures["nullable"], found.declared, law.nulls)

    @property
    def subject(self) -> Subject:
        return Subject("key", self.columns)
