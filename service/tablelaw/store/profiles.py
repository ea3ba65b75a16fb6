"""Storing a table's columns and the findings that have no history, and comparing its shape."""

from collections.abc import Iterator

from sqlalchemy import bindparam, select

from tablelaw.findings.evidence import Suspect
from tablelaw.findings.history import Change, ChangeName, Severity
from tablelaw.findings.identity import Subject
from tablelaw.findings.tables import TableResult
from tablelaw.store import tables as t
from tablelaw.store.attempts import Attempt
from tablelaw.store.fingerprints import fingerprints
from tablelaw.store.inserts import insert_all

_COLUMN_TYPES = (
    select(*t.column_profiles.c["name", "data_type"])
    .filter_by(attempt_id=bindparam("id"))
    .order_by(t.column_profiles.c.position)
)


def store_profile(attempt: Attempt) -> None:
    connection, result = attempt.connection, attempt.result
    owner = {"attempt_id": attempt.attempt_id}
    positions = range(1, len(result.columns) + 1)
    insert_all(connection, t.column_profiles, result.columns, owner, position=positions)
    insert_all(connection, t.observations, result.observations, owner)
    store_suspects(attempt)


def store_suspects(attempt: Attempt) -> None:
    connection, result = attempt.connection, attempt.result
    cells: dict[Subject, list[Suspect]] = {}
    for cell in result.suspects:
        cells.setdefault(cell.subject, []).append(cell)
    ids = {each: each.finding_id(result.source, result.table_name) for each in cells}
    stored = {each: iter(fingerprints(connection, ids[each], cells[each])[0]) for each in cells}
    insert_all(
        connection,
        t.suspects,
        result.suspects,
        {"attempt_id": attempt.attempt_id, **attempt.withheld},
        fingerprint=(next(stored[cell.subject]) for cell in result.suspects),
        finding_id=(ids[cell.subject] for cell in result.suspects),
        label=(cell.subject.label for cell in result.suspects),
    )


def column_changes(attempt: Attempt, previous_id: int | None) -> Iterator[Change]:
    """Added, dropped and retyped columns."""
    result = attempt.result
    if previous_id is None or not result.columns:
        return
    stored = attempt.connection.execute(_COLUMN_TYPES, {"id": previous_id})
    before = {row.name: row.data_type for row in stored}
    after = {column.name: column.data_type for column in result.columns}
    for name in (before | after) if before else ():
        subject = Subject("column", (name,))
        if name not in before:
            yield _change(result, subject, name, "new", f"added as {after[name]}")
        elif name not in after:
            yield _change(result, subject, name, "gone", "dropped")
        elif before[name] != after[name]:
            detail = f"retyped from {before[name]} to {after[name]}"
            yield _change(result, subject, name, "broken", detail)


def status_changes(result: TableResult, before: str | None, was_missing: bool) -> list[Change]:
    """A table that fails, empties, goes or comes back. `ok` and `partial` count alike."""
    change: ChangeName | None = None
    read = result.status in ("ok", "partial")
    if result.missing:
        change = None if was_missing else "gone"
    elif result.status == "failed":
        change = None if before == "failed" else "broken"
    elif was_missing:
        change = "new"
    elif before in ("ok", "partial"):
        change = None if read else "worse"
    elif before not in (None, result.status):
        change = "better"
    if change is None:
        return []
    detail = "read again" if read else f"{result.status}: {result.reason}".removesuffix(": None")
    return [_change(result, Subject("table", ()), result.table_name, change, detail)]


def _change(
    result: TableResult, subject: Subject, label: str, change: ChangeName, detail: str
) -> Change:
    finding_id = subject.finding_id(result.source, result.table_name)
    severity: Severity = "info" if change in ("new", "better") else "alert"
    return Change(
        finding_id, subject.kind, label, change, None, None, detail, severity, subject.columns
    )
