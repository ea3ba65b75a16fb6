"""Discovers the laws of one table, and measures those of the last run again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sqlalchemy import true

from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, SourceError, UsageError
from tablelaw.findings.evidence import Observation
from tablelaw.findings.history import PreviousRun
from tablelaw.findings.laws import Measured, Remeasured
from tablelaw.findings.tables import ColumnProfile
from tablelaw.laws.concealment import revealed
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.protocols import Law
from tablelaw.laws.registry import finders, spans_tables
from tablelaw.laws.scanning import AggregateLaw, scan_those_that_run
from tablelaw.laws.settings import DiscoverySettings

_OFTEN = 0.01


@dataclass(slots=True)
class Discovery:
    """It is filled step by step, so that it keeps what was verified if a limit runs out."""

    table: OpenTable
    settings: DiscoverySettings
    laws: dict[str, Sequence[Measured]] = field(default_factory=dict)
    observations: list[Observation] = field(default_factory=list)
    columns: Sequence[ColumnProfile] = ()
    remeasured: list[Remeasured] = field(default_factory=list)
    pending: list[Measured] = field(default_factory=list)
    complete_level: int | None = -1
    reasons: list[str | None] = field(default_factory=list)

    def run(self, previous: PreviousRun) -> None:
        table, kinds = self.table, self.settings.searched_kinds
        table.budget.progress("proposing laws")
        searches: list[tuple[Finder, tuple[str, ...]]] = list(finders(kinds, "FINDER"))
        proposals = [list(finder.propose(table, self.settings)) for finder, _ in searches]
        proposed = [law for own in proposals for law in own]
        tracked = [law for law in previous.tracked if law.kind in kinds]
        tracked = revealed(tracked, table.snapshot, previous.digest, proposed)
        scanned = self._scan([*proposed, *self._valid(_aggregates(tracked))])
        levels = []
        for (finder, own_kinds), own in zip(searches, proposals, strict=True):
            counted = [scanned[law] for law in own if law in scanned]
            known = [law for law in tracked if law.kind in own_kinds]
            recounted = [scanned[law] for law in known if law in scanned]
            search = Search(table, self.settings, counted, dict(self.laws), known, recounted)
            found = finder.find(search)
            self._add(found, own_kinds)
            levels += [] if found.complete_level is None else [found.complete_level]
        self.complete_level = min(levels, default=None)
        if self.settings.keep == "useful":
            self.laws = without_implied(self.laws)
        if tracked:
            table.budget.progress("measuring the last run's laws")
            self._measure_again(tracked, scanned)

    def _scan(self, laws: Sequence[AggregateLaw]) -> dict[Law, Measured]:
        distinct = [(law, true()) for law in dict.fromkeys(laws)]
        outcomes = scan_those_that_run(self.table.snapshot, distinct)
        return {each.law: each for each in outcomes if isinstance(each, Measured)}

    def _valid(self, laws: Iterable[Any]) -> Iterator[Any]:
        for law in laws:
            try:
                law.validate(self.table.snapshot)
            except (UsageError, SourceError) as error:
                if error.transient:
                    raise
            else:
                yield law

    def _add(self, found: Found, kinds: Sequence[str]) -> None:
        self.laws |= {kind: found.laws[kind] for kind in kinds if found.laws.get(kind)}
        self.observations += found.observations
        self.columns = found.columns or self.columns
        self.reasons.append(found.reason)

    def _measure_again(self, tracked: Sequence[Law], scanned: Mapping[Law, Measured]) -> None:
        """A law that is no longer minimal, or no longer holds, must not vanish unexplained."""
        missing = {law.subject.identity: law for law in tracked}
        for found in self.laws.values():
            for each in found:
                missing.pop(each.law.subject.identity, None)
        by_kind = sorted(self._valid(missing.values()), key=lambda law: law.kind)
        for kind, group in groupby(by_kind, lambda law: law.kind):
            laws = list(group)
            try:
                counted = (
                    [scanned[law] for law in laws if law in scanned]
                    if isinstance(laws[0], AggregateLaw)
                    else laws[0].remeasure(laws, self.table)
                )
            except (LimitError, SourceError) as error:
                self.reasons.append(str(error))
                continue
            if spans_tables(kind):
                self.pending += counted
            else:
                self.remeasured += (Remeasured(m, self.settings.allows(m)) for m in counted)


def _aggregates(laws: Iterable[Law]) -> list[AggregateLaw]:
    return [law for law in laws if isinstance(law, AggregateLaw)]


def without_implied(laws: Mapping[str, Sequence[Measured]]) -> dict[str, Sequence[Measured]]:
    """Leave out each law that another implies. Of two that imply each other, the first stays."""
    implying = [
        each
        for found in laws.values()
        if type(found[0].law).implies is not Law.implies
        for each in found
    ]
    kept = dict(laws)
    left_out: set[Law] = set()
    for one in implying:
        if one.law not in left_out:
            for kind, found in kept.items():
                implied = {each.law for each in found if _explains(one, each)}
                left_out |= implied
                kept[kind] = [each for each in found if each.law not in implied]
    return {kind: found for kind, found in kept.items() if found}


def _explains(one: Measured, other: Measured) -> bool:
    """A law that often fails does not explain why another always holds.

    Nor does it replace one of its own kind that catches more rows.
    """
    weaker = one.error > _OFTEN and not other.violating_rows
    misses = one.kind == other.kind and one.violating_rows < other.violating_rows
    return one.law != other.law and not (weaker or misses) and one.law.implies(other.law)
