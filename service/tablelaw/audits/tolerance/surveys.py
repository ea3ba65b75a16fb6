"""What a shard's own rows see of their neighbours: all at once, or in a crowd band by band."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.bands import order_by
from tablelaw.audits.tolerance.crowds import Crowd, held_or_crowd
from tablelaw.audits.tolerance.outlooks import Outlook
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.readings import Reading
from tablelaw.audits.tolerance.search import sweep
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.audits.tolerance.search.neighbours import Neighbourhoods, Space, Survey
from tablelaw.audits.tolerance.search.scores import Comparisons
from tablelaw.audits.tolerance.shard_rows import by_key, work_bytes
from tablelaw.audits.tolerance.shards import is_own
from tablelaw.budget import Budget
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import in_threads
from tablelaw.sources.protocols import Batches
from tablelaw.sources.row_keys import key_labels


@dataclass(frozen=True, slots=True)
class Surveyed:
    """Some of a shard's own rows, for one dependent. A visit is an index into these."""

    dependent: Reading
    table: pa.Table
    axes: Mapping[Reading, Axis]
    rows: Integers
    """Of each visit, in `table`. Among these, the lower row has the lower key."""
    rows_by_place: Integers
    comparisons: Comparisons
    nth_neighbours: Callable[[Integers, Integers], pa.Table]
    """For visits and ordinals, those neighbours in the order of the dependent."""


def survey_shard(
    plan: AuditPlan, most_rows: int, batches: Batches, budget: Budget
) -> Iterator[Surveyed]:
    """Each result can be used until the next is asked for."""
    determinants = {plan.label(reading): reading for reading in plan.same + plan.determinants}
    with held_or_crowd(batches, determinants, most_rows, work_bytes(plan), budget) as rows:
        if isinstance(rows, Crowd):
            for dependent in plan.dependents:
                yield from _in_bands(plan, rows, dependent, budget)
        elif rows:
            yield from _at_once(plan, by_key(plan, rows), budget)


def _at_once(plan: AuditPlan, table: pa.Table, budget: Budget) -> Iterator[Surveyed]:
    axes = _axes(plan, plan.readings, table, budget)
    space = Space(
        [axes[reading].missing_as_value() for reading in plan.same]
        + [axes[reading] for reading in plan.determinants]
    )
    own = is_own(table)

    def survey(dependent: Reading) -> Surveyed:
        axis = axes[dependent]
        around = Neighbourhoods(space, axis, budget)
        seen = around.survey(np.flatnonzero(own[space.rows]))
        like_median = around.count_like_median(seen) if axis.numbers is None else None

        def nth_neighbours(visits: Integers, ordinals: Integers) -> pa.Table:
            places = around.nth_places(seen.positions[visits], ordinals)
            return table.take(to_arrow(around.rows_by_place[places]))

        compared = Comparisons(
            axis, seen, around.own_ranks(seen), around.ranks_by_place, like_median
        )
        rows = space.rows[seen.positions]
        return Surveyed(
            dependent, table, axes, rows, around.rows_by_place, compared, nth_neighbours
        )

    return map(survey, plan.dependents)


def _in_bands(
    plan: AuditPlan, crowd: Crowd, dependent: Reading, budget: Budget
) -> Iterator[Surveyed]:
    keys = key_labels(plan.key_parts)
    with crowd.by(plan.label(dependent), dependent, ties=keys, known_only=True) as banded:
        for band, table in enumerate(banded.bands.tables()):
            in_order = order_by(table, keys) if keys else np.arange(len(table))
            own = in_order[is_own(table)[in_order]]
            del table
            if len(own):
                with banded.outlook(band, own) as outlook:
                    yield _from_outlook(plan, dependent, outlook, budget)


def _from_outlook(
    plan: AuditPlan, dependent: Reading, outlook: Outlook, budget: Budget
) -> Surveyed:
    """The rows are followed by those at their quartiles, so that one axis holds them all."""
    count = len(outlook.rows)
    answers = np.zeros((count, sweep.ANSWERS), dtype=np.int64)
    answers[:, : sweep.LOWER_QUARTILE] = np.stack(outlook.counts(), axis=1)
    seen = Survey(np.arange(count, dtype=np.int32), answers)
    disputed = np.flatnonzero(seen.violations)
    ordinals = np.stack(sweep.quartile_ordinals(seen.neighbours[disputed]), axis=1)
    quartiles, which = outlook.nth_neighbours(disputed[:, np.newaxis], ordinals)
    answers[disputed, sweep.LOWER_QUARTILE :] = count + which
    table = pa.concat_tables([outlook.rows, quartiles])
    axes = _axes(plan, (*plan.determinants, dependent), table, budget)
    axis, like_median = axes[dependent], None
    if axis.numbers is None:
        medians = table.take(to_arrow(answers[disputed, sweep.LOWER_MEDIAN]))
        like_median = np.zeros(count, dtype=np.int64)
        like_median[disputed] = np.diff(outlook.count_up_to_ends(disputed, medians), axis=0)[0]

    def nth_neighbours(visits: Integers, ordinals: Integers) -> pa.Table:
        rows, which = outlook.nth_neighbours(visits, ordinals)
        return rows.take(to_arrow(which))

    compared = Comparisons(axis, seen, axis.ranks[:count], axis.ranks, like_median)
    everyone = np.arange(len(axis.ranks))
    return Surveyed(dependent, table, axes, everyone[:count], everyone, compared, nth_neighbours)


def _axes(
    plan: AuditPlan, readings: Sequence[Reading], table: pa.Table, budget: Budget
) -> dict[Reading, Axis]:
    axes = in_threads(lambda reading: reading.axis(table[plan.label(reading)]), readings, budget)
    return dict(zip(readings, axes, strict=True))
