"""Storing dependencies and keys, and comparing them with the last result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter

from sqlalchemy import Connection, select

from tablelaw.findings.dependencies import Dependency, Key, Remeasured
from tablelaw.findings.history import Change, ChangeName
from tablelaw.findings.identity import Nulls, Subject
from tablelaw.findings.tables import TableResult
from tablelaw.store.attempts import Attempt
from tablelaw.store.inserts import insert_all
from tablelaw.store.standing import Standing, advance
from tablelaw.store.tables import discoveries

# A million dependencies arrive as arrays, and become objects only this many at a time.
_BATCH = 10_000


@dataclass(slots=True)
class Watched:
    """A dependency or key in one result. It has no counts if it could not be measured."""

    finding_id: str
    subject: Subject
    nulls: Nulls
    violating_rows: int | None = None
    compared_rows: int | None = None
    accepted: bool | None = None
    standing: Standing | None = None
    """None while there is nothing to remember but the present error."""

    @property
    def error(self) -> float:
        return (self.violating_rows or 0) / (self.compared_rows or 1)

    @property
    def present_standing(self) -> Standing:
        return self.standing or Standing(self.error)

    def change(
        self, name: ChangeName, before: float | None, after: float | None, detail: str | None = None
    ) -> Change:
        subject = self.subject
        return Change(self.finding_id, subject.kind, subject.label, name, before, after, detail)


def watched_in(connection: Connection, attempt_id: int | None) -> dict[str, Watched]:
    """The findings of a result that the next run should measure again, by id."""
    names = "finding_id kind columns dependent nulls violating_rows compared_rows accepted standing"
    query = select(*(discoveries.c[name] for name in names.split()))
    rows = connection.execute(query.where(discoveries.c.attempt_id == attempt_id))
    watched = {}
    for id_, kind, columns, dependent, nulls, violating, compared, accepted, state in rows:
        standing = Standing(*state) if state else None
        if not (standing and standing.forgotten):
            subject = Subject(kind, tuple(columns), dependent)
            watched[id_] = Watched(id_, subject, nulls, violating, compared, accepted, standing)
    return watched


def store_discoveries(attempt: Attempt, before: dict[str, Watched]) -> list[Change]:
    """Insert the result's dependencies and keys, and those of `before` that are still watched.

    `before` is used up.
    """
    result = attempt.result
    changes = _store_reported(attempt, result.dependencies, attrgetter("violating_rows"), before)
    changes += _store_reported(attempt, result.keys, attrgetter("duplicate_rows"), before)
    again = (
        _watch(result, found, found.violating_rows, found.accepted) for found in result.remeasured
    )
    unreported = [found for found in again if found.finding_id in before]
    changes += _compare(unreported, before)
    skipped = {column.name: column.skipped_reason for column in result.columns}
    for old in before.values():
        if loss := "its table is gone" if result.missing else _lost_column(old.subject, skipped):
            changes.append(old.change("gone", old.present_standing.error, None, loss))
        elif result.searched or result.status == "partial":
            standing = old.present_standing
            unreported.append(Watched(old.finding_id, old.subject, old.nulls, standing=standing))
    _insert(attempt, unreported, unreported, reported=False)
    return changes


def _lost_column(subject: Subject, skipped: dict[str, str | None]) -> str | None:
    """`skipped` has each column of the table, with the reason if it was left out."""
    for name in subject.all_columns:
        if skipped.get(name, "dropped"):
            return f"{name} was left out" if name in skipped else f"{name} was dropped"
    return None


def _store_reported(
    attempt: Attempt,
    findings: Iterable[Dependency | Key],
    violating_rows: Callable[[Dependency | Key], int],
    before: dict[str, Watched],
) -> list[Change]:
    changes: list[Change] = []
    remaining = iter(findings)
    while batch := list(islice(remaining, _BATCH)):
        watched = [_watch(attempt.result, found, violating_rows(found), True) for found in batch]
        changes += _compare(watched, before)
        _insert(attempt, batch, watched, reported=True)
    return changes


def _watch(
    result: TableResult, found: Dependency | Key | Remeasured, violating_rows: int, accepted: bool
) -> Watched:
    subject = found.subject
    finding_id = subject.finding_id(result.source, result.table_name)
    return Watched(finding_id, subject, found.nulls, violating_rows, found.compared_rows, accepted)


def _compare(measured: list[Watched], before: dict[str, Watched]) -> Iterator[Change]:
    """Yield the news about each finding, and note its new standing on it."""
    for found in measured:
        error = found.error
        old = before.pop(found.finding_id, None)
        if old is None:
            yield found.change("new", None, error)
        elif old.standing is not None or old.error != error or not found.accepted:
            standing, change = advance(old.present_standing, error, bool(found.accepted))
            found.standing = None if standing == Standing(error) else standing
            if change:
                yield found.change(change, old.present_standing.error, error)


def _insert(
    attempt: Attempt, findings: Sequence[object], watched: list[Watched], *, reported: bool
) -> None:
    own = ("finding_id", "violating_rows", "accepted", "standing")
    of_subject = ("kind", "label", "columns", "dependent")
    insert_all(
        attempt.connection,
        discoveries,
        findings,
        {"attempt_id": attempt.attempt_id, "reported": reported},
        **{name: map(attrgetter(name), watched) for name in own},
        **{name: map(attrgetter(f"subject.{name}"), watched) for name in of_subject},
    )
