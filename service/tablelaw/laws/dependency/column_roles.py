"""What a sample shows of columns: which of them measure things, and do not name them."""

from contextlib import suppress
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.compute.counts import ColumnCounts, Floats, Integers
from tablelaw.compute.sample import as_floats, by_frequency
from tablelaw.compute.table import OpenTable
from tablelaw.findings.dependencies import Key
from tablelaw.identifiers import names_amount, names_dotted_code, names_identifier

_NEARLY_UNIQUE = 0.9
# Months differ in length by this factor.
_SAME_STEP = 1.11
_CODE_DIGITS = 5
# A few numbers, such as tax rates, serve as categories.
_MAX_CATEGORIES = 20
# The middle 80% of evenly spread numbers span 0.8 of their range, and of most measures far less.
_EVEN_SPREAD = 0.68
# A quantity that fails more often only correlates with a column, as weight does with species.
_MAX_ERROR = 0.005
_CHANCE_REPEATS, _FEW_REPEATS, _NEAR = 0.001, 3, 20


def is_measurement(table: OpenTable, counted: ColumnCounts) -> bool:
    """Whether the column measures things, and does not name them. Its type does not tell."""
    column = table.snapshot.column(counted.name)
    if _identifies(table, column.name):
        return False
    if column.numeric or column.kind == "time":
        values = _numbers(table, column.name)
    elif (seconds := moments_of(table, column.name)) is not None:
        values = seconds[np.isfinite(seconds)]
    else:
        return column.kind == "interval"
    whole = column.numeric and bool((values == values.round()).all())
    discrete = whole or not (column.numeric or (values % 86400).any())
    unique_share = counted.distinct_count / max(1, table.row_count - counted.null_count)
    if unique_share < (_NEARLY_UNIQUE if discrete else 1):
        return not discrete
    # Identifiers that are not counted off come first, have one length, or outnumber the sample.
    lengths = np.unique(_digits(values))
    code = len(lengths) == 1 and lengths[0] >= _CODE_DIGITS
    code = code and (lengths[0] > _CODE_DIGITS + 1 or _spread_evenly(values))
    named = (
        code or column.name == table.profiled_columns[0] or len(table.sample()) < table.row_count
    )
    return not (whole and named) and not _counted_off(values)


def moments_of(table: OpenTable, name: str) -> Floats | None:
    """Return the sampled seconds of a column of dates or timestamps, which ISO text may spell."""
    if table.snapshot.column(name).kind not in ("date", "timestamp", "text"):
        return None
    cells = table.sample()[name]
    # Arrow reads a time with an offset only as a zoned type, and one without only as a plain one.
    for unit, zone in product(("us", "ns"), (None, "UTC")):
        with suppress(pa.ArrowInvalid):
            # Most text fails on its first value, which is much cheaper to find out.
            cells[:1].cast(pa.timestamp(unit, zone))
            moments = cells.cast(pa.timestamp(unit, zone))
            return as_floats(moments.cast(pa.timestamp("us", zone), safe=False))
    return None


def _counted_off(values: Floats) -> bool:
    """Measurements fall on one value half as often as on two neighbouring ones."""
    gaps = np.diff(np.unique(values))
    neighbours = np.count_nonzero(gaps <= _SAME_STEP * gaps.min(initial=np.inf))
    ties = len(values) - len(gaps) - 1
    return bool(neighbours >= min(20, max(2, len(gaps) / 2)) + 10 * ties)


def is_quantity(table: OpenTable, counted: ColumnCounts) -> bool:
    """Whether the column holds many different numbers that are no codes.

    Codes are whole numbers that count from one, have one length, or spread evenly over their range.
    """
    few = counted.distinct_count <= _MAX_CATEGORIES
    if few or not table.snapshot.column(counted.name).numeric or _identifies(table, counted.name):
        return False
    values = _numbers(table, counted.name)
    if not len(values) or (values != values.round()).any() or names_amount(counted.name):
        return True
    lengths = np.bincount(_digits(np.unique(values)))
    same_length = lengths.argmax() >= _CODE_DIGITS - 1 and lengths.max() >= 0.85 * lengths.sum()
    numbered = values.min() in (0, 1) and 2 * counted.distinct_count >= values.max()
    return not (same_length or numbered or _spread_evenly(values))


def _spread_evenly(values: Floats) -> bool:
    least, lower, upper, most = np.quantile(values, (0, 0.1, 0.9, 1))
    return bool(upper - lower >= _EVEN_SPREAD * (most - least))


def goes_by_size(table: OpenTable, quantity: str, dependent: str, violating_rows: int) -> bool:
    """Whether a quantity decides a column by how large it is, as with a band or a logarithm.

    Otherwise it only happens to differ for each thing, as a county's unemployment rate does.
    """
    sample = table.sample()
    sizes, codes = as_floats(sample[quantity]), by_frequency(sample[dependent])[1]
    known = np.isfinite(sizes) & (codes > 0)
    values, first = np.unique(sizes[known], return_index=True)
    codes = codes[known][first]
    changes = np.flatnonzero(np.diff(codes))
    if violating_rows > _MAX_ERROR * table.row_count:
        return False
    # A threshold cuts through the values, while two groups that merely lie apart leave a gap.
    if len(changes) == 1 and changes[0] == np.diff(values).argmax() and values[changes[0]]:
        return False
    if table.snapshot.column(dependent).numeric:
        steps = np.diff(as_floats(sample[dependent])[known][first])
        if (steps >= 0).all() or (steps <= 0).all():
            return True
    return bool(len(changes) <= min(2 * (len(np.unique(codes)) + violating_rows), len(codes) / 4))


def repeats_by_chance(table: OpenTable, key: Key) -> bool:
    """Random numbers, and names or times of several words, repeat now and then."""
    [name, *others] = key.columns
    if others or not key.duplicate_rows:
        return False
    kind = table.snapshot.column(name).kind
    if kind == "integer" and name != table.profiled_columns[0]:
        # Two such numbers are equal half as often as they differ by any one small amount.
        values = np.sort(_numbers(table, name))
        near = values.searchsorted(values + _NEAR, "right") - values.searchsorted(values, "right")
        by_chance = near.sum() / (2 * _NEAR) * (key.compared_rows / max(len(values), 1)) ** 2
        return bool(abs(key.duplicate_rows - by_chance) <= 3 * by_chance**0.5)
    few = key.duplicate_rows <= max(_FEW_REPEATS, _CHANCE_REPEATS * key.compared_rows)
    if few or kind != "text" or _identifies(table, name):
        return False
    return (pc.mean(pc.match_substring_regex(table.sample()[name], "[ :]")).as_py() or 0) > 0.5


def _identifies(table: OpenTable, name: str) -> bool:
    column = table.snapshot.column(name)
    if name in table.snapshot.row_key:
        return True
    if not names_identifier(name, whole=column.kind == "integer"):
        return False
    if not column.numeric or names_dotted_code(name):
        return True
    values = _numbers(table, name)
    return bool(2 * np.count_nonzero(values % 1) <= len(values))


def _numbers(table: OpenTable, name: str) -> Floats:
    values = as_floats(table.sample()[name])
    return values[np.isfinite(values)]


def _digits(values: Floats) -> Integers:
    digits: Integers = np.log10(np.abs(values).clip(1)).astype(np.int64) + 1
    return digits
