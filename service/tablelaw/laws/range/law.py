"""The law that a column stays within bounds."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

from sqlalchemy import and_

from tablelaw.errors import UsageError
from tablelaw.laws.columns import ColumnLaw, Value
from tablelaw.sources.functions.literals import (
    example,
    may_hold_nan,
    parsed,
    rounded,
    typed_literal,
)
from tablelaw.sources.protocols import Expression, Snapshot


@dataclass(frozen=True, slots=True)
class Range(ColumnLaw):
    """Both bounds are allowed values. NaN is within no range."""

    kind = "range"
    heading = "Ranges"
    declared_by = ("min", "max")

    min: Value | None = None
    """The least number, date or time that is allowed."""
    max: Value | None = None
    """The greatest. A date allows the timestamps of its whole day, in UTC."""

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("give `min`, `max` or both a value")

    def describe(self, values: bool = True) -> str:
        if self.min is None:
            return f"{self.column} is at most {self.max}"
        if self.max is not None:
            return f"{self.column} is between {self.min} and {self.max}"
        return f"{self.column} is {'never negative' if self.min == '0' else f'at least {self.min}'}"

    def validate(self, snapshot: Snapshot) -> None:
        column = snapshot.column(self.column)
        if not column.numeric and column.kind not in ("date", "timestamp", "time"):
            raise self.mismatch(
                snapshot,
                "`min` and `max` need numbers, dates or times. Convert it under `computed`, or "
                "write a `check`.",
            )
        low, high = self._bound(snapshot, "min"), self._bound(snapshot, "max")
        if low is not None and high is not None and low > high:
            raise UsageError(f"`min` of {self.column!r} is above its `max`. Swap them.")

    def allows(self, snapshot: Snapshot) -> Expression:
        cell, column = snapshot.relation.c[self.column], snapshot.column(self.column)

        def spelled(bound: Any, rounding: str) -> Expression:
            value = rounded(column, bound, rounding) if column.numeric else bound
            return typed_literal(snapshot.dialect, column, value)

        tests = []
        if self.min is not None:
            tests.append(cell >= spelled(self._bound(snapshot, "min"), ROUND_CEILING))
        if self.max is not None:
            tests.append(cell <= spelled(self._bound(snapshot, "max"), ROUND_FLOOR))
        elif may_hold_nan(snapshot.dialect, column):
            # Every database sorts NaN above all numbers, so only `max` would catch it.
            tests.append(cell != typed_literal(snapshot.dialect, column, "NaN"))
        return and_(*tests)

    def _bound(self, snapshot: Snapshot, setting: str) -> Any:
        column, text = snapshot.column(self.column), getattr(self, setting)
        if text is None:
            return None
        if (bound := parsed(column, text)) is None:
            wanted = example(column) or "a number, a date or a time, on such a column"
            raise self.mismatch(snapshot, f"Write `{setting}` as {wanted}.")
        if setting == "max" and isinstance(bound, datetime) and len(text) <= len(str(date.max)):
            return datetime.combine(bound, time.max, bound.tzinfo)
        return bound


LAWS = (Range,)
