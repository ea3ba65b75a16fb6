"""A judged metric as people see it."""

import math
from collections.abc import Sequence
from datetime import date

from tablelaw.findings.metrics import Metric
from tablelaw.watch.search.categories import Category
from tablelaw.watch.search.judging import Judged
from tablelaw.watch.search.metrics import METRICS
from tablelaw.words import counted, percent, quoted_value

_MAX_EXAMPLES = 3
_SHARES = {
    "null_share": "is NULL",
    "blank_share": "is blank",
    "zero_share": "is zero",
    "negative_share": "is negative",
    "lowercase_share": "has small letters",
    "uppercase_share": "has capitals",
    "digit_share": "has digits",
    "symbol_share": "has spaces or symbols",
    "commonest_share": "has its commonest value",
}


def worded(judged: Judged, newest: date | None, new: Sequence[Category], values: bool) -> Metric:
    """Without `values`, a magnitude is given as a multiple of the expected one."""
    metric = judged.key.metric
    figures = [judged.value, judged.expected, judged.low, judged.high]
    if metric == "magnitude" and not values:
        unit = judged.value if math.isnan(judged.expected) else judged.expected
        figures = [figure - unit for figure in figures]
    if METRICS[metric].scale == "log":
        figures = [math.exp(min(figure, 700)) if figure == figure else figure for figure in figures]
    value, expected, low, high = figures
    detail = None
    if judged.unusual and judged.tonight:
        detail = _sentence(judged, value, expected, newest, new, values)
    band = (None, None) if math.isnan(expected) else (low, high)
    verdict = judged.unusual, judged.new, detail
    place = metric, judged.key.column, judged.scope, judged.period
    return Metric(*place, value, band[0], band[1], *verdict)


def _sentence(
    judged: Judged,
    value: float,
    expected: float,
    newest: date | None,
    new: Sequence[Category],
    values: bool,
) -> str:
    metric, column = judged.key
    when = f" on {judged.period}" if judged.scope == "day" else ""
    share = f"{percent(value)} of rows{when}"
    usually = f"usually {percent(round(expected, 4))}"
    match metric:
        case "days_without_rows":
            return f"stale: no rows since {newest}, {counted(round(value), 'day')} missing"
        case "lost_share":
            lost = counted(round(value * judged.rows), "old row")
            return f"{lost} lost since the last run ({percent(value)})"
        case "row_count" | "table_rows":
            size = f"{_times(value / expected)} the expected {expected:,.0f}"
            return f"{counted(round(value), 'row')}{when or ' in all'}, {size}"
        case "duplicate_share":
            return f"{share} are duplicates, {usually}"
        case "magnitude":
            typical = f" (typically {value:.4g}, not {expected:.4g})" if values else ""
            return f"{column} is {_times(value / expected)} its usual size{when}{typical}"
        case "length":
            return f"{column} has {value:.1f} characters on average{when}, usually {expected:.1f}"
        case "new_value_share" | "new_format_share":
            what = counted(len(new), "new value" if metric == "new_value_share" else "new format")
            examples = (quoted_value(each.text) for each in new[:_MAX_EXAMPLES])
            listed = f" ({', '.join(examples)})" if values else ""
            return f"{column} has {what}{listed} in {share}"
    return f"{column} {_SHARES[metric]} in {share}, {usually}"


def _times(ratio: float) -> str:
    if ratio < 1:
        return f"{percent(ratio)} of"
    return f"{ratio:,.{1 if ratio < 10 else 0}f} times"
