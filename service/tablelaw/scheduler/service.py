"""Runs jobs on their schedules until it is told to stop.

APScheduler says when to look at a job, and queues the jobs for the workers. What is due is read
from the store each time, so a restart or a second scheduler needs no state of its own.
"""

import logging
import signal
import threading
import time
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.interval import IntervalTrigger

from tablelaw.config.jobs import Config
from tablelaw.errors import StoreError, UsageError
from tablelaw.jobs.alerts import send_alerts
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
        self._store_answered_at: float | None = time.monotonic()

    def is_healthy(self) -> bool:
        answered = self._store_answered_at
        return answered is not None and time.monotonic() - answered < SILENCE_SECONDS

    def timer(self, workers: int) -> BackgroundScheduler:
        timer = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(2), "runs": ThreadPoolExecutor(workers)},
            job_defaults={"coalesce": True, "misfire_grace_time": None},
            timezone=UTC,
        )
        poll = IntervalTrigger(seconds=POLL_SECONDS, timezone=UTC)
        timer.add_job(self._watch_runs, poll, next_run_time=self._since)
        timer.add_job(self._send_left_alerts, IntervalTrigger(seconds=ALERT_SECONDS, timezone=UTC))
        for name, job in self._config.jobs.items():
            if job.schedule is None:
                continue
            cron = _CronTrigger(job.schedule, job.timezone)
            trigger = OrTrigger([cron, poll])
            timer.add_job(self._attend, trigger, [name], executor="runs", next_run_time=self._since)
            first_slot = cron.get_next_fire_time(None, self._since)
            _log.info("job scheduled", extra={"job": name, "next_slot": first_slot})
        return timer

    def _attend(self, name: str) -> None:
        """Run the job if it is due and this scheduler wins the claim."""
        if self.stopping.is_set():
            return
        # `_watch_runs` reports an outage of the store, once for all jobs.
        with suppress(StoreError):
            newest, scheduled = slots.newest_runs(self._store, name)
            job, now = self._config.jobs[name], datetime.now(UTC)
            due = due_now(name, job, newest, scheduled, serving_since=self._since, now=now)
            run_id = due and slots.claim(
                self._store,
                due.slot,
                alerting=self._config.alerts is not None,
                missed=due.missed,
                newest_seen=newest.run_id if newest else None,
            )
            if due and run_id:
                run_in_child(self._config, self._store, due.slot, run_id, self.stopping)

    def _watch_runs(self) -> None:
        was_reachable = self._store_answered_at is not None
        try:
            slots.mark_dead_runs(self._store)
        except StoreError as error:
            self._store_answered_at = None
            if was_reachable:
                _log.error("store lost", extra={"reason": str(error)})
        else:
            self._store_answered_at = time.monotonic()
            if not was_reachable:
                _log.info("store is back")

    def _send_left_alerts(self) -> None:
        """A run sends its own alert, unless it died or the webhook was down."""
        for name in self._config.jobs:
            if self._config.alerts and not self.stopping.is_set():
                send_alerts(self._store, self._config.alerts, name)
