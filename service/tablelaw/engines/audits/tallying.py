"""Runs an audit over a table, shard by shard, and adds up what the shards report."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from sqlalchemy import SmallInteger, cast, literal

from tablelaw.analysis.audits.scores import usual_spread
from tablelaw.budget import Budget
from tablelaw.engines.audits.directions import directions_of, draw_sample
from tablelaw.engines.audits.examination import examine
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.readings import Reading
from tablelaw.engines.audits.shard_rows import shard_query
from tablelaw.engines.audits.shards import OWN, Room, cut_into_shards
from tablelaw.engines.audits.tallies import Report, Tally
from tablelaw.engines.parts import PileFunction, dealt, map_parts, on_cluster
from tablelaw.sources.protocols import Snapshot

Reports = Mapping[Reading, Report]
Examine = PileFunction[Reports]
Examined = Iterator[tuple[int, Reports]]


def tally_audit(
    snapshot: Snapshot, plan: AuditPlan, rows: int, room: Room, budget: Budget
) -> list[Tally]:
    """Return a tally for each dependent."""
    known = [reading.known(snapshot) for reading in plan.determinants]
    query = shard_query(snapshot, plan).where(*known)
    compared = plan.same + plan.determinants if rows > room.shard_rows else ()
    directions = directions_of(snapshot, compared)
    sample = draw_sample(snapshot, directions, rows, room.shard_rows, *known)
    shards = cut_into_shards(sample, list(directions), room)
    if shards.count == 1 and not on_cluster(snapshot):
        # It needs no copy on disk, as it is hardly ever read twice.
        whole = query.add_columns(cast(literal(1), SmallInteger).label(OWN))

        def on_whole(function: Examine, _numbers: Collection[int] | None) -> Examined:
            return enumerate(
                map_parts(snapshot, whole, partial(function, 0), budget, parts=1, by=None)
            )

        return _tallies(plan, on_whole, shards.count, room, budget)
    query = query.add_columns(*(directions[direction] for direction in shards.directions))
    with dealt(snapshot, query, shards.deal, budget, piles=shards.count) as piles:
        return _tallies(plan, piles.map, shards.count, room, budget)


def _tallies(
    plan: AuditPlan,
    on_shards: Callable[[Examine, Collection[int] | None], Examined],
    count: int,
    room: Room,
    budget: Budget,
) -> list[Tally]:
    """Scores need the table's usual spreads, which are known only after every shard was read.

    So each shard first assumes its own, and is read again unless that proves as good.
    """

    def examined(numbers: Collection[int] | None, usual: Mapping[Reading, float]) -> Examined:
        function = partial(examine, plan, room.most_rows, usual)
        for done, found in enumerate(on_shards(function, numbers), 1):
            budget.progress(
                f"audit {plan.settings.name}, part {done} of {len(numbers or ()) or count}"
            )
            yield found

    def added(more: Reports) -> Reports:
        return {name: total.plus(more[name], plan) for name, total in totals.items()}

    def holds(reports: Reports) -> bool:
        return all(report.holds_for(usual[name]) for name, report in reports.items())

    totals: Reports = dict.fromkeys(plan.dependents, Report())
    counts = {name: report.spread_counts for name, report in totals.items()}
    usual: dict[Reading, float] = {}
    kept: list[int] = []
    again: list[int] = []
    for number, reports in examined(None, {}):
        counts = {name: counts[name] + report.spread_counts for name, report in reports.items()}
        usual = {name: usual_spread(each) for name, each in counts.items()}
        if not holds(totals):
            totals, kept, again = dict.fromkeys(totals, Report()), [], again + kept
        if holds(reports):
            totals = added(reports)
            kept.append(number)
        else:
            again.append(number)
    for _, reports in examined(again, usual) if again else ():
        totals = added(reports)
    return [totals[dependent].tally for dependent in plan.dependents]
