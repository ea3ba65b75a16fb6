"""What people decide about findings: to accept one as a rule, or to mute it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    delete,
    func,
    insert,
    select,
    union,
)

from tablelaw.errors import UsageError
from tablelaw.findings.evidence import Rule
from tablelaw.findings.history import Digest, StoredFinding
from tablelaw.findings.identity import RowKey
from tablelaw.store import tables as t
from tablelaw.store.check_ids import check_ids
from tablelaw.store.connection import Store
from tablelaw.store.inserts import insert_all
from tablelaw.store.lookup import checked_prefix, starts_with, the_only
from tablelaw.store.rules import law_columns
from tablelaw.store.secrets import digest_of
from tablelaw.store.types import now

# A row as a user names it: by its key, or by the value of a key of one column.
RowName = RowKey | str


@dataclass(frozen=True, slots=True)
class Signature:
    author: str
    reason: str | None = None


class _Mutable(NamedTuple):
    fingerprint: str
    row_key: RowKey | None


def accept(store: Store, finding: StoredFinding, max_error: Decimal, by: Signature) -> str:
    """Make a discovered law a rule of every job that reads its table; return the rule's id."""
    if finding.law is None or finding.rule is not None:
        raise UsageError(f"{finding.subject.label} is not a discovered law.")
    rule = Rule(finding.law, max_error, discovery_id=finding.finding_id)
    with store.writing() as connection:
        connection.execute(delete(t.acceptances).filter_by(discovery_id=finding.finding_id))
        [rule_id] = check_ids(
            connection,
            finding.source,
            finding.table_name,
            {rule.signature: rule.subject},
            lambda current: bool(current.discovery_id == finding.finding_id),
        ).values()
        origin = select(*t.runs.c["source_url", "config_path"]).filter_by(run_id=finding.run_id)
        values = (
            _decision(finding, by) | law_columns(rule) | connection.execute(origin).one()._asdict()
        )
        values |= {"finding_id": rule_id, "max_error": str(max_error)}
        connection.execute(delete(t.acceptances).filter_by(finding_id=rule_id))
        connection.execute(insert(t.acceptances), values)
    return rule_id


def unaccept(store: Store, id_or_prefix: str) -> str:
    """Withdraw a rule, named by its own id or by its discovery's; return its label."""
    prefix, rules = checked_prefix(id_or_prefix), t.acceptances.c
    # Under another name of its source, the rule is checked under another id.
    checked = _current_checks(t.checks.c.discovery_id)
    checked = checked.where(starts_with(t.checks.c.finding_id, prefix))
    named = starts_with(rules.finding_id, prefix) | starts_with(rules.discovery_id, prefix)
    withdrawal = delete(t.acceptances).where(named | rules.discovery_id.in_(checked))
    with store.writing() as connection:
        withdrawn = connection.execute(withdrawal.returning(rules.finding_id, rules.label))
        labels: dict[str, str] = dict(withdrawn.all())
        return labels[the_only(set(labels), prefix, "accepted rule")]


def mute_finding(
    store: Store, finding: StoredFinding, by: Signature, expires_at: datetime | None
) -> None:
    with store.writing() as connection:
        _mute(connection, finding, [_Mutable(t.WHOLE_FINDING, None)], by, expires_at)


def mute_rows(
    store: Store,
    finding: StoredFinding,
    names: Sequence[RowName] | None,
    by: Signature,
    expires_at: datetime | None,
) -> int:
    """Mute the named rows, or all that are listed now, until their values change."""
    with store.writing() as connection:
        rows = _listed_rows(connection, finding.finding_id)
        if not rows:
            raise UsageError(f"No rows are listed under {finding.subject.label}.")
        rows = _chosen(rows, names, "listed under this finding", finding.digest)
        _mute(connection, finding, rows, by, expires_at)
    return len({str(row.row_key) for row in rows})


