"""Finding a finding by its id."""

import re
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, func, select

from tablelaw.errors import UsageError
from tablelaw.findings.history import StoredFinding, StoredSuspect
from tablelaw.findings.identity import Subject
from tablelaw.findings.ledger import LEDGER_KIND
from tablelaw.laws.registry import law_from
from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.connection import Store
from tablelaw.store.rules import checked_rule
from tablelaw.store.secrets import digest_of
from tablelaw.store.types import AnyRow
from tablelaw.store.views.building import Query

_MOST_MATCHES = 1000


def find_finding(store: Store, id_or_prefix: str) -> StoredFinding:
    """The current finding with this id; of several jobs that have it, the one that ran last."""
    prefix = checked_prefix(id_or_prefix)
    with store.reading() as connection:
        found: list[StoredFinding] = []
        for findings, pointer, read in _LISTED:
            query = _current(findings, pointer).where(starts_with(findings.c.finding_id, prefix))
            rows = connection.execute(query.limit(_MOST_MATCHES))
            found += [_stored(connection, row, read(row)) for row in rows]
        # Suspects that stem from no reported law have an id too, which many of them share.
        cells = _current(t.suspects, t.targets.c.published_id)
        cells = cells.where(starts_with(t.suspects.c.finding_id, prefix))
        own = {(row.finding_id, row.run_id): row for row in connection.execute(cells)}.values()
        known = {each.finding_id for each in found}
        found += [_stored(connection, r, _cells(r)) for r in own if r.finding_id not in known]
    the_only({each.finding_id for each in found}, prefix, "current finding")
    return max(found, key=lambda each: each.run_id)


def find_table(store: Store, job: str, source: str, table_name: str) -> StoredFinding:
    """A table as a finding, with the recipe of the last run that read it."""
    current = func.coalesce(t.targets.c.published_id, t.targets.c.latest_id)
    query = select(*t.attempts.c["run_id", "recipe"]).select_from(t.targets)
    query = query.filter_by(job=job, source=source, table_name=table_name)
    subject = Subject("table", ())
    with store.reading() as connection:
        row = connection.execute(query.join(t.attempts, t.attempts.c.attempt_id == current)).one()
        place = row.run_id, job, source, table_name, row.recipe
        finding_id = subject.finding_id(source, table_name)
        return StoredFinding(finding_id, *place, subject, digest_of(connection))


def rules_accepted_from(store: Store, discovery_id: str) -> list[StoredFinding]:
    query = _current(t.checks, t.targets.c.latest_id).where(t.checks.c.discovery_id == discovery_id)
    with store.reading() as connection:
        rows = {row.finding_id: row for row in connection.execute(query)}.values()
        return [_stored(connection, row, _check(row)) for row in rows]


def listed_suspects(store: Store, finding: StoredFinding) -> list[StoredSuspect]:
    """The most certain come first."""
    query = _current(t.suspects, t.targets.c.published_id).where(
        t.suspects.c.finding_id == finding.finding_id, t.attempts.c.run_id == finding.run_id
    )
    with store.reading() as connection:
        rows = connection.execute(query.order_by(t.suspects.c.confidence.desc()))
        return [StoredSuspect(row.row_key, row.column_name, row.reason) for row in rows]


def _current(findings: Table, pointer: ColumnElement[int]) -> Query:
    place = *t.targets.c["job", "source", "table_name"], *t.attempts.c["run_id", "recipe"]
    query = select(findings, *place)
    return query.join_from(t.targets, t.attempts, t.attempts.c.attempt_id == pointer).join(findings)


def _stored(connection: Connection, row: AnyRow, own: dict[str, Any]) -> StoredFinding:
    place = row.run_id, row.job, row.source, row.table_name, row.recipe
    return StoredFinding(row.finding_id, *place, digest=digest_of(connection), **own)


def _discovery(row: AnyRow) -> dict[str, Any]:
    subject = Subject(row.kind, tuple(row.columns), row.dependent, text=row.label)
    law = law_from(row.kind, row.law)
    return {"subject": subject, "law": law, "violating_rows": row.violating_rows}


def _check(row: AnyRow) -> dict[str, Any]:
    subject = Subject(row.kind, (*row.columns, *(row.same or ())), row.dependent, text=row.label)
    own = {"subject": subject, "audit": row.audit, "violating_rows": row.violating_rows}
    if row.kind == "audit":
        return own
    rule = checked_rule(row)
    return own | {"rule": rule, "law": rule.law}


def _cells(row: AnyRow) -> dict[str, Any]:
    return {"subject": Subject("cells", (row.column_name,), text=row.label)}


def _metric(row: AnyRow) -> dict[str, Any]:
    return {"subject": Subject("metric", (), text=row.label)}


def _ledger_group(row: AnyRow) -> dict[str, Any]:
    return {"subject": Subject(LEDGER_KIND, (), terms=row.test, text=row.label)}


# Each table that holds findings with ids, the attempt that is current for it, and how a row reads.
_LISTED = (
    (t.discoveries, t.targets.c.published_id, _discovery),
    (t.checks, t.targets.c.latest_id, _check),
    (t.metrics, t.targets.c.latest_id, _metric),
    (t.ledger_groups, t.targets.c.published_id, _ledger_group),
)


def rows_still_failing(store: Store, finding_id: str) -> int | None:
    """The open rows of a check that fails under the present mutes, else None."""
    query = (
        select(func.max(muting.open_rows))
        .join_from(t.targets, t.checks, t.checks.c.attempt_id == t.targets.c.latest_id)
        .where(t.checks.c.finding_id == finding_id, ~muting.passed)
    )
    with store.reading() as connection:
        open_rows: int | None = connection.scalar(query)
    return open_rows


def checked_prefix(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{1,16}", text.lower()):
        raise UsageError(
            f"{text!r} is not a finding's id. Give the finding_id that a run or a view shows."
        )
    return text.lower()


def starts_with(finding_id: ColumnElement[str], prefix: str) -> ColumnElement[bool]:
    """As a range, which an index serves where it would not serve LIKE."""
    return finding_id.between(prefix, prefix.ljust(16, "f"))


def the_only(ids: set[str], prefix: str, noun: str) -> str:
    if not ids:
        raise UsageError(f"No {noun} has an id that starts with {prefix}.")
    if len(ids) > 1:
        raise UsageError(f"Several ids start with {prefix}. Give more of its characters.")
    return next(iter(ids))
