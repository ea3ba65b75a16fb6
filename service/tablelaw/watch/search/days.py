"""The metrics of a table's days, made ready to be judged."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

from tablelaw.watch.search.categories import Survey, novelty
from tablelaw.watch.search.metrics import Key, Mean, Means


def completed(
    days: Mapping[date, Means], survey: Survey, time: str, calendar: Sequence[str]
) -> dict[date, Means]:
    """Add the shares of new categories, and leave out what only follows the calendar."""
    new = {key: novelty(each, time, survey.days[time]) for key, each in survey.categories.items()}
    whole: dict[date, Means] = {}
    for day, means in days.items():
        listed = [*means.items(), *((key, new[key][day]) for key in new if day in new[key])]
        whole[day] = {
            key: mean
            for key, mean in listed
            if key.column not in calendar or key.metric == "null_share"
        }
    return whole


def calendar_columns(days: Mapping[date, Means]) -> list[str]:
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
                calendar.add(str(key.column))
    return sorted(calendar)


def pooled(days: Mapping[date, Means]) -> Means:
    """The metrics of all these days' rows together."""
    sums: dict[Key, list[float]] = {}
    for means in days.values():
        for key, mean in means.items():
            total = sums.setdefault(key, [0, 0, 0])
            total[0] += mean.rows
            total[1] += mean.rows * mean.value
            total[2] += mean.rows * mean.variance
    whole = {key: Mean(n, value / n, spread / n) for key, (n, value, spread) in sums.items()}
    return {key: mean for key, mean in whole.items() if not key.metric.startswith("new_")}
