"""Reads the whole rows behind a stored finding, to hand to those who mend them."""

import logging
from collections.abc import Mapping, Sequence

import pyarrow as pa

from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import RowKey
from tablelaw.findings.ledger import LEDGER_KIND
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import TableLaw
from tablelaw.runner.control import RunControl
from tablelaw.runner.explain import audit_behind, read_again
from tablelaw.runner.recipe import Recipe
from tablelaw.sources.names import unused_name
from tablelaw.sources.whole_rows import rows_named, rows_of, typed

log = logging.getLogger(__name__)

MAX_NAMED_ROWS = 1_000_000
"""The limit on rows that are read by their keys, as those with a witness are."""


def violating_rows(finding: StoredFinding, recipe: Recipe, control: RunControl) -> pa.Table:
    """Each row that breaks it now, muted or not, and then its witness if it has one."""
    if finding.subject.kind == LEDGER_KIND:
        return _of_ledger_group(finding, recipe, control)

    def read(table: OpenTable, law: Law | None) -> pa.Table:
        return _of_audit(table, finding, recipe) if law is None else rows_breaking(table, law)

    return read_again(finding, recipe, control, read)


def _of_ledger_group(finding: StoredFinding, recipe: Recipe, control: RunControl) -> pa.Table:
    from tablelaw.runner.ledger import group_again

    test = group_again(finding, recipe, control)
    if test.source_rows is None:
        raise UsageError("The rows of this view have no names. Set its `key`, and run its job.")
    if len(test.source_rows) < (size := test.groups[0].row_count):
        log.warning(
            "Only the first %d of the group's %d rows are listed.", len(test.source_rows), size
        )
    return test.source_rows


def rows_breaking(table: OpenTable, law: Law) -> pa.Table:
    snapshot = table.snapshot
    if isinstance(law, TableLaw):
        raise UsageError("This rule is about the table as a whole, so no rows break it.")
    first = law.evidence(table, 1) if snapshot.row_key and table.row_count else ()
    # A query would show NULL for a file's cell that is no value of its column's type.
    unreadable = any(column.unreadable_cells for column in snapshot.info.columns)
    if not any(row.witness_key or row.expected or unreadable for row in first):
        return rows_of(snapshot, law.violations(snapshot), table.budget)
    rows = law.evidence(table, MAX_NAMED_ROWS + 1)
    _check_size(len(rows))
    figures = {}
    if (blamed := rows[0].column_name) and any(row.expected for row in rows):
        expected = pa.array([row.expected for row in rows], pa.string())
        figures[f"expected {blamed}"] = typed(expected, snapshot.column(blamed))
    return _side_by_side(table, [(row.row_key, row.witness_key) for row in rows], figures)


def _of_audit(table: OpenTable, finding: StoredFinding, recipe: Recipe) -> pa.Table:
    from tablelaw.audits.explanation import audit_again

    snapshot, dependent = table.snapshot, finding.subject.dependent
    if dependent is None:
        raise UsageError("No rows break this finding. Give the id of a rule, an audit or a law.")
    if not snapshot.row_key:
        raise UsageError("The rows of this view have no names. Set its `key`, and run its job.")
    audit = audit_behind(finding, recipe, None)
    result = audit_again(table, audit, dependent, MAX_NAMED_ROWS, MAX_NAMED_ROWS * audit.strict)
    if result.reason is not None:
        raise UsageError(result.reason)
    if audit.strict and not result.rows:
        _check_size(result.violating_pairs or 0)
        return _side_by_side(table, [(pair.left_key, pair.right_key) for pair in result.pairs], {})
    _check_size(result.flagged_rows or 0)
    expected = pa.array([row.expected for row in result.rows], pa.string())
    figures = {
        f"expected {dependent}": typed(expected, snapshot.column(dependent)),
        "score": pa.array([row.score for row in result.rows], pa.float64()),
    }
    return _side_by_side(table, [(row.row_key, row.witness_key) for row in result.rows], figures)


def _side_by_side(
    table: OpenTable, pairs: Sequence[tuple[RowKey, RowKey | None]], figures: Mapping[str, pa.Array]
) -> pa.Table:
    keys = [pair[side] for side in (0, 1) for pair in pairs]
    both = rows_named(table.snapshot, keys, table.budget)
    rows, witnesses = both[: len(pairs)], both[len(pairs) :]
    beside = dict(figures)
    if any(witness for _, witness in pairs):
        beside |= {f"witness {name}": witnesses[name] for name in witnesses.column_names}
    for name, values in beside.items():
        rows = rows.append_column(unused_name(name, rows.column_names), values)
    return rows


def _check_size(rows: int) -> None:
    if rows > MAX_NAMED_ROWS:
        raise UsageError(
            f"More than {MAX_NAMED_ROWS:,} rows break this finding, which is too many to export "
            "with their witnesses. `tablelaw explain ID --sql` prints a query that lists them."
        )
