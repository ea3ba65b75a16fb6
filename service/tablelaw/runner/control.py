"""A caller's hold on a run: its progress, each table's outcome, and the means to stop it."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import TypeVar

from tablelaw.budget import Budget
from tablelaw.errors import ExitStatus, StoppedError
from tablelaw.findings.history import Published
from tablelaw.findings.tables import TableResult
from tablelaw.runner.task import Task

T = TypeVar("T")
_GRACE_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class TableOutcome:
    result: TableResult
    published: Published

    @property
    def exit_status(self) -> ExitStatus:
        verdicts = [v.passed for v in self.published.verdicts if v.severity != "warn"]
        if self.result.status == "failed" or None in verdicts:
            return ExitStatus.UNCHECKED
        return ExitStatus.CLEAN if all(verdicts) else ExitStatus.CHECK_FAILED


class RunControl:
    def __init__(
        self,
        progress: Callable[[str], None] = lambda _step: None,
        finished: Callable[[TableOutcome], None] = lambda _outcome: None,
        related: Callable[[Sequence[TableOutcome]], None] = lambda _outcomes: None,
    ) -> None:
        """`related` gets the laws between tables, after every table has `finished`."""
        self.related = related
        self.progress = progress
        self.finished = finished
        self.table_count = 0
        """How many tables the job reads, which is known before the first has finished."""
        self._stopped = False
        self._budget: Budget | None = None

    def stop(self) -> None:
        """End the run, from any thread. The running query is cancelled."""
        self._stopped = True
        if self._budget is not None:
            self._budget.stop()

    def new_budget(self, task: Task) -> Budget:
        """Return the budget for the next piece of work, which `stop` will halt."""
        self._budget = task.new_budget(lambda step: self.progress(f"{task.name}: {step}"))
        self.check()
        return self._budget

    def check(self) -> None:
        if self._stopped:
            raise StoppedError("The run was stopped.")

    def perform(self, task: Task, work: Callable[[Budget], T]) -> T:
        """Do a table's work in a thread, so that this one stays free to notice Ctrl-C."""
        budget = self.new_budget(task)
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work(budget))
            except BaseException as error:
                outcome.set_exception(error)

        # A daemon, as nothing can interrupt a kernel's compilation or a connection attempt.
        threading.Thread(target=run, name="table", daemon=True).start()
        try:
            wait([outcome])
        except BaseException:
            self.stop()
            wait([outcome], _GRACE_SECONDS)
            raise
        return outcome.result()
