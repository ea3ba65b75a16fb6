"""Jobs without a configuration file: one typed on the command line, or one table from Python."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from tablelaw.config.jobs import Config, JobSettings
from tablelaw.errors import UsageError
from tablelaw.findings.history import PreviousRun
from tablelaw.findings.tables import TableResult
from tablelaw.runner.between_tables import BetweenTables, completed
from tablelaw.runner.control import RunControl
from tablelaw.runner.table import analyse_table
from tablelaw.runner.task import Task
from tablelaw.sources.opening import open_data, open_source
from tablelaw.sources.patterns import matching_tables, no_match_error
from tablelaw.sources.protocols import Source, TableName
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import without_password

Options = Mapping[str, object]


def ad_hoc_config(
    name: str, source: SourceSettings, store: str, tables: Sequence[Options], **job: object
) -> Config:
    """A configuration of one job, whose source is named by where it is."""
    source, source_name = _located(source)
    settings = JobSettings.checked({"source": source_name, "tables": tables, **job})
    return Config.model_construct(store=store, sources={source_name: source}, jobs={name: settings})


def analyse_one(
    source: object, table: str | None, *, control: RunControl | None = None, **options: object
) -> TableResult:
    """Analyse one table and store nothing. A failure is raised.

    `source` is a URL, a path, an Arrow table or a data frame. Each option is a setting of the
    source, of the table or of the job; those that are None keep their defaults.
    """
    given = {name: value for name, value in options.items() if value is not None}
    reading = {name: given.pop(name) for name in SourceSettings.model_fields if name in given}
    of_job: Options = {name: given.pop(name) for name in ("engine", "limits") if name in given}
    opened, source_name = _opened(source, table, reading)
    entry = {"name": table or "*", **given}
    job = JobSettings.checked({"source": source_name, "tables": [entry], **of_job})
    found = one_table(opened, job.tables[0].name)
    settings = job.tables[0].model_copy(update={"name": str(found)})
    task = Task(opened, found, settings, job, job.today())
    control = control or RunControl()
    between = BetweenTables(control)
    result, error = control.perform(task, partial(analyse_table, task, PreviousRun(), between))
    if error is not None:
        raise error
    return completed(result, between.results().get(found))


def one_table(source: Source, name: str) -> TableName:
    available = source.tables()
    found = matching_tables(name, available)
    if not found:
        raise no_match_error(name, available)
    if len(found) > 1:
        raise UsageError(f"Name one of the {len(found)} tables, such as {found[0]} or {found[1]}.")
    return found[0]


def _opened(source: object, table: str | None, reading: Options) -> tuple[Source, str]:
    if not isinstance(source, str | os.PathLike):
        return open_data(table or "data", source), "memory"
    settings, name = _located(SourceSettings.checked({"url": os.fspath(source), **reading}))
    return open_source(settings), name


def _located(source: SourceSettings) -> tuple[SourceSettings, str]:
    """Make a file's path absolute, so that its history is the same from any folder."""
    if os.path.exists(source.url):  # noqa: PTH110, as a URL may be too long for Path.exists
        source = source.model_copy(update={"url": str(Path(source.url).resolve())})
    return source, without_password(source.url)
