"""Runs an audit over a table, shard by shard, and adds up what the shards report.

Scores need the table's usual spreads, which are known only after every shard was read. So each
shard first assumes its own, and is read again unless that proves as good.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import pyarrow as pa

from tablelaw.audits.tolerance.encoding import ColumnEncoding, dimensions_of
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.scoring import score_shard
from tablelaw.audits.tolerance.search.scores import usual_spread
from tablelaw.audits.tolerance.shard_rows import shard_query
from tablelaw.audits.tolerance.totals import AuditTotals, ShardReport
from tablelaw.budget import Budget
from tablelaw.compute.halo_shards import ShardPlanner
from tablelaw.compute.shard_size import ShardSize
from tablelaw.sources.partitioning import Partitions, QueryPartition, capabilities, partitioned
from tablelaw.sources.protocols import Snapshot

Reports = Mapping[ColumnEncoding, ShardReport]


def execute_audit(
    snapshot: Snapshot, plan: AuditPlan, rows: int, shard_size: ShardSize, budget: Budget
) -> list[AuditTotals]:
    """Return the totals of each dependent."""
    summed, step = _ReportSum(plan), f"audit {plan.settings.name}"
    with _in_shards(snapshot, plan, rows, shard_size, budget) as (shards, count):
        first_look = shards.map(partial(score_shard, plan, shard_size.most_rows, {}))
        for done, (number, reports) in enumerate(first_look, 1):
            budget.progress(f"{step}, part {done} of {count}")
            summed.offer(number, reports)
        if again := summed.rejected:
            second_look = shards.map(
                partial(score_shard, plan, shard_size.most_rows, summed.usual), again
            )
            for done, (_, reports) in enumerate(second_look, 1):
                budget.progress(f"{step}, scoring part {done} of {len(again)} again")
                summed.add(reports)
    # The evidence is about to be spelled out, as objects that cannot use Arrow's pool.
    pa.default_memory_pool().release_unused()
    return [summed.reports[dependent].totals for dependent in plan.dependents]


@contextmanager
def _in_shards(
    snapshot: Snapshot, plan: AuditPlan, rows: int, shard_size: ShardSize, budget: Budget
) -> Iterator[tuple[Partitions | QueryPartition, int]]:
    """Yield the shards and their number. A single one is seldom read twice, so it is not stored."""
    known = [encoding.known(snapshot) for encoding in plan.determinants]
    compared = plan.same + plan.determinants if rows > shard_size.shard_rows else ()
    planner = ShardPlanner(snapshot, dimensions_of(snapshot, compared), rows, shard_size, known)
    shards, query = planner.plan_query(shard_query(snapshot, plan))
    if shards.count == 1 and capabilities(snapshot).local_rows:
        yield QueryPartition(snapshot, query, budget), 1
    else:
        with partitioned(
            snapshot, query, shards.distribute, budget, partitions=shards.count
        ) as partitions:
            yield partitions, shards.count


class _ReportSum:
    """Adds up the reports that are valid for the usual spreads of all shards so far."""

    def __init__(self, plan: AuditPlan) -> None:
        self._plan = plan
        self.reports = dict.fromkeys(plan.dependents, ShardReport())
        self.usual: dict[ColumnEncoding, float] = {}
        self.rejected: list[int] = []
        self._accepted: list[int] = []
        self._spread_counts = {name: each.spread_counts for name, each in self.reports.items()}

    def offer(self, shard: int, reports: Reports) -> None:
        for name, report in reports.items():
            self._spread_counts[name] = self._spread_counts[name] + report.spread_counts
            self.usual[name] = usual_spread(self._spread_counts[name])
        if not self._hold(self.reports):
            self.reports = dict.fromkeys(self.reports, ShardReport())
            self.rejected += self._accepted
            self._accepted = []
        if self._hold(reports):
            self.add(reports)
            self._accepted.append(shard)
        else:
            self.rejected.append(shard)

    def add(self, reports: Reports) -> None:
        for name, report in reports.items():
            self.reports[name] = self.reports[name].plus(report, self._plan)

    def _hold(self, reports: Reports) -> bool:
        return all(report.holds_for(self.usual[name]) for name, report in reports.items())
