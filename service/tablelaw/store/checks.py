"""Storing rules and audits with their rows, and comparing them with the last attempt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, func, select, update

from tablelaw.findings.audits import AnomalyPair, AnomalyRow, AuditResult
from tablelaw.findings.evidence import Rule, RuleResult, Violation
from tablelaw.findings.history import Change, ChangeName, Severity, Verdict
from tablelaw.findings.tables import TableResult
from tablelaw.store import muting
from tablelaw.store.attempts import Attempt
from tablelaw.store.check_ids import check_ids
from tablelaw.store.fingerprints import fingerprints, recognised
from tablelaw.store.inserts import insert_all, insert_one
from tablelaw.store.rules import law_columns
from tablelaw.store.tables import anomaly_pairs, attempts, checks, violations
from tablelaw.words import counted

_DECLARATION = (
    *("finding_id", "signature", "kind", "label", "columns", "dependent", "severity"),
    *("law_kind", "law", "name", "row_filter", "max_error", "nulls", "discovery_id"),
    *("audit", "same", "strict"),
)
_OF_AUDITS_ONLY = dict.fromkeys(("neighbours", "score", "impact", "point", "rank"))
_OWN = checks.c.attempt_id == bindparam("id")
_JUDGE = update(checks).where(_OWN).values(verdict=muting.passed, open_rows=muting.open_rows)
_CHECKS = (
    select(checks, muting.is_muted(checks.c.finding_id).label("muted"))
    .add_columns((attempts.c.status == "failed").label("table_failed"))
    .join_from(checks, attempts)
    .where(_OWN)
    .order_by(checks.c.check_id)
)
_MADE_IDS = select(func.coalesce(checks.c.evidence_id, checks.c.check_id)).where(_OWN)
_LAST_MADE = select(checks).where(
    checks.c.check_id.in_(_MADE_IDS.correlate(None)), checks.c.passed.is_not(None)
)
_FIRST_SEEN = select(*violations.c["fingerprint", "first_seen_at"]).filter_by(
    check_id=bindparam("id")
)
_NEW_ROWS = (
    select(func.count())
    .join_from(checks, violations)
    .where(checks.c.check_id == bindparam("id"), violations.c.first_seen_at == bindparam("moment"))
    .where(muting.triage(checks.c.finding_id, violations.c.fingerprint) == "open")
)


@dataclass(slots=True)
class _Check:
    values: dict[str, Any]
    rows: Sequence[Violation | AnomalyRow] = ()
    pairs: Sequence[AnomalyPair] = ()


def store_checks(
    attempt: Attempt, job: str, previous_id: int | None
) -> tuple[dict[str, Verdict], list[Change]]:
    """Insert the attempt's checks; `previous_id` is the attempt to compare them with."""
    connection, result = attempt.connection, attempt.result
    previous = {row["finding_id"]: row for row in _checks_of(connection, previous_id)}
    present = _listed(attempt, job)
    present += list(_unlisted(result, present, previous))
    if not present:
        return {}, []

    last_made = _last_made(connection, previous_id) if previous and not result.missing else {}
    for check in present:
        _insert(attempt, check, last_made.get(check.values["finding_id"]))
    connection.execute(_JUDGE, {"id": attempt.attempt_id})

    verdicts, changes = {}, []
    for row in _checks_of(connection, attempt.attempt_id):
        verdicts[row["signature"]] = _verdict(row)
        before, made = previous.get(row["finding_id"]), last_made.get(row["finding_id"])
        if news := _news(attempt, row, before, made):
            errors = _error(made) if made else None, _error(row)
            name, detail = news
            detail = f"audit {row['audit']}: {detail}" if row["audit"] else detail
            severity: Severity = "alert" if name in ("broken", "worse") else "info"
            about = row["finding_id"], row["kind"], row["label"]
            columns = *row["columns"], *filter(None, [row["dependent"]])
            changes.append(Change(*about, name, *errors, detail, severity, columns))
    return verdicts, changes


def _listed(attempt: Attempt, job: str) -> list[_Check]:
    result = attempt.result
    named: list[Rule | AuditResult] = [*(found.rule for found in result.rules), *result.audits]
    if not named:
        return []
    subjects = {each.signature: each.subject for each in named}
    place = result.source, result.table_name
    ids = check_ids(attempt.connection, *place, subjects, lambda current: current.job == job)
    listed = [*map(_rule, result.rules), *(_audit(attempt, audit) for audit in result.audits)]
    for check in listed:
        check.values["finding_id"] = ids[check.values["signature"]]
    return listed


def _checks_of(connection: Connection, attempt_id: int | None) -> Sequence[RowMapping]:
    if attempt_id is None:
        return ()
    return connection.execute(_CHECKS, {"id": attempt_id}).mappings().all()


