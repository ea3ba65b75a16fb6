"""The law that a column holds one of a few values."""

import re
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR
from typing import Annotated, Self

from pydantic import BeforeValidator, Field
from sqlalchemy import or_

from tablelaw.findings.history import Digest
from tablelaw.findings.laws import CellMapping
from tablelaw.laws.columns import ColumnLaw, Value
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.sources.functions.counting import is_among
from tablelaw.sources.functions.literals import example, parsed, rounded, typed_literal
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.words import counted

MAX_VALUES = 10_000
_VALUES_SHOWN = 12
_NOT_FINITE = re.compile(r"(?i)(nan|-?inf(inity)?)\Z")


def _delimited(value: str) -> str:
    return f"'{value}'" if not value or "," in value else value


def _without_null(values: object) -> object:
    """NULL passes whether or not it is listed."""
    return [each for each in values if each is not None] if isinstance(values, list) else values


@dataclass(frozen=True, slots=True)
class Values(ColumnLaw):
    """Numbers, dates and booleans are compared as such, so 1.50 is 1.5. All else is text."""

    kind = "values"
    heading = "Columns with a few usual values"
    declared_by = ("values",)

    values: Annotated[
        tuple[Value, ...],
        Field(min_length=1, max_length=MAX_VALUES),
        BeforeValidator(_without_null),
    ]
    """The values that it may hold, besides NULL."""

    def describe(self, values: bool = True) -> str:
        count = len(self.values)
        if not values:
            return f"{self.column} has {counted(count, 'usual value')}"
        shown = ", ".join(map(_delimited, self.values[:_VALUES_SHOWN]))
        more = f" and {count - _VALUES_SHOWN:,} more" if count > _VALUES_SHOWN else ""
        return f"{self.column} is {'one of ' * (count > 1)}{shown}{more}"

    def identity(self) -> object:
        return [self.column, sorted(set(self.values))]

    def with_cells(self, mapped: CellMapping) -> Self:
        return replace(self, values=tuple(mapped(self.column, value) for value in self.values))

    def validate(self, snapshot: Snapshot) -> None:
        column = snapshot.column(self.column)
        wanted = None if column.unreadable_cells else example(column)
        texts = (text for text in self.values if not Digest.is_digest(text))
        if wanted and any(parsed(column, t) is None and not _NOT_FINITE.match(t) for t in texts):
            raise self.mismatch(snapshot, f"Write each of `values` as {wanted}.")

    def allows(self, snapshot: Snapshot) -> Expression:
        cell = snapshot.relation.c[self.column]
        if snapshot.column(self.column).kind == "text":
            return cell.in_(self.values)
        typed, texts = self._by_type(snapshot)
        lists = (cell, typed), (snapshot.as_text(self.column), texts)
        return or_(*(side.in_(listed) for side, listed in lists if listed))

    def holds_quickly(self, snapshot: Snapshot) -> Expression:
        column = snapshot.column(self.column)
        if column.kind == "text" and not column.unreadable_cells:
            return is_among(snapshot.dialect, snapshot.relation.c[self.column], self.values)
        return self.holds(snapshot)

    def export(self, target: ExportTarget[Exported]) -> Exported:
        holds = self.holds(target.snapshot)
        if target.snapshot.column(self.column).kind == "text":
            return target.one_of(self.column, self.values, holds)
        return target.row_condition(holds)

    def _by_type(self, snapshot: Snapshot) -> tuple[list[Expression], list[str]]:
        """Part the values that the column's type can hold from those that stay text."""
        column = snapshot.column(self.column)
        typed, texts = [], []
        for text in self.values:
            value = parsed(column, text) if example(column) else None
            if value is None or (column.numeric and rounded(column, value, ROUND_FLOOR) != value):
                texts.append(text.lower() if column.data_type.lower() == "uuid" else text)
            else:
                typed.append(typed_literal(snapshot.dialect, column, value))
        return typed, texts


LAWS = (Values,)
