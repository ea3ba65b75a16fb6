"""Says once that some columns are parts of a date, in place of all that follows from it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.sample import as_floats, by_frequency
from tablelaw.compute.table import OpenTable
from tablelaw.findings.evidence import Observation
from tablelaw.laws.dependency.column_roles import moments_of
from tablelaw.laws.dependency.search.useful.selection import Useful
from tablelaw.words import listed

_ROWS = 1000
_HABIT = 0.001
# Summer time starts and ends on other days in each country.
_MAX_ERROR = 0.15


def with_calendar_said_once(table: OpenTable, found: Useful, moment: str) -> Useful:
    """Put a note in the place of the dependencies and keys among a moment and its parts."""
    if (seconds := moments_of(table, moment)) is None:
        return found
    seconds = seconds[:_ROWS]
    found = _without_habits(table, found, moment, seconds)
    parts = [name for name in _determined(found, moment) if _is_part(table, name, seconds)]
    if not parts:
        return found
    calendar = {moment, *parts}
    # A part that disagrees with its moment is a fault, and so stays a finding.
    kept = [
        not calendar.issuperset(each.subject.all_columns)
        or (each.violating_rows > 0 and moment in each.determinant)
        for each in found.dependencies
    ]
    message = f"The calendar gives {listed(parts)} from {moment}."
    note = Observation("calendar_parts", (moment, *parts), message)
    return replace(
        found,
        dependencies=found.dependencies[np.array(kept, dtype=np.bool_)],
        keys=[
            key
            for key in found.keys
            if not (_is_key(found, moment) and calendar - {moment} >= {*key.columns})
        ],
        observations=[*found.observations, note],
    )


def _without_habits(table: OpenTable, found: Useful, moment: str, seconds: Floats) -> Useful:
    """What happens at one time is mostly alike, so there many exceptions speak against a rule."""
    kept = [
        each.determinant != (moment,)
        or each.violating_rows <= _HABIT * each.compared_rows
        or _is_part(table, each.dependent, seconds)
        for each in found.dependencies
    ]
    return replace(found, dependencies=found.dependencies[np.array(kept, dtype=np.bool_)])


def _is_key(found: Useful, name: str) -> bool:
    return any(key.columns == (name,) and not key.duplicate_rows for key in found.keys)


def _determined(found: Useful, moment: str) -> Collection[str]:
    """A key determines every column, but only those in some finding need a note."""
    dependencies = found.dependencies
    if _is_key(found, moment):
        names = {name for each in dependencies for name in each.subject.all_columns}
        names.update(name for key in found.keys if key.columns[1:] for name in key.columns)
    else:
        exact = (each for each in dependencies if not each.violating_rows)
        names = {each.dependent for each in exact if each.determinant == (moment,)}
    return [name for name in dependencies.names if name in names - {moment}]


def _is_part(table: OpenTable, name: str, seconds: Floats) -> bool:
    """Whether a column follows from the year, month, day or time of a moment, in any time zone."""
    cells = table.sample()[name][:_ROWS]
    codes = by_frequency(cells)[1]
    known = ~np.isnan(seconds) & (codes > 0)
    moments, first = np.unique(seconds[known].astype(np.int64), return_index=True)
    codes = np.unique(codes[known][first], return_inverse=True)[1]
    if not len(codes):
        return False
    numbers = as_floats(cells)[known][first] if table.snapshot.column(name).numeric else codes[:0]
    ranks = np.unique(numbers, return_inverse=True)[1]
    zones = range(-12, 15) if (moments % 86400).any() else [0]
    guessed = np.bincount(codes).max()
    for part in (part for zone in zones for part in _parts(moments + 3600 * zone)):
        places = np.unique(part, return_inverse=True)[1]
        crossed = np.zeros((places.max() + 1, codes.max() + 1), dtype=np.int64)
        np.add.at(crossed, (places, codes), 1)
        # A part that tells most moments apart determines anything, so it must be that number.
        if 2 * len(crossed) > len(codes) and not np.array_equal(places, ranks):
            continue
        if len(codes) - crossed.max(axis=1).sum() <= _MAX_ERROR * (len(codes) - guessed):
            return True
    return False


def _parts(seconds: Integers) -> Iterator[Integers]:
    days = (seconds // 86400).astype("datetime64[D]")
    months, years = days.astype("datetime64[M]"), days.astype("datetime64[Y]")
    month, hour = months.astype(np.int64) % 12, seconds // 3600 % 24
    yield (hour + ((month >= 3) & (month < 10))) % 24
    yield from (years.astype(np.int64), month, (days - months).astype(np.int64))
    # Some tables number the days of every year as those of a leap year.
    yield from ((days - years).astype(np.int64), 31 * month + (days - months).astype(np.int64))
    yield from (days.astype(np.int64) % 7, hour, seconds // 60 % 60)
