"""The law that some values of one column fix another column, or decide whether it is NULL."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field
from sqlalchemy import and_, case, false, literal, or_, true

from tablelaw.findings.laws import CellMapping
from tablelaw.laws.columns import Value
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import RowLaw
from tablelaw.laws.values.law import MAX_VALUES, Values
from tablelaw.settings import ColumnNames
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.words import listed, quoted_value


@dataclass(frozen=True, slots=True)
class Condition(RowLaw):
    """Values are compared as in a list of `values`. A NULL does not break `equals`."""

    kind = "condition"
    heading = "Conditions"
    compared_rows_are = "that it applies to"
    declared_by = ("when",)

    when: str
    """The column that decides."""
    is_in: Annotated[tuple[Value | None, ...], Field(min_length=1, max_length=MAX_VALUES)]
    """The values of `when` for which the rule applies. One of them may be null."""
    then: ColumnNames
    """The column that is decided, or a list of columns that are all decided alike."""
    equals: Value | None = None
    """The value that `then` must have."""
    filled: bool | None = None
    """In place of `equals`: true if `then` must have a value, false if it must be NULL."""
    only_then: bool = False
    """With `filled`: in all other rows, the opposite must hold."""

    def __post_init__(self) -> None:
        if (self.equals is None) == (self.filled is None):
            raise ValueError("give either `equals` or `filled`")
        if self.equals is not None and self.then[1:]:
            raise ValueError("`equals` goes with one column under `then`")
        if self.only_then and self.filled is None:
            raise ValueError("`only_then` goes with `filled`")
        if self.when in self.then:
            raise ValueError("`when` and `then` should be different columns")

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.when, *self.then

    @property
    def blamed_column(self) -> str | None:
        return None if self.then[1:] else self.then[0]

    @property
    def _listed(self) -> tuple[str, ...]:
        return tuple(value for value in self.is_in if value is not None)

    def describe(self, values: bool = True) -> str:
        count = len(self._listed)
        hidden = "a certain value" if count == 1 else f"one of {count} values"
        options = [_shown(value) for value in self._listed] if values else [hidden][:count]
        options += ["NULL"] * (None in self.is_in)
        premise = f"{self.when} is {' or '.join(options)}"
        if self.equals is None:
            outcome = "filled" if self.filled else "NULL"
        else:
            outcome = _shown(self.equals) if values else "fixed"
        decided = f"{listed(self.then)} {'are' if self.then[1:] else 'is'}"
        return f"{decided} {outcome} {'just ' * self.only_then}where {premise}"

    def identity(self) -> object:
        is_in = [None in self.is_in, *sorted(set(self._listed))]
        return self.definition() | {"is_in": is_in, "then": sorted(self.then)}

    def implies(self, other: Law) -> bool:
        """It explains why the decided column gives away the one that decides."""
        backwards = other.column_names == (*self.then, self.when)
        return other.kind == "dependency" and self.equals is not None and backwards

    def with_cells(self, mapped: CellMapping) -> Self:
        if not self._listed and self.equals is None:
            return self
        is_in = tuple(None if text is None else mapped(self.when, text) for text in self.is_in)
        equals = None if self.equals is None else mapped(self.then[0], self.equals)
        return replace(self, is_in=is_in, equals=equals)

    def validate(self, snapshot: Snapshot) -> None:
        RowLaw.validate(self, snapshot)
        if self._listed:
            Values(self.when, self._listed).validate(snapshot)
        if self.equals is not None:
            Values(self.then[0], (self.equals,)).validate(snapshot)

    def holds(self, snapshot: Snapshot) -> Expression:
        applies = self._applies(snapshot)
        if self.equals is not None:
            return case((applies, Values(self.then[0], (self.equals,)).holds(snapshot)))
        cells = [snapshot.relation.c[name] for name in self.then]
        filled, null = and_(*(c.is_not(None) for c in cells)), and_(*(c.is_(None) for c in cells))
        outcome, opposite = (filled, null) if self.filled else (null, filled)
        return case((applies, outcome), else_=opposite if self.only_then else None)

    def compared(self, snapshot: Snapshot) -> Expression:
        if self.equals is not None:
            return and_(self._applies(snapshot), Values(self.then[0], ()).compared(snapshot))
        return true() if self.only_then else self._applies(snapshot)

    def expected(self, snapshot: Snapshot) -> Expression | None:
        return None if self.equals is None else literal(self.equals)

    def _applies(self, snapshot: Snapshot) -> Expression:
        known = Values(self.when, self._listed).holds(snapshot) if self._listed else false()
        return or_(known, snapshot.relation.c[self.when].is_(None)) if None in self.is_in else known


def _shown(value: str) -> str:
    is_number = value.lstrip("-").replace(".", "", 1).isdigit()
    if is_number:
        # The source pads a decimal to its column's scale. In text, a few zeros may matter.
        return re.sub(r"(\.\d\d\d*?)0{6,}$", r"\1", value)
    return value if value in ("true", "false") else quoted_value(value)


LAWS = (Condition,)
