"""Finding a finding by its id."""

import re

from sqlalchemy import ColumnElement, func, null, select

from tablelaw.errors import UsageError
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import Subject
from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.connection import Store


def find_finding(store: Store, id_or_prefix: str) -> StoredFinding:
    """The current finding with this id; of several jobs that have it, the one that ran last."""
    prefix = checked_prefix(id_or_prefix)
    sources = (
        (t.discoveries, t.targets.c.published_id, "violating_rows"),
        (t.tolerance_findings, t.targets.c.published_id, "violating_rows"),
        (t.checks, t.targets.c.latest_id, "offending_rows"),
    )
    queries = []
    for findings, pointer, count in sources:
        own = ("finding_id", "kind", "columns", "same", "dependent", "nulls", "audit")
        queries.append(
            select(
                *(findings.c.get(name, null()).label(name) for name in own),
                findings.c[count].label("violating_rows"),
                *t.attempts.c["run_id", "recipe"],
                *t.targets.c["job", "source", "table_name"],
            )
            .join_from(t.targets, t.attempts, t.attempts.c.attempt_id == pointer)
            .join(findings)
            .where(starts_with(findings.c.finding_id, prefix))
        )
    with store.reading() as connection:
        rows = [row for query in queries for row in connection.execute(query)]
    the_only({row.finding_id for row in rows}, prefix, "current finding")
    row = max(rows, key=lambda row: row.run_id)
    subject = Subject(row.kind, (*row.columns, *(row.same or ())), row.dependent)
    place = row.run_id, row.job, row.source, row.table_name
    details = row.audit, row.violating_rows, row.recipe
    return StoredFinding(row.finding_id, *place, subject, row.nulls or "equal", *details)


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
        raise UsageError(f"{len(ids):,} ids start with {prefix}. Give more of its characters.")
    return next(iter(ids))
