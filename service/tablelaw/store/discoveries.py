"""Storing discovered laws of every kind, and comparing them with the last result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select

from tablelaw.findings.history import Change, ChangeName
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured
from tablelaw.store.alert_state import AlertState, advance
from tablelaw.store.attempts import Attempt
from tablelaw.store.inserts import insert_all
from tablelaw.store.severity import breach, next_surge
from tablelaw.store.tables import discoveries

# A million dependencies arrive as arrays, and become objects only this many at a time.
_BATCH = 10_000
_NOT_MEASURED = "a type, another table or the settings changed, so it is no longer measured"
_MEASURE_COLUMNS = {"mu_plus", "pdep", "gamma", "r", "rn", "nullable"}
_OWN = discoveries.c.attempt_id == bindparam("id")
_OF_KINDS = discoveries.c.kind.in_(bindparam("kinds", expanding=True))
_TRACKED = select(
    *discoveries.c["finding_id", "kind", "columns", "dependent", "label", "alert_state", "law"],
    *discoveries.c["reported", "violating_rows", "compared_rows", "accepted"],
).where(_OWN)
_TRACKED_OF_KINDS = _TRACKED.where(_OF_KINDS)
_DELETE_KINDS = delete(discoveries).where(_OWN, _OF_KINDS)
_LAST_RANK = select(func.max(discoveries.c.rank)).where(_OWN)


@dataclass(slots=True)
class Tracked:
    """A discovered law in one result. It has no counts if it could not be measured."""

    finding_id: str
    subject: Subject
    law: Mapping[str, Any]
    """Its definition, in which cell values may be digests."""
    reported: bool = False
    violating_rows: int | None = None
    compared_rows: int | None = None
    accepted: bool | None = None
    alert_state: AlertState | None = None
    """None while there is nothing to remember but the present error."""
    rank: int | None = None
    declared: bool | None = None
    measures: Mapping[str, Any] = field(default_factory=dict)

    @property
    def error(self) -> float:
        return (self.violating_rows or 0) / (self.compared_rows or 1)

    @property
    def present_state(self) -> AlertState:
        return self.alert_state or AlertState(self.error)

    @property
    def judged_counts(self) -> tuple[int, int]:
        return self.present_state.counts or (self.violating_rows or 0, self.compared_rows or 0)

    @property
    def deferred_state(self) -> AlertState:
        """What to remember of it while it waits to be judged."""
        return self.present_state._replace(counts=self.judged_counts)

    def change(
        self, name: ChangeName, before: float | None, after: float | None, detail: str | None = None
    ) -> Change:
        subject = self.subject
        return Change(self.finding_id, subject.kind, subject.label, name, before, after, detail)


def tracked_in(
    connection: Connection, attempt_id: int | None, kinds: Collection[str] | None = None
) -> dict[str, Tracked]:
    """The laws of a result that the next run should measure again, by id."""
    if attempt_id is None:
        return {}
    query = _TRACKED if kinds is None else _TRACKED_OF_KINDS
    rows = connection.execute(query, {"id": attempt_id, "kinds": [*(kinds or ())]})
    tracked = {}
    for id_, kind, columns, dependent, label, stored_state, *rest in rows:
        state = AlertState(*stored_state) if stored_state else None
        if not (state and state.forgotten):
            tracked[id_] = Tracked(id_, Subject(kind, tuple(columns), dependent, text=label), *rest)
            tracked[id_].alert_state = state
    return tracked


def store_discoveries(
    attempt: Attempt, before: dict[str, Tracked], first_rank: int = 1
) -> list[Change]:
    """Insert the result's laws, and those of `before` that are still tracked. It is used up."""
    result = attempt.result
    calendar = result.watch.calendar_columns if result.watch else ()
    changes: list[Change] = []
    ranked = enumerate(chain.from_iterable(result.discoveries.values()), first_rank)
    while batch := [_tracked(attempt, found, True, rank) for rank, found in islice(ranked, _BATCH)]:
        changes += _compare(batch, before, calendar)
        _insert(attempt, batch)
    again = (_tracked(attempt, found.measured, found.accepted) for found in result.remeasured)
    unreported = [found for found in again if found.finding_id in before]
    changes += _compare(unreported, before, calendar)
    carried = [*_pending(attempt, before)]
    skipped = {column.name: column.skipped_reason for column in result.columns}
    for old in before.values():
        if loss := "its table is gone" if result.missing else _lost_column(old.subject, skipped):
            changes.append(old.change("gone", old.present_state.error, None, loss))
        elif result.status == "partial":
            carried.append(
                Tracked(old.finding_id, old.subject, old.law, alert_state=old.deferred_state)
            )
        elif result.searched:
            changes.append(old.change("gone", old.present_state.error, None, _NOT_MEASURED))
    _insert(attempt, unreported + carried)
    return changes


