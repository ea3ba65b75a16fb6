"""Keeps a run's record true: claimed before it starts, alive while it works, ended and reported."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date

from tablelaw.config.operations import AlertSettings
from tablelaw.errors import StoppedError, StoreError, TablelawError, in_our_words
from tablelaw.runner.alerts import send_alerts
from tablelaw.store import slots
from tablelaw.store.connection import Store

FINISH_PAUSES = (0.5, 1, 2, 4)


@dataclass(frozen=True, slots=True)
class SupervisedRun:
    store: Store
    run_id: int

    def finish(
        self, status: slots.Ending, reason: str | None = None, transient: bool = False
    ) -> None:
        """Wait for a store that is restarting: until the end is on record, old verdicts show."""
        for pause in FINISH_PAUSES:
            with suppress(StoreError):
                return slots.finish(self.store, self.run_id, status, reason, transient)
            time.sleep(pause)
        return slots.finish(self.store, self.run_id, status, reason, transient)


@contextmanager
def supervised_run(
    store: Store,
    job: str,
    run_date: date,
    *,
    stop: Callable[[], None],
    alerts: AlertSettings | None = None,
    run_id: int | None = None,
    exclusive: bool = True,
    heartbeat_seconds: float = 10,
) -> Iterator[SupervisedRun]:
    """Hold the job for the block, which ends by calling `finish`; an error ends the run for it.

    `run_id` takes over a run that the scheduler has claimed. `stop` is called, from another
    thread, if the run was given up for dead, as another may then have started.
    """
    if run_id is None:
        run_id = _claimed(store, slots.Slot(job, run_date), alerts is not None, exclusive)
    elif not slots.heartbeat(store, run_id):
        raise StoppedError("The run was given up for dead before it started.")
    run = SupervisedRun(store, run_id)
    try:
        with _beating(store, run_id, stop, heartbeat_seconds):
            yield run
    except BaseException as error:
        # If the store is what failed, the run is found dead later; the first error says more.
        with suppress(StoreError):
            run.finish(*ending_of(error))
        raise
    finally:
        if alerts is not None:
            send_alerts(store, alerts, job)


def _claimed(store: Store, slot: slots.Slot, alerting: bool, exclusive: bool) -> int:
    slots.mark_dead_runs(store)
    run_id = slots.claim(store, slot, alerting=alerting, exclusive=exclusive)
    if run_id is None:
        raise TablelawError(
            f"Job {slot.job!r} is running already. Try again when that run has ended; one that "
            f"died on another host frees the job within {slots.LEASE_SECONDS} s.",
            transient=True,
        )
    return run_id


@contextmanager
def _beating(store: Store, run_id: int, stop: Callable[[], None], seconds: float) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(seconds):
            # The lease outlasts a short outage of the store.
            with suppress(StoreError):
                if not slots.heartbeat(store, run_id) and slots.was_given_up(store, run_id):
                    stop()

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def ending_of(error: BaseException) -> tuple[slots.Ending, str, bool]:
    """The status and the reason to record for an error, and whether it may pass."""
    if isinstance(error, StoppedError) or not isinstance(error, Exception):
        return "stopped", "The run was stopped.", False
    worded = in_our_words(error)
    return "failed", str(worded), worded.transient
