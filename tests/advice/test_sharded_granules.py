from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.decisions.partitioned.granules import ShardedGranules
from tablelaw.advice.decisions.partitioned.layout import CLASS_ROWS
from tablelaw.advice.decisions.partitioned.parts import OnePart
from tablelaw.advice.decisions.partitioned.planning import Task
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.reducts import Reduction
from tablelaw.budget import Budget
from tablelaw.errors import MemoryLimitError
from tests.support import rough
from tests.support.rough import classes_of, conditions_of, decision_tables, subsets

CAPACITIES = st.sampled_from([2, 5, 12, 40])


@contextmanager
def stored(table, wildcard, capacity):
    with OnePart(classes_of(table, wildcard), Budget()).stored() as parts:
        yield replace(parts, layout=replace(parts.layout, capacity=capacity))


def figures_by_row(parts):
    def pairs(part, _budget):
        return zip(part.columns["row"].codes, part.columns["figure"].codes, strict=True)

    return [figure for _, figure in sorted(pair for found in parts.map(pairs) for pair in found)]


@settings(max_examples=30)
@given(decision_tables(max_conditions=4, max_rows=50), st.booleans(), CAPACITIES, st.integers(0, 3))
def test_sums_over_shards_equal_their_definitions(table, wildcard, capacity, shared):
    conditions, rows = conditions_of(table), len(table["d"])
    start, extensions = conditions[:shared], sorted(subsets(conditions[shared:]))[::2]
    with stored(table, wildcard, capacity) as parts:
        granules = ShardedGranules(parts, "d").refined(start)
        exact = None if wildcard else granules.exact_jaccard
        found = granules.each(lambda finer: finer.impurity, extensions)
        absolute = ShardedGranules(parts, None).refined(conditions).impurity
        approximations = granules.approximations()

    for more, impurity in zip(extensions, found, strict=True):
        histograms = rough.histograms(table, start + more, wildcard)
        assert impurity[:4] == pytest.approx(
            (
                sum(len(histogram) > 1 for histogram in histograms),
                sum(len(histogram) - 1 for histogram in histograms),
                rough.preserved_by(table, start + more, "liang", wildcard) * rows**2,
                rough.preserved_by(table, start + more, "jaccard", wildcard) * rows,
            )
        )
    histograms = rough.histograms(table, start, wildcard)
    assert approximations == {
        str(d): (
            table["d"].count(d),
            sum(set(histogram) == {d} for histogram in histograms),
            sum(d in histogram for histogram in histograms),
        )
        for d in table["d"]
    }
    assert absolute.mixed_pairs == sum(map(len, rough.granules(table, conditions, wildcard)))
    assert wildcard or exact == rough.preserved_by(table, start, "jaccard") * rows


@settings(max_examples=30)
@given(decision_tables(max_conditions=3, max_rows=50), st.booleans(), CAPACITIES)
def test_each_guide_can_be_measured_where_each_class_is_its_own_decision(table, wildcard, capacity):
    conditions, rows = conditions_of(table), [*zip(*table.values(), strict=True)]
    extensions = sorted(subsets(conditions))
    whole = OnePart(classes_of(table, wildcard).project(list(table)), Budget())
    with whole.stored() as parts, parts.with_class_rows() as weighed:
        weighed = replace(weighed, layout=replace(weighed.layout, capacity=capacity))
        found = ShardedGranules(weighed, CLASS_ROWS).each(lambda g: g.impurity, extensions)

    for columns, impurity in zip(extensions, found, strict=True):
        near = (Counter(rows[v] for v in each) for each in rough.granules(table, columns, wildcard))
        mixed = [(t[row], t.total(), t) for row, t in zip(rows, near, strict=True) if len(t) > 1]
        assert impurity.boundary_rows == len(mixed)
        assert impurity.mixed_pairs == sum(size - own for own, size, _ in mixed)
        assert impurity.jaccard == pytest.approx(sum(1 - own / size for own, size, _ in mixed))
        if not wildcard:
            r = sum(1 - max(t.values()) ** 2 / size**2 for _, size, t in mixed)
            rn = sum(1 - sum(n * n for n in t.values()) / size**3 for _, size, t in mixed)
            assert (impurity.r, impurity.rn) == pytest.approx((r, rn))


@pytest.mark.parametrize("criterion", ["generalized_decision", "jaccard"])
@settings(max_examples=10)
@given(table=decision_tables(max_conditions=6, max_rows=40))
def test_a_search_that_goes_on_in_memory_where_few_rows_are_mixed(criterion, table):
    with stored(table, False, 30) as parts:
        reduction = Reduction(ShardedGranules(parts, "d"), conditions_of(table), criterion)
        greedy, (found, _) = reduction.greedy("jaccard"), reduction.all(1000, Budget())

    assert sorted(found) == sorted(rough.reducts(table, criterion))
    assert greedy in found


@settings(max_examples=30)
@given(decision_tables(max_conditions=3, max_rows=50), st.booleans(), CAPACITIES)
def test_each_class_is_annotated_once_with_the_size_of_its_granule(table, wildcard, capacity):
    columns = conditions_of(table)
    with (
        stored(table | {"row": range(len(table["d"]))}, wildcard, capacity) as parts,
        parts.annotated("figure", Blocks.granule_sizes, columns, None) as annotated,
    ):
        assert figures_by_row(annotated) == [*map(len, rough.granules(table, columns, wildcard))]


@pytest.mark.parametrize("wildcard", [False, True])
def test_no_shard_outgrows_its_capacity_however_skewed_the_table(wildcard):
    random = np.random.default_rng(0)
    table = {
        name: [None if code == 2 else int(code) for code in random.zipf(1.4, 600) % 97]
        for name in "abc"
    }
    task = Task(("a",), [("b",), ("c",), ("b", "c")], None, wildcard, 60)
    with stored(table, wildcard, task.capacity) as parts:
        assert 20 < max(parts.in_shards(task, lambda shard: len(shard.classes))) <= task.capacity


def test_work_that_does_not_fit_beside_the_classes_is_done_in_smaller_shards():
    cells = zip(*product([None, 0, 1], repeat=4), strict=True)
    table = dict(zip("abcd", cells, strict=True)) | {"row": range(81)}

    def reserve(_blocks, count, _bytes_each):
        if count > 25:
            raise MemoryLimitError("The memory limit ran out.")

    loaded = OnePart(classes_of(table, wildcard=True), Budget())
    with (
        patch.object(Blocks, "_reserve", reserve),
        loaded.annotated("figure", Blocks.granule_sizes, tuple("abcd"), None) as annotated,
    ):
        assert figures_by_row(annotated) == [*map(len, rough.granules(table, "abcd", True))]
