"""The audit of one shard. It runs where the rows are, and returns a result of bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat, zip_longest

import numpy as np

from tablelaw.analysis.audits import sweep
from tablelaw.analysis.audits.decimals import spell_midpoint
from tablelaw.analysis.audits.neighbours import Neighbourhoods, Space
from tablelaw.analysis.audits.scores import measure_deviations, usual_spread
from tablelaw.analysis.audits.selection import sample_points, take_turns, worst_first
from tablelaw.analysis.counts import Floats, Integers
from tablelaw.budget import Budget
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.readings import Reading
from tablelaw.engines.audits.shard_rows import ShardRows
from tablelaw.engines.audits.tallies import SAMPLED_POINTS, Priority, Tally
from tablelaw.findings.audits import AnomalyPair, AnomalyRow
from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Batches

_ROWS_PER_STEP = 1 << 15


@dataclass(frozen=True, slots=True)
class Report:
    """A shard's tally for one dependent, and the usual spread that its scores assume."""

    tally: Tally
    usual_spread: float
    spread_counts: Integers


def examine(
    plan: AuditPlan, usual_spreads: Sequence[float], batches: Batches, budget: Budget
) -> list[Report]:
    """Audit a shard's own rows, if any. Without the table's usual spreads, it assumes its own."""
    shard = ShardRows.read(plan, batches, budget)
    if shard is None:
        return []
    space = Space(
        [shard.axes[reading].missing_as_value() for reading in plan.same]
        + [shard.axes[reading] for reading in plan.determinants]
    )
    return [
        _Examination(plan, shard, space, dependent, spread, budget).report()
        for dependent, spread in zip_longest(plan.dependents, usual_spreads)
    ]


class _Examination:
    """One dependent of one shard. A visit is an index into the survey of the shard's own rows."""

    def __init__(
        self,
        plan: AuditPlan,
        shard: ShardRows,
        space: Space,
        dependent: Reading,
        usual: float | None,
        budget: Budget,
    ) -> None:
        self.plan = plan
        self.shard = shard
        self.dependent = dependent
        self.axis = shard.axes[dependent]
        self.around = Neighbourhoods(space, self.axis, budget)
        self.seen = self.around.survey(np.flatnonzero(shard.own[space.rows]))
        self.rows = space.rows[self.seen.positions]
        deviations = measure_deviations(self.around, self.seen)
        self.spread_counts = deviations.spread_counts
        self.usual = usual_spread(self.spread_counts) if usual is None else usual
        self.impacts = deviations.impacts
        self.scores = deviations.scores(float(self.axis.tolerance.amount), self.usual)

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
        return Report(tally, self.usual, self.spread_counts)

    def _anomaly_rows(self, visits: Integers) -> Iterator[tuple[Priority, AnomalyRow]]:
        plan, rows = self.plan, self.rows[visits]
        medians = self.seen.answers[visits, sweep.LOWER_MEDIAN : sweep.UPPER_MEDIAN + 1]
        lower, upper = self.around.rows_by_place[medians.T]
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
        visits = worst[turns]
        rows, others = self.rows[visits], self.around.nth_violators(self.seen.take(visits), nths)
        left, right = np.minimum(rows, others), np.maximum(rows, others)
        pairs = map(
            AnomalyPair,
            self.shard.keys(left),
            self.shard.keys(right),
            _rounded(self._determinant_distances(left, right)),
            _rounded(self.axis.distances(self.axis.ranks[left], self.axis.ranks[right])),
        )
        priorities = zip(
            (turns >= flagged).tolist(),
            nths.tolist(),
            self._priorities(visits, self.shard.keys(rows)),
            strict=True,
        )
        return zip(priorities, pairs, strict=True)

    def _priorities(self, visits: Integers, keys: list[RowKey]) -> Iterator[Priority]:
        """The order of `worst_first`, in terms that hold in every shard."""
        orders = ([(part is None, part) for part in key.values()] for key in keys)
        scores, impacts = (-self.scores[visits]).tolist(), (-self.impacts[visits]).tolist()
        return zip(scores, impacts, orders, strict=True)

    def _determinant_distances(self, left: Integers, right: Integers) -> Floats:
        axes = [self.shard.axes[reading] for reading in self.plan.determinants]
        distances = np.array([axis.distances(axis.ranks[left], axis.ranks[right]) for axis in axes])
        allowed = np.array([[float(axis.tolerance.amount) or 1.0] for axis in axes])
        return np.asarray(distances[np.argmax(distances / allowed, axis=0), np.arange(len(left))])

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


def _rounded(values: Floats) -> list[float]:
    """Drop the digits that only binary rounding made."""
    return [float(f"{value:.12g}") for value in values.tolist()]
