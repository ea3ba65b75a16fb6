"""Findings in words."""

from tablelaw.findings.audits import AnomalyRow, AuditResult
from tablelaw.findings.evidence import Suspect
from tablelaw.findings.history import Change
from tablelaw.findings.identity import RowKey
from tablelaw.words import listed, percent, quoted_value, shortened


def row_name(key: RowKey) -> str:
    if set(key) == {"_row"}:
        return f"row {key['_row']}"
    return ", ".join(f"{name}={'NULL' if value is None else value}" for name, value in key.items())


def suspect(cell: Suspect, values: bool) -> str:
    column, subject = cell.column_name, cell.subject
    if column != subject.dependent:
        value = f" {quoted_value(cell.observed)}" * values
        return f"{column}{value} does not fit the row's {subject.dependent}"
    others = f"others with its {listed(subject.columns)}" if subject.columns else "others"
    if not values:
        return f"{column} differs from {others}"
    return f"{column} is {quoted_value(cell.observed)}; {others} have {quoted_value(cell.expected)}"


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
