"""Analyses one table, step by step, and says how that ended."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.config.tables import TableSettings
from tablelaw.errors import LimitError, StoppedError, TablelawError, UsageError, in_our_words
from tablelaw.findings.evidence import Rule, RuleResult
from tablelaw.findings.history import Memory
from tablelaw.findings.identity import Subject
from tablelaw.findings.tables import TableResult
from tablelaw.laws.dependency.finder import column_profiles, discover
from tablelaw.runner.rules import check_rules
from tablelaw.runner.task import Task
from tablelaw.suspects.finder import find_suspects

_FILTERED = "Row security filtered the rows, so a key or a rule may hold only for those seen."


def declared_rules(table: TableSettings, memory: Memory) -> list[Rule]:
    """The configuration's rules, then the accepted ones that it does not restate."""
    rules = [
        Rule(Subject("rule", r.unique or r.determinant or (), r.dependent), r.max_error, r.nulls)
        for r in table.rules
    ]
    stated = [(set(rule.subject.columns), rule.subject.dependent) for rule in rules]
    return rules + [
        rule
        for rule in memory.rules
        if (set(rule.subject.columns), rule.subject.dependent) not in stated
    ]


def unchecked(table: TableSettings, memory: Memory, result: TableResult) -> TableResult:
    """List the declared checks that the result lacks, as not made, for the result's reason."""
    reason = result.reason or ""
    rules = result.rules or [RuleResult(r, None, reason) for r in declared_rules(table, memory)]
    audits = list(result.audits)
    for settings in table.audits:
        if all(made.audit != settings.name for made in audits):
            from tablelaw.audits.tolerance.audit import unchecked_audit

            audits += unchecked_audit(settings, reason)
    return replace(result, rules=rules, audits=audits)


def analyse_table(
    task: Task, memory: Memory, budget: Budget
) -> tuple[TableResult, TablelawError | None]:
    """Return the table's result and, if it failed, the error. Only a stop is raised."""
    started = time.monotonic()
    analysis = _Analysis(task, memory)
    error = None
    try:
        budget.progress("opening")
        with task.snapshot(budget) as snapshot:
            analysis.run(OpenTable.of(snapshot, budget, task.job.engine))
    except StoppedError:
        raise
    except Exception as caught:
        error = in_our_words(caught)
        analysis.fail(error)
    result = replace(analysis.result, seconds=time.monotonic() - started)
    return unchecked(task.settings, memory, result), error


class _Analysis:
    """Builds up a result. Declared checks come first, so that no search can use up their time.

    Optional steps import their code when they run, which keeps start-up short.
    """

    def __init__(self, task: Task, memory: Memory) -> None:
        self._task = task
        self._memory = memory
        self._discovery = task.job.discovery_for(task.settings)
        self._shortfalls: list[str | None] = []
        self.result = TableResult(task.job.source, str(task.name), "ok")

    def run(self, table: OpenTable) -> None:
        self._add(
            row_count=table.row_count,
            engine=table.engine,
            filtered=table.snapshot.info.filtered,
            columns=column_profiles(table.snapshot),
        )
        if table.row_count == 0:
            cause = "No row passes the filter." if self._task.settings.where else "It has no rows."
            self._add(status="empty", reason=_FILTERED if self.result.filtered else cause)
            return
        self._check(table)
        self._discover(table)
        self._advise(table)
        reasons = [reason for reason in dict.fromkeys(self._shortfalls) if reason]
        self._add(
            engine=table.engine,
            status="partial" if reasons else "ok",
            reason=" ".join(reasons + [_FILTERED] * self.result.filtered) or None,
        )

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
            engine=made.engine,
            rules=made.rules,
            audits=made.audits,
        )

    def _check(self, table: OpenTable) -> None:
        if rules := declared_rules(self._task.settings, self._memory):
            with self._step(table, "checking rules"):
                self._add(rules=check_rules(table, rules))
        for settings in self._task.settings.audits:
            from tablelaw.audits.tolerance.audit import run_audit, unchecked_audit

            with self._step(table, f"auditing {settings.name}"):
                try:
                    audits = run_audit(table, settings)
                except UsageError as error:
                    audits = unchecked_audit(settings, str(error))
                self._add(audits=[*self.result.audits, *audits])

    def _discover(self, table: OpenTable) -> None:
        settings = self._discovery
        if settings is not None:
            # So it stays if a limit runs out before the search has a result.
            self._add(complete_level=-1)
            with self._step(table, "reading"):
                found = discover(table, settings, self._memory.tracked)
                self._shortfalls.append(found.reason)
                self._add(
                    searched=True,
                    columns=found.columns,
                    dependencies=found.dependencies,
                    keys=found.keys,
                    observations=found.observations,
                    remeasured=found.remeasured,
                    complete_level=found.complete_level,
                )
        with self._step(table, "looking for suspect cells"):
            suspects = find_suspects(table, settings, self.result.dependencies, self.result.rules)
            self._add(suspects=suspects)
        if settings is not None and settings.tolerance is not None:
            from tablelaw.audits.discovery.finder import discover_tolerance

            with self._step(table, "searching for tolerance dependencies"):
                close = discover_tolerance(table, settings)
                self._shortfalls.append(close.reason)
                self._add(tolerance=settings.tolerance)
                self._add(tolerance_dependencies=close.dependencies, tolerance_keys=close.keys)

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
