"""What a shard reports about one dependent: counts and capped evidence, which add up."""

from dataclasses import dataclass, field
from math import inf
from operator import itemgetter
from typing import Any

import numpy as np

from tablelaw.analysis.audits.scores import RUNGS
from tablelaw.analysis.audits.selection import sample_points
from tablelaw.analysis.counts import Floats, Integers
from tablelaw.config.audits import AuditSettings
from tablelaw.findings.audits import AnomalyPair, AnomalyRow

SAMPLED_POINTS = 400
# Sorts evidence from any shard into one order.
Priority = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Tally:
    """A pair is met once from each of its rows, so it counts twice and may be listed twice."""

    compared_rows: int = 0
    rows_without_neighbours: int = 0
    flagged_rows: int = 0
    neighbours: int = 0
    violations: int = 0
    rows: list[tuple[Priority, AnomalyRow]] = field(default_factory=list)
    pairs: list[tuple[Priority, AnomalyPair]] = field(default_factory=list)
    sample: Floats = field(default_factory=lambda: np.empty((0, 2)))

    def plus(self, other: "Tally", settings: AuditSettings) -> "Tally":
        return Tally(
            self.compared_rows + other.compared_rows,
            self.rows_without_neighbours + other.rows_without_neighbours,
            self.flagged_rows + other.flagged_rows,
            self.neighbours + other.neighbours,
            self.violations + other.violations,
            sorted(self.rows + other.rows, key=itemgetter(0))[: settings.max_rows],
            sorted(self.pairs + other.pairs, key=itemgetter(0))[: 2 * settings.max_pairs],
            sample_points([self.sample, other.sample], SAMPLED_POINTS),
        )

    def distinct_pairs(self) -> tuple[AnomalyPair, ...]:
        by_rows = {(*p.left_key.values(), *p.right_key.values()): p for _, p in self.pairs}
        return tuple(by_rows.values())


@dataclass(frozen=True, slots=True)
class Report:
    """A tally, whose scores are right if the table's usual spread lies in a range."""

    tally: Tally = field(default_factory=Tally)
    least_spread: float = 0.0
    most_spread: float = inf
    spread_counts: Integers = field(default_factory=lambda: np.zeros(RUNGS, dtype=np.int64))

    def holds_for(self, usual_spread: float) -> bool:
        return self.least_spread <= usual_spread <= self.most_spread

    def plus(self, other: "Report", settings: AuditSettings) -> "Report":
        return Report(
            self.tally.plus(other.tally, settings),
            max(self.least_spread, other.least_spread),
            min(self.most_spread, other.most_spread),
            self.spread_counts + other.spread_counts,
        )
