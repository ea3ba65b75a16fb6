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
    errors = [percent(e) for e in (news.error_before, news.error_after) if e is not None]
    return f"error {' → '.join(errors)}" if errors else ""
