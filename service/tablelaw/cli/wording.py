"""Findings in words."""

from tablelaw.findings.audits import AnomalyRow, AuditResult
from tablelaw.findings.history import Change
from tablelaw.words import listed, percent, shortened


def flagged_row(result: AuditResult, row: AnomalyRow, values: bool) -> str:
    alike = "similar" if result.determinant else "the same"
    others = f"rows of {alike} {listed(result.determinant or result.same)}"
    if not values:
        return f"{result.dependent} differs from {others} (score {row.score:,.1f})"
    return (
        f"{result.dependent} is {shortened(row.observed)}; {others} have {shortened(row.expected)}"
    )


def change(news: Change) -> str:
    if news.detail:
        return news.detail
    before, after = news.error_before, news.error_after
    if before is None or after is None:
        return news.change
    earlier = f"was {percent(before)}" if before else "held before"
    return f"{percent(after)} of rows break it ({earlier})"


def plain_label(label: str) -> str:
    """Spell out the notation for a dependency on no column."""
    dependent = label.removeprefix("∅ → ").removeprefix("∅ ~> ")
    return label if dependent == label else f"{dependent} has one value"
