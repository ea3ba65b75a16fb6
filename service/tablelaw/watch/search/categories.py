"""Which values and formats of a column are new."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from tablelaw.watch.search.metrics import Key, Mean


class Category(NamedTuple):
    """A value of a column that has few, or the shape of a text, such as 999-AA."""

    text: str
    rows: int
    days: Mapping[str, tuple[date | None, date | None]]
    """Its first and last day by each time column."""


class Survey(NamedTuple):
    days: Mapping[str, Mapping[date, int]]
    """For each time column, the rows of each day before the run date."""
    categories: Mapping[Key, Sequence[Category]]


def novelty(
    categories: Sequence[Category], time: str, counts: Mapping[date, int]
) -> dict[date, Mean]:
    """The share of each day's rows whose category no earlier day has.

    A category's rows are taken to be spread evenly, which is exact for one of the last day.
    """
    new: Counter[date] = Counter()
    for category in categories:
        first, last = category.days[time]
        if first and last:
            new[first] += round(category.rows / ((last - first).days + 1))
    return {day: Mean(rows, min(new[day] / rows, 1)) for day, rows in [*counts.items()][1:]}
