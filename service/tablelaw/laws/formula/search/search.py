"""Finds the sums and products among a sample's columns. A product is a sum of logarithms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tablelaw.laws.formula.search.equations import (
    Equation,
    Factor,
    Quantity,
    Term,
    Values,
    term_values,
)
from tablelaw.laws.formula.search.fitting import Fit, Floats, median, robust_fit, row_weights
from tablelaw.laws.formula.search.forms import best_form, product_of, products, sums
from tablelaw.laws.formula.search.judging import Candidate, completed, independent, judged

_MIN_ROWS, _FITTED_ROWS = 16, 500
_SUM_TERMS, _PRODUCT_TERMS = 28, 6
_ATTEMPTS = 3

Rows = NDArray[np.intp]


def find_formulas(
    values: Values, quantities: Mapping[str, Quantity], error: float, check: Callable[[], None]
) -> list[Candidate]:
    """NaN stands for NULL. `check` is called often, and may raise to end the search."""
    varied = {name: column for name, column in values.items() if len(_unusual(column)) > 1}
    if len(varied) < 2:
        return []
    with np.errstate(all="ignore"):
        search = _Search(varied, {name: quantities[name] for name in varied}, error, check)
        search.find_sums()
        search.find_products()
        found = independent(each for each in search.judged.values() if each)
    return sorted(found, key=lambda each: (len(each.equation.columns) < 3, -each.rows))


def _unusual(column: Floats) -> Rows:
    return np.flatnonzero(np.isfinite(column) & (column != median(column)))


def _fitted_rows(column: Floats) -> Rows:
    """Rows with a column's one usual value say little, so they are a minority here."""
    unusual = _unusual(column)[:_FITTED_ROWS]
    return np.concatenate([unusual, np.flatnonzero(column == median(column))[: len(unusual) // 4]])


def _or_median(column: Floats) -> Floats:
    return np.where(np.isfinite(column), column, median(column))


class _Search:
    def __init__(
        self,
        values: Values,
        quantities: Mapping[str, Quantity],
        error: float,
        check: Callable[[], None],
    ) -> None:
        self.values, self.quantities, self.error, self.check = values, quantities, error, check
        self.filled = {
            name: _or_median(column) if quantities[name].moment else np.nan_to_num(column)
            for name, column in values.items()
        }
        self.judged: dict[frozenset[Term], Candidate | None] = {}
        """By the terms of each fit, since most are met once for each of their columns."""

    def find_sums(self) -> None:
        terms: list[Term] = [(Factor(name),) for name in self.values]
        matrix = np.array([*self.filled.values()])
        weights = row_weights(matrix)
        for at, name in enumerate(self.values):
            if len(rows := _fitted_rows(self.values[name])) < _MIN_ROWS:
                continue
            cells, trust = matrix[:, rows], weights[rows]
            fits = self._fits(cells, at, trust, _SUM_TERMS)
            if (first := next(fits, None)) is None:
                continue
            if not self._take_sum(first, terms, at, rows):
                self._try_products(first, terms, cells, at, trust, rows)
                continue
            for others in (fits, self._fits(cells, at, trust, 1)):
                all(self._take_sum(fit, terms, at, rows) for fit in others)

    def _fits(self, cells: Floats, target: int, weights: Floats, most: int) -> Iterator[Fit]:
        """A column may be part of several formulas, so each fit lacks the last one's main term."""
        terms, barred = cells.copy(), target
        for _ in range(_ATTEMPTS):
            self.check()
            terms[barred] = 0
            if (fit := robust_fit(terms, cells[target], weights, most)) is None:
                return
            yield fit
            barred = next(iter(fit.coefficients))

    def _try_products(
        self, fit: Fit, terms: list[Term], cells: Floats, at: int, weights: Floats, rows: Rows
    ) -> None:
        """Look for a × b + c among the columns that a plain sum leans on most."""
        factors = [terms[place][0] for place in fit.coefficients]
        numbers = [factor for factor in factors if not self.quantities[factor.column].moment]
        pairs = [product_of([*pair], self.quantities) for pair in combinations(numbers[:5], 2)]
        if pairs and not self.quantities[terms[at][0].column].moment:
            values = self._at(rows, [(factor,) for factor in numbers])
            more = np.vstack([cells, *(term_values(pair, values) for pair in pairs)])
            if better := next(self._fits(more, at, weights, _PRODUCT_TERMS), None):
                self._take_sum(better, terms + pairs, at, rows)

    def _take_sum(self, fit: Fit, terms: Sequence[Term], target: int, rows: Rows) -> bool:
        if not fit.close:
            return False
        relation = {terms[target]: -1.0} | {terms[at]: c for at, c in fit.coefficients.items()}
        if (key := frozenset(relation)) not in self.judged:
            form = self._sum(relation, rows)
            if form and (full := completed(form, self.values, self.filled)) is not form:
                form = self._sum(full.relation, rows)
            self._judge(key, form)
        return self.judged[key] is not None

    def _sum(self, relation: Mapping[Term, float], rows: Rows) -> Equation | None:
        return best_form(sums(relation, self.quantities), self._at(rows, [*relation]))

    def find_products(self) -> None:
        factors = [*self._factors()]
        if len(factors) < 2:
            return
        logarithms = np.log(np.abs([factor.values(self.values) for factor in factors]))
        matrix = np.array([*map(_or_median, logarithms)])
        weights = row_weights(matrix)
        for at, factor in enumerate(factors):
            if factor.slope or len(rows := _fitted_rows(logarithms[at])) < _MIN_ROWS:
                continue
            cells = matrix[:, rows]
            cells[[other.column == factor.column and other.slope != 0 for other in factors]] = 0
            for fit in self._fits(cells, at, weights[rows], _PRODUCT_TERMS):
                powers = {factor: -1.0} | {factors[i]: c for i, c in fit.coefficients.items()}
                if not (fit.close and self._take_product(powers, rows)):
                    break

    def _factors(self) -> Iterator[Factor]:
        """Yield each number, and for a share or a percentage also 1 − it and 1 + it."""
        numbers = [name for name, known in self.quantities.items() if not known.moment]
        for name in numbers:
            yield Factor(name)
            ordered = np.sort(self.filled[name])
            low, high = ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20]
            if -1 < low < high < 1 or (0 <= low < high <= 100 and high > 1):
                slope = 1 if high < 1 else 0.01
                yield from (Factor(name, slope=slope), Factor(name, slope=-slope))

    def _take_product(self, powers: Mapping[Factor, float], rows: Rows) -> bool:
        if (key := frozenset([tuple(sorted(powers))])) not in self.judged:
            values = self._at(rows, [tuple(powers)])
            forms = products(powers, self.quantities, values)
            self._judge(key, best_form(forms, values, with_constant=False))
        return self.judged[key] is not None

    def _at(self, rows: Rows, terms: Sequence[Term]) -> Values:
        return {each.column: self.filled[each.column][rows] for term in terms for each in term}

    def _judge(self, key: frozenset[Term], form: Equation | None) -> None:
        self.judged[key] = judged(form, self.values, self.filled, self.error) if form else None
