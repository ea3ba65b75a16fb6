"""Turns fitted coefficients into the equation that a person would write."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from tablelaw.laws.formula.search.equations import (
    Equation,
    Factor,
    Quantity,
    Rounding,
    Term,
    Values,
    term_values,
)
from tablelaw.laws.formula.search.fitting import median
from tablelaw.laws.notation import UNITS_PER_DAY

_MAX_DIGITS = 7
_MAX_FACTORS = 4
_TARGETS = 3
# A sum of up to this many terms may weigh them in twentieths, as a grade does.
_MAX_WEIGHTS = 5
# Besides wrong rows, a term that is seldom other than zero may still be missing.
_ROUGH_ERROR = 0.25


def best_form(
    forms: Iterator[Equation], values: Values, *, with_constant: bool = True
) -> Equation | None:
    """Choose the form that needs the least rounding, then fits best, then is plainest."""
    scored = [each for form in forms for each in _scored(form, values, with_constant)]
    if not scored:
        return None
    rounding, error = min(entry[:2] for entry in scored)
    best = [form for its, e, form in scored if its == rounding and e <= error + 0.005]
    if rounding == Rounding.TARGET:
        # A coarse column hides the rounding of a fine one, which is then the true result.
        coarseness = [form.coarseness(rounding, values) for form in best]
        best = [f for f, its in zip(best, coarseness, strict=True) if its <= 4 * min(coarseness)]
    return min(best, key=_plainness, default=None)


def _scored(
    form: Equation, values: Values, with_constant: bool
) -> Iterator[tuple[Rounding, float, Equation]]:
    """Yield it with each likely constant, after the rounding that it needs and its error."""
    residuals, noise = form.residuals(values)
    middle = median(residuals) if with_constant else 0
    loosest = noise + form.allowance(Rounding.ALL, values)
    if np.mean(np.abs(residuals - middle) <= 2 * loosest) < 1 - _ROUGH_ERROR:
        return
    allowances = [noise + form.allowance(each, values) for each in Rounding]
    # A constant within the rounding would only centre the error of a rough fit.
    offset = abs(middle) > 1.5 * median(allowances[Rounding.TARGET])
    for constant in _constants(form, middle) if offset else [0.0]:
        misses = np.abs(residuals - constant)
        errors = [1 - float(np.mean(misses <= each)) for each in allowances]
        if errors[Rounding.NONE] > errors[Rounding.TARGET] + 0.005:
            errors[Rounding.NONE] = 1
        for rounding in [each for each in Rounding if errors[each] <= _ROUGH_ERROR][:1]:
            yield rounding, errors[rounding], replace(form, constant=constant)


def _plainness(form: Equation) -> tuple[int, int, int]:
    minuses = sum(c < 0 for c, _ in form.terms) + (form.constant < 0)
    divisions = sum(factor.power < 0 for _, term in form.terms for factor in term)
    scale = min(form.scale, 1 / form.scale, key=_digits)
    numbers = (scale, form.constant, *(c for c, _ in form.terms))
    digits = sum(_digits(number) for number in numbers if abs(number) != 1)
    return minuses + divisions, digits, -form.quantities[form.target].place


def _digits(number: float) -> int:
    return len(f"{abs(number):.9e}".partition("e")[0].replace(".", "").rstrip("0"))


def _short(number: float, most: int = _MAX_DIGITS) -> list[float]:
    """Return the number rounded to one significant digit, to two, and so on."""
    return list(dict.fromkeys(float(f"{number:.{digits}g}") for digits in range(1, most + 1)))


def _constants(form: Equation, middle: float) -> list[float]:
    if form.quantities[form.target].moment:
        return list(dict.fromkeys(round(middle * per) / per for per in UNITS_PER_DAY.values()))
    return _short(middle)


def _scales(rate: float, most: int) -> list[float]:
    divisors = _short(1 / rate, min(most, 4)) if rate < 1 else []
    return list(dict.fromkeys([*_short(rate, most), *(1 / each for each in divisors)]))


def sums(relation: Mapping[Term, float], quantities: Mapping[str, Quantity]) -> Iterator[Equation]:
    """Yield the ways to solve a constant sum for one of its columns, in short numbers."""
    names = [factor.column for term in relation for factor in term]
    if len(set(names)) < len(names):
        # Such as a + a × b is found as the product a × (1 + b).
        return
    plain = [term for term in relation if len(term) == 1]
    plain.sort(key=lambda term: sum(c * relation[term] > 0 for c in relation.values()))
    for target in plain[:_TARGETS]:
        name = target[0].column
        fitted = [(-c / relation[target], term) for term, c in relation.items() if term != target]
        unit = min(abs(c) for c, _ in fitted)
        whole = tuple((float(round(c / unit)), term) for c, term in fitted)
        forms = [
            (tuple((round(c * steps) / steps, t) for c, t in fitted if round(c * steps)), 1.0)
            for steps in ((1, 20) if len(fitted) <= _MAX_WEIGHTS else (1,))
        ]
        if max(abs(c) for c, _ in whole) <= _MAX_WEIGHTS:
            forms += [(whole, s) for s in _scales(unit, _MAX_DIGITS if len(fitted) == 1 else 3)]
        for terms, scale in dict.fromkeys(forms):
            dated = sum(c for c, term in terms if quantities[term[0].column].moment)
            # Dates may be subtracted and shifted, but not scaled or added up.
            sound = dated == 0 if not quantities[name].moment else dated == scale == 1
            if terms and sound and all(_is_round(abs(c)) for c, _ in terms):
                yield Equation(name, terms, quantities, scale)


def _is_round(coefficient: float) -> bool:
    return coefficient <= 12 or _digits(coefficient) == 1 or coefficient in (24, 365, 3600)


def products(
    powers: Mapping[Factor, float], quantities: Mapping[str, Quantity], values: Values
) -> Iterator[Equation]:
    """Yield the ways to solve a constant product, given the fitted powers of its factors."""
    uses = Counter(factor.column for factor in powers)
    for target in (factor for factor in powers if not factor.slope and uses[factor.column] == 1):
        exact = {f: -power / powers[target] for f, power in powers.items() if f != target}
        whole = {factor: round(power) for factor, power in exact.items()}
        if any(abs(exact[factor] - whole[factor]) > 0.1 for factor in exact):
            continue
        if sum(map(abs, whole.values())) > _MAX_FACTORS - 1:
            continue
        factors = [
            factor._replace(power=1 if power > 0 else -1)
            for factor, power in whole.items()
            for _ in range(abs(power))
        ]
        if term := product_of(factors, quantities):
            rate = median(values[target.column] / term_values(term, values))
            for scale in _scales(abs(rate), 4) if 1e-12 < abs(rate) < 1e12 else ():
                yield Equation(target.column, ((np.sign(rate), term),), quantities, scale)


def product_of(factors: list[Factor], quantities: Mapping[str, Quantity]) -> Term:
    return tuple(
        sorted(factors, key=lambda f: (-f.power, f.slope != 0, quantities[f.column].place))
    )
