"""Runs an audit over a table, shard by shard, and adds up what the shards report."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tablelaw.analysis.audits.scores import usual_spread
from tablelaw.analysis.counts import Integers
from tablelaw.budget import Budget
from tablelaw.engines.audits.examination import Report, examine
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.shard_rows import shard_query
from tablelaw.engines.audits.shards import Shard
from tablelaw.engines.audits.tallies import Tally
from tablelaw.engines.pushdown.parts import map_queries
from tablelaw.sources.protocols import Snapshot


def tally_audit(
    snapshot: Snapshot, plan: AuditPlan, shards: Sequence[Shard], budget: Budget
) -> list[Tally]:
    """Return a tally for each dependent.

    Scores need the table's usual spreads, which are known only after every shard was read. So each
    shard first assumes its own, and is read again only if that was wrong.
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

    nothing = [Tally() for _ in plan.dependents]
    assumptions: dict[tuple[float, ...], tuple[list[Shard], list[Tally]]] = {}
    counts: Integers = np.zeros(1, dtype=np.int64)
    for shard, found in zip(shards, reports(shards, ()), strict=True):
        if found:
            counts = counts + np.array([report.spread_counts for report in found])
            assumed = tuple(report.usual_spread for report in found)
            members, tallies = assumptions.get(assumed, ([], nothing))
            assumptions[assumed] = [*members, shard], added(tallies, found)
    if not assumptions:
        return nothing
    usual = tuple(usual_spread(counts[index]) for index in range(len(plan.dependents)))
    _, tallies = assumptions.pop(usual, ([], nothing))
    mistaken = [shard for members, _ in assumptions.values() for shard in members]
    assumptions.clear()
    for found in reports(mistaken, usual):
        tallies = added(tallies, found)
    return tallies
