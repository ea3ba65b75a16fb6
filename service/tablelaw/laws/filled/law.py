"""The law that some columns are never NULL."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from sqlalchemy import and_, true

from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.laws.scanning import RowLaw
from tablelaw.settings import ColumnNames
from tablelaw.sources.protocols import Expression, Snapshot


@dataclass(frozen=True, slots=True)
class Filled(RowLaw):
    """A row breaks it if one of the columns is NULL. An empty text and NaN are not NULL."""

    kind = "filled"
    heading = "Columns that are always filled"
    declared_by = ("not_null",)

    not_null: Annotated[ColumnNames, Field(min_length=1)]
    """The columns that must have a value."""

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.not_null

    def describe(self, values: bool = True) -> str:
        return f"{', '.join(self.not_null)} {'is' if len(self.not_null) == 1 else 'are'} never NULL"

    def identity(self) -> object:
        return sorted(self.not_null)

    def holds(self, snapshot: Snapshot) -> Expression:
        return and_(*(snapshot.relation.c[name].is_not(None) for name in self.not_null))

    def compared(self, snapshot: Snapshot) -> Expression:
        return true()

    def export(self, target: ExportTarget[Exported]) -> Exported:
        return target.not_null(self.not_null, self.holds(target.snapshot))


LAWS = (Filled,)
