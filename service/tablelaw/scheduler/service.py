"""Runs jobs on their schedules until it is told to stop.

APScheduler says when to look at a job, and queues the jobs for the workers. What is due is read
from the store each time, so a restart or a second scheduler needs no state of its own.
"""

import logging
import signal
import threading
import time
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.interval import IntervalTrigger

from tablelaw.config.jobs import Config
from tablelaw.config.operations import AlertSettings
from tablelaw.errors import StoreError, UsageError
from tablelaw.runner.alerts import send_alerts
from tablelaw.scheduler.cron import slots_after
from tablelaw.scheduler.due import due_now
from tablelaw.scheduler.monitoring import monitoring_server
from tablelaw.scheduler.worker import STOP_SIGNALS, run_in_child
from tablelaw.store import slots
from tablelaw.store.connection import Store, open_store

POLL_SECONDS = 3
ALERT_SECONDS = 30
SILENCE_SECONDS = 60

_log = logging.getLogger(__name__)


def run_scheduler(config: Config, workers: int) -> None:
    """Block until SIGTERM or SIGINT. Runs under way are then stopped, to be taken up again."""
    if not any(job.schedule for job in config.jobs.values()):
        raise UsageError('No job has a schedule. Give one, such as `schedule: "30 2 * * *"`.')
    with open_store(config.store) as store:
        service = _Service(config, store)
        with (
            monitoring_server(config.monitoring, store, service.is_healthy)
            if config.monitoring
            else nullcontext()
        ):
            for number in STOP_SIGNALS:
                signal.signal(number, lambda *_: service.stopping.set())
            timer = service.timer(workers)
            timer.start()
            if config.alerts:
                # A daemon, so that a webhook that hangs cannot hold up the stop.
                threading.Thread(
                    target=service.send_left_alerts, args=[config.alerts], daemon=True
                ).start()
            _log.info("scheduler started")
            service.stopping.wait()
            timer.shutdown()
    _log.info("scheduler stopped")


class _CronTrigger(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own reads weekdays, days of the month and clock changes unlike cron."""

    def __init__(self, schedule: str, timezone: ZoneInfo) -> None:
        self.schedule = schedule
        self.timezone = timezone

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime | None:
        return next(slots_after(self.schedule, self.timezone, previous or now), None)


class _Service:
    def __init__(self, config: Config, store: Store) -> None:
        self.stopping = threading.Event()
        self._config = config
        self._store = store
        self._since = datetime.now(UTC)
        self._store_answered_at = time.monotonic()
        self._store_failed_at: float | None = None

    def is_healthy(self) -> bool:
        silence = time.monotonic() - self._store_answered_at
        return self._store_failed_at is None and silence < SILENCE_SECONDS

    def timer(self, workers: int) -> BackgroundScheduler:
        timer = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(1), "runs": ThreadPoolExecutor(workers)},
            job_defaults={"coalesce": True, "misfire_grace_time": None},
            timezone=UTC,
        )
        poll = IntervalTrigger(seconds=POLL_SECONDS, timezone=UTC)
        timer.add_job(self._watch_runs, poll, next_run_time=self._since)
        for name, job in self._config.jobs.items():
            if job.schedule is None:
                continue
            cron = _CronTrigger(job.schedule, job.timezone)
            schedule = f"{' '.join(job.schedule.split())} {job.timezone}"
            scheduled_since = slots.adopt_schedule(self._store, name, schedule, self._since)
            attend = partial(self._attend, name, scheduled_since)
            trigger = OrTrigger([cron, poll])
            timer.add_job(attend, trigger, name=name, executor="runs", next_run_time=self._since)
            first_slot = cron.get_next_fire_time(None, self._since)
            _log.info("job scheduled", extra={"job": name, "next_slot": first_slot})
        return timer

    def send_left_alerts(self, settings: AlertSettings) -> None:
        """A run sends its own alert, unless it died or the webhook was down."""
        while not self.stopping.is_set():
            for name in self._config.jobs:
                send_alerts(self._store, settings, name)
            self.stopping.wait(ALERT_SECONDS)

    def _attend(self, name: str, scheduled_since: datetime) -> None:
        """Run the job if it is due and this scheduler wins the claim."""
        if self.stopping.is_set():
            return
        try:
            newest, scheduled = slots.newest_runs(self._store, name)
            due = due_now(
                name,
                self._config.jobs[name],
                newest,
                scheduled,
                scheduled_since=scheduled_since,
                serving_since=self._since,
                now=datetime.now(UTC),
            )
            if due is None:
                return
            run_id = slots.claim(
                self._store,
                due.slot,
                alerting=self._config.alerts is not None,
                missed=due.missed,
                newest_seen=newest.run_id if newest else None,
            )
            if run_id is not None:
                run_in_child(self._config, self._store, due.slot, run_id, self.stopping)
        except StoreError as error:
            self._note_failure(error)

    def _watch_runs(self) -> None:
        try:
            slots.mark_dead_runs(self._store)
        except StoreError as error:
            self._note_failure(error)
            return
        self._store_answered_at = time.monotonic()
        # A full or read-only store answers this, yet refuses the claim of each poll.
        failed_at = self._store_failed_at
        if failed_at is not None and self._store_answered_at - failed_at > 2 * POLL_SECONDS:
            self._store_failed_at = None
            _log.info("store is back")

    def _note_failure(self, error: StoreError) -> None:
        """Log an outage once, however many jobs and polls meet it."""
        is_new, self._store_failed_at = self._store_failed_at is None, time.monotonic()
        if is_new:
            _log.error("store lost", extra={"reason": str(error)})
