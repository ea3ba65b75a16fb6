"""Finds association rules between values (Agrawal and Srikant 1994)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, islice

from tablelaw.advice.decisions.search.classes import NULL, Classes
from tablelaw.advice.decisions.search.granules import Columns
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.advice.decisions.search.rules import Premise, ValueRule
from tablelaw.budget import Budget

# Sets of columns with so few classes are counted together, in one pass over the parts.
_FEW_CLASSES = 10_000
_SETS_PER_PASS = 128


def association_rules(
    parts: Parts,
    columns: Sequence[str],
    rows: int,
    *,
    min_support: Fraction,
    min_confidence: Fraction,
    max_lhs: int,
) -> Iterator[ValueRule]:
    """Yield the rules that pass both thresholds while no part of their premise does.

    The shortest come first. A value that is nearly everywhere is not concluded from anything.
    """
    min_rows = math.ceil(min_support * rows)
    support: dict[Premise, int] = {(): rows}
    concluded: set[tuple[Premise, tuple[str, str | None]]] = set()
    alive: dict[tuple[str, ...], None] = {(): None}
    labels: dict[str, dict[int, str | None]] = {}
    for _ in range(max_lhs + 1):
        level: dict[Premise, int] = {}
        for classes in _frequent(parts, _extensions(alive, columns), min_rows):
            # A frequent value is first met in its column alone.
            for name in classes.columns.keys() - labels.keys():
                codes = classes.columns[name].codes.tolist()
                labels[name] = dict(zip(codes, parts.labels(name, codes), strict=True))
            level.update(_supports(classes, labels))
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
    """Yield the sets of one more column, all of whose subsets have frequent values."""
    for names in alive:
        for column in columns[columns.index(names[-1]) + 1 if names else 0 :]:
            if all(part in alive for part in combinations((*names, column), len(names))):
                yield *names, column


def _frequent(parts: Parts, sets: Iterator[Columns], min_rows: int) -> Iterator[Classes]:
    """Yield for each set of columns its classes of at least `min_rows`, in order of their codes."""
    while some := list(islice(sets, _SETS_PER_PASS)):
        few = [
            each for each in some if math.prod(map(parts.sizes.__getitem__, each)) <= _FEW_CLASSES
        ]
        counted = reduce(_added, parts.map(partial(_projections, few))) if few else {}
        for names in some:
            if names in counted:
                yield counted.pop(names).at_least(min_rows)
                continue
            with parts.projected(names) as whole:
                large = Classes.joined([*whole.map(partial(_large, min_rows))])
            yield large.project(names)


def _projections(sets: Sequence[Columns], part: Classes, budget: Budget) -> dict[Columns, Classes]:
    found = {}
    for names in sets:
        budget.check()
        found[names] = part.project(names)
    return found


def _added(one: dict[Columns, Classes], other: dict[Columns, Classes]) -> dict[Columns, Classes]:
    return {names: Classes.joined([one[names], other[names]]).project(names) for names in one}


def _large(min_rows: int, part: Classes, budget: Budget) -> Classes:
    budget.check()
    return part.at_least(min_rows)


def _supports(
    classes: Classes, labels: Mapping[str, Mapping[int, str | None]]
) -> Iterator[tuple[Premise, int]]:
    columns = (values.codes.tolist() for values in classes.columns.values())
    for rows, *codes in zip(classes.weights.tolist(), *columns, strict=True):
        if not (classes.wildcard and NULL in codes):
            named = zip(classes.columns, codes, strict=True)
            yield tuple((name, labels[name][code]) for name, code in named), rows
