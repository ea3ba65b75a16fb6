"""Leave out the true dependencies that only retell a simpler one."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnCounts
from tablelaw.laws.dependency.search.closure import Arrow, Theory
from tablelaw.laws.dependency.search.measures import DependencyTable
from tablelaw.laws.dependency.search.useful.chance import MAX_RIVALS


def without_retellings(ranked: DependencyTable, columns: Sequence[ColumnCounts]) -> DependencyTable:
    """Keep every dependency on at most one column, and of the others those that add something."""
    determinants = map(frozenset, column_sets.members(ranked.determinants))
    arrows = list(map(Arrow, determinants, ranked.dependents.tolist()))
    exact = {a for a, rows in zip(arrows, ranked.violating_rows, strict=True) if not rows}
    kept = [arrow for arrow in arrows if len(arrow.determinant) < 2]
    rivals = defaultdict(list)
    for arrow in arrows:
        size, dependent = len(arrow.determinant), arrow.dependent
        if size > 1:
            # A coarse dependent more often follows from a fine one than the other way round.
            rivals[size, -columns[dependent].distinct_count, dependent].append(arrow)
    for _, candidates in sorted(rivals.items()):
        kept += _standing_out(candidates, kept, exact)
    chosen = set(kept)
    return ranked[np.array([arrow in chosen for arrow in arrows], dtype=np.bool_)]


def _standing_out(rivals: list[Arrow], kept: list[Arrow], exact: set[Arrow]) -> list[Arrow]:
    """Choose among ranked determinants of one size for one dependent.

    Many rivals show that the dependent is easy to guess, not that each is a rule.
    """
    dependent = rivals[0].dependent
    theory = Theory(arrow for arrow in kept if arrow in exact)
    narrower = [arrow.determinant for arrow in kept if arrow.dependent == dependent]
    explained = any(narrower)

    def is_news(arrow: Arrow) -> bool:
        """Beside a narrower dependency, only an exact one that is short or completes it."""
        columns = arrow.determinant
        short = len(columns) == 2 or any(len(columns - other) == 1 for other in narrower)
        wanted = not explained or (short and arrow in exact)
        return wanted and not theory.implies(columns, [dependent])

    best = list(islice(filter(is_news, rivals), MAX_RIVALS + 1))
    # A column that something determines exactly has no errors for the others to reveal.
    best = [arrow for arrow in best if arrow in exact] or best
    if len(best) > MAX_RIVALS:
        return [] if explained else best[:1]
    closures = {arrow: theory.closure(arrow.determinant) for arrow in best}
    return [
        arrow for arrow in best if not any(other < closures[arrow] for other in closures.values())
    ]
