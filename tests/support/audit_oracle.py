"""Audits and tolerance dependencies by their definitions, pair by pair, in fractions."""

import math
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from statistics import median

from tests.support.oracle import minimal_sets


def number(value):
    if isinstance(value, datetime):
        return Fraction((value - datetime(1970, 1, 1)) // timedelta(microseconds=1), 10**6)
    if isinstance(value, date):
        return Fraction(value.toordinal() * 86_400)
    return Fraction(Decimal(repr(value)) if isinstance(value, float) else value)


def is_known(value):
    return value is not None and not (isinstance(value, float) and not math.isfinite(value))


def close(one, other, relative=0, absolute=None):
    """Missing values agree with each other alone, as in tolerance dependencies."""
    if not (is_known(one) and is_known(other)):
        return is_known(one) == is_known(other)
    if isinstance(one, str):
        return one == other
    x, y = number(one), number(other)
    allowed = Fraction(relative) * max(abs(x), abs(y)) if absolute is None else Fraction(absolute)
    return abs(x - y) <= allowed


class Audit:
    """Rows are numbered from 0."""

    def __init__(self, columns, settings, dependent):
        self.columns, self.settings, self.dependent = columns, settings, dependent
        self.rows = len(columns[dependent])
        needed = (*settings.determinant, dependent)
        self.compared = [
            r for r in range(self.rows) if all(is_known(columns[n][r]) for n in needed)
        ]
        self.close_pairs = [
            (a, b)
            for a, b in combinations(self.compared, 2)
            if all(columns[name][a] == columns[name][b] for name in settings.same)
            and all(self.agree(name, a, b) for name in settings.determinant)
        ]
        self.violating_pairs = [p for p in self.close_pairs if not self.agree(dependent, *p)]
        self.neighbours = {row: [] for row in self.compared}
        for a, b in self.close_pairs:
            self.neighbours[a].append(b)
            self.neighbours[b].append(a)

    def tolerance(self, name):
        given = self.settings.tolerances.get(name)
        if given is None:
            dated = any(isinstance(value, date) for value in self.columns[name])
            return {"absolute": 0} if dated else {"relative": self.settings.tolerance}
        if given.within is not None:
            return {"absolute": Fraction(given.within // timedelta(microseconds=1), 10**6)}
        return given.model_dump(exclude_none=True)

    def agree(self, name, a, b):
        return close(self.columns[name][a], self.columns[name][b], **self.tolerance(name))

    def counts(self):
        alone = sum(not others for others in self.neighbours.values())
        return (
            len(self.close_pairs),
            len(self.violating_pairs),
            self.rows - len(self.compared),
            alone,
        )

    def scores(self):
        """Score and impact of each row in a violating pair, where there is no usual spread."""
        [(kind, amount)] = self.tolerance(self.dependent).items()
        values, scores = self.columns[self.dependent], {}
        for row in {row for pair in self.violating_pairs for row in pair}:
            around = sorted(number(values[other]) for other in self.neighbours[row])
            middle, quarter = median(around), len(around) // 4
            impact = abs(number(values[row]) - middle)
            floor = Fraction(amount) * ((abs(middle) or impact) if kind == "relative" else 1)
            spread = max((around[-1 - quarter] - around[quarter]) / Fraction("1.349"), floor)
            score = min(impact / spread, 10**6) if spread else 10**6 * bool(impact)
            scores[row] = float(score), float(impact)
        return scores


def agree_sets(columns, level):
    rows = range(len(next(iter(columns.values()))))
    return {
        (a, b): {name for name, values in columns.items() if close(values[a], values[b], level)}
        for a, b in combinations(rows, 2)
    }


def closure(columns, agreeing, determinant):
    return set(columns).intersection(*(s for s in agreeing.values() if set(determinant) <= s))


def rows_set_aside(columns, agreeing, determinant, dependent):
    """The outvoted rows, then the upper or the lower side of each pair left, whichever is fewer."""
    near = [pair for pair, agreed in agreeing.items() if set(determinant) <= agreed]
    violating = [pair for pair in near if dependent not in agreeing[pair]]
    outvoted = {
        row
        for row in range(len(columns[dependent]))
        if 2 * sum(row in pair for pair in violating) > sum(row in pair for pair in near) + 1
    }

    def order(row):
        value = columns[dependent][row]
        return (0, value) if is_known(value) else (1, 0)

    left = [sorted(pair, key=order) for pair in violating if not outvoted & set(pair)]
    return len(outvoted) + min(len({pair[side] for pair in left}) for side in (0, 1))


def minimal_dependencies(columns, agreeing, allowance):
    return {
        (tuple(determinant), dependent)
        for dependent in columns
        for determinant in minimal_sets(
            [name for name in columns if name != dependent],
            lambda names, y=dependent: rows_set_aside(columns, agreeing, names, y) <= allowance,
        )
    }
