"""Judges one run's view of a table against the table's own past and against earlier runs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from tablelaw.findings.metrics import Scope
from tablelaw.watch.search.arrivals import REWRITTEN, DayCounts, gap
from tablelaw.watch.search.bands import MIN_PERIODS, bands
from tablelaw.watch.search.history import LOST, ROWS, TABLE_ROWS, Night, additions
from tablelaw.watch.search.metrics import METRICS, Key, Mean, Means

_GAP = Key("days_without_rows")
_DAY = timedelta(days=1)
_MAX_FRESH_DAYS = 7
_FIRST_DAYS_KEPT = 28
# The parts of a table's false alarms. The metrics of its columns share the rest.
_WEIGHTS = {ROWS: 0.3, _GAP: 0.1, Key("duplicate_share"): 0.1, LOST: 0.05, TABLE_ROWS: 0.05}
# NULL is the commonest fault of a column, so it gets more of them.
_NULL_PARTS = 4


@dataclass(frozen=True, slots=True)
class Observed:
    run_date: date
    rows: int
    time_column: str | None
    counts: DayCounts
    days: Mapping[date, Means]
    """The metrics of the latest days that have rows, in order."""
    totals: Means
    calendar: Sequence[str] = ()
    by_day: bool = False
    """A filter picks other rows for each run date, so rows that are gone are not lost."""


@dataclass(frozen=True, slots=True)
class Judged:
    """A value and its band. Those of a `log` metric are logarithms."""

    key: Key
    scope: Scope
    period: date
    value: float
    rows: float
    expected: float = math.nan
    low: float = math.nan
    high: float = math.nan
    changed: bool = False
    """It is far from the period before, too."""
    tonight: bool = True
    """Otherwise it belongs to the past that a first run records."""
    new: bool = False

    @property
    def unusual(self) -> bool:
        return self.value < self.low - 1e-9 or self.value > self.high + 1e-9


def judge(observed: Observed, before: Sequence[Night], chance: float) -> tuple[list[Judged], Night]:
    """`chance` is how often a quiet night may raise an alert about this table."""
    night = _night(observed, before[-1] if before else None)
    totals = [(each.run_date, each.totals) for each in (*before, night)]
    timed = observed.time_column is not None
    # Beside its days, a table's totals only have to show that its past was rewritten.
    runs = list(_series(totals, "run", chance, 1, 1, gross=timed)[0])
    days: list[Judged] = []
    if timed:
        days, night = _days(observed.counts, observed.days, night, before, chance)
    elif added := additions([*before, night]):
        counts = {day: round(means[ROWS].value) for day, means in added.items()}
        days, night = _days(counts, added, replace(night, newest=max(added)), before, chance)
    main, other = (days, runs) if timed else (runs, days)
    covered = {each.key for each in main if each.tonight and each.unusual}
    judged = main + [
        each
        for each in other
        if each.key not in covered
        and ((each.unusual and each.tonight) or each.key in (ROWS, _GAP, LOST, TABLE_ROWS))
    ]
    # The newest day is judged until there is a newer, but nothing is told of it twice.
    told = {key for each in before if each.newest == night.newest for key in each.told}
    judged = [
        replace(each, new=True)
        if each.tonight and each.changed and not (each.scope == "day" and each.key in told)
        else each
        for each in judged
    ]
    return judged, replace(night, told=[*told.union(each.key for each in judged if each.new)])


def _night(observed: Observed, last: Night | None) -> Night:
    """Count the rows that are gone since the last run, where it can tell them from new ones."""
    counts, had, has = observed.counts, observed.rows, observed.rows
    if last is not None and not observed.by_day:
        had = round(last.totals[TABLE_ROWS].value)
        if last.dated_rows and last.newest and not REWRITTEN.search(observed.time_column or ""):
            had = last.dated_rows
            has = sum(rows for day, rows in counts.items() if day <= last.newest)
    totals = {TABLE_ROWS: Mean(1, observed.rows), LOST: Mean(had, max(had - has, 0) / had)}
    newest = max(counts, default=None)
    return Night(observed.run_date, {**totals, **observed.totals}, newest, sum(counts.values()))


def _days(
    counts: DayCounts,
    days: Mapping[date, Means],
    night: Night,
    before: Sequence[Night],
    chance: float,
) -> tuple[list[Judged], Night]:
    """Judge the days that no run has judged, or else the newest again, and the wait since."""
    seen = before[-1].newest if before else None
    fresh = sum(day > seen for day in counts) if seen else 1
    judged = min(max(fresh, 1), _MAX_FRESH_DAYS)
    kept = judged if seen else _FIRST_DAYS_KEPT
    first_seen = [
        each.residuals for each in before if each.residuals and each.newest != night.newest
    ][-14:]
    # Counts go further back than the other metrics, to the same day of the last year.
    rows = [(day, {ROWS: Mean(1, count)}) for day, count in counts.items()][-400:]
    others = [(day, {k: m for k, m in means.items() if k != ROWS}) for day, means in days.items()]
    found: list[Judged] = []
    residuals: dict[Key, float] = {}
    for periods in (rows, others):
        series, own = _series(periods, "day", chance, judged, kept, first_seen=first_seen)
        found += series
        residuals |= own
    if not seen:
        # No run has told of what began earlier, unless it may be how the newest rows always are.
        found = [
            each if METRICS[each.key.metric].settles else replace(each, changed=each.unusual)
            for each in found
        ]
    wait = gap(counts, night.run_date, chance * _WEIGHTS[_GAP])
    limit = math.floor(max(wait.limit, _usual_delay([*before, night])))
    period = night.run_date - _DAY
    found.append(Judged(_GAP, "day", period, wait.days, 1, 0, 0, limit, wait.days > limit))
    return found, replace(night, gap=wait.days, residuals=residuals if fresh else {})


def _usual_delay(nights: Sequence[Night]) -> int:
    """The wait after which new days have come, for a table that is loaded late or in batches."""
    waits = [a.gap for a, b in pairwise(nights) if a.newest and b.newest and b.newest > a.newest]
    return min(sorted(waits)[-3:], default=0)


def _series(
    periods: Sequence[tuple[date, Means]],
    scope: Scope,
    chance: float,
    judged: int,
    kept: int,
    *,
    gross: bool = False,
    first_seen: Sequence[Mapping[Key, float]] = (),
) -> tuple[Sequence[Judged], dict[Key, float]]:
    """Return the last `kept` periods with their bands, and the residuals of the very last."""
    keys = list(dict.fromkeys(key for _, means in periods[-judged:] for key in means))
    if not keys:
        return [], {}
    parts = np.array([_NULL_PARTS if key.metric == "null_share" else 1 for key in keys])
    rest = (1 - sum(_WEIGHTS.values())) * parts / parts.sum()
    chances = chance * np.array([_WEIGHTS.get(*each) for each in zip(keys, rest, strict=True)])
    found = bands(periods, keys, chances, judged, gross=gross, first_seen=first_seen)
    changed = (found.values < found.unchanged[0]) | (found.values > found.unchanged[1] + 1e-9)

    def of_period(at: int) -> Iterator[Judged]:
        (day, means), tonight = periods[at], at >= len(periods) - judged
        banded = (found.expected[at].tolist(), *(end[at].tolist() for end in found.usual))
        for key, moved, *band in zip(keys, changed[at].tolist(), *banded, strict=True):
            if mean := means.get(key):
                expected, low, high = band if tonight or at >= MIN_PERIODS else [math.nan] * 3
                figures = mean.value, mean.rows, expected, low, high
                yield Judged(key, scope, day, *figures, moved, tonight)

    last = zip(keys, found.residuals[-1].tolist(), strict=True)
    return (
        [each for at in range(len(periods))[-kept:] for each in of_period(at)],
        {key: round(residual, 4) for key, residual in last if math.isfinite(residual)},
    )
