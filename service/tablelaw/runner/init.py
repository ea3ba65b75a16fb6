"""Writes a commented configuration from a source's catalog and the laws of its tables."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import ROUND_UP, Context, Decimal
from functools import partial
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from tablelaw.config.jobs import JobSettings, LimitSettings
from tablelaw.errors import TablelawError, UsageError
from tablelaw.findings.history import PreviousRun
from tablelaw.findings.laws import Measured
from tablelaw.laws.concealment import cells_of
from tablelaw.runner.between_tables import BetweenTables, completed
from tablelaw.runner.control import RunControl
from tablelaw.runner.table import analyse_table
from tablelaw.runner.task import Task
from tablelaw.settings import VARIABLE
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import matching_tables, no_match_error
from tablelaw.sources.protocols import TableInfo
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import with_placeholder
from tablelaw.words import counted

PASSWORD_VARIABLE = "SOURCE_PASSWORD"

_MAX_ROWS = 2_000_000
_SECONDS_PER_TABLE, _SECONDS_IN_ALL = 10, 20
_RULES_PER_KIND = 10
_ROUNDED_UP = Context(prec=2, rounding=ROUND_UP)


@dataclass(slots=True)
class _Entry:
    name: str
    problem: str | None = None
    info: TableInfo | None = None
    rows_are_named: bool = True
    laws: Sequence[Measured] = ()
    shortfall: str | None = "It was not searched, to keep this quick."


def starting_config(
    settings: SourceSettings, folder: Path, control: RunControl
) -> tuple[str, bool]:
    """Return a configuration to be saved in `folder`, and whether it names cell values.

    It has no password.
    """
    source = open_source(settings)
    tables = matching_tables("*", source.tables())
    if not tables:
        raise no_match_error("*", tables)
    job = JobSettings(source="main", watch=False)
    tasks = [Task(source, table, job.tables[0], job, job.today()) for table in tables]
    entries = [_entry(task, len(tables)) for task in tasks]
    if all(entry.problem for entry in entries):
        raise TablelawError(f"No table of the source can be read. {entries[0].problem}")
    _discover(tasks, entries, control)
    has_values = bool(cells_of(each.law for entry in entries for each in entry.laws))
    reading = settings.model_dump(mode="json", exclude_defaults=True)
    templates = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    templates.filters.update(scalar=_scalar, comment=_comment, rules=_rules, row_key=_row_key)
    template = files("tablelaw.runner").joinpath("init.yml.jinja").read_text(encoding="utf-8")
    text = templates.from_string(template).render(
        source=reading | {"url": _url(settings.url, folder)}, entries=entries, has_values=has_values
    )
    return text, has_values


def _entry(task: Task, tables: int) -> _Entry:
    try:
        with task.snapshot(task.new_budget()) as snapshot:
            return _Entry(str(task.name), None, snapshot.info, bool(snapshot.row_key))
    except TablelawError as error:
        if tables == 1 and isinstance(error, UsageError):
            raise
        return _Entry(str(task.name), str(error))


def _discover(tasks: Sequence[Task], entries: Sequence[_Entry], control: RunControl) -> None:
    """Give the entries their laws, the smallest tables first, for as long as time allows."""
    between, results = BetweenTables(control), {}
    limits = LimitSettings(time_per_table=timedelta(seconds=_SECONDS_PER_TABLE))
    sizes = {at: e.info.estimated_rows or 0 for at, e in enumerate(entries) if e.info}
    deadline = time.monotonic() + _SECONDS_IN_ALL
    for at in sorted(sizes, key=sizes.__getitem__):
        if sizes[at] <= _MAX_ROWS and time.monotonic() < deadline:
            task = replace(tasks[at], job=tasks[at].job.model_copy(update={"limits": limits}))
            analysed = control.perform(task, partial(analyse_table, task, PreviousRun()))
            between.note(task, analysed)
            results[at] = analysed.result
    additions = between.results()
    for at, result in results.items():
        whole = completed(result, additions.get(tasks[at].name))
        entries[at].laws = [
            each
            for found in whole.discoveries.values()
            for each in (found if len(found[0].law.column_names) == 1 else found[:_RULES_PER_KIND])
            # A configuration would take ${...} for a variable.
            if not each.declared and not VARIABLE.search(json.dumps(each.law.definition()))
        ]
        finished = whole.status in ("ok", "empty")
        entries[at].shortfall = None if finished else "Its search was cut short."


def _rules(laws: Sequence[Measured]) -> Iterator[str]:
    """Spell each law as a rule. The columns that are always filled share one."""
    filled = [each for each in laws if each.kind == "filled" and not each.violating_rows]
    for each in laws:
        if each not in filled:
            rows = each.violating_rows
            remark = f"    # broken by {counted(rows, 'row')}" if rows else ""
            # It leaves room for the rows that break the law today.
            share = _ROUNDED_UP.divide(rows, each.compared_rows or 1)
            allowed = {"max_error": share} if rows else {}
            yield _scalar(each.law.definition() | allowed) + remark
    if filled:
        yield _scalar({"not_null": [each.law.column_names[0] for each in filled]})


def _row_key(laws: Sequence[Measured]) -> tuple[str, ...]:
    """Return the first exact key whose columns are always filled."""
    exact = [each.law for each in laws if not each.violating_rows]
    filled = {law.column_names[0] for law in exact if law.kind == "filled"}
    keys = (law.column_names for law in exact if law.kind == "key")
    return next((key for key in keys if filled.issuperset(key)), ())


def _url(url: str, folder: Path) -> str:
    if os.path.exists(url):  # noqa: PTH110, as a URL may be too long for Path.exists
        path = Path(url).resolve()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    return with_placeholder(url, f"${{{PASSWORD_VARIABLE}}}")


def _scalar(value: object) -> str:
    """JSON is YAML too, and spells any name on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_scalar(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_scalar, value))}]"
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    plain = isinstance(value, str) and re.fullmatch(
        r"(?!(?i:true|false|null)$)[A-Za-z_][\w.]*", value
    )
    return str(value) if plain else json.dumps(value, ensure_ascii=not str(value).isprintable())


def _comment(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
