"""Which changes are alerts: those that someone should act on, and of one cause only the first."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from tablelaw.findings.history import Change
from tablelaw.findings.identity import Subject
from tablelaw.words import counted, listed, percent

Counts = tuple[int, int]
"""A law's violating rows and compared rows."""

# Laws of these kinds seldom hold by chance, so one row against a clean record is news.
_STRUCTURAL = ("reference", "rollup", "formula", "order")
# Of one column, so are these, though a stray row is not worth waking anyone.
_PLAIN = ("key", "filled", "format")
_MIN_SUPPORT = 100
_MIN_ROWS = 5
_MIN_SHARE = 0.05
_FADING = 0.8
# These are certain, and each needs its own remedy.
_ALWAYS = ("table", "rule", "audit", "column")
_MOST_NAMED = 3


def breach(
    subject: Subject, before: Counts, after: Counts, surge: int, calendar: Collection[str]
) -> str | None:
    """Say how the newest rows break a discovered law that held, unless it only wobbles.

    `surge` is the most rows that newly broke it in a recent run. A law about the `calendar`
    columns, such as the month, may hold only because the table has yet to see another.
    """
    (had, support), new = before, after[0] - before[0]
    added = max(after[1] - support, 0)
    if new <= 0 or support < _MIN_SUPPORT:
        return None
    usual = 5 * added * had / support + 5 * math.sqrt(had) + 3 * surge
    if subject.kind not in _STRUCTURAL:
        if not set(calendar).isdisjoint(subject.all_columns):
            return None
        plain = subject.kind in _PLAIN and len(subject.all_columns) == 1
        usual = max(usual, _MIN_ROWS - 1, 0 if plain and not had else _MIN_SHARE * added)
    if new <= usual:
        return None
    share = f"{percent(after[0] / after[1])} of {counted(after[1], 'row')}"
    rows = counted(new, "more row" if had else "row")
    return f"{rows} {'breaks' if new == 1 else 'break'} it since the last run ({share} in all)"


def next_surge(surge: int, before: Counts, after: Counts) -> int:
    """A surge fades as rows arrive, and is forgotten when rows are mended."""
    if after == before:
        return surge
    return 0 if after[0] < before[0] else max(after[0] - before[0], int(_FADING * surge))


@dataclass(slots=True)
class _Cause:
    alert: Change
    effects: list[Change] = field(default_factory=list)

    def explains(self, change: Change) -> bool:
        """Too many or too few rows may move anything, and one fault may hit several columns."""
        alert = self.alert
        if alert.kind == "metric" and (not alert.columns or _metric(alert) == _metric(change)):
            return True
        moved = (each for each in self.effects if each.kind == "metric")
        return any(set(each.columns) & set(change.columns) for each in (alert, *moved))

    def told(self) -> Change:
        own = set(self.alert.columns)
        others = [name for each in self.effects for name in each.columns if name not in own]
        names = list(dict.fromkeys(others))
        if not names or not own or self.alert.kind in _ALWAYS:
            return self.alert
        more = [counted(len(names) - _MOST_NAMED, "more column")] * (len(names) > _MOST_NAMED)
        also = listed(names[:_MOST_NAMED] + more)
        return replace(self.alert, detail=f"{self.alert.detail}; it also affects {also}")


def one_alert_per_cause(
    changes: Sequence[Change], muted: Collection[str], earlier: Sequence[Change] = ()
) -> list[Change]:
    """Make `info` of the alerts about a table that an earlier one explains."""
    causes = [_Cause(each) for each in earlier if each.severity == "alert"]
    first = len(causes)
    graded = [each for each in changes if each.severity != "alert" or each.finding_id in muted]
    if len(graded) == len(changes):
        return graded
    alerts = (each for each in changes if each.severity == "alert" and each.finding_id not in muted)
    for change in sorted(
        alerts, key=lambda each: (each.kind not in _ALWAYS, each.kind != "metric")
    ):
        cause = next((each for each in causes if each.explains(change)), None)
        if cause is None or change.kind in _ALWAYS:
            causes.append(_Cause(change))
        else:
            cause.effects.append(change)
            graded.append(replace(change, severity="info"))
    return [*(cause.told() for cause in causes[first:]), *graded]


def _metric(change: Change) -> str:
    return change.label.partition("(")[0]
