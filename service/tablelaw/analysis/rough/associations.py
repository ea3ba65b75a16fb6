"""Association rules between values (Agrawal and Srikant 1994): dependencies that hold in part."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from tablelaw.analysis.rough.classes import Classes
from tablelaw.analysis.rough.rules import Premise, ValueRule
from tablelaw.budget import Budget

Project = Callable[[Sequence[str], int], Classes]
"""Gives the classes of some columns that have at least so many rows, as `Classes.project`."""


def association_rules(
    project: Project,
    columns: Sequence[str],
    rows: int,
    *,
    min_support: Fraction,
    min_confidence: Fraction,
    max_lhs: int,
    budget: Budget,
) -> Iterator[ValueRule]:
    """The rules that pass both thresholds while no part of their premise does, the shortest first.

    So a value that is nearly everywhere is not concluded from anything.
    """
    min_rows = math.ceil(min_support * rows)
    support: dict[Premise, int] = {(): rows}
    concluded: set[tuple[Premise, tuple[str, str | None]]] = set()
    alive: dict[tuple[str, ...], None] = {(): None}
    for _ in range(max_lhs + 1):
        level: dict[Premise, int] = {}
        for names in _extensions(alive, columns):
            budget.check()
            level.update(_supports(project(names, min_rows)))
        support |= level
        alive = dict.fromkeys(tuple(name for name, _ in values) for values in level)
        for values, count in sorted(level.items(), key=lambda entry: -entry[1]):
            for place, value in enumerate(values):
                premise = values[:place] + values[place + 1 :]
                shorter = combinations(premise, len(premise) - 1) if premise else ()
                if any((part, value) in concluded for part in shorter):
                    concluded.add((premise, value))
                elif count >= min_confidence * support[premise]:
                    concluded.add((premise, value))
                    if premise:
                        yield ValueRule(premise, *value, count, support[premise], support[value,])


def _extensions(
    alive: dict[tuple[str, ...], None], columns: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """The sets one larger, all of whose subsets have frequent values."""
    for names in alive:
        for column in columns[columns.index(names[-1]) + 1 if names else 0 :]:
            if all(part in alive for part in combinations((*names, column), len(names))):
                yield *names, column


def _supports(classes: Classes) -> Iterator[tuple[Premise, int]]:
    labels = [map(values.label, values.codes.tolist()) for values in classes.columns.values()]
    for rows, *texts in zip(classes.weights.tolist(), *labels, strict=True):
        if not (classes.wildcard and None in texts):
            yield tuple(zip(classes.columns, texts, strict=True)), rows
