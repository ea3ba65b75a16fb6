"""The searches against judges that are not counts."""

from itertools import combinations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import Verdicts
from tablelaw.errors import StoppedError, TimeLimitError
from tablelaw.laws.dependency.search.search import search_agree_sets, search_levels
from tests.support import oracle

WIDTH = 130
COLUMNS = [0, 1, 62, 63, 64, 65, 127, 128]
ALLOWED = {0: COLUMNS, 64: COLUMNS[:5], WIDTH: COLUMNS, 5: []}


def judge_by(accepts):
    def judge(determinants, dependents):
        asked = zip(column_sets.members(determinants), column_sets.members(dependents), strict=True)
        accepted = ([y for y in ys if accepts(x, y)] for x, ys in asked)
        return Verdicts(column_sets.pack(accepted, WIDTH), determinants[:0])

    return judge


def listed(found):
    determinants = column_sets.members(found.determinants)
    return sorted(zip(determinants, found.dependents.tolist(), strict=True))


def by_brute_force(accepts, max_size=0):
    return sorted(
        (x, y)
        for y, columns in ALLOWED.items()
        for x in oracle.minimal_sets(
            [c for c in columns if c != y], lambda x, y=y: accepts(x, y), max_size
        )
    )


@pytest.mark.parametrize("find", [search_levels, search_agree_sets])
@given(st.lists(st.sets(st.sampled_from(COLUMNS)), max_size=8), st.integers(0, 4))
def test_a_monotone_judge_needs_name_no_pairs(find, enough, max_size):
    def accepts(x, _y):
        return any(columns <= set(x) for columns in enough)

    found = find(judge_by(accepts), ALLOWED, WIDTH, max_size or None, Budget())

    assert listed(found) == by_brute_force(accepts, max_size)


@pytest.mark.parametrize("seed", range(5))
def test_levels_suit_any_judge(seed):
    def accepts(x, y):
        return Random(hash((seed, x, y))).random() < 0.03 * len(x)

    found = search_levels(judge_by(accepts), ALLOWED, WIDTH, None, Budget())

    assert listed(found) == by_brute_force(accepts)


def test_levels_of_many_batches_lose_no_set():
    random, columns = Random(0), [*range(55, 75)]
    sizes = random.choices([6, 7, 8], [1, 10, 100], k=3000)
    chosen = {tuple(sorted(random.sample(columns, size))) for size in sizes}
    judge = judge_by(lambda x, _y: x in chosen)

    found = search_levels(judge, {WIDTH: columns}, WIDTH, 8, Budget())

    def is_minimal(x):
        return not any(part in chosen for n in range(6, len(x)) for part in combinations(x, n))

    assert listed(found) == sorted((x, WIDTH) for x in chosen if is_minimal(x))


@pytest.mark.parametrize("find", [search_levels, search_agree_sets])
@pytest.mark.parametrize("affordable", [-1, 0, 2])
def test_a_spent_budget_keeps_the_levels_below(find, affordable):
    def accepts(x, _y):
        if len(x) > affordable:
            raise TimeLimitError("out of time")
        return {1, 62} <= set(x)

    found = find(judge_by(accepts), ALLOWED, WIDTH, None, Budget())

    assert (found.complete_level, str(found.limit)) == (affordable, "out of time")
    assert listed(found) == [((1, 62), y) for y in (0, 64, WIDTH) if affordable == 2]


@pytest.mark.parametrize("find", [search_levels, search_agree_sets])
def test_a_stop_is_no_partial_result(find):
    budget = Budget()

    with pytest.raises(StoppedError):
        find(judge_by(lambda _x, _y: budget.stop()), ALLOWED, WIDTH, None, budget)
