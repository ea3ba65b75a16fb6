"""Adds up what the shards report about one dependent: counts and capped evidence."""

from dataclasses import dataclass, field
from math import inf

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.evidence import first_of, no_evidence
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.search.scores import SPREAD_BIN_COUNT
from tablelaw.audits.tolerance.search.selection import sample_points
from tablelaw.compute.counts import Floats, Integers

SAMPLED_POINTS = 400


@dataclass(frozen=True, slots=True)
class AuditTotals:
    """A pair is met once from each of its rows, so it counts twice and may be listed twice."""

    compared_rows: int = 0
    rows_without_neighbours: int = 0
    flagged_rows: int = 0
    neighbours: int = 0
    violations: int = 0
    rows: pa.Table = field(default_factory=no_evidence)
    pairs: pa.Table = field(default_factory=no_evidence)
    sample: Floats = field(default_factory=lambda: np.empty((0, 2)))

    def plus(self, other: "AuditTotals", plan: AuditPlan) -> "AuditTotals":
        return AuditTotals(
            self.compared_rows + other.compared_rows,
            self.rows_without_neighbours + other.rows_without_neighbours,
            self.flagged_rows + other.flagged_rows,
            self.neighbours + other.neighbours,
            self.violations + other.violations,
            first_of(plan, self.rows, other.rows, plan.settings.max_rows),
            first_of(plan, self.pairs, other.pairs, 2 * plan.settings.max_pairs),
            sample_points([self.sample, other.sample], SAMPLED_POINTS),
        )


@dataclass(frozen=True, slots=True)
class ShardReport:
    """Holds totals whose scores are right if the table's usual spread lies within a range."""

    totals: AuditTotals = field(default_factory=AuditTotals)
    least_spread: float = 0.0
    most_spread: float = inf
    spread_counts: Integers = field(
        default_factory=lambda: np.zeros(SPREAD_BIN_COUNT, dtype=np.int64)
    )

    def holds_for(self, usual_spread: float) -> bool:
        return self.least_spread <= usual_spread <= self.most_spread

    def plus(self, other: "ShardReport", plan: AuditPlan) -> "ShardReport":
        return ShardReport(
            self.totals.plus(other.totals, plan),
            max(self.least_spread, other.least_spread),
            min(self.most_spread, other.most_spread),
            self.spread_counts + other.spread_counts,
        )
