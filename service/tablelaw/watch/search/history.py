"""What earlier runs saw of a table, in a form that can be stored without its cell values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, Self

from tablelaw.watch.search.bands import MIN_PERIODS
from tablelaw.watch.search.metrics import Key, Mean, Means

Digest = Callable[[str, str], str]
"""Takes a column's name and a text, and returns a keyed digest of them."""

_KEPT_RUNS = 42
ROWS = Key("row_count")
TABLE_ROWS = Key("table_rows")
LOST = Key("lost_share")


@dataclass(frozen=True, slots=True)
class Night:
    """One run's view of the table."""

    run_date: date
    totals: Means
    newest: date | None = None
    """The newest whole day that had rows."""
    dated_rows: int = 0
    """The rows of that day and all before it."""
    gap: int = 0
    residuals: Mapping[Key, float] = field(default_factory=dict)
    """How far the newest day was from what was expected, if this run was the first to see it."""
    told: Sequence[Key] = ()
    """The metrics that were reported as newly unusual."""


@dataclass(frozen=True, slots=True)
class History:
    time_column: str | None = None
    nights: Sequence[Night] = ()
    known: Mapping[Key, Sequence[str]] = field(default_factory=dict)
    """The digests of the values or formats that each column has had."""

    def until(self, run_date: date, time_column: str | None) -> Self:
        """What a run can be compared with. By another time column, that is only the row count."""
        nights = [night for night in self.nights if night.run_date <= run_date]
        if time_column != self.time_column:
            nights = [
                Night(night.run_date, {key: night.totals[key] for key in (TABLE_ROWS, LOST)})
                for night in nights
            ]
        return type(self)(time_column, nights, self.known)

    def after(self, night: Night, known: Mapping[Key, Sequence[str]]) -> Self:
        """Of the runs of one day, the first and the last are kept."""
        same_day = sum(each.run_date == night.run_date for each in self.nights)
        nights = [*self.nights[: -1 if same_day > 1 else None], night]
        return type(self)(self.time_column, nights[-_KEPT_RUNS:], {**self.known, **known})

    def as_json(self, digest: Digest) -> dict[str, Any]:
        nights = [
            {
                "run_date": night.run_date.isoformat(),
                "totals": _listed(_masked(night.totals, digest, 1)),
                "newest": night.newest and night.newest.isoformat(),
                "dated_rows": night.dated_rows,
                "gap": night.gap,
                "residuals": _listed(night.residuals),
                "told": night.told,
            }
            for night in self.nights
        ]
        return {"time_column": self.time_column, "nights": nights, "known": _listed(self.known)}

    @classmethod
    def from_json(cls, state: Mapping[str, Any] | None, digest: Digest) -> Self:
        if state is None:
            return cls()
        nights = [
            Night(
                date.fromisoformat(night["run_date"]),
                _masked(_keyed(night["totals"]), digest, -1),
                night["newest"] and date.fromisoformat(night["newest"]),
                night["dated_rows"],
                night["gap"],
                _keyed(night["residuals"]),
                [Key(*key) for key in night["told"]],
            )
            for night in state["nights"]
        ]
        return cls(state["time_column"], nights, _keyed(state["known"]))


def additions(nights: Sequence[Night]) -> dict[date, Means] | None:
    """The metrics of each day's new rows, as the next run found them, if rows are only added."""
    added: dict[date, Means] = {}
    for before, night in pairwise({each.run_date: each for each in nights}.values()):
        rows = night.totals[TABLE_ROWS].value - before.totals[TABLE_ROWS].value
        if rows > 0:
            means = {ROWS: Mean(1, rows)}
            for key, now in night.totals.items():
                old = before.totals.get(key)
                if key.column and old and (count := now.rows - old.rows) > 0:
                    total = now.rows * now.value - old.rows * old.value
                    if key.metric.startswith("new_"):
                        total = now.rows * now.value
                    if key.metric.endswith("_share"):
                        total = min(max(round(total), 0), count)
                    means[key] = Mean(count, total / count, now.variance)
            added[night.run_date - timedelta(days=1)] = means
    shrunk = sum(night.totals[LOST].value > 0 for night in nights)
    return added if len(added) > MIN_PERIODS and shrunk <= len(nights) / 10 else None


def _masked(totals: Mapping[Key, Any], digest: Digest, sign: int) -> Means:
    """The magnitude of a constant column is its value, so a secret number is added to it."""
    means = {key: Mean(*mean) for key, mean in totals.items()}
    for key, mean in means.items():
        if key.metric == "magnitude":
            secret = int.from_bytes(digest(str(key.column), key.metric).encode()) % 999_999_937
            means[key] = mean._replace(value=mean.value + sign * secret / 10**6)
    return means


def _listed(values: Mapping[Key, object]) -> list[list[object]]:
    return [[*key, value] for key, value in values.items()]


def _keyed(listed: Iterable[Sequence[Any]]) -> dict[Key, Any]:
    return {Key(metric, column): value for metric, column, value in listed}
