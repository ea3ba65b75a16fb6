"""The definitions of rough sets, worked out row by row on tables given as {name: values}."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from tablelaw.advice.decisions.search.classes import Classes, Values
from tests.support.oracle import minimal_sets, row_count


def written(text):
    """Read `a 01*, d 001`: column by column, a digit for each row, and * for NULL."""
    columns = (column.split() for column in text.split(","))
    return {name: [None if c == "*" else int(c) for c in cells] for name, cells in columns}


def from_rows(text):
    """Read a heading and rows of words, with * for NULL."""
    names, *rows = (line.split() for line in text.strip().splitlines())
    cells = [[None if w == "*" else int(w) if w.isdigit() else w for w in row] for row in rows]
    return {name: [row[place] for row in cells] for place, name in enumerate(names)}


@st.composite
def decision_tables(draw, max_conditions=5, max_rows=24):
    """Conditions with NULLs and repeats, and a noisy decision `d` that follows some of them."""
    random = draw(st.randoms(use_true_random=True))
    rows, table = random.randint(1, max_rows), {}
    for place in range(random.randint(1, max_conditions)):
        values = [None] * random.choice([0, 1, 1]) + [*range(random.randint(1, 3))] * 2
        table[f"c{place}"] = random.choices(values, k=rows)
    causes = random.choices(list(table.values()), k=2)
    noise, outcomes = random.choice([0, 0.2, 1]), random.randint(2, 4)
    table["d"] = [
        random.randrange(outcomes) if random.random() < noise else ((a or 0) + (b or 0)) % outcomes
        for a, b in zip(*causes, strict=True)
    ]
    return table


def conditions_of(table):
    return tuple(name for name in table if name != "d")


def classes_of(table, wildcard=False):
    """The table in memory, each row a class of its own."""

    def values(cells):
        known = [None, *sorted({cell for cell in cells if cell is not None})]
        codes = np.array([known.index(cell) for cell in cells], np.int32)
        return Values(codes, len(known), lambda code: str(known[code]) if code else None)

    columns = {name: values(cells) for name, cells in table.items()}
    return Classes(columns, np.ones(row_count(table), np.int64), wildcard)


def granules(table, columns, wildcard=False):
    """For each row, the set of rows that the columns cannot tell from it."""

    def alike(a, b):
        return a == b or (wildcard and None in (a, b))

    rows = range(row_count(table))
    return [
        {v for v in rows if all(alike(table[c][u], table[c][v]) for c in columns)} for u in rows
    ]


def histograms(table, columns, wildcard=False):
    return [Counter(table["d"][v] for v in near) for near in granules(table, columns, wildcard)]


def preserved_by(table, columns, criterion, wildcard=False):
    """What a reduct must leave as it is."""
    if criterion == "absolute":
        return granules(table, columns, wildcard)
    found = list(zip(table["d"], histograms(table, columns, wildcard), strict=True))
    return {
        "positive_region": [len(histogram) == 1 for _, histogram in found],
        "generalized_decision": [set(histogram) for _, histogram in found],
        "jaccard": 1
        - sum(Fraction(histogram[d], histogram.total()) for d, histogram in found) / len(found),
        "liang": Fraction(
            sum(histogram.total() - histogram[d] for d, histogram in found), len(found) ** 2
        ),
    }[criterion]


def reducts(table, criterion, wildcard=False):
    conditions = conditions_of(table)
    goal = preserved_by(table, conditions, criterion, wildcard)
    return minimal_sets(conditions, lambda b: preserved_by(table, b, criterion, wildcard) == goal)


def greedy_reduct(table, criterion, wildcard=False):
    """The procedure for a metric criterion, step by step."""
    conditions = conditions_of(table)

    def distance(columns):
        return preserved_by(table, columns, criterion, wildcard)

    goal = distance(conditions)
    core = [a for a in conditions if distance(set(conditions) - {a}) != goal]
    chosen = list(core)
    while distance(chosen) != goal:
        left = (a for a in conditions if a not in chosen)
        chosen.append(min(left, key=lambda a: distance([*chosen, a])))
    for added in reversed(chosen[len(core) :]):
        if distance(set(chosen) - {added}) == goal:
            chosen.remove(added)
    return tuple(a for a in conditions if a in chosen)


def subsets(names):
    return [subset for size in range(len(names) + 1) for subset in combinations(names, size)]
