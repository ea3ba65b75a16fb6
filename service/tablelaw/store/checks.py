"""Storing rules and audits with their rows, and comparing them with the last attempt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Any

from sqlalchemy import Connection, RowMapping, func, select, update

from tablelaw.findings.audits import AnomalyPair, AnomalyRow, AuditResult
from tablelaw.findings.evidence import RuleResult, Violation
from tablelaw.findings.history import Change, ChangeName, Verdict
from tablelaw.findings.identity import Subject
from tablelaw.findings.tables import TableResult
from tablelaw.store import muting
from tablelaw.store.attempts import Attempt
from tablelaw.store.inserts import insert_all, insert_one
from tablelaw.store.tables import anomaly_pairs, attempts, checks, offenders

# Checks on the same columns share a finding id, so it takes more to tell them apart.
_IDENTITY = ("finding_id", "audit", "max_error", "nulls")
_DECLARATION = (*_IDENTITY, "kind", "label", "columns", "dependent", "same", "strict")


@dataclass(slots=True)
class _Check:
    values: dict[str, Any]
    rows: Sequence[Violation | AnomalyRow] = ()
    pairs: Sequence[AnomalyPair] = ()


def store_checks(attempt: Attempt, previous_id: int | None) -> tuple[list[Verdict], list[Change]]:
    """Insert the attempt's checks; `previous_id` is the attempt to compare them with."""
    connection, result = attempt.connection, attempt.result
    previous = {_identity(row): row for row in _checks_of(connection, previous_id)}
    present = [_rule(result, rule) for rule in result.rules]
    present += [_audit(attempt, audit) for audit in result.audits]
    present += list(_unlisted(result, present, previous))

    last_made = _last_made(connection, previous_id) if previous and not result.missing else {}
    for check in present:
        _insert(attempt, check, last_made.get(_identity(check.values)))
    if not present:
        return [], []
    mine = checks.c.attempt_id == attempt.attempt_id
    connection.execute(
        update(checks).where(mine).values(verdict=muting.passed, open_rows=muting.open_rows)
    )

    verdicts, changes = [], []
    for row in _checks_of(connection, attempt.attempt_id):
        verdicts.append(_verdict(row))
        before, made = previous.get(_identity(row)), last_made.get(_identity(row))
        if news := _news(attempt, row, before, made):
            errors = _error(made) if made else None, _error(row)
            name, detail = news
            detail = f"audit {row['audit']}: {detail}" if row["audit"] else detail
            changes.append(
                Change(row["finding_id"], row["kind"], row["label"], name, *errors, detail)
            )
    return verdicts, changes


def _identity(check: Mapping[str, Any] | RowMapping) -> tuple[object, ...]:
    return tuple(check.get(name) for name in _IDENTITY)


def _checks_of(connection: Connection, attempt_id: int | None) -> Sequence[RowMapping]:
    if attempt_id is None:
        return ()
    muted = muting.is_muted(checks.c.finding_id).label("muted")
    query = select(checks, muted, (attempts.c.status == "failed").label("table_failed"))
    query = query.join_from(checks, attempts)
    query = query.where(checks.c.attempt_id == attempt_id).order_by(checks.c.check_id)
    return connection.execute(query).mappings().all()


def _last_made(
    connection: Connection, attempt_id: int | None
) -> dict[tuple[object, ...], RowMapping]:
    """The checks of an attempt, each as it was when it could last be made."""
    made = select(func.coalesce(checks.c.evidence_id, checks.c.check_id))
    made = made.where(checks.c.attempt_id == attempt_id).correlate(None)
    query = select(checks).where(checks.c.check_id.in_(made), checks.c.passed.is_not(None))
    return {_identity(row): row for row in connection.execute(query).mappings()}


def _declared(result: TableResult, subject: Subject) -> dict[str, Any]:
    return {
        "finding_id": subject.finding_id(result.source, result.table_name),
        "kind": subject.kind,
        "label": subject.label,
        "columns": subject.columns,
        "dependent": subject.dependent,
    }


def _rule(result: TableResult, found: RuleResult) -> _Check:
    rule = found.rule
    allowed = int(Fraction(rule.max_error) * (found.compared_rows or 0))
    values = _declared(result, rule.subject) | {
        "max_error": float(rule.max_error),
        "nulls": rule.nulls,
        "passed": found.passed,
        "reason": found.reason,
        "offending_rows": found.violating_rows,
        "excess_rows": found.violating_rows and found.violating_rows - allowed,
        "compared_rows": found.compared_rows,
    }
    return _Check(values, found.violations)


