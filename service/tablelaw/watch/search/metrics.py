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
    scale: Literal["count", "share", "log"]
    """The value of a `log` metric is the logarithm of what people are shown."""
    least: float
    """The least change that is worth an alert: a factor, or for a share a difference."""
    least_early: float
    """The same while too few runs have shown how much the metric varies."""
    only_up: bool = False
    settles: bool = False
    """The newest rows may differ only because they are updated later, as an order is shipped."""


_SHARE = MetricKind("share", 0.15, 0.25)
_NOVELTY = MetricKind("share", 0.002, 0.02, only_up=True)

# Where several are unusual at once, the earlier one is more likely to name the cause.
METRICS = {
    "days_without_rows": MetricKind("count", 1, 1, only_up=True),
    "lost_share": MetricKind("share", 0.002, 0.04, only_up=True),
    "row_count": MetricKind("count", 1.35, 1.35),
    "table_rows": MetricKind("count", 1.35, 1.5),
    "duplicate_share": MetricKind("share", 0.1, 0.2, only_up=True),
    "null_share": MetricKind("share", 0.03, 0.15, settles=True),
    "blank_share": MetricKind("share", 0.03, 0.15),
    "new_value_share": _NOVELTY,
    "magnitude": MetricKind("log", 1.2, 1.5),
    "zero_share": _SHARE,
    "negative_share": _SHARE,
    "new_format_share": _NOVELTY,
    "length": MetricKind("log", 1.1, 1.25),
    "lowercase_share": _SHARE,
    "uppercase_share": _SHARE,
    "digit_share": _SHARE,
    "symbol_share": _SHARE,
    "commonest_share": MetricKind("share", 0.2, 0.3, settles=True),
}