def replace_pending(attempt: Attempt, kinds: Collection[str]) -> list[Change]:
    """Put the laws between tables in place of those that a published attempt held as pending."""
    connection, own = attempt.connection, {"id": attempt.attempt_id}
    before = tracked_in(connection, attempt.attempt_id, kinds)
    connection.execute(_DELETE_KINDS, {**own, "kinds": [*kinds]})
    last_rank = connection.scalar(_LAST_RANK, own) or 0
    return store_discoveries(attempt, before, last_rank + 1)


def _pending(attempt: Attempt, before: dict[str, Tracked]) -> Iterator[Tracked]:
    """They keep their place in the views meanwhile, and their news waits even if the run dies."""
    for found in attempt.result.pending:
        now = _tracked(attempt, found, None)
        if old := before.pop(now.finding_id, None):
            yield replace(now, reported=old.reported, alert_state=old.deferred_state)


def _lost_column(subject: Subject, skipped: dict[str, str | None]) -> str | None:
    """`skipped` has each column of the table, with the reason if it was left out."""
    for name in subject.all_columns:
        if skipped.get(name, "dropped"):
            return f"{name} was left out" if name in skipped else f"{name} was dropped"
    return None


def _tracked(
    attempt: Attempt, found: Measured, accepted: bool | None, rank: int | None = None
) -> Tracked:
    law = found.law
    subject = law.concealed_subject(attempt.digest)
    finding_id = subject.finding_id(attempt.result.source, attempt.result.table_name)
    if attempt.keep_values:
        subject = replace(subject, text=law.label())
    else:
        law = law.with_cells(attempt.digest)
    counts = found.violating_rows, found.compared_rows, accepted
    rest = rank, found.declared, found.measures
    return Tracked(finding_id, subject, law.definition(), rank is not None, *counts, None, *rest)


def _compare(
    measured: list[Tracked], before: dict[str, Tracked], calendar: Collection[str]
) -> Iterator[Change]:
    """Yield the news about each law, and note on it what has now been told."""
    for found in measured:
        error = found.error
        old = before.pop(found.finding_id, None)
        if old is None:
            yield found.change("new", None, error)
        elif old.alert_state is not None or old.error != error or not found.accepted:
            yield from _news(found, old, calendar)


def _news(found: Tracked, old: Tracked, calendar: Collection[str]) -> Iterator[Change]:
    """The error is a share of the whole table, so a bad night is judged by its own rows too."""
    told, counts = old.present_state, (old.judged_counts, found.judged_counts)
    state, name = advance(told, found.error, bool(found.accepted))
    detail = None if told.broken else breach(found.subject, *counts, told.surge, calendar)
    state = state._replace(surge=next_surge(told.surge, *counts), counts=None)
    found.alert_state = None if state == AlertState(found.error) else state
    if detail is not None:
        change = found.change(
            "broken" if state.broken else "worse", told.error, found.error, detail
        )
        yield replace(change, severity="alert", columns=found.subject.all_columns)
    elif name:
        yield found.change(name, told.error, found.error)


def _insert(attempt: Attempt, laws: Sequence[Tracked]) -> None:
    measures, subjects = [each.measures for each in laws], [each.subject for each in laws]
    of_subject = ("kind", "label", "columns", "dependent")
    insert_all(
        attempt.connection,
        discoveries,
        laws,
        {"attempt_id": attempt.attempt_id},
        nulls=[each.law.get("nulls", "equal") for each in laws],
        measures=map(_other_measures, measures),
        **{name: [each.get(name) for each in measures] for name in _MEASURE_COLUMNS},
        **{name: map(attrgetter(name), subjects) for name in of_subject},
    )


def _other_measures(measures: Mapping[str, Any]) -> Mapping[str, Any] | None:
    if _MEASURE_COLUMNS.issuperset(measures):
        return None
    return {name: measures[name] for name in measures if name not in _MEASURE_COLUMNS}
