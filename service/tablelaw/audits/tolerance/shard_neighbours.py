"""Finds the neighbours of a shard's own rows: in memory, or range by range if it is oversized."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.oversized.neighbour_counts import NeighbourCounts
from tablelaw.audits.tolerance.oversized.shard import OversizedShard, read_shard
from tablelaw.audits.tolerance.oversized.sorted_ranges import order_by
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.search import sweep
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.audits.tolerance.search.neighbours import Neighbourhoods, NeighbourStats, Space
from tablelaw.audits.tolerance.search.scores import Comparisons
from tablelaw.audits.tolerance.shard_rows import by_key, work_bytes
from tablelaw.budget import Budget
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.compute.halo_shards import is_own
from tablelaw.compute.kernels import in_threads
from tablelaw.sources.protocols import Batches
from tablelaw.sources.row_keys import key_labels


@dataclass(frozen=True, slots=True)
class ComparedRows:
    """Holds some of a shard's own rows, for one dependent. A *visit* is an index into `rows`."""

    dependent: ColumnEncoding
    table: pa.Table
    axes: Mapping[ColumnEncoding, Axis]
    rows: Integers
    """These are indices into `table`. Among them, the lower index has the lower key."""
    rows_by_place: Integers
    comparisons: Comparisons
    nth_neighbours: Callable[[Integers, Integers], pa.Table]
    """This returns each visit's nth neighbour, in the order of the dependent."""


def compare_shard(
    plan: AuditPlan, most_rows: int, batches: Batches, budget: Budget
) -> Iterator[ComparedRows]:
    """Compare the rows with their neighbours. Each result is valid until the next is asked for."""
    determinants = {plan.label(encoding): encoding for encoding in plan.same + plan.determinants}
    with read_shard(batches, determinants, most_rows, work_bytes(plan), budget) as rows:
        if isinstance(rows, OversizedShard):
            for dependent in plan.dependents:
                yield from _in_ranges(plan, rows, dependent, budget)
        elif rows:
            yield from _in_memory(plan, by_key(plan, rows), budget)


def _in_memory(plan: AuditPlan, table: pa.Table, budget: Budget) -> Iterator[ComparedRows]:
    axes = _axes(plan, plan.encodings, table, budget)
    space = Space(
        [axes[encoding].missing_as_value() for encoding in plan.same]
        + [axes[encoding] for encoding in plan.determinants]
    )
    own = is_own(table)

    def measure(dependent: ColumnEncoding) -> ComparedRows:
        axis = axes[dependent]
        around = Neighbourhoods(space, axis, budget)
        seen = around.measure(np.flatnonzero(own[space.rows]))
        like_median = around.count_like_median(seen) if axis.numbers is None else None

        def nth_neighbours(visits: Integers, ordinals: Integers) -> pa.Table:
            places = around.nth_places(seen.positions[visits], ordinals)
            return table.take(to_arrow(around.rows_by_place[places]))

        compared = Comparisons(
            axis, seen, around.own_ranks(seen), around.ranks_by_place, like_median
        )
        rows = space.rows[seen.positions]
        return ComparedRows(
            dependent, table, axes, rows, around.rows_by_place, compared, nth_neighbours
        )

    return map(measure, plan.dependents)


def _in_ranges(
    plan: AuditPlan, oversized: OversizedShard, dependent: ColumnEncoding, budget: Budget
) -> Iterator[ComparedRows]:
    keys = key_labels(plan.key_parts)
    with oversized.by(plan.label(dependent), dependent, ties=keys, known_only=True) as sorted_shard:
        for range_number, table in enumerate(sorted_shard.ranges.tables()):
            budget.progress(f"auditing range {range_number + 1} of an oversized shard")
            in_order = order_by(table, keys) if keys else np.arange(len(table))
            own = in_order[is_own(table)[in_order]]
            del table
            if len(own):
                with sorted_shard.neighbour_counts(range_number, own) as neighbour_counts:
                    yield _from_counts(plan, dependent, neighbour_counts, budget)


def _from_counts(
    plan: AuditPlan, dependent: ColumnEncoding, neighbour_counts: NeighbourCounts, budget: Budget
) -> ComparedRows:
    """The rows are followed by those at their quartiles, so that one axis holds them all."""
    count = len(neighbour_counts.rows)
    answers = np.zeros((count, sweep.ANSWERS), dtype=np.int64)
    answers[:, : sweep.LOWER_QUARTILE] = np.stack(neighbour_counts.counts(), axis=1)
    seen = NeighbourStats(np.arange(count, dtype=np.int32), answers)
    disputed = np.flatnonzero(seen.violations)
    ordinals = np.stack(sweep.quartile_ordinals(seen.neighbours[disputed]), axis=1)
    quartiles, which = neighbour_counts.nth_neighbours(disputed[:, np.newaxis], ordinals)
    answers[disputed, sweep.LOWER_QUARTILE :] = count + which
    table = pa.concat_tables([neighbour_counts.rows, quartiles])
    axes = _axes(plan, (*plan.determinants, dependent), table, budget)
    axis, like_median = axes[dependent], None
    if axis.numbers is None:
        medians = table.take(to_arrow(answers[disputed, sweep.LOWER_MEDIAN]))
        like_median = np.zeros(count, dtype=np.int64)
        like_median[disputed] = np.diff(
            neighbour_counts.count_up_to_ends(disputed, medians), axis=0
        )[0]

    def nth_neighbours(visits: Integers, ordinals: Integers) -> pa.Table:
        rows, which = neighbour_counts.nth_neighbours(visits, ordinals)
        return rows.take(to_arrow(which))

    compared = Comparisons(axis, seen, axis.ranks[:count], axis.ranks, like_median)
    everyone = np.arange(len(axis.ranks))
    return ComparedRows(
        dependent, table, axes, everyone[:count], everyone, compared, nth_neighbours
    )


def _axes(
    plan: AuditPlan, encodings: Sequence[ColumnEncoding], table: pa.Table, budget: Budget
) -> dict[ColumnEncoding, Axis]:
    axes = in_threads(
        lambda encoding: encoding.axis(table[plan.label(encoding)]), encodings, budget
    )
    return dict(zip(encodings, axes, strict=True))
