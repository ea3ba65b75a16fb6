"""The life of a run: its claim, its heartbeat and its end.

A claim is the insert of the run's row. Two unique constraints decide every race: `lock` lets one
run of a job be under way, and (job, scheduled_for, attempt) lets a slot be taken once.
"""

import logging
import os
import socket
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias

import psutil
from sqlalchemy import ColumnElement, Connection, extract, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from tablelaw.store.connection import Store
from tablelaw.store.inserts import insert_if_absent
from tablelaw.store.publishing import fail_unreached
from tablelaw.store.tables import runs, schedules
from tablelaw.store.types import AnyRow, now

Ending = Literal["ok", "check_failed", "failed", "stopped", "died"]
Run: TypeAlias = AnyRow

UNFINISHED = ("failed", "stopped", "died")
LEASE_SECONDS = 120
# Leases go by the store's clock, as the clocks of two hosts may differ.
STORE_CLOCK = extract("epoch", func.now())

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Slot:
    """One attempt at a job. Without `scheduled_for`, someone asked for it."""

    job: str
    run_date: date
    scheduled_for: datetime | None = None
    attempt: int = 1


def adopt_schedule(store: Store, job: str, schedule: str, moment: datetime) -> datetime:
    """Return since when the job has had this schedule: from `moment`, if it is new or changed."""
    its_own = schedules.c.job == job
    change = update(schedules).where(its_own, schedules.c.schedule != schedule)
    with store.writing() as connection:
        insert_if_absent(connection, schedules, job=job, schedule=schedule, since=moment)
        connection.execute(change.values(schedule=schedule, since=moment))
        since: datetime = connection.execute(select(schedules.c.since).where(its_own)).scalar_one()
    return since


def claim(
    store: Store,
    slot: Slot,
    *,
    alerting: bool,
    exclusive: bool = True,
    missed: Sequence[Slot] = (),
    newest_seen: int | None = None,
) -> int | None:
    """Start a run and return its id, or None if the slot is taken or the job is running.

    `missed` slots are recorded with it. With `newest_seen`, the claim also fails if the job has
    run since the run of that id, on which the caller's decision rested.
    """
    start = insert(runs).values(
        **asdict(slot),
        **_holder(),
        status="running",
        started_at=now(),
        lock=slot.job if exclusive else None,
        alerted=not alerting,
    )
    with store.writing() as connection:
        try:
            _record_missed(connection, missed)
            run_id: int = connection.execute(start.returning(runs.c.run_id)).scalar_one()
        except IntegrityError:
            connection.rollback()
            return None
        others = select(func.max(runs.c.run_id)).where(
            runs.c.job == slot.job, runs.c.status != "missed", runs.c.run_id != run_id
        )
        if newest_seen is not None and connection.scalar(others) != newest_seen:
            connection.rollback()
            return None
    _log.info("run started", extra=asdict(slot) | {"run_id": run_id, "missed_slots": len(missed)})
    return run_id


def _record_missed(connection: Connection, missed: Sequence[Slot]) -> None:
    reason = "No scheduler was running, or the job was still busy."
    if rows := [{**asdict(slot), "status": "missed", "reason": reason} for slot in missed]:
        connection.execute(insert(runs), rows)


def heartbeat(store: Store, run_id: int) -> bool:
    """Renew the run's lease in this process's name; False if it was given up for dead."""
    with store.writing() as connection:
        renewal = update(runs).where(*_running(run_id)).values(_holder())
        return bool(connection.execute(renewal).rowcount)


def finish(
    store: Store, run_id: int, status: Ending, reason: str | None = None, transient: bool = False
) -> None:
    """End a run and free its job. A run that has ended already stays as it is."""
    _finish(store, run_id, status, reason, transient)


def _finish(
    store: Store,
    run_id: int,
    status: Ending,
    reason: str | None,
    transient: bool,
    *only_if: ColumnElement[bool],
) -> None:
    outcome = {"status": status, "reason": reason, "transient": transient}
    ending = update(runs).where(*_running(run_id), *only_if)
    ending = ending.values(**outcome, finished_at=now(), lock=None, heartbeat=None)
    with store.writing() as connection:
        job = connection.scalar(ending.returning(runs.c.job))
        if job is None:
            return
        if status in UNFINISHED:
            fail_unreached(connection, run_id, reason or "The run ended early.")
    _log.info("run ended", extra={"job": job, "run_id": run_id, **outcome})


def mark_dead_runs(store: Store) -> None:
    """End the runs whose process is gone from this host, or whose lease has run out."""
    lapsed = runs.c.heartbeat < STORE_CLOCK - LEASE_SECONDS
    holders = select(*runs.c["run_id", "host", "pid", "heartbeat"], lapsed.label("lapsed"))
    reason = "The run's process died or stopped answering."
    with store.reading() as connection:
        under_way = connection.execute(holders.where(runs.c.status == "running")).all()
    for run in under_way:
        if run.lapsed or _has_exited(run.host, run.pid):
            # While this waits for the store, the run may renew its lease after all.
            _finish(store, run.run_id, "died", reason, False, runs.c.heartbeat == run.heartbeat)


def was_given_up(store: Store, run_id: int) -> bool:
    with store.reading() as connection:
        dead = select(runs.c.run_id).filter_by(run_id=run_id, status="died")
        return connection.scalar(dead) is not None


def newest_runs(store: Store, job: str) -> tuple[Run | None, Run | None]:
    """The job's newest run, and the newest attempt at its newest slot."""
    started = select(runs).where(runs.c.job == job, runs.c.status != "missed").limit(1)
    scheduled = started.where(runs.c.scheduled_for.is_not(None))
    by_slot = (runs.c.scheduled_for.desc(), runs.c.attempt.desc())
    with store.reading() as connection:
        return (
            connection.execute(started.order_by(runs.c.run_id.desc())).first(),
            connection.execute(scheduled.order_by(*by_slot)).first(),
        )


def _running(run_id: int) -> tuple[ColumnElement[bool], ...]:
    return runs.c.run_id == run_id, runs.c.status == "running"


def _holder() -> dict[str, Any]:
    return {"host": _this_host(), "pid": os.getpid(), "heartbeat": STORE_CLOCK}


def _this_host() -> str:
    """Name the space in which a process id means something: containers may share a host name."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.exists() else ''}".strip()


def _has_exited(host: str, pid: int) -> bool:
    try:
        return host == _this_host() and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
