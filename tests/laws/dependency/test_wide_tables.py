from collections import Counter, defaultdict
from decimal import Decimal
from itertools import combinations
from math import comb

import numpy as np
import pytest

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import Verdicts
from tablelaw.compute.hybrid.counts import HybridCounts
from tablelaw.laws.dependency.search.search import search_levels
from tablelaw.laws.dependency.search.useful.chance import Scales
from tablelaw.laws.dependency.search.useful.screening import Demands, Screen
from tablelaw.laws.dependency.search.useful.selection import discover_useful
from tests.support.counts import counts_of


class Metered(Budget):
    """Its clock moves only when `refuse` judges sets, and it has so many bytes free."""

    def __init__(self, seconds_per_set=0.0, free=10**9):
        super().__init__()
        self.seconds_per_set, self.free, self.judged = seconds_per_set, free, Counter()

    @property
    def seconds_left(self):
        return max(0, self.seconds - self.seconds_per_set * self.judged.total())

    def has_free(self, size_bytes):
        return size_bytes <= self.free

    def refuse(self, determinants, dependents):
        self.judged[int(column_sets.sizes(determinants)[0])] += len(determinants)
        return Verdicts(np.zeros_like(dependents), dependents[:0])

    def search(self, width, max_size):
        return search_levels(self.refuse, {width: range(width)}, width, max_size, self)


def test_a_level_that_would_outlast_the_limit_is_given_up_early_with_an_estimate():
    budget = Metered(seconds_per_set=0.001)

    found = budget.search(400, 3)

    assert found.complete_level == 2
    assert "The 10,586,800 sets of 3 columns would take about 10,587 s" in str(found.limit)
    assert budget.judged[2] == comb(400, 2)
    assert budget.seconds_left > 0.9 * budget.seconds


def test_a_level_that_just_fits_the_limit_is_finished():
    budget = Metered(seconds_per_set=0.0048)

    assert budget.search(130, 3).limit is None
    assert budget.judged[3] == comb(130, 3)
    assert budget.seconds_left < 0.05 * budget.seconds


def test_one_slow_piece_does_not_end_a_level():
    class Compiling(Metered):
        def refuse(self, determinants, dependents):
            self.seconds -= 60 * (not self.judged[3] and self.judged[2] == comb(130, 2))
            return super().refuse(determinants, dependents)

    budget = Compiling()

    assert budget.search(130, 3).limit is None
    assert budget.seconds_left == 1740


def test_a_vast_level_gets_a_tenth_of_the_time():
    found = Metered(seconds_per_set=1e-5).search(700, 3)

    assert found.complete_level == 2
    assert "about 569 s, and so many sets get a tenth of the time left" in str(found.limit)


def test_a_level_that_cannot_be_kept_is_finished_and_the_next_is_not_begun():
    budget = Metered(free=40 * 10**6)

    found = budget.search(130, 5)

    assert found.complete_level == 3
    assert "the sets of 4 columns would take about 57 MB more" in str(found.limit)
    assert (budget.judged[3], budget.judged[4]) == (comb(130, 3), 0)


def test_the_last_level_needs_no_memory():
    assert Metered(free=40 * 10**6).search(130, 3).limit is None


class RunsOut(Budget):
    """The time of the innermost `running` block is up once the search reaches two columns."""

    def __init__(self):
        super().__init__(progress=self.reach)

    def reach(self, step):
        self.halted[0] |= "2-column" in step


def test_a_search_that_is_cut_short_keeps_the_levels_that_it_finished():
    budget, rows = RunsOut(), range(600)
    table = {
        name: [row % size for row in rows]
        for name, size in zip("abcd", (60, 6, 7, 11), strict=True)
    }

    found = discover_useful(counts_of(table, budget), Decimal("0.05"), 3, budget)

    assert found.complete_level == 1
    assert "time limit" in str(found.limit)
    assert [each.subject.label for each in found.dependencies] == ["a → b"]


def awkward_columns(rows, size):
    """Some columns follow from the first `size`, with errors placed to mislead a sample."""
    random = np.random.default_rng(rows + size)
    columns = [1 + random.integers(count, size=rows) for count in (rows // 99, 5, 2, 3, 7, rows)]
    columns[0][: rows // 4] = 1
    columns[1][::11] = 0
    columns += [1 + (random.random(rows) < 0.02), random.zipf(1.5, rows).clip(max=999)]
    ruled = 1 + np.unique(columns[:size], axis=1, return_inverse=True)[1].ravel() % 3
    for wrong in (slice(0, rows // 21), slice(0, None, 21), slice(0, 0)):
        columns.append(ruled.copy())
        columns[-1][wrong] = 4 + np.arange(rows)[wrong]
    columns[-1][::3] = 0
    return columns


def violating_and_duplicate_rows(determinant, dependent):
    classes = defaultdict(Counter)
    for *codes, value in zip(*determinant, dependent, strict=True):
        if all(codes) and value:
            classes[tuple(codes)][value] += 1
    rows = sum(each.total() for each in classes.values())
    return rows - sum(max(each.values()) for each in classes.values()), rows - len(classes)


@pytest.mark.parametrize(("rows", "size"), [(700, 1), (1001, 2), (900, 3), (500, 4), (40_000, 2)])
def test_the_screen_refutes_most_candidates_and_none_that_meets_the_demands(rows, size):
    columns = awkward_columns(rows, size)
    width, cells = len(columns), [column.tolist() for column in columns]
    counts = HybridCounts.from_codes({str(at): c for at, c in enumerate(columns)}, Budget())
    members = [*combinations(range(3 if rows > 2000 else 8), size)]
    # A few candidates would not be screened.
    sets = column_sets.pack(members, width).repeat(200, axis=0)
    asked = column_sets.pack([range(width + 1)], width) & ~sets
    demands = Demands(np.full(width, rows // 20), 0.1, rows // 5)

    left, most_duplicates = Screen(Scales(counts, 0), Budget()).survivors(
        sets, asked, demands, np.full(len(sets), rows // 20)
    )

    outcomes = Counter()
    for places, kept, most in zip(
        members, column_sets.members(left[::200]), most_duplicates[::200], strict=True
    ):
        determinant = [cells[at] for at in places]
        repeats, duplicates = violating_and_duplicate_rows(determinant, range(1, rows + 1))
        assert duplicates <= most
        assert width in kept or repeats > rows // 20
        for dependent in {*range(width)} - {*places}:
            violating, _ = violating_and_duplicate_rows(determinant, cells[dependent])
            meets = violating <= min(rows // 20, 0.1 * duplicates) and duplicates >= rows // 5
            outcomes[meets, dependent in kept] += 1
    assert outcomes[True, True] >= 3
    assert outcomes[True, False] == 0
    assert outcomes[False, False] > 2 * outcomes[False, True]
