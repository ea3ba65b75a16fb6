"""Advice on a table's design. Counts are None where there was no data to measure."""

from dataclasses import dataclass
from typing import Literal

NormalForm = Literal["1NF", "2NF", "3NF", "BCNF"]


@dataclass(frozen=True, slots=True)
class SchemaDependency:
    role: Literal["cover", "violation", "question"]
    """Part of the minimal cover, in the way of the next normal form, or asked about."""
    determinant: tuple[str, ...]
    dependent: str
    label: str
    implied: bool = True
    """It follows from the cover; only a question can fail to."""
    violating_rows: int | None = None


@dataclass(frozen=True, slots=True)
class CandidateKey:
    columns: tuple[str, ...]
    duplicate_rows: int | None = None


@dataclass(frozen=True, slots=True)
class SchemaPart:
    """One table of the decomposition into third normal form."""

    name: str
    columns: tuple[str, ...]
    key_columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SchemaAdvice:
    normal_form: NormalForm
    basis: Literal["exact", "approximate", "tolerance", "given"] = "exact"
    """The kind of dependencies that it starts from."""
    lossless: bool = True
    """False if rows break the cover: they must be mended before the table can be split."""
    ddl: str = ""
    dependencies: tuple[SchemaDependency, ...] = ()
    keys: tuple[CandidateKey, ...] = ()
    parts: tuple[SchemaPart, ...] = ()

    @property
    def cover(self) -> tuple[SchemaDependency, ...]:
        return tuple(d for d in self.dependencies if d.role == "cover")

    @property
    def violations(self) -> tuple[SchemaDependency, ...]:
        return tuple(d for d in self.dependencies if d.role == "violation")

    @property
    def questions(self) -> tuple[SchemaDependency, ...]:
        return tuple(d for d in self.dependencies if d.role == "question")
