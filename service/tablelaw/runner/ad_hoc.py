"""Jobs without a configuration file: one typed on the command line, or one from Python."""

import glob
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, TypeGuard, TypeVar

from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.config.jobs import Config, JobSettings
from tablelaw.config.selection import select_tables
from tablelaw.config.tables import TableSettings
from tablelaw.errors import UsageError
from tablelaw.findings.history import PreviousRun
from tablelaw.findings.tables import TableResult
from tablelaw.runner.between_tables import BetweenTables, completed
from tablelaw.runner.control import RunControl
from tablelaw.runner.tables import analyse_tables
from tablelaw.runner.task import Task
from tablelaw.sources.opening import kept_open, open_data, open_frames, open_source
from tablelaw.sources.patterns import (
    matching_tables,
    no_match_error,
    parse_table_name,
)
from tablelaw.sources.protocols import Source, TableName
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import without_password

Options = Mapping[str, object]
T = TypeVar("T")


class _Opened(NamedTuple):
    source: Source
    name: str = "memory"
    settings: SourceSettings | None = None


def ad_hoc_config(
    name: str, source: SourceSettings, store: str, tables: Sequence[Options], **job: object
) -> Config:
    """A configuration of one job, whose source is named by where it is."""
    source, source_name = _located(source)
    settings = JobSettings.checked({"source": source_name, "watch": False, "tables": tables, **job})
    return Config.model_construct(store=store, sources={source_name: source}, jobs={name: settings})


def analyse_one(
    source: object, table: str | None, *, control: RunControl | None = None, **options: object
) -> TableResult:
    """Analyse one table and store nothing. A failure is raised.

    `source` is a URL, a path, an Arrow table or a data frame. Each option is a setting of the
    source, of the table or of the job; those that are None keep their defaults.
    """
    opened, job = _job(source, table or "data", [table or "*"], options)
    found = one_table(opened.source, job.tables[0].name)
    return _analysed(opened, job, {found: job.tables[0]}, control or RunControl())[str(found)]


def analyse_several(
    source: object, tables: Sequence[str], **options: object
) -> dict[str, TableResult]:
    """The same for all the tables that some names or patterns mean, with the laws between them."""
    opened, job = _job(source, "data", tables, options)
    available = opened.source.tables()
    selection = select_tables(job.tables, available)
    for entry in selection.unmatched:
        raise no_match_error(entry.name, available)
    return _analysed(opened, job, selection.tables, RunControl())


def read_one(
    source: object, frame_name: str, table: str, read: Callable[[OpenTable], T], **options: object
) -> T:
    """Open a table again that was analysed with these options, and call `read` with it."""
    opened, job = _job(source, frame_name, ["*"], options)
    task = Task(opened.source, parse_table_name(table), job.tables[0], job, job.today())

    def work(budget: Budget) -> T:
        with task.snapshot(budget) as snapshot:
            return read(OpenTable.of(snapshot, budget, job.engine))

    return RunControl().perform(task, work)


def are_frames(source: object) -> TypeGuard[Mapping[str, object]]:
    """Whether it maps names to tables. A mapping of names to columns is one table."""
    if not isinstance(source, Mapping) or not source:
        return False
    return all(isinstance(name, str) and hasattr(own, "columns") for name, own in source.items())


def _job(
    source: object, frame_name: str, tables: Sequence[str], options: Options
) -> tuple[_Opened, JobSettings]:
    given = {name: value for name, value in options.items() if value is not None}
    reading = {name: given.pop(name) for name in SourceSettings.model_fields if name in given}
    of_job: Options = {name: given.pop(name) for name in ("engine", "limits") if name in given}
    opened = _opened(source, frame_name, reading)
    entries = [{"name": name, **given} for name in tables]
    return opened, JobSettings.checked(
        {"source": opened.name, "watch": False, "tables": entries, **of_job}
    )


def _analysed(
    opened: _Opened,
    job: JobSettings,
    tables: Mapping[TableName, TableSettings],
    control: RunControl,
) -> dict[str, TableResult]:
    between, results = BetweenTables(control), {}
    tasks = [
        Task(opened.source, name, entry.model_copy(update={"name": str(name)}), job, job.today())
        for name, entry in tables.items()
    ]
    turns = analyse_tables(tasks, repeat(PreviousRun()), opened.settings, control, stored=False)
    with kept_open(opened.source), closing(turns):
        for task, analysed in turns:
            if analysed.error is not None:
                analysed.error.add_note(f"The table is {task.name}.")
                raise analysed.error
            between.note(task, analysed)
            results[task.name] = analysed.result
        additions = between.results()
    return {str(name): completed(own, additions.get(name)) for name, own in results.items()}


def one_table(source: Source, name: str) -> TableName:
    available = source.tables()
    found = matching_tables(name, available)
    if not found:
        raise no_match_error(name, available)
    if len(found) > 1:
        raise UsageError(f"Name one of the {len(found)} tables, such as {found[0]} or {found[1]}.")
    return found[0]


def _opened(source: object, frame_name: str, reading: Options) -> _Opened:
    if are_frames(source):
        return _Opened(open_frames(source))
    if not isinstance(source, str | os.PathLike):
        return _Opened(open_data(frame_name, source))
    settings, name = _located(SourceSettings.checked({"url": os.fspath(source), **reading}))
    return _Opened(open_source(settings), name, settings)


def _located(source: SourceSettings) -> tuple[SourceSettings, str]:
    """Make a file's path absolute, so that its history is the same from any folder."""
    matches = glob.iglob(source.url, recursive=True)  # noqa: PTH207, as it may be absolute
    if os.path.exists(source.url) or any(matches):  # noqa: PTH110, as a URL may be too long
        source = source.model_copy(update={"url": str(Path(source.url).resolve())})
    return source, without_password(source.url)
