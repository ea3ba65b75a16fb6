"""Explains an audit or a tolerance dependency by its pairs of rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tablelaw.audits.discovery.finder import explain_dependency
from tablelaw.audits.discovery.search.close_pairs import PairCounts
from tablelaw.audits.discovery.witnesses import Pair, agree_set
from tablelaw.audits.tolerance.audit import run_audit
from tablelaw.audits.tolerance.pair_queries import audit_pairs_query, dependency_pairs_query
from tablelaw.audits.tolerance.plan import Tolerances, audit_tolerances, encoding_of
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.findings.audits import AuditResult
from tablelaw.findings.explanations import Example, Explanation
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.findings.laws import Cells
from tablelaw.laws.evidence import named_rows
from tablelaw.sources.protocols import Snapshot
from tablelaw.words import listed


def explain_under_tolerance(
    snapshot: Snapshot,
    subject: Subject,
    audit: AuditSettings,
    examples: int,
    pair: Pair | None,
    budget: Budget,
) -> Explanation:
    tolerances = _tolerances(snapshot, subject, audit)
    encodings = (encoding_of(snapshot, n, audit.tolerance, tolerances) for n in subject.all_columns)
    equal = [encoding.name for encoding in encodings if not encoding.is_ranged]
    told = Explanation(subject.label, _meaning(subject, audit, equal))
    pairs = [pair] if pair else []
    if subject.dependent is not None and subject.kind == "audit":
        told = replace(
            told, sql=snapshot.sql(audit_pairs_query(snapshot, audit, subject.dependent))
        )
        if examples and not pair:
            result, pairs = _audited(snapshot, audit, subject.dependent, examples, budget)
            told = replace(told, audit=result, **_pair_counts(result))
    elif subject.dependent is not None:
        query = dependency_pairs_query(snapshot, subject, audit.tolerance)
        told = replace(told, sql=snapshot.sql(query))
        if examples and not pair:
            table = OpenTable.of(snapshot, budget, "auto")
            counts, pairs = explain_dependency(table, subject, audit.tolerance, examples)
            told = replace(told, violating_rows=counts.violating_rows, **_pair_counts(counts))
    return replace(told, examples=[_compared(snapshot, subject, audit, p, budget) for p in pairs])


def _tolerances(snapshot: Snapshot, subject: Subject, audit: AuditSettings) -> Tolerances:
    """Only an audit sets identifiers apart. Discovery gives the tolerance to every number."""
    return audit_tolerances(snapshot, audit) if subject.kind == "audit" else audit.tolerances


def _pair_counts(counts: AuditResult | PairCounts) -> dict[str, Any]:
    return {"close_pairs": counts.close_pairs, "violating_pairs": counts.violating_pairs}


def audit_again(
    table: OpenTable, audit: AuditSettings, dependent: str, max_rows: int, max_pairs: int
) -> AuditResult:
    """Make the audit of just one dependent."""
    few = {"dependent": (dependent,), "max_rows": max_rows, "max_pairs": max_pairs}
    used = (*audit.determinant, dependent)
    tolerances = {name: own for name, own in audit.tolerances.items() if name in used}
    narrowed = audit.model_copy(update={**few, "tolerances": tolerances})
    # The tolerance may have been meant for another dependent, so it need not apply to this one.
    narrowed.model_fields_set.discard("tolerance")
    [result] = run_audit(table, narrowed)
    return result


def _audited(
    snapshot: Snapshot, audit: AuditSettings, dependent: str, examples: int, budget: Budget
) -> tuple[AuditResult, list[Pair]]:
    """The flagged rows with their witnesses, or else some violating pairs."""
    table = OpenTable.of(snapshot, budget, "auto")
    result = audit_again(table, audit, dependent, examples, examples)
    pairs = [(row.row_key, row.witness_key) for row in result.rows if row.witness_key]
    return result, pairs or [(found.left_key, found.right_key) for found in result.pairs]


def _compared(
    snapshot: Snapshot, subject: Subject, audit: AuditSettings, pair: Pair, budget: Budget
) -> Example:
    row, witness = (_values(snapshot, key, subject.all_columns) for key in pair)
    agreed = agree_set(
        snapshot, pair, audit.tolerance, _tolerances(snapshot, subject, audit), budget
    )
    return Example(pair[0], row, pair[1], witness, agreed)


def _values(snapshot: Snapshot, key: RowKey, columns: Sequence[str]) -> Cells:
    if not key or set(key) != set(snapshot.row_key):
        parts = ", ".join(snapshot.row_key) or "nothing; set `key`"
        raise UsageError(f"This table's rows are named by {parts}.")
    [values] = named_rows(snapshot, [key], columns)
    if values is None:
        raise UsageError("The table has no row with that key, or its filter leaves the row out.")
    return values


def _meaning(subject: Subject, audit: AuditSettings, equal: Sequence[str]) -> str:
    same = [name for name in subject.columns if name in (*equal, *audit.same)]
    close = [_closeness(name, audit) for name in subject.columns if name not in same]
    rows = "Rows" if subject.columns else "All rows"
    rows += f" with the same {listed(same)}" * bool(same)
    rows += f" that are close in {listed(close)}" * bool(close)
    if subject.dependent is None:
        return f"{rows} should be close in every column."
    if subject.dependent in equal:
        outcome = f"have the same {subject.dependent}"
    else:
        outcome = f"be close in {_closeness(subject.dependent, audit)}"
    if subject.kind != "audit":
        return f"{rows} should {outcome}. A missing value is close only to another."
    return f"{rows} should {outcome}. A row is flagged when it stands out from most such rows."


def _closeness(column: str, audit: AuditSettings) -> str:
    own = audit.tolerances.get(column)
    if own is not None and own.within is not None:
        return f"{column} (within {str(own.within).removesuffix(', 0:00:00')})"
    if own is not None and own.absolute is not None:
        return f"{column} (within {own.absolute:f})"
    share = audit.tolerance if own is None or own.relative is None else own.relative
    return f"{column} (within {(100 * share).normalize():f}%)"
