"""The audit of one shard. It runs where the rows are, and returns a result of bounded size."""

from collections.abc import Iterator, Mapping
from itertools import chain, repeat

import numpy as np
import pyarrow as pa

from tablelaw.analysis.arrow import to_arrow
from tablelaw.analysis.audits import sweep
from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.audits.decimals import spell_midpoint
from tablelaw.analysis.audits.scores import measure_deviations, usual_spread
from tablelaw.analysis.audits.selection import sample_points, take_turns, worst_first
from tablelaw.analysis.counts import Floats, Integers
from tablelaw.budget import Budget
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.readings import Reading
from tablelaw.engines.audits.shard_rows import ShardRows
from tablelaw.engines.audits.surveys import Surveyed, survey_shard
from tablelaw.engines.audits.tallies import SAMPLED_POINTS, Priority, Report, Tally
from tablelaw.findings.audits import AnomalyPair, AnomalyRow
from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Batches

_ROWS_PER_STEP = 1 << 15


def examine(
    plan: AuditPlan,
    most_rows: int,
    usual_spreads: Mapping[Reading, float],
    _number: int,
    batches: Batches,
    budget: Budget,
) -> dict[Reading, Report]:
    """Audit a shard's own rows. Without the table's usual spreads, it assumes its own."""
    reports = dict.fromkeys(plan.dependents, Report())
    for surveyed in survey_shard(plan, most_rows, batches, budget):
        dependent = surveyed.dependent
        report = _Examination(plan, surveyed, usual_spreads.get(dependent), budget).report()
        reports[dependent] = reports[dependent].plus(report, plan.settings)
        # Else it would still take up memory while the next is made.
        del surveyed
    return reports


