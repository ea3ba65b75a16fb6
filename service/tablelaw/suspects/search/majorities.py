"""How likely the rows that differ from the majority of their class are to be wrong."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tablelaw.compute.counts import Floats
from tablelaw.findings.identity import Nulls, Subject
from tablelaw.suspects.search.faults import Cell, Fault, Faults, GroupCounts, Values, is_missing
from tablelaw.suspects.search.spellings import extends

_ROUNDS, _TOLERANCE = 8, 0.01
# What is taken for granted before a dependency's own exceptions are seen: this many rows with an
# error, and this many classes that truly have a second value.
_PRIOR_ERRORS = {"discovered": 1.0, "hidden": 0.02}
_PRIOR_SPLITS = 0.1


@dataclass(frozen=True, slots=True)
class Candidate:
    """A dependency under which rows are compared with the majority of their class.

    A `hidden` one is not reported, as too many rows break it. Under a `conflicting` one, which is
    hidden too, the rows are reports on one thing by sources that disagree.
    """

    subject: Subject
    origin: Literal["declared", "discovered", "hidden", "conflicting"]
    rows: int
    nulls: Nulls = "ignore"
    rival_share: float = 0.25
    """Under a declared one, the most rows that a second value may have, against the first."""
    rule: Subject | None = None
    credence: float = 1
    """How likely it is to be a rule, and not to say only what is usual."""

    @property
    def dependent(self) -> str:
        return self.subject.all_columns[-1]


class Minority(NamedTuple):
    """The rows of a class that have one value other than the `expected` one."""

    cells: tuple[Cell, ...]
    rows: int
    expected: str
    majority: int
    rival: int
    class_rows: int
    """The rows of the class whose values are neither missing nor evidently wrong."""
    blanks: int


def minorities(candidate: Candidate, group_counts: GroupCounts, faults: Faults) -> list[Minority]:
    """The commonest value of a class is expected; a tie goes to the commoner one overall."""
    classes: dict[tuple[Cell, ...], dict[Cell, int]] = defaultdict(dict)
    overall = Counter[Cell]()
    for cells, rows in group_counts.items():
        if candidate.nulls == "equal" or not any(map(is_missing, cells[:-1])):
            classes[cells[:-1]][cells[-1]] = rows
            overall[cells[-1]] += rows
    blank = set(filter(is_missing, overall))
    plausible = {value for value in overall.keys() - blank if value not in faults}
    found: list[Minority] = []
    for determinant, values in classes.items():
        ranked = sorted(
            (-values[v], -overall[v], v) for v in values if v is not None and v in plausible
        )
        if ranked:
            sizes, expected = [-each[0] for each in ranked], ranked[0][2]
            counts = sizes[0], max(sizes[1:], default=0), sum(sizes)
            blanks = sum(rows for value, rows in values.items() if value in blank)
            found += (
                Minority((*determinant, value), rows, expected, *counts, blanks)
                for value, rows in values.items()
                if value != expected
            )
    return sorted(found, key=lambda each: repr(each.cells))


def longer_names(found: list[Minority], counts: Mapping[str, int]) -> Faults:
    """Find names that are used side by side for one thing, where one adds words to the other."""
    shared = Counter[tuple[str, str]]()
    for each in found:
        value, usual = each.cells[-1], each.expected
        if value and value in counts and usual in counts and extends(value, usual):
            if (counts[value], -len(value)) < (counts[usual], -len(usual)):
                shared[value, usual] += each.rows
            else:
                shared[usual, value] += each.majority
    return {
        rarer: Fault("variant", 0.85, commoner)
        for (rarer, commoner), rows in shared.most_common()[::-1]
        if 3 * rows >= counts[rarer]
    }


def chances(
    candidate: Candidate, found: list[Minority], faults: Faults, values: Values, error_rate: float
) -> list[float]:
    """Return how likely the value of each minority is to be wrong. None of them is missing."""
    if not found:
        return []
    rows, majority, rival, class_rows = np.array(
        [(m.rows, m.majority, m.rival, m.class_rows) for m in found], float
    ).T
    own = [faults.get(each.cells[-1]) for each in found]
    odd = np.array([fault.confidence if fault else 0.0 for fault in own])
    if candidate.origin == "declared":
        clear = (
            (majority > 1)
            & (2 * majority > class_rows)
            & (rival <= np.maximum(1, candidate.rival_share * majority))
        )
        wrong = clear * majority / np.maximum(class_rows, majority + rows)
    elif candidate.origin == "conflicting":
        wrong = (majority > 2) * majority / (majority + rows)
    else:
        telling = [bool(fault and fault.is_wrong_value) for fault in own]
        wrong = _errors_among_splits(candidate, found, odd, (odd * rows) @ telling)
        wrong *= candidate.credence * _applies(candidate, found, values, error_rate)
        others = class_rows - majority - rows * (odd == 0)
        wrong *= _undivided(others, class_rows * rows.sum() / candidate.rows)
    # A value's own fault says more than a majority that is hardly one.
    odd *= majority > rows
    combined: list[float] = np.minimum(1 - (1 - wrong) * (1 - odd), 0.99).tolist()
    return combined


def chance_majority(subject: Subject) -> float:
    """Return the size of a majority that is as likely to agree by chance as by a rule."""
    return 2 * 5.0 ** (len(subject.columns) - 1)


def _applies(
    candidate: Candidate, found: list[Minority], values: Values, error_rate: float
) -> Floats:
    """Return how likely the dependency is to bind each minority at all.

    A few rows may agree by chance, more easily on a common value or under several columns. A
    value that recurs, mostly as an exception, is a category that the determinant has no say in.
    """
    exceptional = Counter[Cell]()
    for each in found:
        exceptional[each.cells[-1]] += each.rows
    majority, as_exception, overall = np.array(
        [(m.majority, exceptional[m.cells[-1]], values.rows_with(m.cells[-1])) for m in found]
    ).T
    overall = np.maximum(overall, as_exception)
    by_chance = chance_majority(candidate.subject) / np.where(overall == 1, 5, 1)
    expected = np.array([values.counts.get(each.expected, 0) for each in found])
    usual = expected / max(values.filled, 1) * (overall > 2 * as_exception)
    by_chance /= np.maximum(1 - usual, 0.1)
    category = np.maximum(as_exception - 1 - error_rate * candidate.rows, 0) / overall
    governed: Floats = majority / (majority + by_chance) * (1 - category**2)
    return governed


def _undivided(dissenting: Floats, mean: Floats) -> Floats:
    """Return how likely each minority's class is to have one true value.

    It has several if its further dissenting rows far outnumber the `mean` of evenly spread errors.
    """
    as_errors, as_divided = (mean / (1 + mean)) ** dissenting, _PRIOR_SPLITS / (dissenting + 1)
    return np.minimum(as_errors / as_divided, 1.0, dtype=np.float64)


def _errors_among_splits(
    candidate: Candidate, found: list[Minority], evident: Floats, evident_rows: float
) -> Floats:
    """Weigh two causes of a minority against each other, and learn how common each is (EM).

    Errors strike rows one by one, so that few in a class have the same wrong value. A class that
    truly has a second value may have any number of rows with it, each order of magnitude alike.
    Each minority is judged by what the others show, so that it is no evidence for itself.
    """
    rows, majority, size = np.array([(m.rows, m.majority, m.class_rows) for m in found], float).T
    size, outvoted = np.maximum(size, majority + rows), majority > rows
    _, value = np.unique([str(each.cells[-1]) for each in found], return_inverse=True)
    prior = _PRIOR_ERRORS[candidate.origin]
    as_split = (1 + 2 / size) / (rows * (rows + 1))
    wrong = np.maximum(evident, (rows == 1) * outvoted * (candidate.origin == "discovered"))
    for _ in range(_ROUNDS):
        own = wrong * rows
        errors = own.sum() - own + prior
        splits = (1 - wrong).sum() - (1 - wrong) + _PRIOR_SPLITS
        if candidate.origin == "hidden":
            # Such a dependency may be a mere tendency, so it takes evident errors to believe more.
            errors = np.minimum(errors, 3 * evident_rows + prior)
        alike = (np.bincount(value, own)[value] - own + 0.5) / (own.sum() - own + 1)
        mean = size * errors / candidate.rows * alike
        as_error = (mean / (1 + mean)) ** (rows - 1) / (1 + mean) ** 2
        odds = outvoted * errors * as_error / (splits * as_split)
        wrong, before = np.maximum(evident, odds / (1 + odds)), wrong
        if np.abs(wrong - before).max() < _TOLERANCE:
            break
    return np.asarray(odds / (1 + odds))
