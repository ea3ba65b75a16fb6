"""Leave out the true dependencies that only retell another, and rank the rest."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from math import prod

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import Flags
from tablelaw.laws.dependency.search.closure import Arrow, Attributes, Theory
from tablelaw.laws.dependency.search.measures import DependencyTable
from tablelaw.laws.dependency.search.useful.chance import MAX_RIVALS, Scales, needed_surprise

# A block of exceptions this small, such as one route that changed, does not speak against a rule.
_NEGLIGIBLE = 0.001
_RUN_ROWS = 1.7


@dataclass(frozen=True, slots=True)
class _Candidate:
    place: int
    determinant: Attributes
    dependent: int
    exact: bool
    clustered: bool
    rows: int
    classes: float


def without_retellings(table: DependencyTable, scales: Scales) -> DependencyTable:
    """The narrowest come first, and of those the ones that predict the most rows beyond chance."""
    table = table.ranked()
    found, rows = scales.weigh(table.determinants, table.dependents), table.compared_rows
    determinants = map(frozenset, column_sets.members(table.determinants))
    clustered = found.clustered | _in_runs(table, scales)
    clustered &= table.violating_rows > _NEGLIGIBLE * rows
    facts = table.dependents, table.violating_rows == 0, clustered, rows, rows - found.trials
    candidates = [*map(_Candidate, range(len(table)), determinants, *(f.tolist() for f in facts))]
    causes, rivals = defaultdict(list), defaultdict(list)
    for each in candidates:
        causes[each.dependent].append(each)
    kept = []
    for each in candidates:
        size, dependent = len(each.determinant), each.dependent
        if size == 1 and not (each.clustered and _is_shadow(each, causes)):
            kept.append(each)
        elif size > 1 and not each.clustered and not _picks_out_a_thing(each, causes, scales):
            # A coarse dependent more often follows from a fine one than the other way round.
            rivals[size, -scales.counts.columns[dependent].distinct_count, dependent].append(each)
    reach = Counter(each.determinant for each in candidates if each.exact)
    known = [each for each in kept if each.exact]
    for _, own in sorted(rivals.items()):
        news = _news(own, kept, Theory(Arrow(e.determinant, e.dependent) for e in known))
        if chosen := _standing_out(news, reach):
            kept += chosen
            known += [each for each in news if each.exact]
    places = np.sort(np.array([each.place for each in kept], dtype=np.int64))
    predicted = (np.nan_to_num(table.mu_plus) * (rows - found.lone_rows))[places]
    return table[places[np.lexsort((-predicted, column_sets.sizes(table.determinants[places])))]]


def _in_runs(table: DependencyTable, scales: Scales) -> Flags:
    """Whether, under several columns, the same exception recurs in a class, as errors seldom do.

    Then the determinant only nearly tells some things apart, and mixes up two of them.
    """
    runs = (column_sets.sizes(table.determinants) > 1) & (table.violating_rows > 0)
    own = table[runs]
    both = own.determinants | column_sets.singletons(own.dependents, scales.width)
    row = np.full(len(own), scales.width)
    classes = scales.counts.class_sums(own.determinants, own.dependents, ignore_nulls=True).classes
    exceptions = scales.counts.class_sums(both, row, ignore_nulls=True).classes - classes
    runs[runs] = own.violating_rows > exceptions * (_RUN_ROWS + own.violating_rows / classes)
    return runs


def _is_shadow(rule: _Candidate, causes: defaultdict[int, list[_Candidate]]) -> bool:
    """Whether it only echoes an exact rule, as a distance nearly tells a route's destination.

    The day of delivery likewise goes with what the day of shipping decides. But a customer decides
    both zip and city, and there the blocks of violations are faulty customers.
    """
    [column] = rule.determinant
    above = causes[column]
    if any(c.exact and c.determinant > {rule.dependent} for c in above):
        return True
    beside = {c.determinant for c in causes[rule.dependent] if c.exact and c.rows >= rule.rows}
    beside = {columns for columns in beside if len(columns) == 1}
    return bool(beside) and beside.isdisjoint(c.determinant for c in above)


def _picks_out_a_thing(
    rule: _Candidate, causes: defaultdict[int, list[_Candidate]], scales: Scales
) -> bool:
    """Whether its columns all describe one thing, and tell the things apart by chance.

    A customer's age and town seem to decide the rest, but that customer's rows are one trial.
    """
    sides = rule.determinant | {rule.dependent}
    owners = (
        {c}.union(*(e.determinant for e in causes[c] if len(e.determinant) == 1)) for c in sides
    )
    distinct = [column.distinct_count for column in scales.counts.columns]
    cells = prod(distinct[column] for column in rule.determinant)
    needed = needed_surprise(len(rule.determinant), scales.width)
    return any(
        distinct[thing] ** 2 < 2 * cells * needed or (thing == rule.dependent and not rule.exact)
        for thing in set.intersection(*owners) - rule.determinant
    )


def _news(
    rivals: list[_Candidate], kept: Collection[_Candidate], exact: Theory
) -> list[_Candidate]:
    """Beside a narrower dependency, news is only the one exact way to complete it."""
    dependent = rivals[0].dependent
    narrower = [each.determinant for each in kept if each.dependent == dependent]
    told = {each.determinant | {each.dependent} for each in kept}

    size = len(rivals[0].determinant)
    effects = [e for e in kept if dependent in e.determinant and len(e.determinant) == size]

    def turns_around(columns: Attributes) -> bool:
        """Whether it guesses a cause from an effect, with the help of some further column."""
        related = (
            each.determinant | {each.dependent} for each in effects if each.dependent in columns
        )
        explained = frozenset[int]().union(*related)
        return bool(explained) and not columns <= explained

    def is_news(rule: _Candidate) -> bool:
        columns = rule.determinant
        if narrower:
            wanted = rule.exact and any(len(columns - other) == 1 for other in narrower)
        else:
            wanted = rule.exact or columns | {dependent} not in told
        return wanted and not turns_around(columns) and not exact.implies(columns, [dependent])

    news = [*filter(is_news, rivals)]
    return [] if narrower and len(news) > 1 else news


def _standing_out(rivals: list[_Candidate], reach: Counter[Attributes]) -> list[_Candidate]:
    """Choose at most one of the determinants of one size for one dependent.

    Many rivals show that the dependent is easy to guess, not that each is a rule. Then one must
    be far simpler than the others, or determine the most columns.
    """
    # A column that something determines exactly has no errors for the others to reveal.
    rivals = sorted([r for r in rivals if r.exact] or rivals, key=lambda r: r.classes / r.rows)
    if len(rivals) <= MAX_RIVALS or 2 * rivals[0].classes <= rivals[1].classes:
        return rivals[:1]
    first, second, *_ = sorted(rivals, key=lambda rival: -reach[rival.determinant])
    return [first] * (reach[first.determinant] > max(MAX_RIVALS, reach[second.determinant]))
