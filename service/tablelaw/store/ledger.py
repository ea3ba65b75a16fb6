"""Storing what the ledger tests found. A group that the test did not list last time is news."""

from sqlalchemy import bindparam, select

from tablelaw.findings.history import Change
from tablelaw.findings.identity import Subject
from tablelaw.findings.ledger import LEDGER_KIND, NOT_RUN, LedgerTest
from tablelaw.store import tables as t
from tablelaw.store.attempts import Attempt
from tablelaw.store.inserts import insert_all

_TARGET = select(t.attempts.c.target_id).filter_by(attempt_id=bindparam("id")).scalar_subquery()
_LAST_TESTED = (
    select(t.ledger_tests.c.attempt_id)
    .join_from(t.attempts, t.ledger_tests)
    .where(t.attempts.c.target_id == _TARGET, t.attempts.c.attempt_id <= bindparam("id"))
    .where(t.ledger_tests.c.test == bindparam("test"), t.ledger_tests.c.group_count.is_not(None))
    .order_by(t.attempts.c.attempt_id.desc())
    .limit(1)
)
_LISTED = select(t.ledger_groups.c.finding_id).filter_by(
    attempt_id=_LAST_TESTED.scalar_subquery(), test=bindparam("test")
)


def store_ledger(attempt: Attempt, previous_id: int | None) -> list[Change]:
    failure = _failure_once(attempt, previous_id)
    if (ledger := attempt.result.ledger) is None:
        return failure
    shared, tests = {"attempt_id": attempt.attempt_id}, list(ledger.tests.values())
    insert_all(attempt.connection, t.ledger_tests, tests, shared)
    insert_all(attempt.connection, t.ledger_digits, ledger.digits, shared)
    return failure + [each for test in tests for each in _store_groups(attempt, test, previous_id)]


def _failure_once(attempt: Attempt, previous_id: int | None) -> list[Change]:
    """A ledger that is no longer tested must not pass for one with no new groups."""
    result = attempt.result
    if NOT_RUN not in (result.reason or ""):
        return []
    before = attempt.connection.scalar(
        select(t.attempts.c.reason).filter_by(attempt_id=previous_id)
    )
    if NOT_RUN in (before or ""):
        return []
    name = result.table_name
    id_ = Subject("table", ()).finding_id(result.source, name)
    return [Change(id_, "table", name, "broken", detail=result.reason, severity="alert")]


def _store_groups(attempt: Attempt, test: LedgerTest, previous_id: int | None) -> list[Change]:
    connection, groups, values = attempt.connection, test.groups, attempt.keep_values
    table = attempt.result.source, attempt.result.table_name
    ids = [group.subject.finding_id(*table) for group in groups]
    shared = {"attempt_id": attempt.attempt_id, "test": test.test}
    insert_all(
        connection,
        t.ledger_groups,
        groups,
        shared,
        finding_id=ids,
        label=(group.subject.label for group in groups),
        reason=(group.told(values) for group in groups),
        amount=(float(g.amount) if values and g.amount is not None else None for g in groups),
    )
    rows = [row for group in groups for row in group.rows]
    owners = (id_ for id_, group in zip(ids, groups, strict=True) for _ in group.rows)
    insert_all(connection, t.ledger_rows, rows, shared, finding_id=owners)
    known = _listed_before(attempt, test.test, previous_id)
    return [
        Change(id_, LEDGER_KIND, group.subject.label, "new")
        for id_, group in zip(ids, groups, strict=True)
        if id_ not in known
    ]


def _listed_before(attempt: Attempt, test: str, previous_id: int | None) -> set[str]:
    """A night on which the test did not run is passed over, lest all its groups return as news."""
    if previous_id is None:
        return set()
    return set(attempt.connection.scalars(_LISTED, {"id": previous_id, "test": test}))
