"""The kinds of metric, and the form in which their values reach the judging."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Key(NamedTuple):
    metric: str
    column: str | None = None


class Mean(NamedTuple):
    """An average over some rows. A share is the average of ones and zeros."""

    rows: float
    value: float
    variance: float = 0.0


Means = Mapping[Key, Mean]


class MetricKind(NamedTuple):
    heading: str
    """What an alert's heading calls an unusual value."""
    meaning: str
    scale: Literal["count", "share", "log"] = "share"
    """The value of a `log` metric is the logarithm of what people are shown."""
    least: float = 0.15
    """The least change that is worth an alert: a factor, or for a share a difference."""
    least_early: float = 0.25
    """The same while too few runs have shown how much the metric varies."""
    only_up: bool = False
    settles: bool = False
    """The newest rows may differ only because they are updated later, as an order is shipped."""


def _rows(heading: str, that: str, least: float, least_early: float) -> MetricKind:
    meaning = f"The share of rows {that}."
    return MetricKind(heading, meaning, "share", least, least_early, only_up=True)


def _values(heading: str, that: str, least: float = 0.15, least_early: float = 0.25) -> MetricKind:
    meaning = f"The share of the column's values that {that}."
    return MetricKind(heading, meaning, "share", least, least_early)


_LOAD, _NUMBER, _FORMAT = "an unusual number of rows", "a shifted number", "a changed format"
_MISSING, _UNSEEN = "a change in missing values", "that the column never had before"

# Where several are unusual at once, the earlier one is more likely to name the cause.
METRICS = {
    "days_without_rows": MetricKind(
        "stale data",
        "The days since the newest rows on which the table usually gets some.",
        "count",
    ),
    "lost_share": _rows("lost rows", "that the last run saw and that are gone", 0.002, 0.04),
    "row_count": MetricKind(_LOAD, "The rows of one day.", "count", 1.35, 1.35),
    "table_rows": MetricKind(_LOAD, "The rows of the whole table.", "count", 1.35, 1.5),
    "duplicate_share": _rows("duplicate rows", "that repeat another, but for a key", 0.1, 0.2),
    "null_share": _values(_MISSING, "are NULL or NaN", 0.03, 0.15)._replace(settles=True),
    "blank_share": _values(_MISSING, "are empty", 0.03, 0.15),
    "new_value_share": _rows("a new category", f"with a value {_UNSEEN}", 0.002, 0.02),
    "magnitude": MetricKind(
        _NUMBER,
        "The geometric mean of the absolute values, zeros apart. Unless the job has "
        "`evidence: values`, it is divided by the expected one.",
        "log",
        1.2,
        1.5,
    ),
    "zero_share": _values(_NUMBER, "are zero"),
    "negative_share": _values(_NUMBER, "are negative"),
    "new_format_share": _rows(_FORMAT, f"with a format {_UNSEEN}", 0.002, 0.02),
    "length": MetricKind(_FORMAT, "The average number of characters.", "log", 1.1, 1.25),
    "lowercase_share": _values(_FORMAT, "have a small letter"),
    "uppercase_share": _values(_FORMAT, "have a capital"),
    "digit_share": _values(_FORMAT, "have a digit"),
    "symbol_share": _values(_FORMAT, "have a character other than A to Z, a to z and 0 to 9"),
    "commonest_share": _values("a shifted category", "are its commonest", 0.2)._replace(
        settles=True
    ),
}