def unmute(store: Store, id_or_prefix: str, names: Sequence[RowName] | None) -> int:
    """Lift the mutes of the named rows, or every mute of the finding; return how many."""
    prefix = checked_prefix(id_or_prefix)
    query = select(*t.mutes.c["finding_id", "fingerprint", "row_key"])
    with store.writing() as connection:
        found = connection.execute(query.where(starts_with(t.mutes.c.finding_id, prefix))).all()
        accepted = _current_checks(t.checks.c.finding_id).where(
            starts_with(t.checks.c.discovery_id, prefix)
        )
        found = found or connection.execute(query.where(t.mutes.c.finding_id.in_(accepted))).all()
        finding_id = the_only({row.finding_id for row in found}, prefix, "muted finding")
        rows = [_Mutable(row.fingerprint, row.row_key) for row in found]
        rows = _chosen(rows, names, "muted", digest_of(connection))
        _lift(connection, finding_id, rows)
    return len(rows)


def _current_checks(column: ColumnElement[str]) -> Select[str]:
    return select(column).join_from(
        t.targets, t.checks, t.checks.c.attempt_id == t.targets.c.latest_id
    )


def _decision(finding: StoredFinding, by: Signature) -> dict[str, object]:
    seen = ("finding_id", "run_id", "job", "source", "table_name")
    place = {name: getattr(finding, name) for name in seen}
    return place | asdict(by) | {"label": finding.subject.label, "created_at": now()}


def _listed_rows(connection: Connection, finding_id: str) -> list[_Mutable]:
    violations = (
        select(t.violations.c.fingerprint, t.violations.c.row_key)
        .join_from(t.targets, t.checks, t.checks.c.attempt_id == t.targets.c.latest_id)
        .join(
            t.violations,
            t.violations.c.check_id == func.coalesce(t.checks.c.evidence_id, t.checks.c.check_id),
        )
        .where(t.checks.c.finding_id == finding_id)
    )
    suspects = (
        select(t.suspects.c.fingerprint, t.suspects.c.row_key)
        .join_from(t.targets, t.suspects, t.suspects.c.attempt_id == t.targets.c.published_id)
        .where(t.suspects.c.finding_id == finding_id)
    )
    return [_Mutable(*row) for row in connection.execute(union(violations, suspects))]


def _chosen(
    rows: list[_Mutable], names: Sequence[RowName] | None, state: str, digest: Digest
) -> list[_Mutable]:
    if names is None:
        return rows
    chosen: dict[str, _Mutable] = {}
    for number, name in enumerate(names, start=1):
        matches = {
            row.fingerprint: row
            for row in rows
            if row.row_key and _names(name, row.row_key, digest)
        }
        if not matches:
            raise UsageError(
                f"Row {number} of those given is not {state}. Give its row_key as a view shows it."
            )
        if isinstance(name, str) and len({str(row.row_key) for row in matches.values()}) > 1:
            example = json.dumps(next(iter(matches.values())).row_key)
            raise UsageError(f"Row {number} of those given fits several. Give it as {example}.")
        chosen |= matches
    return list(chosen.values())


def _names(name: RowName, row_key: RowKey, digest: Digest) -> bool:
    """A hidden part is named by its value or its digest, and a file's row by number or key."""

    def has(column: str, value: object) -> bool:
        own = str(row_key[column])
        return own == str(value) or (Digest.is_digest(own) and own == digest(column, str(value)))

    place = row_key.keys() & {"_file", "_row"}
    forms = [form for form in (set(row_key), place, row_key.keys() - place) if form]
    if isinstance(name, str):
        return any(has(min(form), name) for form in forms if len(form) == 1)
    return set(name) in forms and all(has(column, value) for column, value in name.items())


def _mute(
    connection: Connection,
    finding: StoredFinding,
    rows: list[_Mutable],
    by: Signature,
    expires_at: datetime | None,
) -> None:
    _lift(connection, finding.finding_id, rows)
    insert_all(connection, t.mutes, rows, _decision(finding, by) | {"expires_at": expires_at})


def _lift(connection: Connection, finding_id: str, rows: list[_Mutable]) -> None:
    one = delete(t.mutes).filter_by(finding_id=finding_id, fingerprint=bindparam("digest"))
    connection.execute(one, [{"digest": row.fingerprint} for row in rows])
