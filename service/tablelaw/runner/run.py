"""Runs a job: finds its tables, analyses each, and publishes each result as it is ready."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from tablelaw.config.jobs import Config
from tablelaw.config.selection import select_tables
from tablelaw.config.tables import TableSettings
from tablelaw.errors import ExitStatus, TablelawError, UsageError
from tablelaw.findings.history import Published
from tablelaw.findings.tables import TableResult
from tablelaw.runner.between_tables import BetweenTables
from tablelaw.runner.checks import with_every_check
from tablelaw.runner.control import RunControl, TableOutcome
from tablelaw.runner.coverage import origin_of, retire_renamed, unchecked_acceptances
from tablelaw.runner.recipe import recipe_of
from tablelaw.runner.supervision import SupervisedRun, supervised_run
from tablelaw.runner.tables import analyse_tables
from tablelaw.runner.task import Task
from tablelaw.sources.opening import kept_open, open_source
from tablelaw.sources.patterns import (
    is_pattern,
    matching_tables,
    no_match_error,
    parse_table_name,
)
from tablelaw.sources.protocols import Source, TableName
from tablelaw.store.connection import Store, open_store
from tablelaw.store.publishing import plan_run, publish, publish_between_tables
from tablelaw.store.recall import known_tables, recall, tables_with_accepted_rules

log = logging.getLogger(__name__)


@dataclass(slots=True)
class RunOutcome:
    job: str
    run_id: int
    exit_status: ExitStatus = ExitStatus.CLEAN
    problems: list[str] = field(default_factory=list)
    """What went wrong apart from any one table."""
    transient: bool = False


def run_job(
    config: Config,
    job_name: str,
    *,
    run_date: date | None = None,
    run_id: int | None = None,
    control: RunControl | None = None,
    ad_hoc: bool = False,
) -> RunOutcome:
    """Run a job once. `run_id` takes over a run that the scheduler has claimed.

    An `ad_hoc` job was typed on the command line: a wrong name or option is raised as bad usage,
    several may run at once, and tables that it leaves out are not taken to be gone.
    """
    run = _Run(config, job_name, run_date, control or RunControl(), ad_hoc)
    if ad_hoc:
        run.require_tables()
    with (
        open_store(config.store) as store,
        supervised_run(
            store,
            job_name,
            run.run_date,
            stop=run.control.stop,
            alerts=config.alerts,
            run_id=run_id,
            exclusive=not ad_hoc,
        ) as supervised,
        run.held,
    ):
        outcome = run.execute(store, supervised)
        if config.retention is not None:
            from tablelaw.store.retention import prune

            prune(store, config.retention)
    return outcome


class _Run:
    def __init__(
        self, config: Config, name: str, run_date: date | None, control: RunControl, ad_hoc: bool
    ) -> None:
        self.name = name
        self.job = config.job(name)
        self.run_date = run_date or self.job.today()
        self.control = control
        self.ad_hoc = ad_hoc
        self.config = config
        self.source_settings = config.sources[self.job.source]
        self.origin = origin_of(config, self.job.source)
        self.between = BetweenTables(control)
        self.held = ExitStack()

    @cached_property
    def source(self) -> Source:
        return open_source(self.source_settings)

    def require_tables(self) -> None:
        available = self.source.tables()
        for entry in select_tables(self.job.tables, available).unmatched:
            raise no_match_error(entry.name, available)

    def execute(self, store: Store, run: SupervisedRun) -> RunOutcome:
        keep_values = self.job.evidence == "values"
        outcome = RunOutcome(self.name, run.run_id)
        failures = []
        publications: dict[str, Published] = {}
        if not self.ad_hoc:
            retire_renamed(store, self.config)
            for error in unchecked_acceptances(store, self.config):
                _note(outcome, error)
        for result in self._results(store, outcome):
            self.control.progress(f"{result.table_name}: storing")
            published = publish(
                store, run.run_id, result, keep_values=keep_values, today=self.job.today()
            )
            alerts = [change for change in published.changes if change.severity == "alert"]
            publications[result.table_name] = replace(published, checks={}, changes=alerts)
            table = TableOutcome(result, published)
            outcome.exit_status = max(outcome.exit_status, table.exit_status)
            outcome.transient |= result.transient
            if table.exit_status == ExitStatus.UNCHECKED:
                failures.append(result.table_name)
            self._log(run.run_id, result)
            self.control.finished(table)
        self.control.related([*self._related(store, run.run_id, publications, keep_values)])
        if outcome.exit_status > ExitStatus.CHECK_FAILED:
            tables = [f"Not fully checked: {_few(failures)}."] if failures else []
            run.finish("failed", " ".join(outcome.problems + tables), outcome.transient)
        else:
            run.finish("check_failed" if outcome.exit_status else "ok")
        return outcome

    def _related(
        self, store: Store, run_id: int, publications: Mapping[str, Published], keep_values: bool
    ) -> Iterator[TableOutcome]:
        for result in self.between.results().values():
            if result.laws or result.remeasured or result.status == "partial":
                published = publications[result.table_name]
                yield TableOutcome(
                    result,
                    publish_between_tables(
                        store, run_id, published, result, keep_values=keep_values
                    ),
                )

    def _results(self, store: Store, outcome: RunOutcome) -> Iterator[TableResult]:
        known = self._known_tables(store)
        try:
            available = self.source.tables()
        except TablelawError as error:
            yield from self._unreachable(store, outcome, known, error)
            return
        self.held.enter_context(kept_open(self.source))
        selection = select_tables(self.job.tables, available)
        self.control.table_count = len(selection.tables)
        absent = {}
        for entry in selection.unmatched:
            if is_pattern(entry.name):
                _note(outcome, no_match_error(entry.name, available))
            else:
                absent[_named(entry, known)] = entry
        names = [*selection.tables, *absent]
        plan_run(store, outcome.run_id, self.origin, [str(name) for name in names])
        for name, entry in absent.items():
            failed = self._failed(store, name, entry, no_match_error(entry.name, available))
            yield replace(failed, missing=True)
        for name in known:
            if name not in names and not (self.ad_hoc and name in available):
                yield self._lost(store, name, exists=name in available)
        tasks = [
            Task(self.source, name, settings, self.job, self.run_date, len(names))
            for name, settings in selection.tables.items()
        ]
        yield from self._analysed(store, tasks)

    def _known_tables(self, store: Store) -> list[TableName]:
        """The tables that the job has had, and those whose accepted rules it owes a check."""
        known = [*map(parse_table_name, known_tables(store, self.name, self.job.source))]
        accepted = [*map(parse_table_name, tables_with_accepted_rules(store, self.origin))]
        owed = (name for entry in self.job.tables for name in matching_tables(entry.name, accepted))
        return known if self.ad_hoc else [*dict.fromkeys([*known, *owed])]

    def _unreachable(
        self, store: Store, outcome: RunOutcome, known: Sequence[TableName], error: TablelawError
    ) -> Iterator[TableResult]:
        """Fail each table that the job names or had last time, so that none looks checked."""
        _note(outcome, error)
        named = [_named(entry, known) for entry in self.job.tables if not is_pattern(entry.name)]
        tables = select_tables(self.job.tables, [*dict.fromkeys([*known, *named])]).tables
        names = [str(name) for name in dict.fromkeys([*tables, *known])]
        plan_run(store, outcome.run_id, self.origin, names)
        for name, settings in tables.items():
            yield self._failed(store, name, settings, error)

    def _lost(self, store: Store, name: TableName, exists: bool) -> TableResult:
        """Retire a table of the last run, unless the job still owes a check of accepted rules."""
        cause = "job no longer lists" if exists else "source no longer has"
        reason = f"The {cause} this table."
        patterns = [entry for entry in self.job.tables if is_pattern(entry.name)]
        settings = select_tables(patterns, [name]).tables.get(name)
        if settings and recall(store, self.name, self.origin, str(name)).rules:
            remedy = "Restore it, or withdraw its rules with `tablelaw accept ID --undo`."
            failed = self._failed(store, name, settings, TablelawError(f"{reason} {remedy}"))
            return replace(failed, missing=True)
        return TableResult(self.job.source, str(name), "skipped", reason, missing=True)

    def _analysed(self, store: Store, tasks: Sequence[Task]) -> Iterator[TableResult]:
        previous = (recall(store, self.name, self.origin, str(task.name)) for task in tasks)
        turns = analyse_tables(tasks, previous, self.source_settings, self.control)
        for task, analysed in self.held.enter_context(closing(turns)):
            if self.ad_hoc and task.job_tables == 1 and isinstance(analysed.error, UsageError):
                raise analysed.error
            self.between.note(task, analysed)
            recipe = {**recipe_of(task, self.source_settings), **analysed.result.recipe}
            yield replace(analysed.result, recipe=recipe)

    def _failed(
        self, store: Store, name: TableName, settings: TableSettings, error: TablelawError
    ) -> TableResult:
        result = TableResult(self.job.source, str(name), "failed", str(error), error.transient)
        return with_every_check(settings, recall(store, self.name, self.origin, str(name)), result)

    def _log(self, run_id: int, result: TableResult) -> None:
        log.info(
            "table finished",
            extra={
                "job": self.name,
                "run_id": run_id,
                "table": result.table_name,
                "status": result.status,
                "reason": result.reason,
                "rows": result.row_count,
                "engine": result.engine,
                "seconds": round(result.seconds, 3),
            },
        )


def _named(entry: TableSettings, known: Sequence[TableName]) -> TableName:
    """The table that an entry meant last time, where the source cannot say."""
    return next(iter(matching_tables(entry.name, known)), parse_table_name(entry.name))


def _note(outcome: RunOutcome, error: TablelawError) -> None:
    outcome.problems.append(str(error))
    outcome.exit_status = max(outcome.exit_status, error.exit_status)
    outcome.transient |= error.transient


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
