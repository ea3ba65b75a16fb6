"""Findings in words."""

from tablelaw.findings.audits import AnomalyRow, AuditResult, ToleranceDependency
from tablelaw.findings.dependencies import Dependency, Key
from tablelaw.findings.evidence import RuleResult, Suspect
from tablelaw.findings.history import Change
from tablelaw.findings.identity import RowKey
from tablelaw.words import counted, listed, percent, quoted_value, shortened

_MOST_ROWS = 0.9


def row_name(key: RowKey) -> str:
    if set(key) == {"_row"}:
        return f"row {key['_row']}"
    return ", ".join(f"{name}={'NULL' if value is None else value}" for name, value in key.items())


def _exceptions(rows: int, compared_rows: int) -> str:
    if not rows:
        return "always"
    return f"except in {counted(rows, 'row')} ({percent(rows / compared_rows)})"


def dependency(found: Dependency, table_rows: int) -> tuple[str, str]:
    """What holds, and how well. Where NULLs set much of the table aside, that is said."""
    extent = _exceptions(found.violating_rows, found.compared_rows)
    if found.compared_rows < _MOST_ROWS * table_rows:
        extent += f", among {counted(found.compared_rows, 'row')} without NULLs"
    extent += ", as declared" * found.declared
    if not found.determinant:
        return f"{found.dependent} has one value", extent
    verb = "determines" if len(found.determinant) == 1 else "determine"
    return f"{listed(found.determinant)} {verb} {found.dependent}", extent


def key(found: Key) -> tuple[str, str]:
    extent = _exceptions(found.duplicate_rows, found.compared_rows)
    extent += ", as declared" * found.declared + ", has NULLs" * found.nullable
    if not found.columns:
        return "there is one row", extent
    verb = "is unique" if len(found.columns) == 1 else "are unique together"
    return f"{listed(found.columns)} {verb}", extent


def tolerance_dependency(found: ToleranceDependency) -> tuple[str, str]:
    rows = f"rows close in {listed(found.determinant)}" if found.determinant else "all rows"
    extent = f"except {counted(found.violating_rows, 'row')}" if found.violating_rows else "always"
    return f"{rows} are close in {found.dependent}", extent


def rule(result: RuleResult) -> str:
    if result.violating_rows is None:
        return f"not checked: {result.reason}"
    if not result.violating_rows:
        return "holds"
    return f"broken by {counted(result.violating_rows, 'row')}"


def audit(result: AuditResult) -> str:
    if result.flagged_rows is None:
        return f"not checked: {result.reason}"
    pairs = differing_pairs(result.violating_pairs or 0, result.close_pairs or 0)
    return f"{counted(result.flagged_rows, 'row')} flagged; {pairs}"


def differing_pairs(violating_pairs: int, close_pairs: int) -> str:
    verb = "differs" if violating_pairs == 1 else "differ"
    return f"{violating_pairs:,} of {counted(close_pairs, 'close pair')} {verb}"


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
    others = f"rows of similar {listed(result.determinant)}"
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
