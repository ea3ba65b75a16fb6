"""The definitions of discovery, counted by brute force on tables given as {name: values}."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from math import floor

from hypothesis import strategies as st

# As a dependent, the row itself: a key is what determines it.
ROW = object()


def row_count(table):
    return len(next(iter(table.values())))


def classes(table, determinant, dependent, ignore_nulls=False):
    """For each class of the determinant, a Counter of the dependent's values."""
    found = defaultdict(Counter)
    for row in range(row_count(table)):
        left = tuple(table[name][row] for name in determinant)
        right = row if dependent is ROW else table[dependent][row]
        if not (ignore_nulls and None in (*left, right)):
            found[left][right] += 1
    return list(found.values())


def violating_rows(table, determinant, dependent, ignore_nulls=False):
    found = classes(table, determinant, dependent, ignore_nulls)
    return sum(c.total() - max(c.values()) for c in found)


def class_sums(table, determinant, dependent, ignore_nulls=False):
    """The fields of `ClassSums`."""
    found = classes(table, determinant, dependent, ignore_nulls)
    impure = [c for c in found if len(c) > 1]
    return {
        "rows": sum(c.total() for c in found),
        "classes": len(found),
        "single_rows": sum(c.total() == 1 for c in found),
        "majority_rows": sum(max(c.values()) for c in found),
        "pure_rows": sum(c.total() for c in found if len(c) == 1),
        "impure_pdep": sum(Fraction(_squares(c), c.total()) for c in impure),
        "impure_r": sum(Fraction(max(c.values()) ** 2, c.total()) for c in impure),
        "impure_rn": sum(Fraction(_squares(c), c.total() ** 2) for c in impure),
        "dependent_squares": _squares(Counter(value for c in found for value in c.elements())),
    }


def measures(table, determinant, dependent, ignore_nulls=False):
    """The measures of a `Dependency`, as fractions. At least one row must be compared."""
    sums = class_sums(table, determinant, dependent, ignore_nulls)
    n, k, pure = sums["rows"], sums["classes"], Fraction(sums["pure_rows"])
    pdep, alone = (pure + sums["impure_pdep"]) / n, Fraction(sums["dependent_squares"], n * n)
    defined = k < n and alone < 1
    return {
        "mu_plus": max(0, 1 - (1 - pdep) / (1 - alone) * (n - 1) / (n - k)) if defined else None,
        "pdep": pdep,
        "gamma": pure / n,
        "r": (pure + sums["impure_r"]) / n,
        "rn": (pure + sums["impure_rn"]) / n,
    }


def minimal_sets(columns, accepts, max_size=0):
    """The accepted sets with no accepted proper subset, as tuples in the order of `columns`."""
    found = []
    for size in range((max_size or len(columns)) + 1):
        for candidate in combinations(columns, size):
            if not any(set(smaller) < set(candidate) for smaller in found) and accepts(candidate):
                found.append(candidate)
    return found


def minimal_dependencies(table, max_error, max_lhs=0):
    """{(determinant, dependent): violating rows}"""
    return {
        (determinant, dependent): violating
        for dependent in table
        for determinant, violating in _determinants(table, dependent, max_error, max_lhs).items()
    }


def minimal_keys(table, max_error, max_lhs=0):
    """{columns: duplicate rows}"""
    return _determinants(table, ROW, max_error, max_lhs)


@st.composite
def tables(draw, max_columns=6, max_rows=20):
    """Small tables rich in NULLs, repeated rows, constants and equivalent columns."""
    random = draw(st.randoms(use_true_random=True))
    rows = random.randint(1, max_rows)
    columns = []
    for _ in range(random.randint(1, max_columns)):
        if columns and random.random() < 0.2:
            columns.append([-(value or 0) for value in random.choice(columns)])
        else:
            values = [None, *range(1, random.choice([2, 3, 3, 4, 4, 5, rows + 1]))]
            columns.append(random.choices(values[random.randint(0, 1) :], k=rows))
    order = [*range(rows), *random.choices(range(rows), k=random.choice([0, 0, 1, 4]))]
    return {f"c{index}": [column[row] for row in order] for index, column in enumerate(columns)}


def _determinants(table, dependent, max_error, max_lhs):
    allowed = floor(Fraction(max_error) * row_count(table))
    others = [name for name in table if name != dependent]
    found = minimal_sets(others, lambda x: violating_rows(table, x, dependent) <= allowed, max_lhs)
    return {x: violating_rows(table, x, dependent) for x in found}


def _squares(counter):
    return sum(count * count for count in counter.values())
