"""Runs an audit over a table, shard by shard, and adds up what the shards report."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tablelaw.analysis.audits.scores import RUNGS, usual_spread
from tablelaw.budget import Budget
from tablelaw.engines.audits.examination import Report, examine
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.shard_rows import shard_query
from tablelaw.engines.audits.shards import Shard
from tablelaw.engines.audits.tallies import Tally
from tablelaw.engines.parts import map_queries
from tablelaw.sources.protocols import Snapshot


def tally_audit(
    snapshot: Snapshot, plan: AuditPlan, shards: Sequence[Shard], budget: Budget
) -> list[Tally]:
    """Return a tally for each dependent.

    Scores need the table's usual spreads, which are known only after every shard was read. So each
    shard first assumes its own, and is read again unless that proves right.
    """

    def reports(some: Sequence[Shard], usual: Sequence[float]) -> Iterator[list[Report]]:
        queries = [shard_query(snapshot, plan, shard) for shard in some]
        for done, report in enumerate(
            map_queries(snapshot, queries, partial(examine, plan, usual), budget), 1
        ):
            budget.progress(f"audit {plan.settings.name}, part {done} of {len(some)}")
            yield report

    def added(tallies: list[Tally], more: list[Report]) -> list[Tally]:
        return [a.plus(b.tally, plan.settings) for a, b in zip(tallies, more, strict=True)]

    tallies = nothing = [Tally() for _ in plan.dependents]
    counts = np.zeros((len(plan.dependents), RUNGS), dtype=np.int64)
    usual: list[float] = []
    kept: list[Shard] = []
    again: list[Shard] = []
    for shard, found in zip(shards, reports(shards, ()), strict=True):
        if not found:
            continue
        counts += [report.spread_counts for report in found]
        if (so_far := [usual_spread(each) for each in counts]) != usual:
            usual, tallies, kept, again = so_far, nothing, [], again + kept
        if [report.usual_spread for report in found] == usual:
            tallies = added(tallies, found)
            kept.append(shard)
        else:
            again.append(shard)
    for found in reports(again, usual):
        tallies = added(tallies, found)
    return tallies
