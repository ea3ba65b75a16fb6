"""A law with its counts, and the rows that break it. These serve every kind of law."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tablelaw.findings.identity import RowKey

if TYPE_CHECKING:
    from tablelaw.laws.protocols import Law

Cells = Mapping[str, str | None]
"""The values of some columns of one row, as the source spells them."""


@dataclass(frozen=True, slots=True)
class Measured:
    """A law holds once `violating_rows` of its `compared_rows` are set aside."""

    law: "Law"
    violating_rows: int
    compared_rows: int
    declared: bool = False
    """The source's schema already says so."""
    measures: Mapping[str, Any] = field(default_factory=dict)
    """Further figures that belong to its kind. They are stored, so they hold no cell value."""
    detail: str | None = None
    """What was counted, in words, for a law that is not broken row by row. It is stored too."""

    @property
    def kind(self) -> str:
        return self.law.kind

    @property
    def label(self) -> str:
        return self.law.label()

    @property
    def error(self) -> float:
        return self.violating_rows / self.compared_rows if self.compared_rows else 0.0


@dataclass(frozen=True, slots=True)
class ViolatingRow:
    """A row that breaks a law, as read from the source. Its values are not stored unasked."""

    row_key: RowKey
    """Empty for a view with no key."""
    values: Cells
    """The law's columns. A mute of the row lapses when one of them changes."""
    column_name: str | None = None
    """The column whose value is at fault, if one is."""
    expected: str | None = None
    """What that column would hold if the row obeyed the law."""
    witness_key: RowKey | None = None
    """A row that obeys the law and that this one is at odds with."""

    @property
    def observed(self) -> str | None:
        return None if self.column_name is None else self.values[self.column_name]
