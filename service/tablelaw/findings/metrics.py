"""A table's metrics, each with the range in which it was expected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from tablelaw.findings.identity import Subject

Scope = Literal["day", "run"]
"""A metric is of one day's rows, or of the table as one run found it."""


@dataclass(frozen=True, slots=True)
class Metric:
    metric: str
    column_name: str | None
    scope: Scope
    period: date
    value: float
    expected_low: float | None = None
    expected_high: float | None = None
    """There is no range while there is no past to compare with."""
    unusual: bool = False
    new: bool = False
    """It is unusual, and it was not so, or much less so, in the period before."""
    detail: str | None = None
    """What is unusual, in words. It is stored, so it has cell values only where they may be."""

    @property
    def label(self) -> str:
        return self.metric if self.column_name is None else f"{self.metric}({self.column_name})"

    @property
    def columns(self) -> tuple[str, ...]:
        return () if self.column_name is None else (self.column_name,)

    @property
    def subject(self) -> Subject:
        return Subject("metric", self.columns, terms=self.metric, text=self.label)


@dataclass(frozen=True, slots=True)
class WatchResult:
    time_column: str | None
    """None if the table is compared with earlier runs alone."""
    metrics: Sequence[Metric]
    """By kind, and the oldest first. A table's first result also has some weeks of its past."""
    calendar_columns: Sequence[str] = ()
    """Those that hold a part of the date, such as the month."""
    state: Mapping[str, Any] | None = None
    """What the next run compares with, as JSON without cell values. None leaves it as it was."""
    failure: str | None = None
    """Why the table could not be watched."""

    @property
    def unusual(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric.detail is not None]
