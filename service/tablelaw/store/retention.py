"""Deleting old history."""

import time
from datetime import timedelta

from sqlalchemy import delete, exists, func, select, union

from tablelaw.store.connection import Store
from tablelaw.store.tables import attempts, checks, runs, targets
from tablelaw.store.types import now

# Attempts go in short transactions, with a pause in which a run that waits for SQLite gets in.
_BATCH = 1000
_PAUSE_SECONDS = 0.15


def prune(store: Store, older_than: timedelta) -> tuple[int, int]:
    """Delete what ran before then; return the numbers of runs and of table results deleted.

    Whatever a `current_*` view shows is spared, as are rules, mutes, and the runs that the
    scheduler goes by.
    """
    began = func.coalesce(runs.c.started_at, runs.c.scheduled_for)
    old = select(runs.c.run_id).where(began < now() - older_than, runs.c.status != "running")
    # A run that still owes its alert keeps the changes to be sent.
    old = old.where(runs.c.alerted).correlate(None)
    latest = checks.alias()
    current = union(
        select(targets.c.latest_id).where(targets.c.latest_id.is_not(None)),
        select(targets.c.published_id).where(targets.c.published_id.is_not(None)),
        select(checks.c.attempt_id)
        .join_from(targets, latest, latest.c.attempt_id == targets.c.latest_id)
        .join(checks, checks.c.check_id == latest.c.evidence_id),
    )
    doomed = select(attempts.c.attempt_id).correlate(None).limit(_BATCH)
    doomed = doomed.where(attempts.c.run_id.in_(old), attempts.c.attempt_id.not_in(current))
    results = 0
    while True:
        with store.writing() as connection:
            batch = delete(attempts).where(attempts.c.attempt_id.in_(doomed))
            deleted = connection.execute(batch).rowcount
        results += deleted
        if deleted < _BATCH:
            break
        time.sleep(_PAUSE_SECONDS)

    other = runs.alias()
    started = select(other).where(other.c.job == runs.c.job, other.c.status != "missed")
    spent = delete(runs).where(
        runs.c.run_id.in_(old),
        ~exists().where(attempts.c.run_id == runs.c.run_id),
        started.where(other.c.run_id > runs.c.run_id).exists(),
        runs.c.scheduled_for.is_(None)
        | started.where(other.c.scheduled_for > runs.c.scheduled_for).exists(),
    )
    with store.writing() as connection:
        return connection.execute(spent).rowcount, results
