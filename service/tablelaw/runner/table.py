"""Analyses one table, step by step, and says how that ended."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable, column_profiles
from tablelaw.errors import (
    LimitError,
    SourceError,
    StoppedError,
    TablelawError,
    TimeLimitError,
    UsageError,
    in_our_words,
)
from tablelaw.findings.history import PreviousRun
from tablelaw.findings.metrics import WatchResult
from tablelaw.findings.row_names import rows_in
from tablelaw.findings.tables import TableResult
from tablelaw.laws.finders import SourceFinder
from tablelaw.laws.registry import KINDS, finders
from tablelaw.runner import row_names
from tablelaw.runner.checks import declared_rules, with_every_check
from tablelaw.runner.discovery import Discovery
from tablelaw.runner.imports import import_searches
from tablelaw.runner.rules import FirstScan, check_rules, first_scan
from tablelaw.runner.task import Task
from tablelaw.sources.protocols import Snapshot
from tablelaw.sources.stand_in import catalog_facts
from tablelaw.sources.unreadable import file_observations

_FILTERED = "Row security filtered the rows, so a key or a rule may hold only for those seen."


@dataclass(frozen=True, slots=True)
class Analysed:
    result: TableResult
    error: TablelawError | None
    """Why the table failed."""
    source_finders: Mapping[str, SourceFinder]
    """Those that have observed the table, by their folder."""


def analyse_table(
    task: Task, previous: PreviousRun, budget: Budget, stored: bool = True
) -> Analysed:
    """Only a stop is raised."""
    started = time.monotonic()
    analysis = _Analysis(task, previous, stored)
    error = None
    try:
        budget.progress("opening")
        wait_for_imports = import_searches(task.job.discovery_for(task.settings))
        with task.snapshot(budget) as snapshot:
            try:
                scan = first_scan(snapshot, declared_rules(task.settings, previous))
            except TimeLimitError as ran_out:
                analysis.end_uncounted(snapshot, str(ran_out))
            else:
                wait_for_imports()
                analysis.run(OpenTable.of(snapshot, budget, task.job.engine, scan.row_count), scan)
    except StoppedError:
        raise
    except Exception as caught:
        error = in_our_words(caught)
        analysis.fail(error)
    result = replace(analysis.result, seconds=time.monotonic() - started)
    result = with_every_check(task.settings, previous, result)
    return Analysed(result, error, analysis.source_finders)


class _Analysis:
    """Builds up a result. Declared checks come first, so that no search can use up their time.

    Optional steps import their code when they run, which keeps start-up short.
    """

    def __init__(self, task: Task, previous: PreviousRun, stored: bool) -> None:
        self._stored = stored
        self._task = task
        self._previous = previous
        self.source_finders: dict[str, SourceFinder] = {}
        self._discovery = task.job.discovery_for(task.settings)
        self._shortfalls: list[str | None] = []
        self.result = TableResult(task.job.source, str(task.name), "ok")

    def run(self, table: OpenTable, scan: FirstScan) -> None:
        self._describe(table.snapshot)
        self._add(row_count=table.row_count, engine=table.engine)
        if self._stored:
            self._add(row_names=row_names.judge_primary_key(table.snapshot, self._task.settings))
        self._check_rules(table, scan)
        if table.row_count == 0:
            cause = "No row passes the filter." if self._task.settings.where else "It has no rows."
            self._add(status="empty", reason=_FILTERED if self.result.filtered else cause)
            return
        self._audit(table)
        # The checks' mutes must hold even if a search then uses up the time.
        self._read_named_rows(table)
        self._watch(table)
        self._test_ledger(table)
        self._discover(table)
        self._find_suspects(table)
        self._advise(table)
        self._read_named_rows(table)
        self._choose_key(table)
        reasons = [reason for reason in dict.fromkeys(self._shortfalls) if reason]
        self._add(
            engine=table.engine,
            status="partial" if reasons else "ok",
            reason=" ".join(reasons + [_FILTERED] * self.result.filtered) or None,
        )

    def end_uncounted(self, snapshot: Snapshot, reason: str) -> None:
        """The rules' scan used up the time, so no step can run and earlier discoveries stand."""
        self._describe(snapshot)
        self._add(status="partial", reason=reason, complete_level=-1 if self._discovery else None)
        if self._task.job.watch_for(self._task.settings):
            self._add(watch=WatchResult(None, (), failure=reason))

    def fail(self, error: TablelawError) -> None:
        """Keep the checks that were made, but no discoveries, as the last whole ones stand."""
        made = self.result
        self.result = TableResult(
            made.source,
            made.table_name,
            "failed",
            str(error),
            transient=error.transient,
            row_count=made.row_count,
            filtered=made.filtered,
            engine=made.engine,
            rules=made.rules,
            audits=made.audits,
            row_names=made.row_names,
            watch=made.watch,
        )

    def _describe(self, snapshot: Snapshot) -> None:
        info = snapshot.info
        self._add(
            observations=file_observations(info),
            filtered=info.filtered,
            columns=column_profiles(snapshot),
            recipe={"catalog": catalog_facts(info)},
        )

    def _check_rules(self, table: OpenTable, scan: FirstScan) -> None:
        if rules := declared_rules(self._task.settings, self._previous):
            with self._step(table, "checking rules"):
                self._add(rules=check_rules(table, rules, scan))

    def _audit(self, table: OpenTable) -> None:
        for settings in self._task.settings.audits:
            from tablelaw.audits.tolerance.audit import run_audit, unchecked_audit

            with self._step(table, f"auditing {settings.name}"):
                try:
                    audits = run_audit(table, settings)
                except UsageError as error:
                    audits = unchecked_audit(settings, str(error))
                self._add(audits=[*self.result.audits, *audits])

    def _watch(self, table: OpenTable) -> None:
        task, previous = self._task, self._previous
        if (settings := task.job.watch_for(task.settings)) is None:
            return
        from tablelaw.watch.step import Watch, watch_table

        job = task.job_tables, task.job.timezone, task.job.evidence == "values"
        watch = Watch(settings, previous.digest, previous.watch_state, *job, task.settings.where)
        table.budget.progress("watching")
        try:
            self._add(watch=watch_table(table, watch))
        except (LimitError, SourceError, UsageError) as error:
            # The watch fails no run, unless the fault may pass and another attempt can help.
            if error.transient:
                raise
            self._shortfalls.append(f"It could not be watched. {error}")
            self._add(watch=WatchResult(None, (), failure=str(error)))

    def _test_ledger(self, table: OpenTable) -> None:
        if self._task.settings.ledger is None:
            return
        from tablelaw.runner.ledger_step import ledger_step

        with self._step(table, "testing the ledger"):
            ledger, shortfall = ledger_step(self._task, table, self._previous.digest)
            self._shortfalls.append(shortfall)
            self._add(ledger=ledger)

    def _discover(self, table: OpenTable) -> None:
        if (settings := self._discovery) is None:
            return
        found = Discovery(table, settings)
        with self._step(table, "reading"):
            found.run(self._previous)
        self._shortfalls += found.reasons
        self._add(
            searched=found.complete_level != -1,
            tolerance=settings.tolerance,
            columns=found.columns or self.result.columns,
            discoveries=found.laws,
            observations=[*self.result.observations, *found.observations],
            remeasured=found.remeasured,
            pending=found.pending,
            complete_level=found.complete_level,
        )
        with self._step(table, "sketching its columns"):
            for finder, kinds in finders(settings.searched_kinds, "SOURCE_FINDER"):
                finder.observe(table, settings)
                self.source_finders[KINDS[kinds[0]]] = finder

    def _find_suspects(self, table: OpenTable) -> None:
        result, digest, settings = self.result, self._previous.digest, self._discovery
        if not (result.rules or (settings and settings.seeks_suspects)):
            return
        from tablelaw.suspects.finder import find_suspects

        with self._step(table, "looking for suspect cells"):
            found = find_suspects(table, settings, result.discoveries, result.rules, digest)
            self._add(suspects=found.cells, observations=[*result.observations, *found.notes])

    def _advise(self, table: OpenTable) -> None:
        for settings in self._task.settings.decisions:
            from tablelaw.advice.decisions.analysis import analyse_decision

            with self._step(table, "finding reducts"):
                decision = analyse_decision(table, settings)
                self._shortfalls.append(decision.reason)
                self._add(decisions=[*self.result.decisions, decision])
        if self._task.settings.normalize is not None:
            from tablelaw.advice.normal_forms.analysis import advise

            with self._step(table, "finding the normal form"):
                self._add(schema_advice=advise(table, self._task.settings.normalize))

    def _read_named_rows(self, table: OpenTable) -> None:
        snapshot, names = table.snapshot, self.result.row_names
        if self._stored and row_names.is_named_by_place(snapshot, self._task.settings):
            with self._step(table, "naming rows"):
                self._add(row_names=row_names.with_contents(names, snapshot, rows_in(self.result)))

    def _choose_key(self, table: OpenTable) -> None:
        made = self.result
        if made.row_names.contents:
            filtered = self._task.settings.where is not None
            names = row_names.with_found_key(made.row_names, table, made.keys, filtered)
            shown = {"found_key": names.shown_key} if names.shown_key else {}
            self._add(row_names=names, recipe={**made.recipe, **shown})

    @contextmanager
    def _step(self, table: OpenTable, doing: str) -> Iterator[None]:
        """A step that runs out of budget leaves the table partial."""
        table.budget.progress(doing)
        try:
            yield
        except LimitError as error:
            self._shortfalls.append(str(error))

    def _add(self, **findings: Any) -> None:
        self.result = replace(self.result, **findings)
