"""Finds the laws between the tables of a job, once each table has been read by itself."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, SourceError, StoppedError, in_our_words
from tablelaw.findings.evidence import cell_name
from tablelaw.findings.laws import Measured, Remeasured
from tablelaw.findings.row_names import rows_in
from tablelaw.findings.tables import TableResult
from tablelaw.laws.finders import Found, SourceFinder, SourceSearch
from tablelaw.laws.registry import KINDS
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.runner.control import RunControl
from tablelaw.runner.row_names import for_later_rows
from tablelaw.runner.table import Analysed
from tablelaw.runner.task import Task
from tablelaw.sources.protocols import TableName


class BetweenTables:
    """Holds a run's source finders, and what they need of each table."""

    def __init__(self, control: RunControl) -> None:
        self._control = control
        self._finders: dict[str, tuple[SourceFinder, dict[TableName, DiscoverySettings]]] = {}
        self._tables: dict[TableName, tuple[Task, TableResult]] = {}
        self._suspects: dict[TableName, set[tuple[object, ...]]] = {}

    def note(self, task: Task, analysed: Analysed) -> None:
        """Keep only the outline of a result, as a job may have thousands."""
        result, settings = analysed.result, task.job.discovery_for(task.settings)
        for folder, own in analysed.source_finders.items():
            finder, observed = self._finders.setdefault(folder, (own, {}))
            if finder is not own:
                finder.merge(own)
            assert settings is not None
            observed[task.name] = settings
        if result.status in ("ok", "partial"):
            about = result.source, result.table_name, result.status, result.reason
            outline = TableResult(*about, row_count=result.row_count, pending=result.pending)
            names = replace(result.row_names, contents={})
            self._tables[task.name] = task, replace(outline, row_names=names)
            self._suspects[task.name] = set(map(cell_name, result.suspects))

    def results(self) -> dict[TableName, TableResult]:
        """Return each table's outline, with its laws of the kinds that were searched for."""
        if not (self._finders and self._tables):
            return {}
        task, _ = next(iter(self._tables.values()))
        return self._control.perform(task, self._search)

    def _search(self, _budget: Budget) -> dict[TableName, TableResult]:
        results: dict[TableName, TableResult] = {}
        for folder in dict.fromkeys(each for each in KINDS.values() if each in self._finders):
            finder, observed = self._finders[folder]
            kinds = [kind for kind in KINDS if KINDS[kind] == folder]
            tables = {name: own for name, own in observed.items() if name in self._tables}
            if not tables:
                continue
            known = {name: self._pending(name, kinds) for name in tables}
            earlier = {name: result.laws for name, result in results.items()}
            try:
                found = finder.find(SourceSearch(self._open, tables, earlier, known))
            except StoppedError:
                raise
            except Exception as error:
                found = dict.fromkeys(tables, Found({}, reason=str(in_our_words(error))))
            for name, settings in tables.items():
                result = results.get(name, self._tables[name][1])
                own = found.get(name, Found({}))
                results[name] = _with(result, own, kinds, known[name], settings)
        return {n: self._with_suspects(n, replace(own, pending=())) for n, own in results.items()}

    def _with_suspects(self, name: TableName, result: TableResult) -> TableResult:
        """Add the cells that break its new laws, unless they are suspects already."""
        task, known = self._tables[name][0], self._suspects[name]
        settings = task.job.discovery_for(task.settings)
        if not (settings and settings.seeks_suspects):
            return result
        from tablelaw.suspects.search.faults import MAX_SUSPECTS
        from tablelaw.suspects.violations import under_laws, with_suspects

        if not with_suspects(result.laws):
            return result
        try:
            with self._open(name) as table:
                found = {cell_name(each): each for each in under_laws(table, result.laws)}
                cells = [found[c] for c in found if c not in known][: MAX_SUSPECTS - len(known)]
                names = for_later_rows(result.row_names, table, task.settings, rows_in(cells))
        except (LimitError, SourceError) as error:
            return _cut_short(result, str(error))
        return replace(result, suspects=cells, row_names=names)

    def _pending(self, name: TableName, kinds: Sequence[str]) -> list[Measured]:
        return [each for each in self._tables[name][1].pending if each.kind in kinds]

    @contextmanager
    def _open(self, name: TableName) -> Iterator[OpenTable]:
        task, result = self._tables[name]
        if len(self._tables) > 1:
            # The command line seldom collects, and each query leaves cycles behind.
            gc.collect(0)
        budget = self._control.new_budget(task)
        budget.progress("relating it to other tables")
        with task.snapshot(budget) as snapshot:
            # The count only sizes samples and the engine, so the earlier one saves a scan.
            yield OpenTable.of(snapshot, budget, task.job.engine, result.row_count)


def _with(
    result: TableResult,
    found: Found,
    kinds: Sequence[str],
    known: Sequence[Measured],
    settings: DiscoverySettings,
) -> TableResult:
    laws = {kind: list(found.laws.get(kind, ())) for kind in kinds}
    reported = {each.law.subject.identity for own in laws.values() for each in own}
    others = [each for each in known if each.law.subject.identity not in reported]
    if found.reason:
        # A search that was cut short has refuted nothing.
        for each in others:
            laws[each.kind].append(each)
        result, others = _cut_short(result, found.reason), []
    remeasured = [*result.remeasured, *(Remeasured(m, settings.allows(m)) for m in others)]
    return replace(result, discoveries={**result.discoveries, **laws}, remeasured=remeasured)


def _cut_short(result: TableResult, reason: str) -> TableResult:
    reasons = dict.fromkeys(filter(None, [result.reason, reason]))
    return replace(result, status="partial", reason=" ".join(reasons))


def completed(result: TableResult, addition: TableResult | None) -> TableResult:
    """Return a table's result with its laws between tables."""
    if addition is None:
        return result
    laws = {**result.discoveries, **addition.discoveries}
    ordered = {kind: laws[kind] for kind in KINDS if laws.get(kind)}
    suspects = sorted([*result.suspects, *addition.suspects], key=lambda each: -each.confidence)
    ending = replace(result, status=addition.status, reason=addition.reason)
    return replace(ending, discoveries=ordered, suspects=suspects)
