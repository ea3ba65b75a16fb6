"""Shows suspects that stem from no reported law, with the values that the source has now."""

from collections.abc import Sequence

from sqlalchemy import or_, select

from tablelaw.compute.table import OpenTable
from tablelaw.findings.explanations import Example, Explanation
from tablelaw.findings.history import StoredSuspect
from tablelaw.laws.evidence import rows_where
from tablelaw.sources.row_keys import has_row_key, whole_row
from tablelaw.words import counted, listed


def explain_suspects(
    table: OpenTable, label: str, cells: Sequence[StoredSuspect], examples: int
) -> Explanation:
    """The `cells` are those that the run listed, the most certain first."""
    snapshot = table.snapshot
    reasons = [cell.reason for cell in cells]
    shares = (f"{reason} ({reasons.count(reason):,})" for reason in dict.fromkeys(reasons))
    meaning = f"The run found {counted(len(cells), 'suspect cell')}: {listed([*shares])}."
    named = [has_row_key(snapshot, cell.row_key) for cell in cells]
    columns = [snapshot.column(name).name for name in sorted({cell.column_name for cell in cells})]
    rows = rows_where(snapshot, or_(*named[:examples]), columns, examples) if examples else ()
    shown = [Example(row.row_key, row.values, None, row.values) for row in rows]
    sql = snapshot.sql(select(*whole_row(snapshot)).where(or_(*named)))
    return Explanation(label, meaning, shown, sql)
