"""The range in which each value of some series is expected, from the values before it.

Arrays have a row for each period and a column for each metric. NaN is a missing value.
"""

import math
from calendar import monthrange
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tablelaw.watch.search.metrics import METRICS, Key, Mean, Means

Floats = NDArray[np.float64]
Range = tuple[Floats, Floats]

MIN_PERIODS = 12
"""With fewer, a series shows neither its weekdays nor its tail."""
_WEEK = 7
_RECENT = 91
_BAD_SHARE = 0.04
_MISSING = Mean(np.nan, np.nan, np.nan)


@dataclass(frozen=True, slots=True)
class Bands:
    values: Floats
    expected: Floats
    usual: Range
    unchanged: Range
    """The usual range, stretched to take in values like that of the period before."""
    residuals: Floats


def bands(
    periods: Sequence[tuple[date, Means]],
    keys: Sequence[Key],
    chances: Floats,
    judged: int,
    *,
    gross: bool = False,
    first_seen: Sequence[Mapping[Key, float]] = (),
) -> Bands:
    """Each metric leaves its band by accident with about its chance.

    The last `judged` periods teach nothing about the spread. `first_seen` has the residuals that
    earlier runs found for what was then the newest day, which may have been incomplete. With
    `gross`, only lost rows and large changes count.
    """
    days, past = [day for day, _ in periods], len(periods) - judged
    table = np.array([[means.get(key, _MISSING) for key in keys] for _, means in periods])
    rows, values, variance = np.moveaxis(table, 2, 0)
    with np.errstate(all="ignore"):
        coarse = [past < MIN_PERIODS or (gross and key.metric != "lost_share") for key in keys]
        scale = _Scale(keys, rows, variance[:past], chances, coarse)
        y = scale.stabilised(values)
        expected, carried = _forecasts(days, y, past)
        residuals = y - expected
        spread = np.sqrt(_median(residuals[:past][-_RECENT:] ** 2) * 2 + scale.noise(expected))
        # A lasting change counts once, so it does not widen the band for weeks.
        steps = y - np.clip(y, np.fmin(expected, carried), np.fmax(expected, carried))
        steps = (steps / (spread + 1e-9))[:past][-_RECENT:]
        # Each side has its own tail, as large batches do not make an empty day any likelier.
        fall, rise = (
            np.nan_to_num(tail_limit(np.maximum(side, 0), chances / 2) * spread)
            for side in (-steps, steps)
        )
        width = np.minimum(fall, rise)
        offsets = [np.zeros_like(y), *_calendar_offsets(days, residuals, width, past)]
        if first_seen:
            seen = np.array([[each.get(key, np.nan) for key in keys] for each in first_seen])
            # A zero breaks the tie where one of two nights was bad.
            seen = np.vstack([seen, np.zeros((int(len(seen) == 2), len(keys)))])
            late = _median(seen)
            margin = np.fmax(scale.z * _median(np.abs(seen - late)) - width, 0)
            offsets += [late - margin, late + margin]
        low, high = expected + np.fmin.reduce(offsets), expected + np.fmax.reduce(offsets)
        usual = scale.widened(low, high, fall, rise)
        unchanged = scale.widened(np.fmin(low, carried), np.fmax(high, carried), fall, rise)
        return Bands(values, scale.natural(expected), usual, unchanged, residuals)