def _last_made(connection: Connection, attempt_id: int | None) -> dict[str, RowMapping]:
    """The checks of an attempt, each as it was when it could last be made."""
    made = connection.execute(_LAST_MADE, {"id": attempt_id})
    return {row["finding_id"]: row for row in made.mappings()}


def _rule(found: RuleResult) -> _Check:
    rule = found.rule
    allowed = int(Fraction(rule.max_error) * (found.compared_rows or 0))
    values = law_columns(rule) | {"kind": "rule", "row_filter": rule.where}
    values |= {name: getattr(rule, name) for name in ("signature", "name", "severity")}
    copied = "passed reason detail violating_rows compared_rows"
    values |= {name: getattr(found, name) for name in copied.split()}
    values["max_error"] = float(rule.max_error)
    values["excess_rows"] = found.violating_rows and found.violating_rows - allowed
    return _Check(values, found.violations)


def _audit(attempt: Attempt, found: AuditResult) -> _Check:
    found = found if attempt.keep_values else found.without_values()
    copied = "audit signature dependent same strict passed reason detail"
    copied += " close_pairs violating_pairs rows_not_compared"
    values: dict[str, Any] = {
        "kind": "audit",
        "label": found.subject.label,
        "columns": found.determinant,
    }
    values |= {name: getattr(found, name) for name in copied.split()} | {"severity": "error"}
    if found.reason is None:
        values |= {
            "violating_rows": found.flagged_rows,
            # No mute of rows can do away with a violating pair.
            "excess_rows": None if found.strict else found.flagged_rows,
            "compared_rows": attempt.result.row_count,
            "rows_without_neighbours": found.rows_without_neighbours,
            "stored_pairs": len(found.pairs),
            "sample": found.sample or None,
        }
    return _Check(values, found.rows, found.pairs)


def _unlisted(
    result: TableResult, present: list[_Check], previous: Mapping[str, RowMapping]
) -> Iterator[_Check]:
    """The last attempt's checks that a fault kept this one from even naming, as not made."""
    listed = {check.values["finding_id"] for check in present}
    unmade = {audit.audit: audit.reason for audit in result.audits if audit.reason}
    unread = result.status in ("failed", "skipped") and not result.missing
    for finding_id, row in previous.items():
        if finding_id not in listed and (unread or row["audit"] in unmade):
            reason = unmade.get(row["audit"], result.reason)
            outcome = {"reason": reason, "detail": f"not checked: {reason}"}
            yield _Check({name: row[name] for name in _DECLARATION} | outcome)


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
        seen = dict(connection.execute(_FIRST_SEEN, {"id": made["check_id"]}).all())
    absent = {} if values["kind"] == "audit" else _OF_AUDITS_ONLY
    stored, by_name = fingerprints(connection, check.values["finding_id"], check.rows)
    since = {own: seen[old] for own, old in recognised(by_name, seen).items()}
    insert_all(
        connection,
        violations,
        check.rows,
        {"check_id": check_id, **attempt.withheld, **absent},
        fingerprint=stored,
        first_seen_at=(since.get(own, attempt.finished_at) for own in stored),
    )


def _verdict(row: RowMapping) -> Verdict:
    muted_rows = (row["violating_rows"] or 0) - (row["open_rows"] or 0)
    alike: tuple[str, ...] = (
        "finding_id",
        "kind",
        "label",
        "audit",
        "muted",
        "open_rows",
        "reason",
    )
    alike += ("detail", "severity")
    return Verdict(**{n: row[n] for n in alike}, passed=row["verdict"], muted_rows=muted_rows)


def _error(check: RowMapping) -> float | None:
    if check["passed"] is None:
        return None
    return float((check["violating_rows"] or 0) / (check["compared_rows"] or 1))


def _news(
    attempt: Attempt, row: RowMapping, before: RowMapping | None, made: RowMapping | None
) -> tuple[ChangeName, str] | None:
    """A declared check is never damped: whoever declared it wants to hear of every turn."""
    if row["verdict"] is None:
        # A failed table is told once, not through each of its checks.
        told = row["table_failed"] or (before and before["verdict"] is None)
        return None if told else ("broken", row["detail"])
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
    failing = f"fails with {counted(count, noun)}"
    if row["kind"] == "rule" and not row["detail"].startswith("broken by"):
        failing = f"fails: {row['detail']}"
    if made is None or made["verdict"]:
        return "broken", failing
    unseen = {"id": row["check_id"], "moment": attempt.finished_at}
    new_rows = attempt.connection.scalar(_NEW_ROWS, unseen)
    if new_rows or row["open_rows"] > made["open_rows"]:
        return "worse", f"{failing}, {new_rows:,} new" if new_rows else failing
    return ("better", f"still {failing}") if row["open_rows"] < made["open_rows"] else None
