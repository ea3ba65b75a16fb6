"""Deleting old history, and the jobs that are no longer run."""

import time
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, func, select, union, update

from tablelaw.errors import UsageError, suggestion
from tablelaw.store.connection import Store
from tablelaw.store.slots import mark_dead_runs
from tablelaw.store.tables import attempts, checks, runs, schedules, targets
from tablelaw.store.types import now

COMPLETE = ("ok", "check_failed")
"""The statuses of a run that checked everything."""
# Attempts go in short transactions, with a pause in which a run that waits for SQLite gets in.
_BATCH = 1000
_PAUSE_SECONDS = 0.15


def prune(store: Store, older_than: timedelta) -> tuple[int, int]:
    """Delete what ran before then; return the numbers of runs and of table results deleted.

    Whatever a `current_*` view shows is spared, as are rules, mutes, and the runs that the
    scheduler and the monitoring go by.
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
    results = _delete_attempts(
        store, attempts.c.run_id.in_(old), attempts.c.attempt_id.not_in(current)
    )

    other = runs.alias()
    started = select(other).where(other.c.job == runs.c.job, other.c.status != "missed")
    spent = delete(runs).where(
        runs.c.run_id.in_(old),
        ~exists().where(attempts.c.run_id == runs.c.run_id),
        started.where(other.c.run_id > runs.c.run_id).exists(),
        runs.c.status.not_in(COMPLETE)
        | started.where(other.c.run_id > runs.c.run_id, other.c.status.in_(COMPLETE)).exists(),
        runs.c.scheduled_for.is_(None)
        | started.where(other.c.scheduled_for > runs.c.scheduled_for).exists(),
    )
    with store.writing() as connection:
        return connection.execute(spent).rowcount, results


def forget_job(store: Store, job: str) -> tuple[int, int]:
    """Delete a job's runs and results, current ones too, and count them as `prune` does.

    Accepted rules and mutes stay, as they belong to a table, whichever job reads it.
    """
    mark_dead_runs(store)
    with store.writing() as connection:
        newest = connection.scalar(select(func.max(runs.c.run_id)).filter_by(job=job))
        if newest is None:
            known = connection.scalars(select(runs.c.job).distinct())
            raise UsageError(f"The store has no run of a job {job!r}.{suggestion(job, known)}")
        if connection.scalar(select(exists().where(runs.c.job == job, runs.c.status == "running"))):
            raise UsageError(f"Job {job!r} is running. Forget it when that run has ended.")
        # The current views lose the job at once, however long the rest takes.
        nothing = dict.fromkeys(("latest_id", "published_id", "last_success_at"))
        connection.execute(update(targets).filter_by(job=job).values(nothing))
        connection.execute(delete(schedules).filter_by(job=job))
    # A run that starts from here on is the job's first, and is spared.
    past = (runs.c.job == job, runs.c.run_id <= newest)
    results = _delete_attempts(store, attempts.c.run_id.in_(select(runs.c.run_id).where(*past)))
    with store.writing() as connection:
        connection.execute(delete(targets).filter_by(job=job, latest_id=None))
        return connection.execute(delete(runs).where(*past)).rowcount, results


def _delete_attempts(store: Store, *conditions: ColumnElement[bool]) -> int:
    doomed = select(attempts.c.attempt_id).where(*conditions).correlate(None).limit(_BATCH)
    total = 0
    while True:
        with store.writing() as connection:
            batch = delete(attempts).where(attempts.c.attempt_id.in_(doomed))
            deleted = connection.execute(batch).rowcount
        total += deleted
        if deleted < _BATCH:
            return total
        time.sleep(_PAUSE_SECONDS)
