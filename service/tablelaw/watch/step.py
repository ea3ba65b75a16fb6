"""Watches one table: measures it, judges the metrics, and says what the next run must know."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.findings.metrics import WatchResult
from tablelaw.sources.protocols import Snapshot
from tablelaw.watch.queries import Scans
from tablelaw.watch.search.arrivals import choose_time, is_current
from tablelaw.watch.search.bands import MIN_PERIODS
from tablelaw.watch.search.categories import Category, Survey, novelty
from tablelaw.watch.search.history import Digest, History, Night
from tablelaw.watch.search.judging import Judged, Observed, judge
from tablelaw.watch.search.metrics import METRICS, Key, Mean, Means
from tablelaw.watch.settings import WatchSettings
from tablelaw.watch.wording import worded

FALSE_ALARM_CHANCE = 0.03
"""How often a quiet night may raise an alert, for a whole job."""
_MAX_TIME_COLUMNS = 8
_MEASURED_DAYS = 70
_MAX_KNOWN = 2000


@dataclass(frozen=True, slots=True)
class Watch:
    settings: WatchSettings
    digest: Digest
    state: Mapping[str, Any] | None = None
    """That of the table's last result."""
    tables: int = 1
    """The number of tables in the job, which share its false alarms."""
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))
    values: bool = False
    """Cell values may be in the result."""


def watch_table(table: OpenTable, watch: Watch) -> WatchResult:
    run_date = table.snapshot.run_date
    history = History.from_json(watch.state, watch.digest)
    scans = Scans(table.snapshot, watch.zone)
    survey = scans.survey(_time_columns(table.snapshot, watch.settings))
    time = _chosen_time(survey, table, watch.settings, history.time_column)
    earlier = [night for night in history.nights if night.run_date <= run_date]
    if time != history.time_column:
        # Only the number of rows can be compared between the two ways of measuring.
        earlier = [Night(each.run_date, _of_table(each.totals)) for each in earlier]
    observed = _observe(scans, survey, time, table)
    unknown, known = _unknown(survey, history, observed, watch.digest)
    shares = {
        key: Mean(table.row_count, sum(each.rows for each in new) / table.row_count)
        for key, new in unknown.items()
    }
    observed = replace(observed, totals={**observed.totals, **shares})
    judged, night = judge(observed, earlier, FALSE_ALARM_CHANCE / watch.tables)

    def new_categories(each: Judged) -> Sequence[Category]:
        if each.scope == "run" or time is None:
            return unknown.get(each.key, ())
        return [c for c in survey.categories.get(each.key, ()) if c.days[time][0] == each.period]

    order = list(METRICS)
    judged.sort(key=lambda each: (each.period, order.index(each.key.metric)))
    metrics = [worded(each, night.newest, new_categories(each), watch.values) for each in judged]
    # A backfill changes nothing, but a mistyped day far ahead must not end the learning.
    if any(run_date < each.run_date <= date.today() + timedelta(1) for each in history.nights):
        return WatchResult(time, [replace(metric, new=False) for metric in metrics])
    nights = [*(each for each in earlier if each.run_date < run_date), night]
    return WatchResult(time, metrics, History(time, nights, known).as_json(watch.digest))


def _time_columns(snapshot: Snapshot, settings: WatchSettings) -> list[str]:
    times = [c.name for c in snapshot.info.usable_columns if c.kind in ("date", "timestamp")]
    if settings.time is None:
        return times[:_MAX_TIME_COLUMNS]
    column = snapshot.column(settings.time)
    if column.name not in times:
        raise UsageError(
            f"watch.time must be a date or a timestamp, but {column.name!r} of "
            f"{snapshot.info.name} is {column.data_type}. Cast it in a `computed` column."
        )
    return [column.name]


def _chosen_time(
    survey: Survey, table: OpenTable, settings: WatchSettings, last: str | None
) -> str | None:
    run_date = table.snapshot.run_date
    if settings.time is not None:
        return settings.time if len(survey.days[settings.time]) > MIN_PERIODS else None
    if last is not None and last in survey.days and is_current(survey.days[last], run_date):
        return last
    return choose_time(survey.days, table.row_count, run_date)


def _observe(scans: Scans, survey: Survey, time: str | None, table: OpenTable) -> Observed:
    run_date = table.snapshot.run_date
    if time is None:
        return Observed(run_date, table.row_count, None, {}, {}, scans.means(survey)[None])
    counts = survey.days[time]
    latest = [*counts][-_MEASURED_DAYS:]
    measured = scans.means(survey, time, latest[0])
    days = {day: measured[day] for day in latest}
    calendar = _calendar_columns(days)
    for key, categories in survey.categories.items():
        for day, mean in novelty(categories, time, counts).items():
            days.get(day, {})[key] = mean
    for means in days.values():
        for key in [key for key in means if key.column in calendar and key.metric != "null_share"]:
            del means[key]
    return Observed(run_date, table.row_count, time, counts, days, _pooled(days))


def _calendar_columns(days: Mapping[date, Means]) -> set[str | None]:
    """The columns that hold a part of the date, such as the month, and so jump now and then."""
    parts = [
        (day.year, (day.month + 2) // 3, day.month, day.isocalendar().week, day.day) for day in days
    ]
    calendar = set()
    for key in {key for means in days.values() for key in means if key.metric == "magnitude"}:
        sizes = [means[key].value if key in means else math.inf for means in days.values()]
        for part in zip(*parts, strict=True):
            # Late in the evening, the day in another time zone is the next.
            near = sum(abs(size - math.log(n)) < 0.03 for size, n in zip(sizes, part, strict=True))
            if (2 * near > len(days) and len(set(part)) > 1) or near == len(days):
                calendar.add(key.column)
    return calendar


def _pooled(days: Mapping[date, Means]) -> Means:
    sums: dict[Key, list[float]] = {}
    for means in days.values():
        for key, mean in means.items():
            total = sums.setdefault(key, [0, 0, 0])
            total[0] += mean.rows
            total[1] += mean.rows * mean.value
            total[2] += mean.rows * mean.variance
    pooled = {key: Mean(n, value / n, spread / n) for key, (n, value, spread) in sums.items()}
    return {key: mean for key, mean in pooled.items() if not key.metric.startswith("new_")}


def _unknown(
    survey: Survey, history: History, observed: Observed, digest: Digest
) -> tuple[dict[Key, list[Category]], dict[Key, Mapping[str, str]]]:
    """The categories that no earlier run met and no new day explains, and all that are known."""
    today, time = observed.run_date.isoformat(), observed.time_column
    seen = [night.newest for night in history.nights if night.run_date < observed.run_date]
    unknown: dict[Key, list[Category]] = {}
    known = dict(history.known)
    for key, categories in survey.categories.items():
        before = history.known.get(key, {})
        named = {digest(str(key.column), each.text): each for each in categories}
        new = [each for name, each in named.items() if before.get(name, today) >= today]
        if time is not None:
            judged = (seen and seen[-1]) or date.min
            new = [each for each in new if (each.days[time][0] or date.min) <= judged]
        unknown[key] = new if min(before.values(), default=today) < today else []
        merged = dict.fromkeys(named, today) | dict(before)
        known[key] = merged if len(merged) <= _MAX_KNOWN else {n: merged[n] for n in named}
    return unknown, known


def _of_table(totals: Means) -> Means:
    return {key: totals[key] for key in (Key("table_rows"), Key("lost_share"))}
