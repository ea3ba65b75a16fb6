"""Decides, from what the store remembers, whether a job should run now."""

from collections import deque
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from tablelaw.config.jobs import JobSettings
from tablelaw.config.operations import RetrySettings
from tablelaw.scheduler.cron import slots_after
from tablelaw.store.slots import Run, Slot

MAX_MISSED = 1000


@dataclass(frozen=True, slots=True)
class Due:
    slot: Slot
    missed: tuple[Slot, ...] = ()


def due_now(
    name: str,
    job: JobSettings,
    newest: Run | None,
    scheduled: Run | None,
    *,
    serving_since: datetime,
    now: datetime,
) -> Due | None:
    """The newest slot that has come, with those it passes over; else a run to take up again.

    `newest` is the job's newest run, `scheduled` the newest attempt at a slot. A job that never
    had a slot owes nothing for the time before `serving_since`.
    """
    if job.schedule is None or (newest is not None and newest.status == "running"):
        return None
    moments = slots_after(
        job.schedule, job.timezone, scheduled.scheduled_for if scheduled else serving_since
    )
    if come := deque(takewhile(lambda moment: moment <= now, moments), maxlen=MAX_MISSED + 1):
        *missed, latest = (Slot(name, at.astimezone(job.timezone).date(), at) for at in come)
        return Due(latest, tuple(missed))
    # Whoever starts a run by hand sees it fail or stops it; only its death goes unnoticed.
    orphan = newest if newest and newest.status == "died" and not newest.scheduled_for else None
    for run in (scheduled, orphan):
        if run is not None and _deserves_another_attempt(run, job.retries, now):
            return Due(Slot(name, run.run_date, run.scheduled_for, run.attempt + 1))
    return None


def _deserves_another_attempt(run: Run, retries: RetrySettings, now: datetime) -> bool:
    if run.status == "stopped":
        return True
    if run.attempt >= retries.attempts:
        return False
    if run.status == "died":
        return True
    return bool(run.transient and now - run.finished_at >= retries.delay * 2 ** (run.attempt - 1))
