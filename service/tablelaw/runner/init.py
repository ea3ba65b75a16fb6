"""Writes a commented configuration from a source's catalog."""

import json
import os
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from tablelaw.config.jobs import JobSettings
from tablelaw.errors import TablelawError, UsageError
from tablelaw.runner.task import Task
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import matching_tables, no_match_error
from tablelaw.sources.protocols import Column
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import with_placeholder

PASSWORD_VARIABLE = "SOURCE_PASSWORD"


@dataclass(frozen=True, slots=True)
class _Entry:
    name: str
    problem: str | None = None
    columns: tuple[Column, ...] = ()
    keys: tuple[tuple[str, ...], ...] = ()
    rows_are_named: bool = True


def starting_config(settings: SourceSettings, folder: Path) -> str:
    """Return the text of a configuration that is to be saved in `folder`. It has no password."""
    source = open_source(settings)
    tables = matching_tables("*", source.tables())
    if not tables:
        raise no_match_error("*", tables)
    job = JobSettings(source="main")
    today = job.today()
    entries = [
        _entry(Task(source, table, job.tables[0], job, today), len(tables)) for table in tables
    ]
    if all(entry.problem for entry in entries):
        raise TablelawError(f"No table of the source can be read. {entries[0].problem}")
    reading = settings.model_dump(mode="json", exclude_defaults=True)
    templates = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    templates.filters.update(scalar=_scalar, comment=_comment)
    template = files("tablelaw.runner").joinpath("init.yml.jinja").read_text(encoding="utf-8")
    return templates.from_string(template).render(
        source=reading | {"url": _url(settings.url, folder)}, entries=entries
    )


def _entry(task: Task, tables: int) -> _Entry:
    try:
        with task.snapshot(task.new_budget()) as snapshot:
            info = snapshot.info
            named = bool(snapshot.row_key)
            return _Entry(str(task.name), None, info.usable_columns, info.declared_keys, named)
    except TablelawError as error:
        if tables == 1 and isinstance(error, UsageError):
            raise
        return _Entry(str(task.name), str(error))


def _url(url: str, folder: Path) -> str:
    if os.path.exists(url):  # noqa: PTH110, as a URL may be too long for Path.exists
        path = Path(url).resolve()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    return with_placeholder(url, f"${{{PASSWORD_VARIABLE}}}")


def _scalar(value: object) -> str:
    """JSON is YAML too, and spells any name on one line."""
    plain = isinstance(value, str) and re.fullmatch(
        r"(?!(?i:true|false|null)$)[A-Za-z_][\w.]*", value
    )
    return str(value) if plain else json.dumps(value, ensure_ascii=not str(value).isprintable())


def _comment(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
