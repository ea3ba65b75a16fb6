"""Views of rules and audits."""

from typing import Any

from sqlalchemy import ColumnElement, func

from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.views.building import (
    Query,
    attempt_at,
    column_names,
    columns_of,
    defines_view,
    history,
    muted,
    placed,
)

_OF_RULE = "kind=law_kind name"
_AUDIT_COUNTS = (
    "close_pairs violating_pairs stored_pairs flagged_rows=violating_rows"
    " rows_not_compared rows_without_neighbours"
)


def _checks(kind: str, names: str) -> Query:
    return (
        attempt_at(
            t.targets.c.latest_id,
            *columns_of(t.checks, "finding_id label"),
            muting.passed.label("passed"),
            *columns_of(t.checks, names),
            muting.muted_rows.label("muted_rows"),
            muted(t.checks),
            *columns_of(t.checks, "reason detail"),
        )
        .join(t.checks)
        .where(t.checks.c.kind == kind)
    )


def _evidence(kind: str, names: str, *more: ColumnElement[Any]) -> Query:
    """Each present check, as it was when it could last be made."""
    latest = t.checks.alias("latest")
    made = func.coalesce(latest.c.evidence_id, latest.c.check_id)
    return (
        placed(*columns_of(t.checks, names), *more)
        .join_from(t.targets, latest, latest.c.attempt_id == t.targets.c.latest_id)
        .join(t.checks, t.checks.c.check_id == made)
        .join(t.attempts, t.attempts.c.attempt_id == t.checks.c.attempt_id)
        .where(latest.c.kind == kind)
    )


def _violations(kind: str, check_names: str, row_names: str) -> Query:
    return _evidence(
        kind,
        check_names,
        *columns_of(t.violations, f"row_key {row_names} observed expected first_seen_at"),
        muting.triage(t.checks.c.finding_id, t.violations.c.fingerprint).label("triage"),
    ).join(t.violations, t.violations.c.check_id == t.checks.c.check_id)


@defines_view
def current_rules() -> Query:
    """Declared and accepted rules, in the newest attempt."""
    counts = "violating_rows compared_rows"
    return _checks("rule", f"{counts} determinant=columns dependent max_error nulls").add_columns(
        *columns_of(t.checks, f"{_OF_RULE} severity row_filter law"), column_names(t.checks)
    )


@defines_view
def current_violations() -> Query:
    """The rows that broke a rule when it was last checked."""
    return _violations("rule", "finding_id label max_error nulls", "witness_key").add_columns(
        *columns_of(t.checks, _OF_RULE)
    )


@defines_view
def rule_history() -> Query:
    """Every check of a rule, under the mutes of its day."""
    names = "finding_id label passed=verdict violating_rows compared_rows open_rows"
    return history(t.checks, f"{names} max_error nulls {_OF_RULE}").where(t.checks.c.kind == "rule")


@defines_view
def current_audits() -> Query:
    """Tolerance audits in the newest attempt, per audit and dependent."""
    return _checks("audit", f"audit determinant=columns same dependent strict {_AUDIT_COUNTS}")


@defines_view
def current_anomaly_pairs() -> Query:
    """Close rows that disagreed on the dependent when the audit was last made."""
    pairs = columns_of(
        t.anomaly_pairs, "left_key right_key determinant_distance dependent_distance"
    )
    return _evidence("audit", "finding_id audit dependent", *pairs).join(
        t.anomaly_pairs, t.anomaly_pairs.c.check_id == t.checks.c.check_id
    )


@defines_view
def current_anomaly_rows() -> Query:
    """The rows that an audit flagged when it was last made."""
    names = "neighbours score impact witness_key point"
    return _violations("audit", "finding_id audit dependent", names).add_columns(
        t.violations.c.rank
    )


@defines_view
def current_audit_samples() -> Query:
    """Ordinary rows to plot beside the flagged ones. Kept only with `evidence: values`."""
    query = _evidence("audit", "finding_id audit dependent points=sample")
    return query.where(t.checks.c.sample.is_not(None))


@defines_view
def audit_history() -> Query:
    """Every audit, under the mutes of its day."""
    names = f"finding_id label audit dependent passed=verdict {_AUDIT_COUNTS} open_rows"
    return history(t.checks, names).where(t.checks.c.kind == "audit")
