"""Gives each run a process of its own, so that its crash or its memory spares the scheduler."""

import logging
import multiprocessing
import signal
import threading
from contextlib import suppress
from datetime import date
from multiprocessing.process import BaseProcess

from tablelaw.config.jobs import Config
from tablelaw.errors import StoreError
from tablelaw.runner.logs import log_as_json
from tablelaw.runner.supervision import ending_of
from tablelaw.store import slots
from tablelaw.store.connection import Store, open_store

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
GRACE_SECONDS = 20

_log = logging.getLogger(__name__)


def run_in_child(
    config: Config, store: Store, slot: slots.Slot, run_id: int, stopping: threading.Event
) -> None:
    """Carry out a claimed run, and record its end if its process could not."""
    # A fork would inherit the scheduler's threads and connections.
    child = multiprocessing.get_context("spawn").Process(
        target=_work, args=(config, slot.job, slot.run_date, run_id)
    )
    try:
        child.start()
    except OSError as error:
        slots.finish(store, run_id, "failed", f"No process could start ({error.strerror}).", True)
        return
    code = _wait_for(child, store, run_id, stopping)
    if stopping.is_set():
        slots.finish(store, run_id, *ending_of(KeyboardInterrupt()))
    else:
        slots.finish(store, run_id, "died", _cause_of_death(code))


def _wait_for(child: BaseProcess, store: Store, run_id: int, stopping: threading.Event) -> int:
    while child.exitcode is None:
        if stopping.is_set():
            child.terminate()
            child.join(GRACE_SECONDS)
            child.kill()
        # A frozen process loses its lease, and would hold this worker for ever.
        with suppress(StoreError):
            if slots.was_given_up(store, run_id):
                child.kill()
        child.join(1)
    return child.exitcode


def _cause_of_death(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return "The run's process was killed. If memory ran out, lower limits.memory."
    how = f"on signal {-exit_code}" if exit_code < 0 else "before it could record its result"
    return f"The run's process ended {how}."


def _work(config: Config, job: str, run_date: date, run_id: int) -> None:
    log_as_json()
    try:
        for number in STOP_SIGNALS:
            signal.signal(number, _interrupt_once)
        # Imported here, to keep the engines out of the scheduler's own process.
        from tablelaw.runner.run import run_job

        run_job(config, job, run_date=run_date, run_id=run_id)
    except (Exception, KeyboardInterrupt) as error:
        status, reason, transient = ending_of(error)
        _log.error("run cut short", extra={"job": job, "run_id": run_id, "reason": reason})
        # The error may have come before the run was taken over.
        with suppress(StoreError), open_store(config.store) as store:
            slots.finish(store, run_id, status, reason, transient)


def _interrupt_once(*_: object) -> None:
    """A signal to the whole group comes twice, as the scheduler passes it on."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
