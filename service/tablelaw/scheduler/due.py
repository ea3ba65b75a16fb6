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
    scheduled_since: datetime,
    serving_since: datetime,
    now: datetime,
) -> Due | None:
    """The newest slot that has come, with those it passes over; else a run to take up again.

    `newest` is the job's newest run, `scheduled` the newest attempt at a slot. The job has had
    its schedule from `scheduled_since`, and owes no earlier slot.
    """
    if job.schedule is None or (newest is not None and newest.status == "running"):
        return None
    owed_from = max(scheduled.scheduled_for, scheduled_since) if scheduled else scheduled_since
    moments = slots_after(job.schedule, job.timezone, owed_from)
    if come := deque(takewhile(lambda moment: moment <= now, moments), maxlen=MAX_MISSED + 1):
        *missed, latest = (Slot(name, at.astimezone(job.timezone).date(), at) for at in come)
        return Due(latest, tuple(missed))
    for run in (scheduled, newest if newest and _is_orphan(newest) else None):
        if run is not None and _deserves_another_attempt(run, job.retries, serving_since, now):
            return Due(Slot(name, run.run_date, run.scheduled_for, run.attempt + 1))
    return None


def _is_orphan(run: Run) -> bool:
    """Whoever starts a run by hand sees it fail or stops it, but not its death or what follows."""
    return run.scheduled_for is None and (run.status == "died" or run.attempt > 1)


def _deserves_another_attempt(
    run: Run, retries: RetrySettings, serving_since: datetime, now: datetime
) -> bool:
    # A restart always resumes. Other stops count, as a memory watchdog sends SIGTERM each time.
    if run.status == "stopped" and run.finished_at < serving_since:
        return True
    if run.attempt >= retries.attempts:
        return False
    if run.status in ("died", "stopped"):
        return True
    return bool(run.transient and now - run.finished_at >= retries.delay * 2 ** (run.attempt - 1))
