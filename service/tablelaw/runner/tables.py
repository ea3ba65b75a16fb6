"""Analyses a job's tables in order. Worker processes take a share of the small ones."""

import gc
import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial

from tablelaw.budget import CORES
from tablelaw.config.jobs import LimitSettings
from tablelaw.errors import TablelawError
from tablelaw.findings.history import PreviousRun
from tablelaw.runner.control import RunControl
from tablelaw.runner.table import Analysed, analyse_table
from tablelaw.runner.task import Task
from tablelaw.runner.workers import Turn, Worker
from tablelaw.sources.opening import table_sizes
from tablelaw.sources.protocols import TableName
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import is_postgres

# A larger table keeps the cores busy by itself, and may need all the memory.
_SMALL_BYTES = 5 * 10**6
# A worker needs as long to start as this process needs for half that many small tables.
_TABLES_PER_WORKER = 30
_BYTES_PER_PROCESS = 10**9
# A worker must not run dry while this process analyses a table and stores a few.
_TURNS_PER_WORKER = 3
_MOST_UNFINISHED = 50


def analyse_tables(
    tasks: Sequence[Task],
    previous: Iterable[PreviousRun],
    source: SourceSettings | None,
    control: RunControl,
    stored: bool = True,
) -> Generator[tuple[Task, Analysed]]:
    """The tasks are of one job. Without `source`, no other process can open their tables."""

    def analyse_here(turn: Turn) -> Analysed:
        if turn.task is not tasks[0]:
            # The command line seldom collects, and a cycle may hold the last table's arrays.
            gc.collect(0)
        work = partial(analyse_table, turn.task, turn.previous, stored=stored)
        analysed = control.perform(turn.task, work)
        if analysed.result.transient and workers:
            # They may hold the connection that the server has just refused.
            while workers:
                workers.pop().close()
            return control.perform(turn.task, work)
        return analysed

    def finished(most_left: int) -> Iterator[tuple[Task, Analysed]]:
        while turns and not (turns[0].worker and len(turns) <= most_left):
            turn = turns.popleft()
            while turn.worker:
                control.check()
                turn.worker.receive(seconds=0.1)
            for record in turn.warnings:
                logging.getLogger(record.name).handle(record)
            yield turn.task, turn.analysed or analyse_here(turn)

    turns: deque[Turn] = deque()
    small, workers = set[TableName](), list[Worker]()
    try:
        if source and len(tasks) >= _TABLES_PER_WORKER:
            most = _connections(tasks[0].job.limits, source) - 1
            small = _small_tables(tasks) if most else small
            count = min(most, len(small) // _TABLES_PER_WORKER)
            workers = [Worker(source, tasks[0], stored) for _ in range(count)]
        for task, known in zip(tasks, previous, strict=False):
            if task.name not in small:
                yield from finished(0)
            for worker in workers:
                worker.receive()
            turns.append(Turn(task, known))
            free = min(workers, key=Worker.load, default=None)
            if free and free.load() < _TURNS_PER_WORKER and task.name in small:
                free.send(turns[-1])
            else:
                turns[-1].analysed = analyse_here(turns[-1])
            yield from finished(_MOST_UNFINISHED)
        yield from finished(0)
    finally:
        for worker in workers:
            worker.close()


def _connections(limits: LimitSettings, source: SourceSettings) -> int:
    """A server's connections are for its owner to grant."""
    affordable = max(1, min(CORES, limits.memory // _BYTES_PER_PROCESS))
    return limits.connections or (1 if is_postgres(source.url) else affordable)


def _small_tables(tasks: Sequence[Task]) -> set[TableName]:
    try:
        sizes = table_sizes(tasks[0].source)
    except TablelawError:
        # Each table will meet the fault itself, and report it.
        return set()
    return {task.name for task in tasks if task.name in sizes and sizes[task.name] <= _SMALL_BYTES}
