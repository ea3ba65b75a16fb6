"""What the laws on a single column share."""

from abc import abstractmethod
from dataclasses import dataclass
from datetime import date, time
from typing import Annotated

from pydantic import BeforeValidator
from sqlalchemy import case, false, func

from tablelaw.errors import UsageError
from tablelaw.laws.scanning import RowLaw
from tablelaw.sources.protocols import Expression, Snapshot


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, date | time) else value


Value = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
"""A value as it was written. Its meaning depends on the type of its column."""


@dataclass(frozen=True, slots=True)
class ColumnLaw(RowLaw):
    """A law on the values of one column. NULL never breaks it."""

    column: str
    """The column that it is about."""

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    @abstractmethod
    def allows(self, snapshot: Snapshot) -> Expression:
        """Whether the column's value obeys it."""

    def holds(self, snapshot: Snapshot) -> Expression:
        if snapshot.column(self.column).unreadable_cells:
            # A file's cell such as N/A among numbers reads as NULL, but must not pass for one.
            return case((self.compared(snapshot), func.coalesce(self.allows(snapshot), false())))
        return self.allows(snapshot)

    def compared(self, snapshot: Snapshot) -> Expression:
        if snapshot.column(self.column).unreadable_cells:
            return snapshot.as_text(self.column).is_not(None)
        return snapshot.relation.c[self.column].is_not(None)

    def mismatch(self, snapshot: Snapshot, remedy: str) -> UsageError:
        data_type = snapshot.column(self.column).data_type
        return UsageError(
            f"The column {self.column!r} of {snapshot.info.name} has the type {data_type}. {remedy}"
        )
