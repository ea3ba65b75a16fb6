"""Watches one table: measures it, judges the metrics, and says what the next run must know."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.findings.metrics import Metric, WatchResult
from tablelaw.sources.names import with_run_date
from tablelaw.sources.protocols import Snapshot
from tablelaw.watch.queries import Scans
from tablelaw.watch.search.arrivals import choose_time, is_current
from tablelaw.watch.search.bands import MIN_PERIODS
from tablelaw.watch.search.categories import Category, Survey
from tablelaw.watch.search.days import calendar_columns, completed, pooled
from tablelaw.watch.search.history import Digest, History
from tablelaw.watch.search.judging import Judged, Observed, judge
from tablelaw.watch.search.metrics import METRICS, Key, Mean, Means
from tablelaw.watch.settings import WatchSettings
from tablelaw.watch.wording import worded

FALSE_ALARM_CHANCE = 0.05
"""The most that a quiet night may risk an alert, for a whole job. Least changes cut it further."""
_MAX_TIME_COLUMNS = 8
_MEASURED_DAYS = 70
_MAX_KNOWN = 2000
_MAX_NAMED = 20
_UTC = ZoneInfo("UTC")


@dataclass(frozen=True, slots=True)
class Watch:
    settings: WatchSettings
    digest: Digest
    state: Mapping[str, Any] | None = None
    """That of the table's last result."""
    tables: int = 1
    """The number of tables in the job, which share its false alarms."""
    zone: ZoneInfo = _UTC
    values: bool = False
    """Cell values may be in the result."""
    where: str | None = None
    """The table's filter."""


def watch_table(table: OpenTable, watch: Watch) -> WatchResult:
    run_date = table.snapshot.run_date
    # Under another filter, the table is another.
    where = watch.where or ""
    rows_read = watch.digest("", where)
    comparable = watch.state is not None and watch.state["rows_read"] == rows_read
    stored = History.from_json(watch.state if comparable else None, watch.digest)
    scans = Scans(table, watch.zone)
    survey = scans.survey(time_columns(table.snapshot, watch.settings))
    time = _chosen_time(survey, table, watch.settings, stored.time_column)
    history = stored.until(run_date, time)
    observed = _observe(scans, survey, time, table)
    unknown, known = _unknown(survey, history, watch.digest)
    shares = {
        key: Mean(table.row_count, sum(each.rows for each in new) / table.row_count)
        for key, new in unknown.items()
    }
    observed = replace(
        observed, totals={**observed.totals, **shares}, by_day=with_run_date(where, "") != where
    )
    judged, night = judge(observed, history.nights, FALSE_ALARM_CHANCE / watch.tables)

    def new_categories(each: Judged) -> Sequence[Category]:
        if each.scope == "run" or time is None:
            return unknown.get(each.key, ())
        return [c for c in survey.categories.get(each.key, ()) if c.days[time][0] == each.period]

    order = list(METRICS)
    judged.sort(key=lambda each: (order.index(each.key.metric), each.period))
    metrics = [worded(each, night.newest, new_categories(each), watch.values) for each in judged]
    # A backfill changes nothing, but a mistyped day far ahead must not end the learning.
    if any(run_date < each.run_date <= date.today() + timedelta(1) for each in stored.nights):
        return WatchResult(
            time, [replace(metric, new=False) for metric in metrics], observed.calendar
        )
    state = history.after(night, known).as_json(watch.digest)
    new = {
        metric.label: [watch.digest(metric.columns[0], c.text) for c in categories[:_MAX_NAMED]]
        for each, metric in zip(judged, metrics, strict=True)
        if metric.detail and (categories := new_categories(each))
    }
    state |= {"rows_read": rows_read, "new_categories": new}
    return WatchResult(time, metrics, observed.calendar, state)


def revealed_categories(
    table: OpenTable, metric: Metric, digests: Collection[str], digest: Digest
) -> dict[str, int]:
    """Read the values or formats that a state holds as digests, each with its number of rows."""
    key = Key(metric.metric, metric.column_name)
    found = Scans(table, _UTC).survey([]).categories.get(key, ())
    return {each.text: each.rows for each in found if digest(str(key.column), each.text) in digests}


def time_columns(snapshot: Snapshot, settings: WatchSettings) -> list[str]:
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
    # The first day is often partial, and stands for all that are too old to count.
    latest = [*counts][1:][-_MEASURED_DAYS:]
    measured = scans.means(survey, time, latest[0])
    days: Mapping[date, Means] = {day: measured.get(day, {}) for day in latest}
    calendar = calendar_columns(days)
    days = completed(days, survey, time, calendar)
    return Observed(run_date, table.row_count, time, counts, days, pooled(days), calendar)


def _unknown(
    survey: Survey, history: History, digest: Digest
) -> tuple[dict[Key, list[Category]], dict[Key, list[str]]]:
    """The categories that no earlier run met and no new day explains, and all that are known."""
    time = history.time_column
    judged = (history.nights[-1].newest if history.nights else None) or date.min
    unknown, known = {}, {}
    for key, categories in survey.categories.items():
        named = {digest(str(key.column), each.text): each for each in categories}
        before = history.known.get(key, named)
        unknown[key] = [
            named[name]
            for name in sorted(named.keys() - before, key=lambda name: -named[name].rows)
            if time is None or (named[name].days[time][0] or date.min) <= judged
        ]
        known[key] = [*dict.fromkeys([*named, *before])][:_MAX_KNOWN]
    return unknown, known
