"""What a sample shows of columns: which hold measurements, and which are parts of a date."""

from collections.abc import Iterator

import numpy as np

from tablelaw.compute.counts import ColumnCounts, Floats, Integers
from tablelaw.compute.sample import as_floats, by_frequency
from tablelaw.compute.table import OpenTable
from tablelaw.identifiers import names_identifier

_NEARLY_UNIQUE = 0.9
# Months differ in length by this factor.
_SAME_STEP = 1.11
_CODE_DIGITS = 5
_CALENDAR_ROWS = 1000
# Summer time starts and ends on other days in each country.
_CALENDAR_ERROR = 0.15


def is_measurement(table: OpenTable, counted: ColumnCounts) -> bool:
    """Whether the column measures things, and does not name them. Its type does not tell."""
    column = table.snapshot.column(counted.name)
    is_whole = column.kind == "integer"
    if column.name in table.snapshot.row_key or names_identifier(column.name, whole=is_whole):
        return False
    if not column.numeric and column.kind not in ("date", "timestamp", "time"):
        return column.kind == "interval"
    values = as_floats(table.sample()[column.name])
    values = values[np.isfinite(values)]
    whole = column.numeric and bool((values == values.round()).all())
    discrete = whole or column.kind == "date"
    unique_share = counted.distinct_count / max(1, table.row_count - counted.null_count)
    if unique_share < (_NEARLY_UNIQUE if discrete else 1):
        return not discrete
    # Identifiers that are not counted off come first, have one length, or outnumber the sample.
    lengths = np.unique(np.log10(np.abs(values).clip(1)).astype(np.int64) + 1)
    code = len(lengths) == 1 and lengths[0] >= _CODE_DIGITS
    named = (
        code or column.name == table.profiled_columns[0] or len(table.sample()) < table.row_count
    )
    return not (whole and named) and not _counted_off(values)


def _counted_off(values: Floats) -> bool:
    """Measurements fall on one value half as often as on two neighbouring ones."""
    gaps = np.diff(np.unique(values))
    neighbours = np.count_nonzero(gaps <= _SAME_STEP * gaps.min(initial=np.inf))
    ties = len(values) - len(gaps) - 1
    return bool(neighbours >= min(20, max(2, len(gaps) / 2)) + 10 * ties)


def is_calendar_part(table: OpenTable, name: str, moment: str) -> bool:
    """Whether a column follows from the year, month, day or time of another, in any time zone."""
    sample = table.sample().slice(0, _CALENDAR_ROWS)
    seconds, codes = as_floats(sample[moment]), by_frequency(sample[name])[1]
    known = ~np.isnan(seconds) & (codes > 0)
    moments, first = np.unique(seconds[known].astype(np.int64), return_index=True)
    codes = np.unique(codes[known][first], return_inverse=True)[1]
    if not len(codes):
        return False
    zones = range(-12, 15) if table.snapshot.column(moment).kind == "timestamp" else [0]
    guessed = np.bincount(codes).max()
    for part in (part for zone in zones for part in _parts(moments + 3600 * zone)):
        places = np.unique(part, return_inverse=True)[1]
        crossed = np.zeros((places.max() + 1, codes.max() + 1), dtype=np.int64)
        np.add.at(crossed, (places, codes), 1)
        # A part that tells most moments apart determines anything.
        if 2 * len(crossed) > len(codes) and len(crossed) != crossed.shape[1]:
            continue
        if len(codes) - crossed.max(axis=1).sum() <= _CALENDAR_ERROR * (len(codes) - guessed):
            return True
    return False


def _parts(seconds: Integers) -> Iterator[Integers]:
    days = (seconds // 86400).astype("datetime64[D]")
    months, years = days.astype("datetime64[M]"), days.astype("datetime64[Y]")
    month, hour = months.astype(np.int64) % 12, seconds // 3600 % 24
    yield (hour + ((month >= 3) & (month < 10))) % 24
    yield from (years.astype(np.int64), month, (days - months).astype(np.int64))
    yield from (days.astype(np.int64) % 7, hour, seconds // 60 % 60)
