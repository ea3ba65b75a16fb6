"""When rows arrive: which column tells it, and how long a table may go without any."""

import math
import re
from collections.abc import Mapping
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from tablelaw.watch.search.bands import MIN_PERIODS, tail_limit

DayCounts = Mapping[date, int]
"""The rows of each day that has any, in order."""

_ARCHIVE_DAYS = 30
_RECENT_DAYS = 120
# Rows move from day to day in such a column.
REWRITTEN = re.compile("updat|modif|chang|edit|last", re.IGNORECASE)


class Gap(NamedTuple):
    days: int
    """The days since the newest rows on which the table usually gets some."""
    limit: float


def choose_time(candidates: Mapping[str, DayCounts], rows: int, run_date: date) -> str | None:
    """Of the columns that reach up to now, take the one that is filled first in a row's life."""

    def rank(name: str) -> tuple[bool, bool, float]:
        counts = candidates[name]
        dated = sum(counts.values())
        mean = sum(day.toordinal() * count for day, count in counts.items()) / dated
        return bool(REWRITTEN.search(name)), dated < 0.98 * rows, mean

    usable = [
        name
        for name, counts in candidates.items()
        if is_current(counts, run_date) and _is_spread(counts, rows, run_date)
    ]
    return min(usable, key=rank, default=None)


def is_current(counts: DayCounts, run_date: date) -> bool:
    """Whether there are enough days to judge by, and the table is no archive."""
    days = list(counts)[-_RECENT_DAYS:]
    if len(days) <= MIN_PERIODS:
        return False
    usual = median((later - day).days for day, later in pairwise(days))
    return (run_date - days[-1]).days <= max(_ARCHIVE_DAYS, 3 * usual)


def _is_spread(counts: DayCounts, rows: int, run_date: date) -> bool:
    """Most rows have a day, and the days are not birthdays or the like, of which few are recent."""
    recent = sum(count for day, count in counts.items() if (run_date - day).days <= 365)
    return 2 * sum(counts.values()) > rows and recent >= 0.02 * rows


def gap(counts: DayCounts, run_date: date, chance: float) -> Gap:
    """Compare the wait since the newest rows with the earlier waits."""
    days = list(counts)[-_RECENT_DAYS:]
    filled = np.bincount([day.weekday() for day in days], minlength=7)
    working = (3 * filled > filled.max()).tolist()
    ends = [*days[1:], run_date]
    waits = np.busday_count([day + timedelta(1) for day in days], ends, weekmask=working)
    learned = tail_limit(waits[:-1, None].astype(float), np.array([chance]))[0]
    # Where a day has few rows, it may have none by chance.
    weekdays = {(days[-1] + timedelta(1 + wait)).weekday() for wait in range(max(waits[-1], 1))}
    alike = [counts[day] for day in days if day.weekday() in weekdays] or [*counts.values()]
    return Gap(int(waits[-1]), max(float(learned), -math.log(chance) / median(alike)))
