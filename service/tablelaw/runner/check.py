"""Tries a configuration against its sources and its store, and changes nothing."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tablelaw.advice.decisions.analysis import check_decision
from tablelaw.advice.normal_forms.analysis import check_normalize
from tablelaw.audits.ledger.entries import ledger_entries
from tablelaw.audits.tolerance.audit import check_audit
from tablelaw.budget import Budget
from tablelaw.compute.choice import choose_engine
from tablelaw.compute.table import OpenTable
from tablelaw.config.jobs import Config, JobSettings
from tablelaw.config.selection import select_tables
from tablelaw.errors import TablelawError, UsageError
from tablelaw.findings.evidence import Rule
from tablelaw.laws.settings import RuleSettings
from tablelaw.runner.control import RunControl
from tablelaw.runner.coverage import origin_of, unchecked_acceptances
from tablelaw.runner.rules import selection_of
from tablelaw.runner.task import Task
from tablelaw.sources.opening import kept_open, open_source
from tablelaw.sources.patterns import no_match_error
from tablelaw.sources.protocols import Snapshot
from tablelaw.store.connection import connect
from tablelaw.store.coverage import all_acceptances
from tablelaw.store.rules import accepted_rule
from tablelaw.store.schema import REVISIONS, stored_revision
from tablelaw.store.sqlite import PREFIX, SqliteBackend
from tablelaw.store.types import AnyRow
from tablelaw.urls import without_password
from tablelaw.watch.step import time_columns

_STORE_STATES = {None: "will be created", REVISIONS[-1]: "up to date"}


@dataclass(frozen=True, slots=True)
class Checked:
    """A store, source or table, with what a run would do there or the error it would meet."""

    name: str
    plan: str = ""
    error: TablelawError | None = None


@dataclass(frozen=True, slots=True)
class StoreCheck:
    store: Checked
    unchecked: Sequence[Checked] = ()
    """The accepted rules that no job checks."""
    accepted: Sequence[AnyRow] = ()


def check_config(config: Config, control: RunControl) -> dict[str, list[Checked]]:
    """Return the results for the store and for each job, under their titles."""
    found = check_store(config)
    sections = {"store": [found.store, *found.unchecked]}
    for name in config.job_names():
        sections[f"job {name}"] = list(_check_job(config, name, found.accepted, control))
    return sections


def check_store(config: Config) -> StoreCheck:
    """Reach the store, but neither create nor upgrade it."""
    try:
        if config.store.startswith(PREFIX):
            path = SqliteBackend(config.store, create=True).path
            if not path.exists():
                if not os.access(path.parent, os.W_OK):
                    raise UsageError("Its folder is missing or read-only. Name another.")
                return StoreCheck(Checked(str(path), _STORE_STATES[None]))
        with connect(config.store) as store:
            with store.reading() as connection:
                revision = stored_revision(connection)
            state = Checked(store.backend.name, _STORE_STATES.get(revision, "will be upgraded"))
            if revision != REVISIONS[-1]:
                return StoreCheck(state)
            errors = unchecked_acceptances(store, config)
            unchecked = [Checked("accepted rule", error=error) for error in errors]
            return StoreCheck(state, unchecked, all_acceptances(store))
    except TablelawError as error:
        return StoreCheck(Checked(without_password(config.store), error=error))


def _check_job(
    config: Config, name: str, acceptances: Sequence[AnyRow], control: RunControl
) -> Iterator[Checked]:
    job = config.job(name)
    try:
        source = open_source(config.sources[job.source])
        available = source.tables()
        selection = select_tables(job.tables, available)
    except TablelawError as error:
        yield Checked(f"source {job.source}", error=error)
        return
    for entry in selection.unmatched:
        yield Checked(entry.name, error=no_match_error(entry.name, available))
    accepted: dict[str, list[Rule]] = defaultdict(list)
    for row in filter(origin_of(config, job.source).is_source_of, acceptances):
        accepted[row.table_name].append(accepted_rule(row))
    with kept_open(source):
        for table, settings in selection.tables.items():
            task = Task(source, table, settings, job, job.today())
            rules = [(_place(name, job, each), each.rule) for each in settings.rules]
            rules += [(f"accepted rule {rule.label}", rule) for rule in accepted[str(table)]]
            try:
                yield from control.perform(task, partial(_check_table, task, rules))
            except TablelawError as error:
                yield Checked(str(table), error=error)


def _place(name: str, job: JobSettings, rule: RuleSettings) -> str:
    return next(
        f"jobs.{name}.tables[{table}].rules[{place}]"
        for table, entry in enumerate(job.tables)
        for place, each in enumerate(entry.rules)
        if each is rule
    )


def _check_table(task: Task, rules: Sequence[tuple[str, Rule]], budget: Budget) -> list[Checked]:
    budget.progress("opening")
    with task.snapshot(budget) as snapshot:
        _check_columns(task, snapshot)
        if watch := task.settings.watch:
            time_columns(snapshot, watch)
        refused = []
        for place, rule in rules:
            try:
                selection_of(rule, snapshot)
            except TablelawError as error:
                refused.append(Checked(str(task.name), error=type(error)(f"{place}: {error}")))
        return refused or [Checked(str(task.name), _plan(task, snapshot, budget))]


def _plan(task: Task, snapshot: Snapshot, budget: Budget) -> str:
    info = snapshot.info
    # An estimate spares a large table the scan, but knows nothing of a filter.
    estimate = None if task.settings.where else info.estimated_rows
    rows = estimate or OpenTable.of(snapshot, budget, "auto").row_count
    engine = task.job.engine
    chosen = choose_engine(snapshot, rows, budget) if engine == "auto" else engine
    place = "in memory" if chosen == "hybrid" else "in the database"
    notes = [f"{'about ' if estimate else ''}{rows:,} rows, counted {place}"]
    notes += [
        f"{column.name} is skipped: {column.skipped_reason}"
        for column in info.columns
        if column.skipped_reason and column.name not in task.settings.exclude
    ]
    if info.filtered:
        notes.append("row security may hide rows")
    if not snapshot.row_key:
        notes.append("set `key` to have its rows named")
    return "; ".join(notes)


def _check_columns(task: Task, snapshot: Snapshot) -> None:
    for audit in task.settings.audits:
        check_audit(snapshot, audit)
    if task.settings.ledger is not None:
        ledger_entries(snapshot, task.settings.ledger)
    for decision in task.settings.decisions:
        check_decision(snapshot, decision)
    if task.settings.normalize is not None:
        check_normalize(snapshot, task.settings.normalize)
