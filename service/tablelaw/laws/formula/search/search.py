"""Finds the sums and products among a sample's columns. A product is a sum of logarithms."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from tablelaw.laws.formula.search.equations import (
    Equation,
    Factor,
    Quantity,
    Term,
    Values,
    term_values,
)
from tablelaw.laws.formula.search.fitting import (
    Fit,
    Floats,
    Problem,
    Rows,
    median,
    robust_fits,
    row_weights,
)
from tablelaw.laws.formula.search.forms import best_form, product_of, products, sums
from tablelaw.laws.formula.search.judging import Candidate, completed, independent, judged

_MIN_ROWS, _FITTED_ROWS = 16, 500
_SUM_TERMS, _PRODUCT_TERMS = 28, 6
_ATTEMPTS = 3
_FITS_AT_ONCE = 64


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
        problems = [Problem(at, _fitted_rows(each)) for at, each in enumerate(self.values.values())]
        for problem, fits in self._fits(matrix, weights, problems, _SUM_TERMS):
            if not self._take_sum(first := next(fits), terms, problem):
                self._try_products(first, terms, matrix, weights, problem)
                continue
            for _, others in [(problem, fits), *self._fits(matrix, weights, [problem], 1)]:
                all(self._take_sum(fit, terms, problem) for fit in others)

    def _fits(
        self, matrix: Floats, weights: Floats, problems: Sequence[Problem], most: int
    ) -> Iterator[tuple[Problem, Iterator[Fit]]]:
        """Yield the problems that have a fit, each with its fits from the best on."""

        def attempts(problem: Problem, fit: Fit) -> Iterator[Fit]:
            """A column may be in several formulas, so each fit lacks the last one's main term."""
            yield fit
            for _ in range(_ATTEMPTS - 1):
                self.check()
                problem = problem._replace(barred=(*problem.barred, next(iter(fit.coefficients))))
                if not (other := robust_fits(matrix, weights, [problem], most)[0]):
                    return
                yield (fit := other)

        problems = [each for each in problems if len(each.rows) >= _MIN_ROWS]
        for start in range(0, len(problems), _FITS_AT_ONCE):
            self.check()
            some = problems[start : start + _FITS_AT_ONCE]
            firsts = zip(some, robust_fits(matrix, weights, some, most), strict=True)
            yield from ((problem, attempts(problem, fit)) for problem, fit in firsts if fit)

    def _try_products(
        self, fit: Fit, terms: list[Term], matrix: Floats, weights: Floats, problem: Problem
    ) -> None:
        """Look for a × b + c among the columns that a plain sum leans on most."""
        factors = [terms[place][0] for place in fit.coefficients]
        numbers = [factor for factor in factors if not self.quantities[factor.column].moment]
        pairs = [product_of([*pair], self.quantities) for pair in combinations(numbers[:5], 2)]
        if pairs and not self.quantities[terms[problem.target][0].column].moment:
            more = np.vstack([matrix, *(term_values(pair, self.filled) for pair in pairs)])
            for _, better in self._fits(more, weights, [problem], _PRODUCT_TERMS):
                self._take_sum(next(better), terms + pairs, problem)

    def _take_sum(self, fit: Fit, terms: Sequence[Term], problem: Problem) -> bool:
        if not fit.close:
            return False
        target, rows, _ = problem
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
        variants = defaultdict(list)
        for at, factor in enumerate(factors):
            variants[factor.column].append(at)
        problems = [
            Problem(at, _fitted_rows(logarithms[at]), (*own,)) for at, *own in variants.values()
        ]
        for (at, rows, _), fits in self._fits(matrix, weights, problems, _PRODUCT_TERMS):
            for fit in fits:
                powers = {factors[at]: -1.0} | {factors[i]: c for i, c in fit.coefficients.items()}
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
