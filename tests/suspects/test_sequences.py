"""Cells that the order of the rows gives away."""

from itertools import product
from math import log, sin
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.suspects.search.sequences import _forward_backward
from tests.suspects.support import faults

ROWS = range(600)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=7), st.integers(0, 99))
def test_the_chances_are_those_of_summing_over_all_sets_of_wrong_rows(ranks, seed):
    random = np.random.default_rng(seed)
    as_step, as_restart, as_wrong = (random.random(size) for size in (7, len(ranks), len(ranks)))
    total, wrong = 0.0, np.zeros(len(ranks))
    for errors in product([False, True], repeat=len(ranks)):
        weight, last = 1.0, None
        for row, rank in enumerate(ranks):
            stepped = 0 if last is None else as_step[rank - last + 3]
            weight *= as_wrong[row] if errors[row] else as_restart[row] + stepped
            last = last if errors[row] else rank
        total += weight
        wrong += weight * np.array(errors)

    found, _, likelihood = _forward_backward(np.array(ranks), as_step, as_restart, as_wrong)

    assert found == pytest.approx(wrong / total)
    assert likelihood == pytest.approx(log(total))


def test_runs_and_smooth_series_give_their_errors_away_but_noise_does_not(duckdb_database):
    random = Random(1)
    shops = random.sample(range(100, 900), 30)
    table = {name: random.choices(["Birmingham", "Montgomery"], k=600) for name in "ab"}
    for row, name in product(range(20), "ab"):
        table[name][row] = table[name][row][: row % 8] + "x" + table[name][row][row % 8 + 1 :]
    table["shop"] = [shops[row // 20] for row in ROWS]
    table["level"] = [round(100 * sin(row / 40) + random.random(), 2) for row in ROWS]
    table["noise"] = [round(random.gauss(0, 1), 2) for _ in ROWS]
    planted = {(110, "shop"), (330, "shop"), (331, "shop"), (70, "level"), (450, "level")}
    for row, name in planted:
        table[name][row] = table[name][row + 120 + row % 2 * 40]

    found = faults(duckdb_database, table)

    assert {cell for cell, (reason, _) in found.items() if reason == "out of sequence"} == planted
