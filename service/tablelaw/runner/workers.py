"""A process that analyses small tables for a run, over a connection of its own.

multiprocessing would run a Python caller's script again, and cannot start from a daemon, such as a
task of Airflow.
"""

import gc
import logging
import os
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from threading import Thread
from typing import Any

import psutil

from tablelaw.errors import LimitError
from tablelaw.findings.history import PreviousRun
from tablelaw.runner.control import RunControl
from tablelaw.runner.table import Analysed, analyse_table
from tablelaw.runner.task import Task
from tablelaw.sources.opening import kept_open, open_source
from tablelaw.sources.settings import SourceSettings

_GRACE_SECONDS = 3
_MOST_BYTES = 600 * 10**6


@dataclass(slots=True)
class Turn:
    """A table on its way. If no worker has it and it is not analysed, the run does that itself."""

    task: Task
    previous: PreviousRun
    worker: "Worker | None" = None
    analysed: Analysed | None = None
    warnings: Sequence[logging.LogRecord] = ()


class Worker:
    def __init__(self, source: SourceSettings, task: Task, stored: bool) -> None:
        """Its tables are of the same job as the task."""
        self._job = source, task.job, task.run_date, task.job_tables, stored
        self._turns: deque[Turn] = deque()
        self._process: subprocess.Popen[bytes] | None = None
        self._start()

    def _start(self) -> None:
        self._pipe, its_end = Pipe()
        self._has_helped = False
        with its_end, suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
                stdin=its_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                # Ctrl-C must reach only the run, which then stops its workers.
                start_new_session=True,
            )
        self._send(self._job)

    def close(self) -> None:
        """End the process, and hand its tables back."""
        self._pipe.close()
        while self._turns:
            self._turns.pop().worker = None
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            self._process.kill()
            self._process.wait()

    def load(self) -> float:
        return inf if self._pipe.closed else len(self._turns)

    def send(self, turn: Turn) -> None:
        turn.worker = self
        self._turns.append(turn)
        self._send((turn.task.name, turn.task.settings, turn.previous))

    def receive(self, seconds: float = 0) -> None:
        """Take the results that are ready, and wait this long for the first."""
        try:
            while self._turns and self._pipe.poll(seconds):
                turn, seconds = self._turns[0], 0
                turn.analysed, turn.warnings = self._pipe.recv()
                self._turns.popleft().worker = None
                self._has_helped = True
        except (EOFError, OSError):
            self.close()
            if self._has_helped:
                self._start()

    def _send(self, message: object) -> None:
        # If the process has ended, `receive` finds that out.
        with suppress(OSError):
            self._pipe.send(message)


def serve() -> None:
    """Work until the run closes the pipe or dies, or until a table turns out to be large."""
    from logging.handlers import QueueHandler

    pipe, control = Connection(os.dup(0)), RunControl()
    messages: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        process = psutil.Process()
        with suppress(EOFError, OSError):
            while process.memory_info().rss < _MOST_BYTES:
                if pipe.poll(0.05):
                    messages.put(pipe.recv())
        control.stop()
        messages.put(None)

    Thread(target=listen, daemon=True).start()
    gc.set_threshold(1_000_000)
    logged: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logging.getLogger("tablelaw").addHandler(QueueHandler(logged))
    settings, job, run_date, job_tables, stored = messages.get()
    source = open_source(settings)
    with kept_open(source):
        for name, table, previous in iter(messages.get, None):
            task = Task(source, name, table, job, run_date, job_tables)
            analysed = control.perform(task, partial(analyse_table, task, previous, stored=stored))
            warnings = [logged.get() for _ in range(logged.qsize())]
            if analysed.result.transient:
                # A server may have no connection to spare, and the run needs one more than this.
                return
            # The run meets any other fault again itself, where its cause can be logged.
            is_final = isinstance(analysed.error, LimitError | None)
            pipe.send((analysed, warnings) if is_final else (None, []))
            gc.collect(0)