def _audit(attempt: Attempt, found: AuditResult) -> _Check:
    copied = "audit same strict reason close_pairs violating_pairs rows_not_compared"
    values = _declared(attempt.result, found.subject) | {"columns": found.determinant}
    values |= {name: getattr(found, name) for name in copied.split()}
    if found.reason is None:
        values |= {
            "passed": not found.flagged_rows and not (found.strict and found.violating_pairs),
            "offending_rows": found.flagged_rows,
            # No mute of rows can do away with a violating pair.
            "excess_rows": None if found.strict else found.flagged_rows,
            "compared_rows": attempt.result.row_count,
            "rows_without_neighbours": found.rows_without_neighbours,
            "stored_pairs": len(found.pairs),
            "sample": (found.sample or None) if attempt.keep_values else None,
        }
    return _Check(values, found.rows, found.pairs)


def _unlisted(
    result: TableResult, present: list[_Check], previous: Mapping[Any, RowMapping]
) -> Iterator[_Check]:
    """The last attempt's checks that a fault kept this one from even naming, as not made."""
    listed = {_identity(check.values) for check in present}
    unmade = {audit.audit: audit.reason for audit in result.audits if audit.reason}
    unread = result.status in ("failed", "skipped") and not result.missing
    for identity, row in previous.items():
        if identity not in listed and (unread or row["audit"] in unmade):
            reason = unmade.get(row["audit"], result.reason)
            yield _Check({name: row[name] for name in _DECLARATION} | {"reason": reason})


def _insert(attempt: Attempt, check: _Check, made: RowMapping | None) -> None:
    connection = attempt.connection
    values = check.values | {"attempt_id": attempt.attempt_id}
    if made and values.get("passed") is None:
        values["evidence_id"] = made["check_id"]
    check_id = insert_one(connection, checks, None, **values)
    insert_all(connection, anomaly_pairs, check.pairs, {"check_id": check_id})
    if not check.rows:
        return
    seen: dict[str, datetime] = {}
    if made:
        earlier = select(offenders.c.fingerprint, offenders.c.first_seen_at)
        seen = dict(
            connection.execute(earlier.where(offenders.c.check_id == made["check_id"])).all()
        )
    fingerprints = attempt.fingerprints(check.rows)
    insert_all(
        connection,
        offenders,
        check.rows,
        {"check_id": check_id, **attempt.withheld},
        fingerprint=fingerprints,
        first_seen_at=(seen.get(digest, attempt.finished_at) for digest in fingerprints),
    )


def _verdict(row: RowMapping) -> Verdict:
    muted_rows = (row["offending_rows"] or 0) - (row["open_rows"] or 0)
    alike = ("finding_id", "kind", "label", "audit", "muted", "open_rows", "reason")
    return Verdict(**{n: row[n] for n in alike}, passed=row["verdict"], muted_rows=muted_rows)


def _error(check: RowMapping) -> float | None:
    if check["passed"] is None:
        return None
    return float((check["offending_rows"] or 0) / (check["compared_rows"] or 1))


def _news(
    attempt: Attempt, row: RowMapping, before: RowMapping | None, made: RowMapping | None
) -> tuple[ChangeName, str] | None:
    """A declared check is never damped: whoever declared it wants to hear of every turn."""
    if row["verdict"] is None:
        # A failed table is told once, not through each of its checks.
        told = row["table_failed"] or (before and before["verdict"] is None)
        return None if told else ("broken", f"not checked: {row['reason']}")
    if row["verdict"]:
        passing = "passes" if row["passed"] else "passes by its mutes"
        if before is None:
            return "new", passing
        was_unmade = before["verdict"] is None and not before["table_failed"]
        recovered = was_unmade or made is None or not made["verdict"]
        return ("better", passing) if recovered and not row["muted"] else None
    # A strict audit may fail on its pairs alone.
    count, noun = (
        (row["open_rows"], "row") if row["open_rows"] else (row["violating_pairs"], "pair")
    )
    failing = f"fails with {count:,} {noun}{'' if count == 1 else 's'}"
    if made is None or made["verdict"]:
        return "broken", failing
    unseen = offenders.c.first_seen_at == attempt.finished_at
    is_open = muting.triage(checks.c.finding_id, offenders.c.fingerprint) == "open"
    query = select(func.count()).join_from(checks, offenders).where(unseen, is_open)
    new_rows = attempt.connection.scalar(query.where(checks.c.check_id == row["check_id"]))
    if new_rows or row["open_rows"] > made["open_rows"]:
        return "worse", f"{failing}, {new_rows:,} new" if new_rows else failing
    return ("better", f"still {failing}") if row["open_rows"] < made["open_rows"] else None