class _Examination:
    def __init__(
        self, plan: AuditPlan, surveyed: Surveyed, usual: float | None, budget: Budget
    ) -> None:
        self.plan, self.surveyed, self.budget = plan, surveyed, budget
        self.shard, self.rows, self.dependent = surveyed.shard, surveyed.rows, surveyed.dependent
        self.axis, self.seen = surveyed.comparisons.dependent, surveyed.comparisons.seen
        deviations = measure_deviations(surveyed.comparisons, budget)
        self.spread_counts, self.impacts = deviations.spread_counts, deviations.impacts
        usual = usual_spread(self.spread_counts) if usual is None else usual
        tolerance = float(self.axis.tolerance.amount)
        self.scores = deviations.scores(tolerance, usual)
        idle = deviations.idle_spread(tolerance)
        self.usual_range = (0.0, idle) if usual <= idle else (usual, usual)

    def report(self) -> Report:
        settings, violations = self.plan.settings, self.seen.violations
        flagged = int(np.count_nonzero(self.scores > settings.min_score))
        stored, room = min(flagged, settings.max_rows), 2 * settings.max_pairs
        wanted = max(stored, 2 * room) if self.plan.key_parts else 0
        count = min(wanted, int(np.count_nonzero(violations)))
        worst = worst_first(np.where(violations, self.scores, -1), self.impacts, self.rows, count)
        parts = np.array_split(self.rows, len(self.rows) // _ROWS_PER_STEP + 1)
        tally = Tally(
            compared_rows=len(self.rows),
            rows_without_neighbours=int(np.count_nonzero(self.seen.neighbours == 0)),
            flagged_rows=flagged,
            neighbours=int(self.seen.neighbours.sum(dtype=np.int64)),
            violations=int(violations.sum(dtype=np.int64)),
            rows=list(self._anomaly_rows(worst[:stored])),
            pairs=list(self._anomaly_pairs(worst, flagged, room)),
            sample=sample_points(map(self._points, parts), SAMPLED_POINTS),
        )
        return Report(tally, *self.usual_range, self.spread_counts)

    def _anomaly_rows(self, visits: Integers) -> Iterator[tuple[Priority, AnomalyRow]]:
        plan, rows = self.plan, self.rows[visits]
        medians = self.seen.answers[visits, sweep.LOWER_MEDIAN : sweep.UPPER_MEDIAN + 1]
        lower, upper = self.surveyed.rows_by_place[medians.T]
        keys = self.shard.keys(rows)
        anomalies = map(
            AnomalyRow,
            keys,
            self.seen.neighbours[visits].tolist(),
            _rounded(self.scores[visits]),
            _rounded(self.impacts[visits]),
            self.shard.fingerprints((*plan.same, *plan.determinants, self.dependent), rows),
            self.shard.keys(lower),
            self._spelled(rows, rows),
            self._spelled(lower, upper),
            chain(((x, y) for x, y in self._points(rows).tolist()), repeat(None)),
        )
        return zip(self._priorities(visits, keys), anomalies, strict=True)

    def _anomaly_pairs(
        self, worst: Integers, flagged: int, room: int
    ) -> Iterator[tuple[Priority, AnomalyPair]]:
        turns, nths = take_turns(self.seen.take(worst).violations, flagged, room)
        if not len(visits := worst[turns]):
            return iter(())
        others = self.surveyed.nth_neighbours(
            visits, self.seen.take(visits).violator_ordinals(nths)
        )
        own = self.shard.table.take(to_arrow(self.rows[visits]))
        both = ShardRows(self.plan, pa.concat_tables([own, others]), self.budget)
        keys, other_keys = map(both.keys, np.split(np.arange(2 * len(visits)), 2))
        distances = (
            _rounded(self._determinant_distances(both)),
            _rounded(_distances(both.axes[self.dependent])),
        )
        pairs = (
            AnomalyPair(min(key, other, key=_key_order), max(key, other, key=_key_order), *apart)
            for key, other, *apart in zip(keys, other_keys, *distances, strict=True)
        )
        priorities = zip(
            (turns >= flagged).tolist(), nths.tolist(), self._priorities(visits, keys), strict=True
        )
        return zip(priorities, pairs, strict=True)

    def _priorities(self, visits: Integers, keys: list[RowKey]) -> Iterator[Priority]:
        """The order of `worst_first`, in terms that hold in every shard."""
        scores, impacts = (-self.scores[visits]).tolist(), (-self.impacts[visits]).tolist()
        return zip(scores, impacts, map(_key_order, keys), strict=True)

    def _determinant_distances(self, both: ShardRows) -> Floats:
        axes = [both.axes[reading] for reading in self.plan.determinants]
        distances = np.array([_distances(axis) for axis in axes])
        allowed = np.array([[float(axis.tolerance.amount) or 1.0] for axis in axes])
        return np.take_along_axis(distances, np.argmax(distances / allowed, 0, keepdims=True), 0)[0]

    def _spelled(self, lower: Integers, upper: Integers) -> list[str]:
        """The value midway between two rows'. For times and categories, the lower one."""
        axis = self.axis
        if axis.numbers is None or not self.dependent.column.numeric:
            return self.shard.texts(self.dependent, lower)
        ends = (axis.numbers[axis.ranks[rows]].tolist() for rows in (lower, upper))
        return [spell_midpoint(one, other, axis.scale) for one, other in zip(*ends, strict=True)]

    def _points(self, rows: Integers) -> Floats:
        """One for each row, or none at all without two numbers to plot."""
        across = [self.shard.axes[r] for r in self.plan.determinants if r.tolerance is not None]
        if not (across and self.dependent.tolerance is not None):
            return np.empty((0, 2))
        return np.stack([axis.values(axis.ranks[rows]) for axis in (across[0], self.axis)], axis=1)


def _key_order(key: RowKey) -> list[tuple[bool, object]]:
    return [(part is None, part) for part in key.values()]


def _distances(axis: Axis) -> Floats:
    """Between each row of the first half and its like in the second."""
    return axis.distances(*np.split(axis.ranks, 2))


def _rounded(values: Floats) -> list[float]:
    """Drop the digits that only binary rounding made."""
    return [float(f"{value:.12g}") for value in values.tolist()]