def tail_limit(sizes: Floats, chances: Floats) -> Floats:
    """For each column, the size that one more value exceeds with the given chance.

    The largest quarter is taken to have an exponential tail. The predictive quantile allows for
    the error of the estimate, so a short past gives a high limit. The very largest sizes may be
    earlier incidents, and count as if they were the next largest.
    """
    limits = np.zeros(sizes.shape[1])
    for index, column in enumerate(sizes.T):
        known = np.sort(column[~np.isnan(column)])[::-1]
        count = len(known)
        capped = math.ceil(_BAD_SHARE * count) if count > 2 else 0
        known[:capped] = known[capped:][:1]
        if count >= MIN_PERIODS - 1:
            tail = max(count // 4, 8)
            growth = (tail / count / chances[index]) ** (1 / (tail - capped)) - 1
            limits[index] = known[tail] + (known[:tail] - known[tail]).sum() * growth
        if count:
            limits[index] = max(limits[index], known[0] * (4 if count < MIN_PERIODS else 1.5))
    return limits


class _Scale:
    """What depends on the kind of each metric. Counts are judged by their logarithms."""

    def __init__(
        self,
        keys: Sequence[Key],
        rows: Floats,
        variance: Floats,
        chances: Floats,
        coarse: Sequence[bool],
    ) -> None:
        kinds = [METRICS[key.metric] for key in keys]
        # A forecast from a few periods adds about half again to the variance.
        self.z = np.sqrt(-3 * np.log(chances))
        self._rows = rows
        self._variance = np.nansum(variance, axis=0) / np.isfinite(variance).sum(axis=0)
        self._share = np.array([kind.scale == "share" for kind in kinds])
        self._count = np.array([kind.scale == "count" for kind in kinds])
        self._only_up = np.array([kind.only_up for kind in kinds])
        self._least = np.where(coarse, [k.least_early for k in kinds], [k.least for k in kinds])

    def stabilised(self, values: Floats) -> Floats:
        return np.where(self._count, np.log(values), values)

    def natural(self, y: Floats) -> Floats:
        return self._each(np.clip(y, 0, 1), np.exp(y), y)

    def noise(self, expected: Floats) -> Floats:
        """The variance that comes of having only so many rows."""
        binomial = np.maximum(expected * (1 - expected), 0) + 1 / self._rows
        return self._each(binomial, np.exp(-expected), self._variance) / self._rows

    def widened(self, low: Floats, high: Floats, fall: Floats, rise: Floats) -> Range:
        """Take the widest of the learned width, sampling error, and what is too small to tell."""
        below, above = self.natural(low), self.natural(high)
        least, z = self._least, self.z
        # Bernstein's inequality holds for small counts too.
        sampled = [
            self._each(
                z * np.sqrt(edge * (1 - edge) / self._rows) + z**2 / 4 / self._rows,
                z * np.sqrt(edge),
                z * np.sqrt(self._variance / self._rows),
            )
            for edge in (below, above)
        ]
        down = np.fmax(sampled[0], self._each(least, below * (1 - 1 / least), np.log(least)))
        up = np.fmax(
            sampled[1] + self._count * z**2 / 4,
            self._each(least, above * (least - 1), np.log(least)),
        )
        below = np.minimum(self.natural(low - fall), below - down)
        above = np.maximum(self.natural(high + rise), above + up)
        below = np.where(self._share | self._count, np.maximum(below, 0) * ~self._only_up, below)
        return below, np.where(self._share, np.minimum(above, 1), above)

    def _each(self, share: Floats, count: Floats, log: Floats) -> Floats:
        return np.where(self._share, share, np.where(self._count, count, log))


def _forecasts(days: Sequence[date], y: Floats, past: int) -> tuple[Floats, Floats]:
    """What the week before suggests for each period, and what the period before alone does."""
    at = np.arange(len(days))
    weekday, drift = np.zeros_like(y), np.zeros(y.shape[1])
    if past >= MIN_PERIODS:
        around = at[:, None] + np.arange(-3, 4)
        around -= np.maximum(around[:, -1:] - past + 1, 0) + np.minimum(around[:, :1], 0)
        detrended = y - _median_at(y, around)
        # A day is left out of its own forecast, or the past would look easier than tonight.
        weeks = [_WEEK * count for count in range(-8, 9) if count]
        weekday = np.nan_to_num(_median_at(detrended, _earlier(days, weeks, past)))
    adjusted = y - weekday
    level = _median_at(adjusted, at[:, None] - np.arange(1, _WEEK + 1))
    if past >= MIN_PERIODS:
        drift = np.nan_to_num(_median((adjusted - level)[:past][-_RECENT:]))
    return level + drift + weekday, _median_at(adjusted, at[:, None] - 1) + weekday


def _calendar_offsets(
    days: Sequence[date], residuals: Floats, width: Floats, past: int
) -> list[Floats]:
    """How far off the like days of earlier months, and of the last year, were, if far."""
    places = [_places_in_month(day) for day in days]
    alike = [_earlier(days, [back], past) for back in (364, 365)]
    for way in zip(*places, strict=True):
        latest: dict[int, list[int]] = {}
        found = []
        for index, place in enumerate(way):
            found.append(latest.get(place, [-1, -1]))
            if place:
                latest[place] = [index, found[-1][0]]
        alike.append(np.array(found))
    offsets = []
    for indexes in alike:
        # Two months must agree, so one bad night excuses no other.
        earlier = _at(residuals, indexes)
        agreed = np.clip(0, np.fmin.reduce(earlier, axis=1), np.fmax.reduce(earlier, axis=1))
        offsets.append(np.where(np.abs(agreed) > width / 2, agreed, 0))
    return offsets


@cache
def _places_in_month(day: date) -> tuple[int, ...]:
    """Count a day from each end of its month, among all days and among working days."""
    last = monthrange(day.year, day.month)[1]
    working = [(day.weekday() + each - day.day) % _WEEK < 5 for each in range(1, last + 1)]
    among = (sum(working[: day.day]), sum(working[day.day - 1 :])) if day.weekday() < 5 else (0, 0)
    return day.day, last + 1 - day.day, *among


def _earlier(days: Sequence[date], distances: Sequence[int], past: int) -> NDArray[np.int64]:
    """For each day, the indexes of the past days that are so many days before it, or -1."""
    index = {day: position for position, day in enumerate(days[:past])}
    spans = [timedelta(distance) for distance in distances]
    return np.array([[index.get(day - span, -1) for span in spans] for day in days])


def _at(values: Floats, indexes: NDArray[np.int64]) -> Floats:
    return np.where((indexes < 0)[:, :, None], np.nan, values[np.maximum(indexes, 0)])


def _median_at(values: Floats, indexes: NDArray[np.int64]) -> Floats:
    return _median(_at(values, indexes).swapaxes(0, 1))


def _median(values: Floats) -> Floats:
    """Along the first axis. NumPy's nanmedian is slow, and warns of empty columns."""
    ordered = np.sort(np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)]), axis=0)
    count = np.isfinite(ordered).sum(axis=0, keepdims=True)
    middle = np.concatenate([np.maximum(count - 1, 0) // 2, count // 2])
    return np.asarray(np.take_along_axis(ordered, middle, axis=0).mean(axis=0))
