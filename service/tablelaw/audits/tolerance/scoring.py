"""Scores the rows of one shard where they are, and returns a result of bounded size."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.evidence import evidence_table, no_evidence
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.search import sweep
from tablelaw.audits.tolerance.search.scores import measure_deviations, usual_spread
from tablelaw.audits.tolerance.search.selection import (
    priorities,
    sample_points,
    take_turns,
    worst_first,
)
from tablelaw.audits.tolerance.shard_neighbours import ComparedRows, compare_shard
from tablelaw.audits.tolerance.shard_rows import points_of
from tablelaw.audits.tolerance.totals import SAMPLED_POINTS, AuditTotals, ShardReport
from tablelaw.budget import Budget
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.sources.protocols import Batches
from tablelaw.sources.row_keys import key_labels

_ROWS_PER_STEP = 1 << 15


def score_shard(
    plan: AuditPlan,
    most_rows: int,
    usual_spreads: Mapping[ColumnEncoding, float],
    _number: int,
    batches: Batches,
    budget: Budget,
) -> dict[ColumnEncoding, ShardReport]:
    """Audit a shard's own rows. Without the table's usual spreads, it assumes its own."""
    reports = dict.fromkeys(plan.dependents, ShardReport())
    for compared_rows in compare_shard(plan, most_rows, batches, budget):
        dependent = compared_rows.dependent
        report = _Scoring(plan, compared_rows, usual_spreads.get(dependent), budget).report()
        reports[dependent] = reports[dependent].plus(report, plan)
        # Else it would still take up memory while the next is made.
        del compared_rows
    return reports


class _Scoring:
    def __init__(
        self, plan: AuditPlan, compared_rows: ComparedRows, usual: float | None, budget: Budget
    ) -> None:
        self.plan, self.compared_rows = plan, compared_rows
        self.rows, self.dependent = compared_rows.rows, compared_rows.dependent
        self.seen = compared_rows.comparisons.seen
        deviations = measure_deviations(compared_rows.comparisons, budget)
        self.spread_counts, self.impacts = deviations.spread_counts, deviations.impacts
        usual = usual_spread(self.spread_counts) if usual is None else usual
        tolerance = float(compared_rows.comparisons.dependent.tolerance.amount)
        self.scores = deviations.scores(tolerance, usual)
        idle = deviations.idle_spread(tolerance)
        self.usual_range = (0.0, idle) if usual <= idle else (usual, usual)

    def report(self) -> ShardReport:
        settings, violations = self.plan.settings, self.seen.violations
        flagged = int(np.count_nonzero(self.scores > settings.min_score))
        stored, most_pairs = min(flagged, settings.max_rows), 2 * settings.max_pairs
        wanted = max(stored, 2 * most_pairs) if self.plan.key_parts else 0
        count = min(wanted, int(np.count_nonzero(violations)))
        ranked = np.where(violations, priorities(self.scores, self.impacts, settings.min_score), -2)
        worst = worst_first(ranked, self.impacts, self.rows, count)
        parts = np.array_split(self.rows, len(self.rows) // _ROWS_PER_STEP + 1)
        points = partial(points_of, self.plan, self.dependent, self.compared_rows.axes)
        totals = AuditTotals(
            compared_rows=len(self.rows),
            rows_without_neighbours=int(np.count_nonzero(self.seen.neighbours == 0)),
            flagged_rows=flagged,
            neighbours=int(self.seen.neighbours.sum(dtype=np.int64)),
            violations=int(violations.sum(dtype=np.int64)),
            rows=self._flagged_rows(worst[:stored]) if stored and count else no_evidence(),
            pairs=self._pairs(worst, flagged, most_pairs)
            if most_pairs and count
            else no_evidence(),
            sample=sample_points(map(points, parts), SAMPLED_POINTS),
        )
        return ShardReport(totals, *self.usual_range, self.spread_counts)

    def _flagged_rows(self, visits: Integers) -> pa.Table:
        medians = self.seen.answers[visits, sweep.LOWER_MEDIAN : sweep.UPPER_MEDIAN + 1]
        lower, upper = (
            self._cells(self.compared_rows.table, [self.dependent]).take(to_arrow(rows))
            for rows in self.compared_rows.rows_by_place[medians.T]
        )
        neighbours = self.seen.neighbours[visits].astype(np.int64)
        return self._evidence(visits, {"neighbours": neighbours}, lower=lower, upper=upper)

    def _pairs(self, worst: Integers, flagged: int, most_pairs: int) -> pa.Table:
        turns, nths = take_turns(self.seen.take(worst).violations, flagged, most_pairs)
        visits = worst[turns]
        others = self.compared_rows.nth_neighbours(
            visits, self.seen.take(visits).violator_ordinals(nths)
        )
        figures = {"unflagged": (turns >= flagged).astype(np.int64), "nth": nths}
        other = self._cells(others, [*self.plan.determinants, self.dependent])
        return self._evidence(visits, figures, other=other)

    def _evidence(
        self, visits: Integers, figures: Mapping[str, Integers], **partners: pa.Table
    ) -> pa.Table:
        compared = [*self.plan.same, *self.plan.determinants, self.dependent]
        row = self._cells(self.compared_rows.table, compared).take(to_arrow(self.rows[visits]))
        scores, impacts = self.scores[visits], self.impacts[visits]
        priority = priorities(scores, impacts, self.plan.settings.min_score)
        scored = {"score": scores, "impact": impacts, "priority": priority}
        return evidence_table({**figures, **scored}, row=row, **partners)

    def _cells(self, table: pa.Table, encodings: Sequence[ColumnEncoding]) -> pa.Table:
        """Keep only these columns and the key."""
        labels = [self.plan.label(r, role) for r in encodings for role in ("value", "text")]
        present = [label for label in labels if label in table.column_names]
        return table.select(present + key_labels(self.plan.key_parts))
